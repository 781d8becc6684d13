#include "report/RepairReport.h"

#include "base/HostRange.h"
#include "report/ClusterReport.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

// A fault between switches counts once, however many nodes lie below it.
std::size_t faultsIn(const std::vector<WorkItem>& items, bool onlyNew = false) {
    std::size_t atNodes = 0;
    std::set<std::string> atSwitches;
    for (const WorkItem& item : items) {
        for (const Fault& fault : item.faults) {
            if (onlyNew && !fault.isNew)
                continue;
            if (fault.isOfSwitches)
                atSwitches.insert(fault.findings.begin(), fault.findings.end());
            else
                ++atNodes;
        }
    }
    return atNodes + atSwitches.size();
}

std::string_view remarkOnFault(const Fault& fault) {
    return fault.isUnconfirmed ? "not seen again" : fault.isNew ? "new" : "";
}

Json workItemsJson(const std::vector<WorkItem>& items) {
    Json list = Json::array();
    for (const WorkItem& item : items) {
        Json faults = Json::array();
        for (const Fault& fault : item.faults) {
            Json& entry = faults.emplace_back(Json{{"node", fault.node},
                                                   {"port", fault.port.empty() ? Json() : Json(fault.port)},
                                                   {"message", fault.message},
                                                   {"action", fault.action},
                                                   {"new", fault.isNew},
                                                   {"seen_again", !fault.isUnconfirmed}});
            if (!fault.acceptedFor.empty())
                entry["reason"] = fault.acceptedFor;
        }
        list.push_back({{"cause", item.lead().rule},
                        {"title", item.lead().title},
                        {"state", nameOf(item.lead().level)},
                        {"nodes", item.nodes()},
                        {"faults", std::move(faults)}});
    }
    return list;
}

// The faults of one cause may call for different work, such as two services to start.
std::string toDoLines(const WorkItem& item) {
    std::vector<WorkItem> byAction;
    for (const Fault& fault : item.faults) {
        const auto same =
            std::ranges::find(byAction, fault.action, [](const WorkItem& one) { return one.lead().action; });
        (same == byAction.end() ? byAction.emplace_back() : *same).faults.push_back(fault);
    }
    std::string lines;
    for (const WorkItem& one : byAction)
        lines += fmt::format("    to do{}: {}\n", byAction.size() > 1 ? " on " + printable(foldHosts(one.nodes())) : "",
                             one.lead().action);
    return lines;
}

Json growthJson(const std::vector<CounterGrowth>& grown) {
    Json list = Json::array();
    for (const CounterGrowth& one : grown)
        list.push_back(
            {{"node", one.node}, {"port", one.port}, {"counter", one.counter}, {"from", one.from}, {"to", one.to}});
    return list;
}

std::string growthText(const std::vector<CounterGrowth>& grown, const std::string& heading) {
    return grown.empty() ? "" : fmt::format("\n{}\n{}", heading, tableText(growthTable(grown)));
}

} // namespace

std::string progressSummary(const WorkList& work, std::string_view since) {
    const std::size_t open = faultsIn(work.open);
    const std::string accepted = work.accepted.empty() ? "" : fmt::format(", {} accepted", faultsIn(work.accepted));
    if (!work.hasEarlierLook)
        return open == 0
                   ? "Nothing to repair" + accepted + "."
                   : fmt::format("{} on {}, from {}{}.", counted(open, "fault"), counted(work.nodes().size(), "node"),
                                 counted(work.open.size(), "cause"), accepted);
    const std::size_t fresh = faultsIn(work.open, true);
    return fmt::format("Since {}: {} mended, {} new, {} left from before{}.",
                       since.empty() ? "the look before" : timeText(since), faultsIn(work.mended), fresh, open - fresh,
                       accepted);
}

std::string placesText(const WorkItem& item, std::size_t most) {
    std::map<std::pair<bool, std::string>, Names> alike; // the new first
    for (const Fault& fault : item.faults) {
        const std::string_view remark = remarkOnFault(fault);
        alike[{!fault.isNew,
               (fault.port.empty() ? "" : " " + fault.port) + (remark.empty() ? "" : fmt::format(" ({})", remark))}]
            .push_back(fault.node);
    }
    constexpr std::size_t longestRange = 48;
    Names places;
    std::size_t more = 0;
    for (const auto& [kind, nodes] : alike) {
        const std::string range = foldHosts(nodes);
        if (places.size() < most)
            places.push_back(
                printable((range.size() > longestRange ? counted(nodes.size(), "node") : range) + kind.second));
        else
            more += nodes.size();
    }
    return join(places, ", ") + (more > 0 ? fmt::format(", and {} more", more) : "");
}

