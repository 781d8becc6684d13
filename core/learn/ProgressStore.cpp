#include "learn/ProgressStore.h"

#include "jobfile/UnifiedDiff.h"

#include <fmt/format.h>

namespace weft::learn {

ProgressStore::ProgressStore(std::string path) : m_path(std::move(path)) { reload(); }

void ProgressStore::reload() {
    auto stored = loadProgress(m_path);
    m_problem = stored ? std::nullopt : std::optional(stored.error());
    if (stored)
        m_progress = std::move(*stored);
}

Result<std::string> ProgressStore::startAfresh() {
    auto aside = setProgressAside(m_path);
    if (aside)
        reload();
    return aside;
}

void ProgressStore::note(const std::function<void(Progress&)>& change) {
    auto stored = updateProgress(m_path, change);
    m_problem = stored ? std::nullopt : std::optional(stored.error());
    if (stored)
        m_progress = std::move(*stored);
    else
        change(m_progress);
}

void ProgressStore::noteStart(const Lab& lab) {
    note([&](Progress& progress) { progress.labs[lab.id].started = true; });
}

void ProgressStore::nameCause(const Lab& lab, Sitting& sitting, const Cause& cause) {
    if (sitting.hasNamedCause || contains(sitting.ruledOut, cause.text))
        return;
    sitting.hasNamedCause = cause.isRight;
    if (cause.isRight)
        return;
    sitting.ruledOut.push_back(cause.text);
    note([&](Progress& progress) {
        LabRecord& record = progress.labs[lab.id];
        record.wrongCauses += record.passed ? 0 : 1;
    });
}

void ProgressStore::askForFindings(const Lab& lab, Sitting& sitting) {
    if (!sitting.holdsBack())
        return;
    sitting.askedForFindings = true;
    note([&](Progress& progress) {
        LabRecord& record = progress.labs[lab.id];
        record.sawFindings = record.sawFindings || !record.passed;
    });
}

void ProgressStore::noteGrade(const Lab& lab, Sitting& sitting, const Grade& grade) {
    sitting.passed = sitting.passed || grade.passed;
    note([&](Progress& progress) {
        LabRecord& record = progress.labs[lab.id];
        record.started = true;
        if (record.passed)
            return;
        ++record.attempts;
        record.passed = grade.passed;
        record.isClean = grade.passed && costOf(record).empty();
    });
}

void ProgressStore::noteSolutionSeen(const Lab& lab) {
    note([&](Progress& progress) {
        LabRecord& record = progress.labs[lab.id];
        record.sawSolution = record.sawSolution || !record.passed;
    });
}

void ProgressStore::noteAnswer(const DrillQuestion& question, bool isRight) {
    note([&](Progress& progress) {
        DrillRecord& record = progress.drills[question.topic];
        ++record.asked;
        record.right += isRight ? 1 : 0;
    });
}

void ProgressStore::noteRead(const Lesson& lesson) {
    note([&](Progress& progress) {
        if (!contains(progress.lessonsRead, lesson.id))
            progress.lessonsRead.push_back(lesson.id);
    });
}

void ProgressStore::takeHint(const Lab& lab) {
    note([&](Progress& progress) {
        LabRecord& record = progress.labs[lab.id];
        record.hints += record.hints < lab.hints.size() ? 1 : 0;
    });
}

Names ProgressStore::hintsTaken(const Lab& lab) const {
    Names hints = lab.hints;
    hints.resize(std::min<std::size_t>(hints.size(), m_progress.of(lab.id).hints));
    return hints;
}

std::string_view statusOf(const LabRecord& record) {
    return record.passed ? "passed" : record.started ? "started" : "new";
}

std::string costOf(const LabRecord& record) {
    Names costs;
    if (record.hintsCounted() > 0)
        costs.push_back(counted(record.hintsCounted(), "hint"));
    if (record.wrongCauses > 0)
        costs.push_back(counted(record.wrongCauses, "wrong cause"));
    if (record.sawSolution)
        costs.emplace_back("a look at the solution");
    return costs.size() > 2 ? fmt::format("{}, {} and {}", costs[0], costs[1], costs[2]) : join(costs, " and ");
}

std::string passSummary(const LabRecord& record) {
    if (record.isClean)
        return "A clean pass: no hint, and no wrong cause.";
    return record.passed && !costOf(record).empty() ? fmt::format("It took {}.", costOf(record)) : "";
}

std::string courseSummary(const Course& course, const Progress& progress) {
    const auto count = [&](bool LabRecord::* flag) {
        return std::ranges::count_if(course.labs, [&](const Lab& lab) { return progress.of(lab.id).*flag; });
    };
    const auto clean = count(&LabRecord::isClean);
    return fmt::format("{} of {} passed{}.", count(&LabRecord::passed), counted(course.labs.size(), "lab"),
                       clean > 0 ? fmt::format(", {} cleanly", clean) : "");
}

const Lab* nextLab(const Course& course, const Progress& progress, std::string_view lesson) {
    const auto next = std::ranges::find_if(course.labs, [&](const Lab& lab) {
        return !progress.of(lab.id).passed && (lesson.empty() || lab.lesson == lesson);
    });
    return next == course.labs.end() ? nullptr : &*next;
}

std::string drillScore(const Progress& progress, std::string_view topic) {
    DrillRecord sum;
    for (const auto& [id, record] : progress.drills)
        if (topic.empty() || id == topic)
            sum = {sum.asked + record.asked, sum.right + record.right};
    return sum.asked == 0 ? "" : fmt::format("{} of {} right", sum.right, sum.asked);
}

std::vector<SolutionSteps> solutionsOf(const Lab& lab) {
    std::vector<SolutionSteps> all;
    for (const auto& [attempt, why, line] : lab.solutions) {
        SolutionSteps& solution = all.emplace_back();
        if (!why.empty())
            solution.steps.push_back(why);
        if (attempt.saysNothingIsBroken)
            solution.steps.emplace_back("Conclude that nothing is broken.");
        for (const std::string& id : attempt.actions)
            solution.steps.push_back(lab.action(id)->text + ".");
        if (attempt.job != lab.job)
            solution.diff = unifiedDiff(lab.jobName, lab.job, attempt.job);
    }
    return all;
}

} // namespace weft::learn
