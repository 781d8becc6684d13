#include "fabric/NvlinkDomains.h"

#include "catalog/Recognise.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

using MemberKind = Membership::Kind;

constexpr const char* fabricNotSeen = "the GPUs' NVLink fabric was not seen; `nvidia-smi -q` shows it";

bool isZeroUuid(std::string_view uuid) { return uuid.find_first_not_of("0-") == std::string_view::npos; }

std::optional<DomainId> labelledDomain(const Node& node) {
    const auto label = node.labels.find(cliqueLabel);
    const auto parts = split(label == node.labels.end() ? std::string_view() : label->second, '.');
    const auto clique = parts.size() == 2 ? parseNumber<std::int64_t>(parts[1]) : std::nullopt;
    if (!clique || isZeroUuid(parts[0]))
        return std::nullopt;
    return DomainId{lower(parts[0]), *clique};
}

// What the GPUs that the driver has say between them.
struct FabricReports {
    std::set<DomainId> domains;
    std::string straggler; // how the first GPU that has not joined stands
    bool anyUnseen = false;
    bool anyLocal = false;

    explicit FabricReports(const Node& node) {
        const auto gpus = items(node.gpus);
        for (std::size_t i = 0; i < gpus.size(); ++i)
            if (gpus[i].knownToDriver != false)
                add(gpus[i].fabric.value_or(NvlinkFabric()), i);
        anyUnseen = anyUnseen || (domains.empty() && straggler.empty() && !anyLocal);
    }

    void add(const NvlinkFabric& fabric, std::size_t gpu) {
        const bool isComplete = fabric.state == FabricState::Completed;
        const bool wasRefused = isComplete && fabric.status && !equalIgnoringCase(*fabric.status, "Success");
        if (wasRefused || fabric.state == FabricState::NotStarted || fabric.state == FabricState::InProgress) {
            if (straggler.empty())
                straggler = fmt::format("GPU {} has not joined the NVLink fabric ({})", gpu,
                                        wasRefused ? printable(*fabric.status) : std::string(nameOf(*fabric.state)));
        } else if (fabric.state == FabricState::NotSupported ||
                   (isComplete && fabric.cluster && isZeroUuid(*fabric.cluster))) {
            anyLocal = true;
        } else if (isComplete && fabric.cluster && fabric.clique) {
            domains.insert({lower(*fabric.cluster), *fabric.clique});
        } else {
            anyUnseen = true;
        }
    }
};

Membership ownNodeOnly() { return {.kind = MemberKind::OwnNode, .why = "it has no NVLink to other nodes"}; }

// Only a GPU that the tables or a family know is taken to have no NVLink beyond its node.
Membership membershipUnseen(const Node& node, const Family* family) {
    if (const auto labelled = labelledDomain(node))
        return {.kind = MemberKind::Joined, .domain = *labelled};
    const bool isKnown = family || (node.gpus && std::ranges::all_of(*node.gpus, [](const Gpu& gpu) {
                                        const GpuModel& model = gpuModelOf(gpu);
                                        return isAmd(gpu) || (!model.vendor.empty() && !model.isSuperchip);
                                    }));
    if (isKnown && !(family && family->nvlinkSpansNodes))
        return ownNodeOnly();
    return {.kind = MemberKind::Unknown, .why = fabricNotSeen};
}

Membership membershipBy(const FabricReports& reports, const Node& node, const Family* family) {
    const bool isExpected = family && family->nvlinkSpansNodes;
    Membership membership;
    if (!reports.straggler.empty() && (isExpected || !reports.domains.empty()))
        membership = {.kind = MemberKind::NotJoined, .why = reports.straggler};
    else if (reports.domains.size() > 1)
        membership = {.kind = MemberKind::Unknown, .why = "its GPUs report different NVLink domains"};
    else if (reports.anyLocal && (isExpected || !reports.domains.empty()))
        membership = {.kind = MemberKind::NotJoined, .why = "a GPU reports no NVLink fabric beyond its node"};
    else if (reports.anyLocal)
        membership = ownNodeOnly();
    else if (reports.domains.empty())
        membership = membershipUnseen(node, family);
    else if (reports.anyUnseen)
        membership = {.kind = MemberKind::Unknown, .why = fabricNotSeen};
    else
        membership = {.kind = MemberKind::Joined, .domain = *reports.domains.begin()};
    membership.isExpected = isExpected;
    return membership;
}

} // namespace

Membership membershipOf(const NodeNics& node) {
    return membershipBy(FabricReports(*node.node), *node.node, node.family);
}

Membership membershipOf(const Node& node) { return membershipBy(FabricReports(node), node, recogniseFamily(node)); }

Names NvlinkDomain::names() const {
    Names all;
    for (const Node* node : nodes)
        all.push_back(node->name);
    return all;
}

const NvlinkDomain* NvlinkDomains::of(const Node& node) const {
    const auto place = places.find(&node);
    return place == places.end() ? nullptr : &domains[place->second];
}

NvlinkDomains findNvlinkDomains(const Fabric& fabric) {
    std::map<DomainId, std::vector<const Node*>> members;
    std::map<std::pair<MemberKind, std::string>, Names> outside;
    bool spansNodes = false;
    for (const NodeNics& node : fabric.nodes) {
        const Membership own = membershipOf(node);
        spansNodes = spansNodes || own.isExpected || (own.hasJoined() && members.contains(own.domain));
        if (own.hasJoined())
            members[own.domain].push_back(node.node);
        else if (own.isExpected || own.kind == MemberKind::NotJoined)
            outside[{own.kind, own.why}].push_back(node.node->name);
    }
    NvlinkDomains found;
    if (!spansNodes)
        return found;
    for (auto& [id, nodes] : members) {
        std::ranges::sort(nodes, naturalLess, &Node::name);
        found.domains.push_back({.id = id, .nodes = std::move(nodes)});
    }
    std::ranges::sort(found.domains, naturalLess,
                      [](const NvlinkDomain& domain) -> std::string_view { return domain.nodes.front()->name; });
    for (std::size_t place = 0; place < found.domains.size(); ++place) {
        found.domains[place].number = place + 1;
        for (const Node* node : found.domains[place].nodes)
            found.places.emplace(node, place);
    }
    for (auto& [reason, names] : outside)
        found.outside.push_back({reason.first, reason.second, std::move(names)});
    return found;
}

} // namespace weft
