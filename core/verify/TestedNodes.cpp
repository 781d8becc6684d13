#include "verify/TestedNodes.h"

#include "base/Shell.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "fabric/Interfaces.h"
#include "fabric/Racks.h"
#include "fabric/Ring.h"
#include "fabric/Wiring.h"
#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace weft::verify {
namespace {

void takeAddress(Lane& lane, const Netdev* netdev) {
    if (!netdev)
        return;
    lane.netdev = netdev->name;
    lane.mtu = netdev->mtu;
    if (const Prefix* own = firstAddress(*netdev); own && !own->address.isLinkLocal() && netdev->up != false)
        lane.address = own->address;
}

void takeGid(Lane& lane, const View& view, const Port& port) {
    const Gid* gid = port.gid(*lane.gid);
    if (!gid) {
        lane.gidDoubt = port.gids && !port.gidsPartial ? "empty" : "";
        return;
    }
    lane.gidDoubt = gid->type == GidType::V1 ? "RoCE v1" : gid->value.isLinkLocal() ? "link-local" : "";
    takeAddress(lane, view.node->netdev(gid->netdev.value_or("")));
    if (!gid->value.isLinkLocal() || !lane.address)
        lane.address = gid->value;
}

Lane laneOfPort(const View& view, const PortChoice& choice, bool seesNetwork) {
    const Port& port = *choice.port;
    Lane lane{.device = choice.hca->name,
              .port = port.number,
              .isEmulated = choice.hca->name.starts_with("rxe") || choice.hca->name.starts_with("siw"),
              .rate = port.rate};
    const auto forced = view.integer("NCCL_IB_GID_INDEX");
    if (forced && *forced >= 0 && *forced <= INT32_MAX)
        lane.gid = static_cast<int>(*forced);
    else if (seesNetwork && port.linkLayer == LinkLayer::Ethernet && choice.gidIndex.outcome != Outcome::Unknown)
        lane.gid = choice.gidIndex.value;
    if (!seesNetwork)
        return lane;
    takeAddress(lane, view.node->netdevOf(port));
    if (lane.gid && port.linkLayer == LinkLayer::Ethernet)
        takeGid(lane, view, port);
    return lane;
}

Names perftestOptionsOf(const View& view) {
    Names options;
    for (const auto& [name, flag] :
         {std::pair{"NCCL_IB_TC", "--tclass"}, std::pair{"NCCL_IB_SL", "--sl"},
          std::pair{"NCCL_IB_QPS_PER_CONNECTION", "--qp"}, std::pair{"NCCL_IB_PKEY", "--pkey_index"}})
        if (const auto value = view.integer(name); value > 0)
            options.push_back(fmt::format("{}={}", flag, *value));
    return options;
}

bool sendsUcxOverRdma(const View& view) {
    const std::string* transports = view.text("UCX_TLS");
    const std::string* devices = view.text("UCX_NET_DEVICES");
    const auto isRdma = [](std::string_view name) {
        return name == "all" || name == "ib" || name.starts_with("rc") || name.starts_with("dc") ||
               name.starts_with("ud");
    };
    if (transports && !transports->starts_with('^'))
        return std::ranges::any_of(split(*transports, ','), isRdma);
    return devices && hasText(*devices, ":");
}

std::string nameOfTestedNode() { return fmt::format("${{WEFT_NODE:-{}}}", launch::shellNodeName); }

class TestedNodesMaker {
public:
    TestedNodesMaker(TestedNodes& tested, const Fabric& fabric)
        : m_tested(tested), m_fabric(fabric), m_resolver(tested.job) {}

    void add(const Node& node, std::size_t rack) {
        const View view = m_resolver.on(node);
        const Choices choices = predict(view);
        const std::int64_t gpus = m_tested.resolved.number("gpus-per-node");
        Member member{.node = &node,
                      .name = node.jobName(),
                      .rack = rack,
                      .perftestOptions = perftestOptionsOf(view),
                      .gpus = static_cast<int>(gpus > 0 ? gpus : std::ssize(items(node.gpus))),
                      .nvlink = predictNvlinkUse(view, membershipOf(m_fabric.of(node)))};
        if (m_tested.seesNodeNetwork)
            takeBootstrap(member, choices);
        takeLanes(member, view, choices);
        m_tested.usesUcxOverRdma = m_tested.usesUcxOverRdma || sendsUcxOverRdma(view);
        m_tested.keepsToOneRail = view.integer("NCCL_CROSS_NIC") == 0;
        m_tested.members.push_back(std::move(member));
    }

