#include "report/ChoiceGroups.h"

#include "report/UcxReport.h"

#include <fmt/format.h>

#include <unordered_map>

namespace weft {
namespace {

template <class T> ChoiceGroup::Line choiceLine(std::string title, const Choice<T>& choice, std::string value) {
    if (choice.chosen())
        return {std::move(title), std::move(value), choice.reason};
    return {std::move(title), choice.fails() ? "fails" : "unknown", choice.reason,
            choice.fails() ? Table::Mark::Error : Table::Mark::Unknown};
}

std::vector<ChoiceGroup::Line> choiceLines(const Choices& choices) {
    const std::string& network = choices.network.value;
    std::vector lines{choiceLine("Network", choices.network,
                                 network == "IB"       ? "RDMA (`NET/IB`)"
                                 : network == "Socket" ? "TCP (`NET/Socket`)"
                                                       : quote(network)),
                      choiceLine("Bootstrap", choices.bootstrap, quote(choices.bootstrap.value))};
    std::vector<std::pair<ChoiceGroup::Line, Names>> byGid;
    for (const PortChoice& port : choices.ports) {
        const auto line = choiceLine("GID", port.gidIndex, fmt::format("index {}", port.gidIndex.value));
        auto alike = std::ranges::find_if(byGid, [&](const auto& entry) { return entry.first.value == line.value; });
        Names& ports = (alike == byGid.end() ? byGid.emplace_back(line, Names()) : *alike).second;
        ports.push_back(port.hca->ports.size() > 1 ? fmt::format("{}:{}", port.hca->name, port.port->number)
                                                   : port.hca->name);
    }
    for (auto& [gid, ports] : byGid) {
        lines.push_back({counted(ports.size(), "port"), quotedList(ports, 32)});
        lines.push_back(std::move(gid));
    }
    return lines;
}

} // namespace

std::vector<ChoiceGroup> groupChoices(const Prediction& prediction) {
    std::vector<ChoiceGroup> groups;
    std::unordered_map<std::string, std::size_t> groupOf;
    for (const NodePrediction& node : prediction.nodes) {
        auto lines = choiceLines(node.choices);
        if (node.gpuPaths && node.gpuPaths->outcome == Outcome::Fails)
            lines.push_back({"Start-up", "fails", node.gpuPaths->reason, Table::Mark::Error});
        ChoiceGroup group{.lines = std::move(lines)};
        if (node.ucx) {
            group.ucxTitle = ucxTitle(*node.ucx);
            group.ucxLines = ucxLines(*node.ucx);
        }
        std::string key = group.ucxTitle;
        for (const auto* each : {&group.lines, &group.ucxLines})
            for (const ChoiceGroup::Line& line : *each)
                key += line.value + '\n' + line.reason + '\n';
        const auto [found, isNew] = groupOf.try_emplace(std::move(key), groups.size());
        if (isNew)
            groups.push_back(std::move(group));
        groups[found->second].nodes.push_back(node.view.node->name);
    }
    std::ranges::stable_sort(groups, std::greater(), [](const ChoiceGroup& group) { return group.nodes.size(); });
    return groups;
}

} // namespace weft