Table workTable(const WorkList& work) {
    Table table{.columns = {{"Cause"}, {"Nodes", Table::Style::Number}, {"Where"}, {"What to do"}}};
    const auto add = [&table](const WorkItem& item, const std::string& prefix, const std::string& action,
                              Table::Mark mark) {
        table.rows.push_back(
            {{prefix + item.lead().title, std::to_string(item.nodes().size()), placesText(item), action}, mark});
    };
    for (const WorkItem& item : work.open)
        add(item, "", item.lead().action, markOf(item.lead().level));
    for (const WorkItem& item : work.accepted)
        add(item, "Accepted: ", printable(item.lead().acceptedFor), Table::Mark::Muted);
    for (const WorkItem& item : work.mended)
        add(item, "Mended: ", "", Table::Mark::Good);
    return table;
}

Table faultTable(const WorkItem& item) {
    Table table{.columns = {{"Node"}, {"Port", Table::Style::Code}, {"Fault"}}};
    for (const Fault& fault : item.faults) {
        const std::string remark =
            fault.acceptedFor.empty() ? std::string(remarkOnFault(fault)) : printable(fault.acceptedFor);
        table.rows.push_back({{printable(fault.node), printable(fault.port),
                               fault.message + (remark.empty() ? "" : " (" + remark + ")") +
                                   (fault.action == item.lead().action ? "" : "; here, " + fault.action)},
                              fault.isUnconfirmed ? Table::Mark::Muted : Table::Mark::None});
    }
    return table;
}

std::string uncheckedSummary(const Assessment& assessment) {
    Names reasons;
    for (const Unchecked& rule : assessment.verdict ? assessment.verdict->unchecked : std::vector<Unchecked>())
        reasons.push_back(rule.reason.substr(0, rule.reason.find(';')));
    if (reasons.empty())
        return assessment.count(Level::Unchecked) > 0 ? "Too little was seen to judge some nodes' rails." : "";
    return "Not checked: " + joinClauses(reasons) + ".";
}

Table growthTable(const std::vector<CounterGrowth>& grown) {
    using enum Table::Style;
    Table table{.columns = {{"Node"}, {"Port", Code}, {"Counter", Code}, {"Count"}}};
    for (const CounterGrowth& one : grown)
        table.rows.push_back({{printable(one.node), printable(one.port), printable(one.counter),
                               fmt::format("{} to {}", one.from, one.to)}});
    return table;
}

std::string repairText(const Assessment& assessment, const WorkList& work, std::string_view since,
                       const std::vector<CounterGrowth>& grown) {
    std::string text = readinessSummary(assessment) + "\n" + progressSummary(work, since) + "\n";
    const auto add = [&text](const std::vector<WorkItem>& items, char sign, std::string_view prefix, auto&& advice) {
        for (const WorkItem& item : items)
            text +=
                fmt::format("\n{} {}{} [{}]\n    {}\n{}", sign != ' ' ? sign : signOf(item.lead().level), prefix,
                            item.lead().title, item.lead().rule, placesText(item, item.faults.size()), advice(item));
    };
    add(work.open, ' ', "", toDoLines);
    add(work.accepted, '=',
        "Accepted: ", [](const WorkItem& item) { return "    because: " + printable(item.lead().acceptedFor) + "\n"; });
    add(work.mended, 'v', "Mended: ", [](const WorkItem&) { return ""; });
    const std::string unchecked = uncheckedSummary(assessment);
    return text + growthText(grown, "Counters that grew:") + (unchecked.empty() ? "" : "\n" + unchecked + "\n");
}

Json repairJson(const Assessment& assessment, const WorkList& work, const std::vector<CounterGrowth>& grown) {
    return {{"summary", readinessSummary(assessment)},
            {"work", workItemsJson(work.open)},
            {"accepted", workItemsJson(work.accepted)},
            {"mended", workItemsJson(work.mended)},
            {"counters", growthJson(grown)}};
}

std::string historyText(const std::string& source, const std::vector<Moment>& moments) {
    Table table{.columns = {{"Snapshot"}, {"Added"}}};
    for (const Level level : nodeLevels)
        table.columns.push_back({std::string(nameOf(level)), Table::Style::Number});
    std::string growth;
    for (const Moment& moment : moments) {
        const std::string name = moment.back == 0 ? source : fmt::format("{}~{}", source, moment.back);
        table.rows.push_back({{name, timeText(moment.at)}});
        for (const Level level : nodeLevels)
            table.rows.back().cells.push_back(std::to_string(moment.nodes.at(level)));
        growth += growthText(moment.grown, "Counters that grew by " + name + ":");
    }
    return tableText(table) + growth;
}

Json historyJson(const std::string& source, const std::vector<Moment>& moments) {
    Json list = Json::array();
    for (const Moment& moment : moments) {
        Json& entry =
            list.emplace_back(Json{{"snapshot", fmt::format("{}~{}", source, moment.back)}, {"at", moment.at}});
        for (const Level level : nodeLevels)
            entry["nodes"][std::string(nameOf(level))] = moment.nodes.at(level);
        entry["counters"] = growthJson(moment.grown);
    }
    return {{"history", list}};
}

} // namespace weft
