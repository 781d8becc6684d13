#include "rules/Engine.h"
#include "rules/Fixes.h"

#include <fmt/format.h>

#include <set>
#include <tuple>

namespace weft {
namespace {

bool covers(const Suppression& suppression, std::string_view rule, const Span& where) {
    if (suppression.rule != rule)
        return false;
    if (suppression.line == 0)
        return !where || where.file == suppression.where.file;
    return where.file == suppression.where.file && where.line >= suppression.line &&
           where.line <= std::max(suppression.line, suppression.lastLine);
}

} // namespace

const Suppression* suppressionAt(const Job& job, std::string_view rule, const Span& where) {
    const auto found =
        std::ranges::find_if(job.suppressions, [&](const Suppression& any) { return covers(any, rule, where); });
    return found == job.suppressions.end() ? nullptr : &*found;
}

void applySuppressions(std::span<const Job> jobs, Verdict& verdict) {
    std::vector<Suppression> suppressions;
    std::set<std::tuple<std::string, std::size_t, std::string>> seen;
    for (const Job& job : jobs)
        for (const Suppression& suppression : job.suppressions)
            if (seen.emplace(suppression.where.file, suppression.where.offset, suppression.rule).second)
                suppressions.push_back(suppression);

    for (Input& input : verdict.inputs) {
        const auto excusesIt = [&](const Suppression& suppression) {
            return covers(suppression, rules::inputNotUnderstood.id(), input.where);
        };
        if (input.fate != Input::Fate::NotUnderstood || std::ranges::none_of(suppressions, excusesIt))
            continue;
        input.fate = Input::Fate::Harmless;
        verdict.suppressed.push_back({.rule = rules::inputNotUnderstood.id(),
                                      .severity = Severity::Note,
                                      .message = fmt::format("{}: {}", quote(input.what), input.reason),
                                      .where = input.where});
        input.reason = "a `weft: ignore` comment excuses it";
    }
    std::vector<Finding> kept;
    for (Finding& finding : verdict.findings) {
        const auto coversIt = [&](const Suppression& suppression) {
            return covers(suppression, finding.rule, finding.where);
        };
        (std::ranges::any_of(suppressions, coversIt) ? verdict.suppressed : kept).push_back(std::move(finding));
    }
    for (const Suppression& suppression : suppressions) {
        const auto isCovered = [&](const Finding& finding) { return covers(suppression, finding.rule, finding.where); };
        const bool wasNotRun = std::ranges::count(verdict.unchecked, suppression.rule, &Unchecked::rule) > 0;
        if (wasNotRun || std::ranges::any_of(verdict.suppressed, isCovered))
            continue;
        kept.push_back({
            .rule = rules::suppressionUnused.id(),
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
