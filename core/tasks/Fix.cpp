#include "tasks/Fix.h"

#include "base/Write.h"
#include "jobfile/UnifiedDiff.h"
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

bool recoversSetting(const Finding& finding) {
    return finding.fix && std::ranges::any_of(finding.fix->changes, [](const Change& change) {
               return change.kind == Change::Kind::Rename || change.kind == Change::Kind::Deliver;
           });
}

FixedTexts fixOnce(const CheckedPaths& checked, FixScope scope) {
    auto findings = checked.verdict.findings;
    std::erase_if(findings, [](const Finding& f) { return f.severity == Severity::Note && !(f.fix && f.fix->safe); });
    // A setting that is misspelt or does not arrive looks absent, so mend it before adding any.
    auto lost = findings;
    std::erase_if(lost, [](const Finding& finding) { return !recoversSetting(finding); });
    FixedTexts fixed = applyFixes(checked.texts, lost, scope);
    return fixed.texts.empty() ? applyFixes(checked.texts, findings, scope) : fixed;
}

} // namespace

CheckOptions optionsForFixing(const std::vector<Job>& jobs, CheckOptions options) {
    const Cluster* cluster = options.cluster;
    if (cluster && (cluster->redacted || (cluster->synthetic && options.against.empty() && !areOfLab(jobs))))
        options.cluster = nullptr;
    return options;
}

Result<Repair> repairPaths(const CheckRequest& request, const CheckedPaths& before, FixScope scope) {
    constexpr int mostRounds = 8;
    FileTexts::Map original = before.texts;
    FileTexts::Map texts = original;
    Repair repair{.checked = before};
    for (int round = 0; round < mostRounds; ++round) {
        FixedTexts fixed = fixOnce(repair.checked, scope);
        if (fixed.texts.empty())
            break;
        repair.fixed += fixed.applied.size();
        for (auto& [file, text] : fixed.texts) {
            original.emplace(file, repair.checked.texts.at(file));
            texts[file] = std::move(text);
        }
        auto again = checkPaths(request, texts);
        if (!again)
            return fail(again.error());
        repair.checked = std::move(*again);
    }
    for (const auto& [file, text] : texts) {
        if (text == original.at(file))
            continue;
        repair.texts[file] = text;
        repair.diff += unifiedDiff(file, original.at(file), text);
    }
    return repair;
}

Result<Repair> fixFiles(const CheckRequest& request, const CheckedPaths& before, FixScope scope) {
    CheckRequest trusted = request;
    trusted.options = optionsForFixing(before.jobs, request.options);
    const Cluster* cluster = trusted.options.cluster;
    const bool leavesNodesOut = cluster != request.options.cluster;
    auto repair =
        (leavesNodesOut ? checkPaths(trusted, before.texts) : before).and_then([&](const CheckedPaths& first) {
            return repairPaths(trusted, first, scope);
        });
    if (!repair)
        return repair;
    Names notes;
    if (leavesNodesOut) {
        auto checked = checkPaths(request, repair->checked.texts);
        if (!checked)
            return fail(checked.error());
        repair->checked = std::move(*checked);
        if (!applyFixes(repair->checked.texts, repair->checked.verdict.findings, scope).texts.empty())
            notes.emplace_back(inventedFixesAreLeft);
    }
    const bool takesDemosValues = cluster && cluster->synthetic && !areOfLab(before.jobs);
    std::vector<FileEdit> edits;
    for (const auto& [file, text] : repair->texts)
        edits.push_back(
            {file, before.texts.contains(file) ? before.texts.at(file) : "", text,
             takesDemosValues ? "the profile's values are for a demo's nodes, and may not suit yours" : ""});
    return editFiles(edits).map([&](const Written& written) {
        if (!written.note.empty())
            notes.push_back(written.note);
        repair->note = join(notes, "\n");
        return std::move(*repair);
    });
}

} // namespace weft
