#include "tasks/CheckPaths.h"

#include "jobfile/JobFile.h"
#include "repository/CheckScope.h"
#include "repository/Checkout.h"
#include "repository/FolderVerdict.h"
#include "rules/Engine.h"

namespace weft {
namespace {

Result<Verdict> checkReading(FileReading& reading, const CheckOptions& options) {
    if (!reading.jobs.empty())
        return checkJobs(reading.jobs, options);
    Verdict verdict{.inputs = reading.rest.inputs};
    applySuppressions({&reading.rest, 1}, verdict);
    if (options.project)
        options.project->waive(verdict);
    return verdict;
}

Result<CheckedPaths> checkFolders(const CheckRequest& request, const FileTexts::Map& edited,
                                  const std::stop_token& stop) {
    const Project* project = request.options.project;
    const CheckScope scope(request.paths, request.isOfChanges, project);
    const FileListing listing = listFiles(scope.searched(), project);
    FolderJobs found = readFolder(listing, edited, stop);
    scope.narrow(found);
    CheckedPaths checked{.wasSearched = true};
    FolderVerdict all(project);
    for (FileReading& reading : found.readings) {
        auto verdict = stop.stop_requested() ? fail("stopped") : checkReading(reading, request.options);
        if (!verdict)
            return fail(verdict.error());
        scope.dropEditsOutside(*verdict);
        all.add(reading, std::move(*verdict));
        checked.texts.insert(reading.rest.texts.begin(), reading.rest.texts.end());
        std::ranges::move(reading.jobs, std::back_inserter(checked.jobs));
    }
    if (scope.isWholeProject()) {
        all.addUnusedWaivers();
        checked.texts.emplace(project->file, project->text);
    }
    Verdict& verdict = checked.verdict = std::move(all).take(found.passed);
    verdict.assumptions.insert(verdict.assumptions.end(), listing.assumptions.begin(), listing.assumptions.end());
    checked.files = fatesOfFiles(verdict.inputs);
    if (checked.jobs.empty() && !request.isOfChanges)
        verdict.inputs.push_back({.fate = Input::Fate::NotUnderstood,
                                  .what = "a folder with no job",
                                  .reason = "none was found in " + quotedList(request.paths) + " that Weft can judge"});
    return checked;
}

} // namespace

Result<CheckedPaths> checkPaths(const CheckRequest& request, const FileTexts::Map& edited,
                                const std::stop_token& stop) {
    for (const std::string& path : request.paths)
        if (std::error_code error; path != "-" && !edited.contains(path) &&
                                   !std::filesystem::exists(std::filesystem::symlink_status(path, error)))
            return fail("cannot read: " + error.message(), path);
    if (request.isOfChanges || std::ranges::any_of(request.paths, isFolder))
        return checkFolders(request, edited, stop);
    auto jobs = loadJobs(request.paths, edited);
    if (!jobs)
        return fail(jobs.error());
    return checkJobs(*jobs, request.options).map([&](Verdict&& verdict) {
        auto texts = textsOf(*jobs);
        return CheckedPaths{std::move(*jobs), std::move(verdict), std::move(texts)};
    });
}

Result<OpenedCluster> openClusterOf(const Project& project) {
    std::error_code ignored;
    const bool isOdd = std::filesystem::exists(project.cluster, ignored) &&
                       !std::filesystem::is_regular_file(project.cluster, ignored); // a pipe would never end
    auto opened = isOdd ? fail("is not a plain file", project.cluster) : openCluster(project.cluster);
    if (!opened)
        return fail("`cluster`: " + opened.error().text(), project.file, project.clusterLine);
    return opened;
}

} // namespace weft
