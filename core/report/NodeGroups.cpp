#include "report/NodeGroups.h"

#include "base/HostRange.h"
#include "catalog/Families.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::string firmwareOfRails(const RosterEntry& /*node*/, const NodeNics& nics) {
    Names versions;
    for (const Nic* rail : nics.rails())
        if (rail->hca && rail->hca->firmware)
            versions.push_back(*rail->hca->firmware);
    sortUnique(versions);
    return join(versions, " + ");
}

std::string biosOfNode(const RosterEntry& /*node*/, const NodeNics& nics) {
    const auto found = nics.node->dmi.find("bios_version");
    return found == nics.node->dmi.end() ? "" : found->second;
}

constexpr NodeTrait traitsOfNodes[] = {
    {"hardware", "Hardware",
     [](const RosterEntry&, const NodeNics& nics) { return nics.family ? nics.family->title : ""; }},
    {"firmware", "Rails' firmware", firmwareOfRails},
    {"driver", "GPU driver",
     [](const RosterEntry&, const NodeNics& nics) { return nics.node->gpuDriver.value_or(""); }},
    {"kernel", "Kernel", [](const RosterEntry&, const NodeNics& nics) { return nics.node->kernel.value_or(""); }},
    {"bios", "BIOS", biosOfNode},
    {"measured", "Measured",
     [](const RosterEntry& node, const NodeNics&) {
         return std::string(node.isMeasured() ? "measured" : "not measured");
     }},
    {"drained", "Drained", [](const RosterEntry& node, const NodeNics&) {
         return std::string(node.isDrained() ? "drained" : "not marked");
     }}};

} // namespace

std::span<const NodeTrait> nodeTraits() { return traitsOfNodes; }

Result<const NodeTrait*> findNodeTrait(std::string_view id) {
    Names ids;
    for (const NodeTrait& trait : traitsOfNodes) {
        if (trait.id == id)
            return &trait;
        ids.emplace_back(trait.id);
    }
    return fail(fmt::format("nodes are not grouped by {}; the choices are {}", quote(id), quotedList(ids, ids.size())));
}

std::vector<NodeGroup> groupNodes(const Assessment& assessment, const NodeTrait& trait, const NodeQuery& query) {
    std::map<std::string, Names> byValue;
    for (const RosterEntry& node : assessment.roster)
        if (const NodeNics* nics = assessment.nicsOf(node.name); query.admits(node))
            byValue[nics ? trait.valueOn(node, *nics) : ""].push_back(node.name);
    std::vector<NodeGroup> groups;
    for (auto& [value, nodes] : byValue)
        groups.push_back({value.empty() ? "not seen" : printable(value), value.empty(), std::move(nodes)});
    std::ranges::stable_sort(groups, std::greater(),
                             [](const NodeGroup& group) { return std::pair(!group.isUnseen, group.nodes.size()); });
    return groups;
}

Table groupTable(const NodeTrait& trait, const std::vector<NodeGroup>& groups) {
    Table table{.columns = {{std::string(trait.title)}, {"Count", Table::Style::Number}, {"Nodes"}}};
    for (const NodeGroup& group : groups)
        table.rows.push_back({{group.value, std::to_string(group.nodes.size()), printable(foldHosts(group.nodes))}});
    return table;
}

} // namespace weft
