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
    addParagraphs(blocks, grade.remark);
    for (const learn::Objection& objection : grade.objections)
        addObjection(blocks, objection);
}

void addSolutions(QList<Block>& blocks, const learn::Lab& lab) {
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

} // namespace

QList<Block> labStory(const Classroom& classroom, const learn::Lab& lab, bool showsSolution) {
    const bool isUnderWay = classroom.lab() && classroom.lab()->id == lab.id;
    const learn::Progress& progress = classroom.store().progress();
    const Version nccl = learn::ncclOfLab(lab, isUnderWay ? classroom.actionsTaken() : Names());
    QList<Block> blocks{{Block::Kind::Title, qs(lab.title)},
                        {Block::Kind::Text,
                         QObject::tr("%1 · %2 · NCCL %3").arg(qs(lab.chapter), qs(lab.jobName), qs(nccl.text())),
                         Mark::Muted}};
    addParagraphs(blocks, lab.symptom);
    const learn::Grade* grade = isUnderWay && classroom.grade() ? &*classroom.grade() : nullptr;
    // Someone who does a lab again is not told the answer until they have passed it again.
    const bool isSolved = isUnderWay ? grade && grade->passed : progress.of(lab.id).passed;
    if (grade)
        addGrade(blocks, *grade);
    if (isUnderWay && !isSolved && !showsSolution)
        addHints(blocks, classroom.store().hintsTaken(lab));
    if (showsSolution)
        addSolutions(blocks, lab);
    if (isSolved || showsSolution)
        addDebrief(blocks, lab);
    addFurtherSteps(blocks, lab, isSolved ? learn::nextLab(classroom.course(), progress) : nullptr);
    return blocks;
}

} // namespace weft::ui
