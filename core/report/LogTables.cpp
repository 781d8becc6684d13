#include "report/LogTables.h"

#include "base/HostRange.h"
#include "report/NotUnderstood.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

using logs::Process;

constexpr std::size_t rankFactCount = std::size(rankFactNames);
constexpr std::size_t initFact = rankFactCount - 2;
constexpr std::size_t settingsFact = rankFactCount - 1;

// Those that name a file or a host differ by design.
std::string settingsOfHost(const std::vector<const Process*>& processes) {
    std::map<std::string, Names> values;
    for (const Process* process : processes)
        for (const auto& [name, setting] : process->settings)
            if (!name.ends_with("_DUMP_FILE") && name != "NCCL_HOSTID" && !contains(values[name], setting.value))
                values[name].push_back(setting.value);
    Names parts;
    for (auto& [name, all] : values) {
        sortUnique(all);
        parts.push_back(name.substr(name.starts_with("NCCL_") ? 5 : 0) + "=" + join(all, "|"));
    }
    const bool showsStart =
        std::ranges::any_of(processes, [](const Process* one) { return static_cast<bool>(one->bootstrapLine); });
    return parts.empty() && showsStart ? "none seen" : join(parts, " ");
}

std::string shortPluginName(const std::string& plugin) {
    const auto parts = split(plugin, '/');
    return plugin.starts_with('/') && parts.size() > 3 ? std::string(parts[parts.size() - 3]) : plugin;
}

Names factsOfProcess(const Process& process) {
    const auto direct = process.usesGpuDirect();
    const logs::SeenSetting* index = process.setting("NCCL_IB_GID_INDEX");
    const std::string gids = gidIndexText(process.activePorts());
    return {process.version.empty() ? "" : (process.isRccl ? "RCCL " : "") + process.version,
            process.bootstrap.name,
            process.network +
                (process.provider.empty() || process.network.empty() ? "" : " (" + process.provider + ")"),
            shortPluginName(process.plugin),
            process.ports                 ? portsText(*process.ports) + (process.portsCut ? " ..." : "")
            : process.network == "Socket" ? "none"
                                          : "",
            !gids.empty() ? gids
            : index       ? index->value
                          : "",
            !direct   ? ""
            : *direct ? "on"
                      : "off",
            !process.unfinished.empty() ? "unfinished"
            : process.completedInit     ? "complete"
                                        : "",
            ""};
}

// Much is printed by only one rank of a host, and holds for them all.
std::vector<RankGroup> groupsOfHost(const std::vector<const Process*>& processes) {
    std::vector<RankGroup> groups;
    Names shown(rankFactCount);
    for (const Process* process : processes) {
        const logs::Line& line = !process->unfinished.empty() ? process->unfinished.begin()->second
                                 : process->networkLine       ? process->networkLine
                                                              : process->first;
        groups.push_back(
            {.hosts = {process->host}, .ranks = process->ranks, .facts = factsOfProcess(*process), .line = line});
        for (std::size_t i = 0; i < rankFactCount; ++i)
            shown[i] = shown[i].empty() && i != initFact ? groups.back().facts[i] : shown[i];
    }
    shown[settingsFact] = settingsOfHost(processes);
    for (RankGroup& group : groups)
        for (std::size_t i = 0; i < rankFactCount; ++i)
            group.facts[i] = group.facts[i].empty() ? shown[i] : group.facts[i];
    return groups;
}

// Without a majority, all are odd.
void markOddFacts(std::vector<RankGroup>& groups) {
    for (std::size_t i = 0; i < rankFactCount; ++i) {
        std::map<std::string, std::size_t> counts;
        for (const RankGroup& group : groups)
            if (!group.facts[i].empty())
                ++counts[group.facts[i]];
        std::vector<std::size_t> sizes;
        for (const auto& [fact, count] : counts)
            sizes.push_back(count);
        std::ranges::sort(sizes, std::greater());
        for (RankGroup& group : groups)
            if (sizes.size() > 1 && !group.facts[i].empty() && counts[group.facts[i]] <= sizes[1])
                group.odd.emplace_back(rankFactNames[i]);
    }
}

std::set<std::string> blamedHosts(const Diagnosis& diagnosis) {
    std::set<std::string> blamed;
    for (const LogFinding& logFinding : diagnosis.logFindings) {
        if (logFinding.finding.severity != Severity::Error)
            continue;
        if (!logFinding.commonHost.empty() || (logFinding.isSymptom && !logFinding.commonPeer.empty()))
            blamed.insert(logFinding.commonHost.empty() ? logFinding.commonPeer : logFinding.commonHost);
        else
            blamed.insert(logFinding.finding.nodes.begin(), logFinding.finding.nodes.end());
    }
    return blamed;
}

std::string rankRanges(std::vector<int> ranks) {
    constexpr std::size_t mostShown = 4;
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    Names stretches;
    for (std::size_t first = 0, last = 0; first < ranks.size(); first = last + 1) {
        last = first;
        while (last + 1 < ranks.size() && ranks[last + 1] - 1 == ranks[last])
            ++last;
        stretches.push_back(first == last ? std::to_string(ranks[first])
                                          : fmt::format("{}-{}", ranks[first], ranks[last]));
    }
    return stretches.size() > mostShown ? counted(ranks.size(), "rank") : join(stretches, ",");
}

} // namespace

