#include "ui/learn/LabStory.h"

#include "base/HostRange.h"
#include "ui/widgets/Words.h"

namespace weft::ui {
namespace {

void addParagraphs(QList<Block>& blocks, std::string_view text) {
    for (const std::string_view paragraph : splitLines(text))
        blocks.append({Block::Kind::Text, qs(paragraph)});
}

void addObjection(QList<Block>& blocks, const learn::Objection& objection) {
    const Finding& finding = objection.finding;
    if (finding.rule.empty())
        return blocks.append({Block::Kind::Text, sentence(printable(finding.message))});
    const QString where =
        finding.nodes.empty() ? QString() : QObject::tr("On %1. ").arg(qs(printable(foldHosts(finding.nodes))));
    blocks.append({Block::Kind::Term, sentence(printable(finding.message)), Mark::None,
                   objection.kind == learn::Objection::Kind::Remains ? QObject::tr("Still there") : QObject::tr("New"),
                   where + sentence(printable(finding.effect))});
}

void addGrade(QList<Block>& blocks, const learn::Grade& grade) {
    blocks.append({Block::Kind::Heading, qs(grade.summary), grade.passed ? Mark::Good : Mark::Warning});
    addParagraphs(blocks, join(grade.signs, "\n"));
    addParagraphs(blocks, grade.remark);
    for (const learn::Objection& objection : grade.objections)
        addObjection(blocks, objection);
}

void addSolutions(QList<Block>& blocks, const learn::Lab& lab) {
    blocks.append({Block::Kind::Heading, QObject::tr("The cause")});
    addParagraphs(blocks, std::ranges::find_if(lab.causes, &learn::Cause::isRight)->text);
    bool isFirst = true;
    for (const learn::SolutionSteps& solution : learn::solutionsOf(lab)) {
        blocks.append({Block::Kind::Heading,
                       std::exchange(isFirst, false) ? QObject::tr("One solution") : QObject::tr("Another")});
        addParagraphs(blocks, join(solution.steps, "\n"));
        if (!solution.diff.empty())
            blocks.append({Block::Kind::Diff, qs(solution.diff)});
    }
}

void addDebrief(QList<Block>& blocks, const learn::Lab& lab) {
    if (!lab.debrief.empty())
        blocks.append({Block::Kind::Heading, QObject::tr("What lay behind it")});
    addParagraphs(blocks, lab.debrief);
    for (const std::string& id : lab.rules)
        blocks.append({Block::Kind::Link, QObject::tr("The rule %1").arg(qs(id)), Mark::None, qs("rule/" + id)});
}

void addHints(QList<Block>& blocks, const Names& hints) {
    if (!hints.empty())
        blocks.append({Block::Kind::Heading, QObject::tr("Hints")});
    for (std::size_t i = 0; i < hints.size(); ++i)
        blocks.append({Block::Kind::Text, QStringLiteral("%1. ").arg(i + 1) + qs(hints[i])});
}

void addFurtherSteps(QList<Block>& blocks, const learn::Lab& lab, const learn::Lab* next) {
    const auto lesson = learn::loadLesson(lab.lesson);
    if (next || lesson)
        blocks.append({Block::Kind::Heading, next ? QObject::tr("Where next") : QObject::tr("Background")});
    if (next)
        blocks.append(
            {Block::Kind::Link, QObject::tr("Lab: %1").arg(qs(next->title)), Mark::None, qs("lab/" + next->id)});
    if (lesson)
        blocks.append({Block::Kind::Link, QObject::tr("Lesson: %1").arg(qs(lesson->title)), Mark::None,
                       qs("lesson/" + lesson->id)});
}

QList<Block> briefOf(const learn::Lab& lab, const Names& actions) {
    QList<Block> blocks{{Block::Kind::Title, qs(lab.title)},
                        {Block::Kind::Text,
                         QObject::tr("%1 · %2 · NCCL %3")
                             .arg(qs(lab.chapter), qs(lab.jobName), qs(learn::ncclOfLab(lab, actions).text())),
                         Mark::Muted}};
    addParagraphs(blocks, lab.symptom);
    return blocks;
}

void addPass(QList<Block>& blocks, const learn::LabRecord& record) {
    if (const std::string words = learn::passSummary(record); !words.empty())
        blocks.append({Block::Kind::Text, qs(words), record.isClean ? Mark::Good : Mark::Muted});
}

} // namespace

QList<Block> labStory(const Classroom& classroom, const learn::Lab& lab) {
    const learn::LabRecord record = classroom.store().progress().of(lab.id);
    QList<Block> blocks = briefOf(lab, {});
    if (record.passed)
        blocks.append({Block::Kind::Heading, QObject::tr("Passed"), Mark::Good});
    addPass(blocks, record);
    if (record.passed)
        addDebrief(blocks, lab);
    addFurtherSteps(blocks, lab, nullptr);
    return blocks;
}

QList<Block> labStory(const OpenLab& open, bool showsSolution) {
    const learn::Lab& lab = open.lab();
    const learn::ProgressStore& store = open.classroom().store();
    const bool isSolved = open.sitting().passed;
    QList<Block> blocks = briefOf(lab, open.sitting().actions);
    if (open.grade())
        addGrade(blocks, *open.grade());
    if (isSolved)
        addPass(blocks, store.progress().of(lab.id));
    else if (!showsSolution)
        addHints(blocks, store.hintsTaken(lab));
    if (showsSolution)
        addSolutions(blocks, lab);
    if (isSolved || showsSolution)
        addDebrief(blocks, lab);
    addFurtherSteps(blocks, lab, isSolved ? learn::nextLab(open.classroom().course(), store.progress()) : nullptr);
    if (const Session* own = open.origin(); isSolved && own && own->assessment() && !lab.rules.empty())
        blocks.append({Block::Kind::Link, QObject::tr("Look for this on %1").arg(own->title()), Mark::None,
                       QStringLiteral("origin/")});
    return blocks;
}

} // namespace weft::ui
