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

void ProgressStore::noteGrade(const Lab& lab, const Grade& grade) {
    note([&](Progress& progress) {
        LabRecord& record = progress.labs[lab.id];
        record.started = true;
        record.attempts += record.passed ? 0 : 1;
        record.passed = record.passed || grade.passed;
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

std::string courseSummary(const Course& course, const Progress& progress) {
    const auto passed = std::ranges::count_if(course.labs, [&](const Lab& lab) { return progress.of(lab.id).passed; });
    return fmt::format("{} of {} passed.", passed, counted(course.labs.size(), "lab"));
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
