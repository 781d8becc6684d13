#pragma once

#include "learn/Course.h"
#include "learn/Drill.h"
#include "learn/Lesson.h"
#include "learn/Progress.h"
#include "learn/Sitting.h"

namespace weft::learn {

// What a learner has done, written to the progress file as it happens. When that file cannot be read or written,
// learning goes on in memory, and problem() says why.
class ProgressStore {
public:
    explicit ProgressStore(std::string path = progressPath());

    const Progress& progress() const { return m_progress; }
    const std::optional<Error>& problem() const { return m_problem; }
    // Takes in what another program has written.
    void reload();
    // Returns the new name of the old file, or nothing if there was none.
    Result<std::string> startAfresh();

    void noteStart(const Lab& lab);
    // These three also move the sitting on.
    void nameCause(const Lab& lab, Sitting& sitting, const Cause& cause);
    void askForFindings(const Lab& lab, Sitting& sitting);
    void noteGrade(const Lab& lab, Sitting& sitting, const Grade& grade);
    void noteSolutionSeen(const Lab& lab);
    void noteAnswer(const DrillQuestion& question, bool isRight);
    void noteRead(const Lesson& lesson);
    // Reveals one more, if one is left.
    void takeHint(const Lab& lab);
    Names hintsTaken(const Lab& lab) const;

private:
    void note(const std::function<void(Progress&)>& change);

    std::string m_path;
    Progress m_progress;
    std::optional<Error> m_problem;
};

// "new", "started" or "passed".
std::string_view statusOf(const LabRecord& record);
// What it has cost: "2 hints and 1 wrong cause". Empty when nothing.
std::string costOf(const LabRecord& record);
// That it was clean, or what it took. Empty before a pass, and for one from before causes were asked for.
std::string passSummary(const LabRecord& record);
// "3 of 26 labs passed, 1 cleanly."
std::string courseSummary(const Course& course, const Progress& progress);
// The first that is not passed, of all or of those on one lesson; null when there is none.
const Lab* nextLab(const Course& course, const Progress& progress, std::string_view lesson = {});
// "7 of 9 right", or nothing before the first answer.
std::string drillScore(const Progress& progress, std::string_view topic);

// One of a lab's solutions, to be shown.
struct SolutionSteps {
    Names steps;
    std::string diff; // of the job; empty when it stays as it is
};
std::vector<SolutionSteps> solutionsOf(const Lab& lab);

} // namespace weft::learn
