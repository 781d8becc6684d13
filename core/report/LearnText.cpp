#include "report/LearnText.h"

#include "base/HostRange.h"
#include "base/Shell.h"
#include "learn/Causes.h"
#include "report/Explanation.h"

#include <fmt/format.h>

#include <utility>

namespace weft::learn {
namespace {

constexpr std::size_t proseWidth = 96;

std::string prose(std::string_view text, std::string_view indent = "") {
    std::string wrapped;
    for (const std::string_view paragraph : splitLines(trim(text)))
        wrapped += (wrapped.empty() ? "" : "\n") + wrapParagraphs(paragraph, indent, proseWidth);
    return wrapped;
}

std::string inset(std::string_view lines) {
    std::string text;
    for (const std::string_view line : splitLines(lines.substr(0, lines.find_last_not_of('\n') + 1)))
        text += line.empty() ? "\n" : fmt::format("    {}\n", line);
    return text;
}

std::string commandLine(const std::string& command, std::string_view purpose) {
    return fmt::format("  {:<44}  {}\n", command, purpose);
}

std::string objectionText(const Objection& objection) {
    const Finding& finding = objection.finding;
    if (finding.rule.empty())
        return wrapParagraphs("- " + printable(finding.message), "  ", proseWidth);
    std::string text =
        fmt::format("  - {} [{}]: {}\n", objection.kind == Objection::Kind::Remains ? "still there" : "new",
                    finding.rule, printable(finding.message));
    if (!finding.nodes.empty())
        text += fmt::format("    nodes: {}\n", printable(foldHosts(finding.nodes)));
    return finding.effect.empty() ? text : text + fmt::format("    effect: {}\n", printable(finding.effect));
}

} // namespace

std::string courseText(const Course& course, const Progress& progress) {
    std::string text = "Incident labs. " + courseSummary(course, progress) + "\n";
    std::string chapter;
    for (const Lab& lab : course.labs) {
        if (lab.chapter != chapter)
            text += "\n" + lab.chapter + "\n";
        chapter = lab.chapter;
        const LabRecord record = progress.of(lab.id);
        text += fmt::format("  {:>2}  {:<8} {:<21} {}\n", course.numberOf(lab),
                            record.isClean                    ? "clean"
                            : record.started || record.passed ? statusOf(record)
                                                              : "",
                            lab.id, lab.title);
    }
    text += "\n" + lessonListText(progress) + "\nDrills\n";
    for (const DrillTopic& topic : drillTopics())
        text += fmt::format(
            "  {}\n", trim(fmt::format("{:<12} {:<24} {}", topic.id, topic.title, drillScore(progress, topic.id))));
    text += "\n";
    if (const Lab* next = nextLab(course, progress))
        text += commandLine("weft learn start " + next->id, "the next lab, in a new folder");
    text += commandLine("weft learn lesson NAME", "a few minutes' reading");
    text += commandLine("weft learn drill [TOPIC] [--seed WORD]", "questions without end");
    return text;
}

std::string lessonListText(const Progress& progress) {
    std::string text = "Lessons\n";
    for (const std::string& id : lessonIds())
        if (const auto lesson = loadLesson(id))
            text +=
                fmt::format("  {:<12} {}{}\n", id, lesson->title, contains(progress.lessonsRead, id) ? " (read)" : "");
    return text;
}

std::string briefText(const Lab& lab) { return fmt::format("{}\n\n{}", lab.title, prose(lab.symptom, "  ")); }

std::string stepsText(const Lab& lab, const Sitting& sitting) {
    const std::string version = ncclOfLab(lab, sitting.actions).text();
    std::string text = fmt::format("\n1. Look. The job is {}, and it uses NCCL {}.\n", lab.jobName, version);
    text += commandLine("weft show cluster.json [--node NAME]", "the nodes' facts");
    text += commandLine("weft diff cluster.json", "how they differ");
    if (!lab.log.empty())
        text += commandLine("cat nccl.log", "what the job printed");
    text += "\n2. Name the cause.\n" + commandLine("weft learn cause [LETTER]", "lists the choices, or names one");
    text += "These wait for that, or for `weft learn reveal`, which counts as a hint:\n";
    if (!lab.log.empty())
        text += "  weft log nccl.log\n";
    text += fmt::format(
        "  weft predict cluster.json --job {0} --nccl {1}\n  weft check {0} --cluster cluster.json --nccl {1}\n",
        shellWord(lab.jobName), version);
    text += fmt::format("\n3. Mend. Edit {}{}\n", lab.jobName,
                        lab.actions.empty() ? "." : ", or have something done (`undo` takes it back):");
    for (const LabAction& action : lab.actions)
        text += commandLine("weft learn do " + action.id,
                            action.text + (contains(sitting.actions, action.id) ? " (done)" : ""));
    text += "\n4. Run again.\n" + commandLine("weft learn grade", "shows whether the symptom is gone");
    text += "\n" + commandLine("weft learn hint", "one at a time");
    return lab.lesson.empty() ? text : text + commandLine("weft learn lesson " + lab.lesson, "the background");
}

std::string causesText(const Lab& lab, const Sitting& sitting) {
    std::string text = "What is the cause?\n";
    for (const Cause& cause : lab.causes)
        text += fmt::format("  {}  {}{}\n", letterOf(lab, cause), printable(cause.text),
                            sitting.hasNamedCause && cause.isRight   ? " (right)"
                            : contains(sitting.ruledOut, cause.text) ? " (ruled out)"
                                                                     : "");
    return sitting.hasNamedCause ? text
                                 : text + "Answer with `weft learn cause LETTER`. A wrong one costs the clean pass.\n";
}

std::string replyTo(const Cause& cause) {
    return cause.isRight ? "Right. Weft's findings are open to you now."
                         : std::string(trim("That is not it. " + cause.whyNot));
}

std::string hintsText(const Lab& lab, const Names& hints) {
    std::string text;
    for (std::size_t i = 0; i < hints.size(); ++i)
        text += fmt::format("Hint {} of {}\n{}", i + 1, lab.hints.size(), prose(hints[i], "  "));
    if (hints.size() == lab.hints.size())
        text += fmt::format("{}`weft learn solution` shows the answer.\n",
                            hints.empty() ? "This lab has no hints. " : "\nThat is the last. ");
    return text;
}

std::string gradeText(const Lab& lab, const Grade& grade) {
    std::string text = grade.summary + "\n";
    for (const std::string& sign : grade.signs)
        text += "\n" + prose(sign, "  ");
    if (const std::string& words = grade.passed ? lab.debrief : grade.remark; !words.empty())
        text += "\n" + prose(words, "  ");
    text += grade.objections.empty() ? "" : "\n";
    for (const Objection& objection : grade.objections)
        text += objectionText(objection);
    return text;
}

std::string solutionText(const Lab& lab) {
    std::string text = "The cause\n" + prose(std::ranges::find_if(lab.causes, &Cause::isRight)->text, "  ");
    bool isFirst = true;
    for (const SolutionSteps& solution : solutionsOf(lab)) {
        text += std::exchange(isFirst, false) ? "\nOne solution\n" : "\nAnother\n";
        for (const std::string& step : solution.steps)
            text += prose(step, "  ");
        text += inset(solution.diff);
    }
    return lab.debrief.empty() ? text : text + "\n" + prose(lab.debrief);
}

std::string givenText(const DrillQuestion& question) {
    Names lines = question.settings;
    if (!question.nccl.empty())
        lines.insert(lines.begin(),
                     fmt::format("# NCCL {}{}", question.nccl, lines.empty() ? ", with nothing set" : ""));
    if (!question.ucx.empty())
        lines.insert(lines.begin(), "# UCX " + question.ucx);
    return join(lines, "\n");
}

std::string questionText(const DrillQuestion& question, std::uint64_t number) {
    std::string text = fmt::format("{}. {}\n", number, question.prompt);
    for (const std::string& lines : {question.listing, givenText(question)})
        text += lines.empty() ? "" : "\n" + inset(lines);
    return text;
}

std::string answerText(const DrillQuestion& question) {
    std::string text = fmt::format("The answer is {}.\n", drillAnswerText(question.answer));
    for (const std::string& reason : question.explanation)
        text += prose(reason, "  ");
    return text;
}

std::string lessonText(const Lesson& lesson, const Course& course) {
    std::string text = lesson.title + "\n\n" + prose(lesson.summary, "  ");
    for (const Lesson::Section& section : lesson.sections) {
        text += section.heading.empty() ? "" : "\n" + section.heading + "\n";
        for (const std::string& part :
             {prose(section.text, "  "), inset(section.drawing), prose(section.caption, "    "), inset(section.code)})
            text += trim(part).empty() ? "" : "\n" + part;
    }
    text += "\nPractise it\n";
    if (!lesson.drill.empty())
        text += "  weft learn drill " + lesson.drill + "\n";
    for (const Lab& lab : course.labs)
        if (lab.lesson == lesson.id)
            text += commandLine("weft learn start " + lab.id, lab.title);
    return text;
}

} // namespace weft::learn
