#include "report/NvlinkReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "report/StatusText.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool isUnknown(const DomainlessNodes& group) { return group.kind == Membership::Kind::Unknown; }

std::optional<std::size_t> gpusOfDomain(const NvlinkDomain& domain) {
    std::size_t gpus = 0;
    for (const Node* node : domain.nodes) {
        if (!node->gpus || node->gpusPartial)
            return std::nullopt;
        gpus += static_cast<std::size_t>(
            std::ranges::count_if(*node->gpus, [](const Gpu& gpu) { return gpu.knownToDriver != false; }));
    }
    return gpus;
}

// Whether the hardware is meant to join the two.
bool shouldShareNvlink(const Membership& a, const Membership& b) {
    const auto isLeftOut = [](const Membership& own) { return own.kind == Membership::Kind::NotJoined; };
    return isLeftOut(a) || isLeftOut(b) || (a.hasJoined() && b.hasJoined() && a.domain == b.domain);
}

} // namespace

Table domainTable(const NvlinkDomains& found) {
    Table table{.columns = {{"NVLink domain"}, {"Nodes"}, {"GPUs", Table::Style::Number}, {"Fabric"}}};
    for (const DomainlessNodes& group : found.outside)
        table.rows.push_back({{isUnknown(group) ? "unknown" : "none", printable(foldHosts(group.names)), "", group.why},
                              isUnknown(group) ? Table::Mark::Unknown : Table::Mark::Error});
    for (const NvlinkDomain& domain : found.domains) {
        const auto gpus = gpusOfDomain(domain);
        table.rows.push_back({{std::to_string(domain.number), printable(foldHosts(domain.names())),
                               gpus ? std::to_string(*gpus) : "unknown",
                               fmt::format("{}, clique {}", printable(domain.id.cluster), domain.id.clique)}});
    }
    return table;
}

std::string domainSummary(const NvlinkDomains& found) {
    Names parts;
    if (!found.domains.empty()) {
        const auto [least, most] =
            std::ranges::minmax_element(found.domains, {}, [](const NvlinkDomain& one) { return one.nodes.size(); });
        const std::size_t fewest = least->nodes.size();
        parts.push_back(fmt::format("{} of {}{}", counted(found.domains.size(), "NVLink domain"),
                                    fewest == most->nodes.size() ? "" : fmt::format("{} to ", fewest),
                                    counted(most->nodes.size(), "node")));
    }
    std::size_t unknown = 0;
    std::size_t apart = 0;
    for (const DomainlessNodes& group : found.outside)
        (isUnknown(group) ? unknown : apart) += group.names.size();
    if (apart > 0)
        parts.push_back(fmt::format("{} {} in no NVLink domain", counted(apart, "node"), apart == 1 ? "is" : "are"));
    if (unknown > 0)
        parts.push_back(counted(unknown, "node") + " whose NVLink domain is unknown");
    return parts.empty() ? "" : join(parts, "; ") + ".";
}

std::string domainOfNode(const NvlinkDomains& found, const NodeNics& node) {
    if (const NvlinkDomain* domain = found.of(*node.node))
        return fmt::format("domain {}, with {}", domain->number,
                           domain->nodes.size() == 1 ? "no other node of the snapshot"
                                                     : counted(domain->nodes.size() - 1, "other node"));
    for (const DomainlessNodes& group : found.outside)
        if (contains(group.names, node.node->name))
            return (isUnknown(group) ? "domain unknown: " : "in no domain: ") + group.why;
    return {};
}

void putDomains(Json& json, const NvlinkDomains& found) {
    if (found.isEmpty())
        return;
    json["nvlink_domains"] = json["nvlink_outside"] = Json::array();
    for (const NvlinkDomain& domain : found.domains)
        json["nvlink_domains"].push_back({{"number", domain.number},
                                          {"cluster_uuid", domain.id.cluster},
                                          {"clique_id", domain.id.clique},
                                          {"nodes", domain.names()}});
    for (const DomainlessNodes& group : found.outside)
        json["nvlink_outside"].push_back(
            {{"state", isUnknown(group) ? "unknown" : "not-joined"}, {"reason", group.why}, {"nodes", group.names}});
}

Table peerTable(const Fabric& fabric, const NodeNics& node, const Job& job) {
    Resolver resolver(job);
    const NvlinkUse own = predictNvlinkUse(resolver.on(*node.node), membershipOf(node));
    std::map<std::tuple<Table::Mark, std::string_view, std::string>, Names, std::greater<>> alike;
    for (const NodeNics& peer : fabric.nodes) {
        if (peer.node->name == node.node->name)
            continue;
        const NvlinkUse theirs = predictNvlinkUse(resolver.on(*peer.node), membershipOf(peer));
        const auto link = linkBetween(own, "this node", theirs, "the other node");
        alike[{markOf(pickOfLink(link, shouldShareNvlink(own.membership, theirs.membership))), wordFor(link),
               link.reason}]
            .push_back(peer.node->name);
    }
    Table table{.columns = {{"To"}, {"Over"}, {"Why"}}};
    for (const auto& [outcome, names] : alike) {
        const auto& [mark, word, reason] = outcome;
        table.rows.push_back({{printable(foldHosts(names)), std::string(word), reason}, mark});
    }
    return table;
}

} // namespace weft
