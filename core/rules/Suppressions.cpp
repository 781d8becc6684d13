#include "rules/Engine.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool covers(const Suppression& suppression, const Finding& finding) {
    if (suppression.rule != finding.rule)
        return false;
    if (suppression.line == 0)
        return !finding.where || finding.where.file == suppression.where.file;
    return finding.where.file == suppression.where.file && finding.where.line >= suppression.line &&
           finding.where.line <= std::max(suppression.line, suppression.lastLine);
}

} // namespace

void applySuppressions(std::span<const Job> jobs, Verdict& verdict) {
    std::vector<Suppression> suppressions;
    for (const Job& job : jobs)
        for (const Suppression& suppression : job.suppressions)
            if (!contains(suppressions, suppression))
                suppressions.push_back(suppression);

    std::vector<Finding> kept;
    for (Finding& finding : verdict.findings) {
        const auto coversIt = [&](const Suppression& suppression) { return covers(suppression, finding); };
        (std::ranges::any_of(suppressions, coversIt) ? verdict.suppressed : kept).push_back(std::move(finding));
    }
    for (const Suppression& suppression : suppressions) {
        const auto isCovered = [&](const Finding& finding) { return covers(suppression, finding); };
        const bool wasNotRun = std::ranges::count(verdict.unchecked, suppression.rule, &Unchecked::rule) > 0;
        if (wasNotRun || std::ranges::any_of(verdict.suppressed, isCovered))
            continue;
        kept.push_back({
            .rule = "suppression-unused",
            .severity = Severity::Note,
            .message = findRule(suppression.rule)
                           ? fmt::format("there is no {} to ignore here", quote(suppression.rule))
                           : fmt::format("no rule is named {}", quote(suppression.rule)),
            .where = suppression.where,
        });
    }
    verdict.findings = std::move(kept);
}

} // namespace weft
