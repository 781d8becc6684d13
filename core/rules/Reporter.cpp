#include "rules/Rule.h"

#include "base/HostRange.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::size_t mostSightingsShown = 4;

void addOnce(Names& names, const std::string& name) {
    if (names.empty() || names.back() != name)
        names.push_back(name);
}

// A setting is the cause of a finding only when it is there. One that is absent may come from a sourced script.
bool mayBeMendedByScript(const Finding& finding, const View& view) {
    const auto mayHoldSettings = [](const Setting* script) {
        const std::string path = lower(script->value.value_or("ccl"));
        return hasText(path, "ccl") ||
               !(hasText(path, "activate") || hasText(path, "conda") || hasText(path, "/init/") ||
                 hasText(path, "profile") || hasText(path, "bashrc"));
    };
    const auto setsAbsentVariable = [&](const Change& change) {
        return change.kind == Change::Kind::Set && !view.variable(change.name);
    };
    return !finding.where && finding.fix && std::ranges::any_of(finding.fix->changes, setsAbsentVariable) &&
           std::ranges::any_of(view.environment->unreadScripts, mayHoldSettings);
}

} // namespace

void Reporter::add(const Finding& finding) {
    const auto isItsLine = [&](const Setting& line) {
        return line.nameSpan == finding.where || line.valueSpan == finding.where;
    };
    bool isNodesOwn = false;
    for (const Rank& rank : m_predicted.ranks()) {
        if (finding.where && std::ranges::any_of(rank.view.environment->fromNodeFiles, isItsLine)) {
            record(finding, &rank, {});
            isNodesOwn = true;
        }
    }
    if (!isNodesOwn)
        record(finding, nullptr, {});
}

void Reporter::record(Finding finding, const Rank* rank, const std::string& seen) {
    if (finding.rule.empty())
        finding.rule = m_rule->text.id;
    if (!m_predicted.hasJob() && finding.fix && !finding.fix->changes.empty())
        finding.fix.reset();
    if (m_rule->betweenNodes && m_predicted.isSingleNode() && !(rank && rank->choices.network.fails())) {
        finding.severity = Severity::Note;
        finding.effect = "none while the job stays on one node";
    }
    if (rank && finding.severity != Severity::Note && mayBeMendedByScript(finding, rank->view)) {
        unchecked(fmt::format("{}, unless a script that the job sources, and Weft could not read, sets {}",
                              finding.message, quote(finding.fix->changes.front().name)),
                  rank);
        return;
    }
    if (finding.severity == Severity::Error) {
        m_errorEverywhere |= !rank;
        m_ranksWithErrors.insert(rank);
    }
    if (contains(finding.consequences, "socket-fallback"))
        m_ranksFallingBack.insert(rank);

    const auto key =
        fmt::format("{}\n{}\n{}:{}", finding.rule, finding.message, finding.where.file, finding.where.offset);
    const auto [known, isNew] = m_findingByKey.try_emplace(key, m_findings.size());
    if (isNew) {
        m_findings.push_back({std::move(finding)});
    } else {
        Finding& first = m_findings[known->second].finding;
        if (finding.severity > first.severity) {
            first.severity = finding.severity;
            first.effect = finding.effect;
        }
        for (const auto names : {&Finding::devices, &Finding::consequences})
            for (const std::string& name : finding.*names)
                if (!contains(first.*names, name))
                    (first.*names).push_back(name);
    }
    if (!rank)
        return;
    Merged& merged = m_findings[known->second];
    addOnce(merged.finding.nodes, rank->node().name);
    const auto same = std::ranges::find(merged.sightings, seen, &std::pair<std::string, Names>::first);
    if (same != merged.sightings.end())
        addOnce(same->second, rank->node().name);
    else if (!seen.empty() && merged.sightings.size() < mostSightingsShown)
        merged.sightings.push_back({seen, {rank->node().name}});
}

void Reporter::unchecked(const std::string& reason, const Rank* rank) {
    if (m_rule->betweenNodes && m_predicted.isSingleNode())
        return;
    const auto isSame = [&](const Unchecked& entry) { return entry.rule == m_rule->text.id && entry.reason == reason; };
    auto entry = std::find_if(m_unchecked.rbegin(), m_unchecked.rend(), isSame);
    Unchecked& found =
        entry != m_unchecked.rend() ? *entry : m_unchecked.emplace_back(Unchecked{m_rule->text.id, reason});
    if (rank)
        addOnce(found.nodes, rank->node().name);
}

Verdict Reporter::verdict() && {
    Verdict verdict{.unchecked = std::move(m_unchecked)};
    for (Merged& merged : m_findings) {
        Names evidence;
        for (auto& [seen, nodes] : merged.sightings)
            evidence.push_back(fmt::format("{}: {}", printable(foldHosts(std::move(nodes))), seen));
        merged.finding.evidence.insert(merged.finding.evidence.begin(), evidence.begin(), evidence.end());
        sortUnique(merged.finding.nodes);
        sortUnique(merged.finding.devices);
        verdict.findings.push_back(std::move(merged.finding));
    }
    return verdict;
}

} // namespace weft
