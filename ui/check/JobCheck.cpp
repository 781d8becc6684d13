#include "ui/check/JobCheck.h"

#include "jobfile/JobFile.h"
#include "tasks/Fix.h"

namespace weft::ui {
namespace {

const Cluster* nodesFor(const CheckQuestion& question, const WholeCheck& whole) {
    return whole.projectsCluster ? &*whole.projectsCluster : clusterOf(question.assessment);
}

Result<std::shared_ptr<const WholeCheck>> checkWhole(const CheckQuestion& question, const std::stop_token& stop) {
    const bool isFolder = !question.folder.empty();
    CheckRequest request{.paths = {isFolder ? question.folder : question.file}, .options = question.options};
    auto project = findProject(isFolder || question.isOnDisk ? request.paths : Names());
    if (!project)
        return fail(project.error());
    auto whole = std::make_shared<WholeCheck>(WholeCheck{std::move(*project)});
    if (!question.assessment && whole->project && !whole->project->cluster.empty()) {
        auto opened = openClusterOf(*whole->project);
        if (!opened)
            return fail(opened.error());
        whole->projectsCluster = std::move(opened->cluster);
    }
    request.options.cluster = nodesFor(question, *whole);
    request.options.project = whole->project ? &*whole->project : nullptr;
    FileTexts::Map edited;
    if (!isFolder || question.isModified)
        edited[question.file] = question.bytes;
    auto checked = checkPaths(request, edited, stop);
    if (!checked)
        return fail(checked.error());
    whole->checked = std::move(*checked);
    if (isFolder)
        whole->ofFolder = {.file = question.folder + "/", .texts = whole->checked.texts};
    if (!question.isWeftsOwn)
        request.options = optionsForFixing(whole->checked.jobs, request.options);
    if (request.options.cluster != nodesFor(question, *whole))
        whole->withoutNodes = checkPaths(request, edited, stop).value_or(CheckedPaths()).verdict;
    return whole;
}

} // namespace

Result<JobCheck> answerCheck(const CheckQuestion& question, std::shared_ptr<const WholeCheck> known,
                             const std::stop_token& stop) {
    if (known && known->checked.texts.contains(question.file) &&
        known->checked.texts.at(question.file) != question.bytes)
        known.reset();
    const auto whole = known ? std::move(known) : checkWhole(question, stop);
    if (!whole)
        return fail(whole.error());
    JobCheck check{*whole, question.bytes};
    std::ranges::copy_if(check.whole->checked.jobs, std::back_inserter(check.jobs),
                         [&](const Job& job) { return question.folder.empty() || job.file == question.file; });
    if (const Cluster* cluster = nodesFor(question, *check.whole);
        cluster && !std::ranges::all_of(check.jobs, holdsOnlyAccounts))
        for (const Job& job : check.jobs)
            check.choices.push_back(groupChoices(predictJob(job, *cluster)));
    return check;
}

JobCheck withoutJudgement(JobCheck check) {
    check.whole = std::make_shared<const WholeCheck>();
    for (std::vector<ChoiceGroup>& groups : check.choices)
        for (ChoiceGroup& group : groups) {
            for (ChoiceGroup::Line& line : group.lines)
                line.reason.clear();
            group.ucxLines.clear(); // UCX logs nothing of its choices
        }
    return check;
}

} // namespace weft::ui