std::vector<RankGroup> groupRanks(const Diagnosis& diagnosis) {
    std::map<int, std::map<std::string, std::vector<const Process*>>> runs;
    for (const Process& process : diagnosis.log->processes)
        if (!process.isStray && (process.showsInfo || process.gpu.empty()))
            runs[process.job][process.host].push_back(&process);
    const auto blamed = blamedHosts(diagnosis);
    std::vector<RankGroup> groups;
    std::map<std::tuple<Names, Names, bool>, std::size_t> known;
    for (const auto& [job, hosts] : runs) {
        std::vector<RankGroup> singles;
        for (const auto& [host, processes] : hosts)
            std::ranges::move(groupsOfHost(processes), std::back_inserter(singles));
        markOddFacts(singles);
        for (RankGroup& single : singles) {
            single.isBlamed = blamed.contains(single.hosts.front());
            const auto [entry, isNew] = known.try_emplace({single.facts, single.odd, single.isBlamed}, groups.size());
            RankGroup& group = isNew ? groups.emplace_back(single) : groups[entry->second];
            group.hosts.push_back(single.hosts.front());
            group.ranks.insert(group.ranks.end(), single.ranks.begin(), single.ranks.end());
        }
    }
    for (RankGroup& group : groups)
        sortUnique(group.hosts);
    std::ranges::stable_sort(groups, {}, [](const RankGroup& group) {
        return std::tuple(!group.isBlamed, group.odd.empty(), group.hosts.size());
    });
    return groups;
}

Table rankTable(const std::vector<RankGroup>& groups) {
    std::vector<Table::Column> columns{{"Hosts", Table::Style::Code}, {"Ranks"}, {"Differs in"}};
    for (const auto name : rankFactNames)
        columns.push_back({std::string(name)});
    std::vector<Names> cells;
    for (const RankGroup& group : groups) {
        Names odd;
        for (const std::string& name : group.odd)
            odd.push_back(name.starts_with('G') ? name : lower(name));
        cells.push_back(
            {group.hosts == Names{""} ? "unnamed" : foldHosts(group.hosts), rankRanges(group.ranks), join(odd, ", ")});
        std::ranges::copy(group.facts, std::back_inserter(cells.back()));
    }
    Table table;
    for (const RankGroup& group : groups)
        table.rows.push_back({.mark = group.isBlamed      ? Table::Mark::Error
                                      : group.odd.empty() ? Table::Mark::None
                                                          : Table::Mark::Warning});
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (std::ranges::all_of(cells, [i](const Names& row) { return row[i].empty(); }))
            continue;
        table.columns.push_back(columns[i]);
        for (std::size_t row = 0; row < cells.size(); ++row)
            table.rows[row].cells.push_back(
                cells[row][i].empty() && columns[i].title != "Differs in" ? "not shown" : printable(cells[row][i]));
    }
    return table;
}

Table comparisonTable(const Diagnosis& diagnosis) {
    Table table{{{"Hosts", Table::Style::Code}, {"Choice"}, {"Predicted"}, {"In the log"}}};
    for (const Comparison& row : diagnosis.comparisons) {
        const bool isKnown = row.happened && row.predicted != "unknown";
        table.rows.push_back({{printable(foldHosts(row.nodes)), printable(row.what), printable(row.predicted),
                               printable(row.happened.value_or("not shown"))},
                              !row.agrees ? Table::Mark::Warning
                              : isKnown   ? Table::Mark::None
                                          : Table::Mark::Unknown});
    }
    return table;
}

Table normalLinesTable(const Diagnosis& diagnosis) {
    constexpr std::size_t longestShown = 46;
    Table table{{{"Lines", Table::Style::Number}, {"Such as", Table::Style::Code}, {"Why it is normal"}}};
    for (const Input& lines : diagnosis.normal()) {
        const std::string shown =
            lines.what.size() > longestShown ? lines.what.substr(0, longestShown - 3) + "..." : lines.what;
        table.rows.push_back({{std::to_string(lines.count), printable(shown), lines.reason}});
    }
    return table;
}

Table notUnderstoodTable(const Diagnosis& diagnosis) {
    Table table{{{"What"}, {"Where", Table::Style::Code}, {"Why"}}};
    for (const Input& part : notUnderstood(diagnosis.verdict.inputs)) {
        const std::string place = part.where ? fmt::format("{}:{}", baseName(part.where.file), part.where.line) : "";
        table.rows.push_back({{part.what, printable(place), printable(part.reason)}, Table::Mark::Unknown});
    }
    return table;
}

std::vector<JudgedRun> measuredRuns(const Diagnosis& diagnosis) {
    std::vector<JudgedRun> runs = diagnosis.results;
    std::erase_if(runs, [](const JudgedRun& judged) { return !judged.plateau; });
    return runs;
}

std::string placeText(logs::Position at, const logs::RunLog& log) {
    return fmt::format("{}:{}", printable(log.files[static_cast<std::size_t>(at.file)].name), at.number);
}

} // namespace weft
