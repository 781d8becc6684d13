#include "tasks/Fix.h"

#include "base/Write.h"
#include "tasks/LearnFolder.h"

#include <filesystem>

namespace weft {

namespace {

bool areOfLab(const std::vector<Job>& jobs) {
    return std::ranges::all_of(textsOf(jobs), [](const auto& entry) {
        std::error_code ignored;
        return learn::isLabFolder(std::filesystem::weakly_canonical(entry.first, ignored).parent_path());
    });
}

} // namespace

CheckOptions optionsForFixing(const std::vector<Job>& jobs, CheckOptions options) {
    const Cluster* cluster = options.cluster;
    if (cluster && (cluster->redacted || (cluster->synthetic && options.against.empty() && !areOfLab(jobs))))
        options.cluster = nullptr;
    return options;
}

Result<FixOutcome> fixFiles(std::vector<Job>& jobs, const CheckOptions& options, FixScope scope) {
    const auto before = textsOf(jobs);
    const CheckOptions trusted = optionsForFixing(jobs, options);
    auto repair = repairJobs(jobs, trusted, scope);
    if (!repair)
        return fail(repair.error());
    Names notes;
    if (trusted.cluster != options.cluster) {
        auto verdict = checkJobs(jobs, options);
        if (!verdict)
            return fail(verdict.error());
        repair->verdict = std::move(*verdict);
        if (!applyFixes(textsOf(jobs), repair->verdict.findings, scope).texts.empty())
            notes.emplace_back(inventedFixesAreLeft);
    }
    const bool takesDemosValues = trusted.cluster && trusted.cluster->synthetic && !areOfLab(jobs);
    std::vector<FileEdit> edits;
    for (const auto& [file, text] : repair->texts)
        edits.push_back(
            {file, before.at(file), text,
             takesDemosValues ? "the profile's values are for a demo's nodes, and may not suit yours" : ""});
    return editFiles(edits).map([&](const Written& written) {
        if (!written.note.empty())
            notes.push_back(written.note);
        return FixOutcome{std::move(*repair), join(notes, "\n")};
    });
}

} // namespace weft
