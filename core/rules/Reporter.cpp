#include "rules/Reporter.h"

#include "base/HostRange.h"
#include "rules/Fold.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::size_t mostSightingsShown = 4;

// A setting is the cause of a finding only when it is there. One that is absent may come from a sourced script.
bool mayBeFixedByScript(const Finding& finding, const View& view) {
    const auto mayHoldSettings = [&](const Setting* script) {
        const auto read = std::ranges::find(view.job->inputs, script->nameSpan, &Input::where);
        return read == view.job->inputs.end() || read->fate != Input::Fate::Harmless;
    };
    const auto setsAbsentVariable = [&](const Change& change) {
        return change.kind == Change::Kind::Set && !view.variable(change.name);
    };
    return !finding.where && finding.fix && std::ranges::any_of(finding.fix->changes, setsAbsentVariable) &&
           std::ranges::any_of(view.environment->unreadScripts, mayHoldSettings);
}

std::string variableAt(const Span& where, const PredictedJob& predicted) {
    for (const Setting* setting : predicted.settings())
        if (where && (setting->valueSpan == where || setting->nameSpan == where))
            return setting->name;
    return {};
}

} // namespace

void addOnce(Names& names, const std::string& name) {
    if (!name.empty() && (names.empty() || names.back() != name))
        names.push_back(name);
}

void addDistinct(Names& names, const Names& more, std::size_t most) {
    for (const std::string& name : more)
        if (names.size() < most && !contains(names, name))
            names.push_back(name);
}

void mergeFinding(Finding& into, Finding more) {
    if (more.severity > into.severity) {
        into.severity = more.severity;
        into.effect = std::move(more.effect);
        into.preventedStart = more.preventedStart;
    }
    for (const std::string& node : more.nodes)
        addOnce(into.nodes, node);
    addDistinct(into.devices, more.devices);
    addDistinct(into.consequences, more.consequences);
    addDistinct(into.evidence, more.evidence, 8);
}

LogFinding& Reporter::merge(Finding finding) {
    constexpr std::size_t mostOfOneRuleInLog = 16;
    if (finding.rule.empty())
        finding.rule = m_rule->id();
    auto& indexes = m_indexByRule[finding.rule];
    if (!m_predicted && indexes.size() >= mostOfOneRuleInLog && !indexes.contains(finding.message))
        finding.message = "further findings of this kind";
    // Two lines of a job each need their fix.
    const std::string place = m_predicted ? fmt::format("\n{}:{}", finding.where.file, finding.where.offset) : "";
    const auto [known, isNew] = indexes.try_emplace(finding.message + place, m_findings.size());
    if (!isNew) {
        mergeFinding(m_findings[known->second].finding, std::move(finding));
        return m_findings[known->second];
    }
    if (m_predicted && finding.variable.empty())
        finding.variable = variableAt(finding.where, *m_predicted);
    return m_findings.emplace_back(LogFinding{std::move(finding)});
}

void Reporter::add(const Finding& finding) {
    const auto isItsLine = [&](const Setting& line) {
        return line.nameSpan == finding.where || line.valueSpan == finding.where;
    };
    bool isNodesOwn = false;
    for (const Rank& rank : m_predicted->ranks()) {
        if (finding.where && std::ranges::any_of(rank.view.environment->fromNodeFiles, isItsLine)) {
            record(finding, &rank, {});
            isNodesOwn = true;
        }
    }
    if (!isNodesOwn)
        record(finding, nullptr, {});
}

void Reporter::record(Finding finding, const Rank* rank, const std::string& seen) {
    if (!m_predicted->hasJob() && finding.fix && !finding.fix->changes.empty())
        finding.fix.reset();
    const Stakes& stakes = currentStakes();
    const bool stopsNccl = rank && rank->choices.network.fails() && m_predicted->traffic().over(Library::Nccl);
    if (!stopsNccl && stakes.needsLine && !finding.where)
        return;
    if (!stopsNccl)
        stakes.limit(finding);
    if (rank && finding.severity != Severity::Note && mayBeFixedByScript(finding, rank->view)) {
        unchecked(fmt::format("{}, unless a script that the job sources, and Weft could not read, sets {}",
                              finding.message, quote(finding.fix->changes.front().name)),
                  rank);
        return;
    }
    if (finding.severity == Severity::Error)
        m_errors[rank].insert(m_rule);
    for (const std::string& consequence : finding.consequences)
        m_foreseen.emplace(rank, consequence);
    LogFinding& merged = merge(std::move(finding));
    if (!rank)
        return;
    addOnce(merged.finding.nodes, rank->node().name);
    auto& sightings = m_sightings[&merged - m_findings.data()];
    const auto same = std::ranges::find(sightings, seen, &std::pair<std::string, Names>::first);
    if (same != sightings.end())
        addOnce(same->second, rank->node().name);
    else if (!seen.empty() && sightings.size() < mostSightingsShown)
        sightings.push_back({seen, {rank->node().name}});
}

const Stakes& Reporter::currentStakes() {
    if (m_stakes.first != m_rule)
        m_stakes = {m_rule, m_predicted ? stakesOf(m_rule->onJob, *m_predicted) : Stakes()};
    return m_stakes.second;
}

bool Reporter::hasErrorLeadingTo(const Rule& effect, const Rank& rank) const {
    const auto isCause = [&](const Rule* rule) {
        return std::ranges::count(rule->leadsTo, &effect, &Lead::effect) > 0;
    };
    const auto errors = m_errors.find(&rank);
    return errors != m_errors.end() && std::ranges::any_of(errors->second, isCause);
}

void Reporter::unchecked(const std::string& reason, const Rank* rank) {
    if (currentStakes().most == Severity::Note)
        return;
    const auto isSame = [&](const Unchecked& entry) { return entry.rule == m_rule->id() && entry.reason == reason; };
    auto entry = std::find_if(m_unchecked.rbegin(), m_unchecked.rend(), isSame);
    Unchecked& found = entry != m_unchecked.rend() ? *entry : m_unchecked.emplace_back(Unchecked{m_rule->id(), reason});
    if (rank)
        addOnce(found.nodes, rank->node().name);
}

Verdict Reporter::verdict() && {
    for (auto& [index, sightings] : m_sightings) {
        Names& evidence = m_findings[static_cast<std::size_t>(index)].finding.evidence;
        for (auto place = evidence.begin(); auto& [seen, nodes] : sightings)
            place = evidence.insert(place, fmt::format("{}: {}", printable(foldHosts(std::move(nodes))), seen)) + 1;
    }
    std::ranges::stable_sort(m_unchecked, {}, [](const Unchecked& entry) { return placeInTable(entry.rule); });
    return {.findings = foldPredicted(std::move(m_findings)), .unchecked = std::move(m_unchecked)};
}

} // namespace weft