    void takeCables(const Ring& ring) {
        auto& cables = m_tested.ringCables.emplace();
        for (const auto& [nic, near] : m_ends) {
            const RingPort* port = ring.port(m_fabric.of(*m_tested.members[near.member].node), *nic);
            const auto far = port ? m_ends.find(port->peerNic) : m_ends.end();
            if (far != m_ends.end() && near.member < far->second.member)
                cables.emplace_back(near, far->second);
        }
        std::ranges::sort(cables, {},
                          [](const auto& cable) { return std::pair(cable.first.member, cable.first.rail); });
    }

private:
    void takeBootstrap(Member& member, const Choices& choices) const {
        const Netdev* netdev = choices.bootstrap.chosen() ? member.node->netdev(choices.bootstrap.value) : nullptr;
        const Prefix* own = netdev ? firstAddress(*netdev) : nullptr;
        if (!own) {
            member.whyNoBootstrap = netdev ? "the address of " + quote(netdev->name) + " was not seen"
                                           : "no bootstrap interface is predicted: " + choices.bootstrap.reason;
        } else if (const auto why = whyVirtual(m_fabric.of(*member.node),
                                               *netdev)) { // a ping to it would be answered by the sender itself
            member.whyNoBootstrap = fmt::format("NCCL would bootstrap on {}, {}, which other nodes cannot reach",
                                                quote(netdev->name), *why);
        } else {
            member.bootstrap = own->address;
        }
    }

    Lane& laneOn(Member& member, const Nic* nic, const std::string& ownName) {
        const std::string& rail = nic && nic->rail >= 0 ? m_fabric.rails[static_cast<std::size_t>(nic->rail)] : ownName;
        if (!contains(m_tested.rails, rail))
            m_tested.rails.push_back(rail);
        const auto place = static_cast<std::size_t>(std::ranges::find(m_tested.rails, rail) - m_tested.rails.begin());
        if (nic)
            m_ends[nic] = {m_tested.members.size(), place};
        return member.lanes[place];
    }

    void takeLanes(Member& member, const View& view, const Choices& choices) {
        const NodeNics& nics = m_fabric.of(*member.node);
        const FabricKind kind = m_tested.resolved.fabric;
        if (kind <= FabricKind::Roce && m_tested.resolved.attachment == Attachment::Sriov) {
            member.whyNoLanes = "a Pod is given its virtual functions as it starts, so their names are not known";
            return;
        }
        if (kind <= FabricKind::Roce) {
            for (const PortChoice& choice : choices.ports) {
                const Nic* nic = nics.find(*choice.port);
                laneOn(member, nic, nic ? nic->label : choice.hca->name) =
                    laneOfPort(view, choice, m_tested.seesNodeNetwork);
            }
        } else if (kind == FabricKind::Slingshot && m_tested.seesNodeNetwork) {
            for (const Nic* nic : nics.rails())
                takeAddress(laneOn(member, nic, nic->label), nic->netdev);
        } else if (kind == FabricKind::Tcp && m_tested.seesNodeNetwork) {
            for (const Netdev* netdev : choices.socketInterfaces)
                takeAddress(laneOn(member, nullptr, netdev->name), netdev);
        }
        if (member.lanes.empty())
            member.whyNoLanes = kind <= FabricKind::Roce ? "no RDMA port is predicted: " + choices.network.reason
                                                         : "its interfaces for data are not known";
    }

    TestedNodes& m_tested;
    const Fabric& m_fabric;
    Resolver m_resolver;
    std::map<const Nic*, CableEnd> m_ends;
};

} // namespace

TestedNodes makeTestedNodes(ResolvedPlan resolved, Job job, const Cluster& cluster, const Fabric& fabric) {
    TestedNodes tested{.cluster = &cluster, .fabric = fabric, .resolved = std::move(resolved), .job = std::move(job)};
    tested.launch = launch::launchOf(tested.resolved);
    tested.launch.keepsContainer = true;
    tested.seesNodeNetwork = tested.resolved.attachment == Attachment::Host;
    const std::set<const Node*> included(tested.resolved.included.begin(), tested.resolved.included.end());
    const Racks racks = findRacks(fabric);
    TestedNodesMaker maker(tested, fabric);
    for (const Rack& rack : racks.racks) {
        const std::size_t before = tested.members.size();
        for (const std::size_t place : rack.nodes)
            if (const Node* node = fabric.nodes[place].node; included.contains(node))
                maker.add(*node, tested.racks.size());
        if (tested.members.size() > before)
            tested.racks.push_back(rack.name);
    }
    if (const auto ring = tested.resolved.fabric == FabricKind::Roce ? Ring::find(fabric) : std::nullopt)
        maker.takeCables(*ring);
    tested.rackBasis = racks.basis;
    tested.zones = zonesOf(tested, inferWiring(cluster, fabric));
    return tested;
}

Members TestedNodes::everyone() const {
    Members all(members.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

Names TestedNodes::namesOf(const Members& some) const {
    Names names;
    for (const std::size_t member : some)
        if (names.empty() || names.back() != members[member].name)
            names.push_back(members[member].name);
    return names;
}

bool TestedNodes::crossRacks(const Members& some) const {
    return std::ranges::any_of(some, [&](std::size_t one) { return members[one].rack != members[some[0]].rack; });
}

std::size_t TestedNodes::zoneOf(std::size_t member, std::size_t rail) const {
    const auto found = zones.find(rail);
    return found == zones.end() ? members[member].rack : found->second.zoneOf[member];
}

bool TestedNodes::crossLeaves(const Members& some, std::size_t rail) const {
    std::set<std::size_t> seen;
    for (const std::size_t member : some)
        if (zones.contains(rail) && zones.at(rail).zones[zoneOf(member, rail)].isSeen)
            seen.insert(zoneOf(member, rail));
    return seen.size() > 1;
}

bool TestedNodes::mayShareNvlink(const Members& some) const {
    const auto mayReachFirst = [&](std::size_t place) {
        const Member& first = members[some[0]];
        const Member& other = members[place];
        if (!other.nvlink.matters())
            return false;
        const auto link = linkBetween(first.nvlink, first.name, other.nvlink, other.name);
        return !link.chosen() || link.value == NodeLink::NvLink;
    };
    return some.size() > 1 && std::ranges::all_of(some, mayReachFirst);
}

std::string TestedNodes::peerWord(std::size_t member) const {
    return seesNodeNetwork ? members[member].bootstrap.value_or(Address()).text()
                           : fmt::format(R"("n{}.$WEFT_SERVICE")", member);
}

int TestedNodes::gpusOfEach(const Members& some) const {
    int fewest = INT32_MAX;
    for (const std::size_t member : some)
        fewest = std::min(fewest, members[member].gpus);
    return fewest;
}

launch::Launch TestedNodes::launchOn(const Members& some) const {
    launch::Launch own = launch;
    own.nodes = std::ssize(some);
    own.gpusPerNode = gpusOfEach(some);
    own.launcher = some.size() == 1 ? "once" : "tasks";
    // These are cut to the tasks of the plan's own command.
    own.cpusPerTask.clear();
    if (some.size() == 1)
        std::erase_if(own.srunOptions, [](const std::string& option) { return option.starts_with("--cpu-bind="); });
    return own;
}

std::string TestedNodes::modulesCode() const {
    const Lines code = launch::modulesCode(resolved);
    return code.empty() ? "" : "command -v module >/dev/null || . /etc/profile\n" + code.text();
}

std::string TestedNodes::settingsText() const {
    std::string text;
    for (Instruction instruction : resolved.instructions) {
        instruction.reason = instruction.source = "";
        const Lines code = settingsCode({instruction}, nameOfTestedNode());
        for (const std::string& line : code.entries())
            if (!line.starts_with('#'))
                text += line + "\n";
    }
    return text + gidLookupCode(resolved, nameOfTestedNode()).text();
}

std::string TestedNodes::taskText(const launch::Launch& some) const {
    return settingsText() + mpiInterfaceCode(some, nameOfTestedNode()).text();
}

} // namespace weft::verify
