#include "catalog/Recognise.h"
#include "fabric/Nics.h"
#include "fabric/Roles.h"

#include "base/Tally.h"

#include <fmt/format.h>

#include <limits>
#include <numeric>

namespace weft {
namespace {

// A NIC's place in a node: its PCI address where known, since names shift when a card is missing.
using Socket = std::tuple<std::string_view, int, int>;

Socket socketOf(const Nic& nic) {
    const auto& pci = nic.pci();
    return {pci ? *pci : nic.hca ? nic.hca->name : nic.netdev->name, nic.twin, nic.port ? nic.port->number : 0};
}

// A topology dump puts a card's functions at one address, and a management sub-device has its parent's.
int twinsBefore(const Node& node, const Hca& hca) {
    return static_cast<int>(std::ranges::count_if(*node.hcas, [&hca](const Hca& other) {
        return hca.pci && other.pci == hca.pci &&
               (other.ports.size() == hca.ports.size() ? naturalLess(other.name, hca.name)
                                                       : other.ports.size() < hca.ports.size());
    }));
}

// As the kernel and udev name devices and interfaces. A bare `ibp` prefix is some sites' name for RoCE too.
constexpr std::pair<std::string_view, Technology> kernelNames[] = {
    {"roce*", Technology::Roce},
    {"mlx5_bond_[0-9]*", Technology::Roce},
    {"ib*p[0-9]*s[0-9]*", Technology::InfiniBand},
    {"ib[0-9]*", Technology::InfiniBand},
    {"mlx5_ib[0-9]*", Technology::InfiniBand},
};

// Where the link layer was not seen, the card, its PCI class or what the kernel made of it may still tell.
Technology technologyOf(const Node& node, const Hca& hca, const Port& port) {
    if (isEfa(hca))
        return Technology::Efa;
    if (port.linkLayer)
        return port.linkLayer == LinkLayer::InfiniBand ? Technology::InfiniBand
               : port.linkLayer == LinkLayer::Ethernet ? Technology::Roce
                                                       : Technology::Unknown;
    if (const CardModel* model = cardModelOf(hca.vendor, hca.device); model && model->only != Technology::Unknown)
        return model->only;
    if (const Maker* maker = makerOf(hca); maker && maker->only != Technology::Unknown)
        return maker->only;
    const PciDevice* card = hca.pci && hca.ports.size() == 1 ? node.pciDevice(*hca.pci) : nullptr;
    const std::string pciClass = card ? card->pciClass.value_or("") : "";
    const Netdev* netdev = node.netdevOf(port);
    if (pciClass.starts_with("0207") || (netdev && netdev->kind == NetdevKind::InfiniBand))
        return Technology::InfiniBand;
    const bool hasV2Gid = std::ranges::any_of(items(port.gids), [](const Gid& gid) { return gid.type == GidType::V2; });
    if (pciClass.starts_with("0200") || hasV2Gid)
        return Technology::Roce;
    for (const auto& [pattern, technology] : kernelNames)
        if (matchesPattern(hca.name, pattern) || (netdev && matchesPattern(netdev->name, pattern)))
            return technology;
    return Technology::Unknown;
}

NodeNics listNics(const Node& node) {
    NodeNics found{.node = &node, .family = recogniseFamily(node)};
    found.nics.reserve(items(node.hcas).size());
    for (const Hca& hca : items(node.hcas))
        for (const Port& port : hca.ports)
            found.nics.push_back({
                .name = hca.name,
                .label = hca.ports.size() > 1 ? fmt::format("{}:{}", hca.name, port.number) : hca.name,
                .hca = &hca,
                .port = &port,
                .netdev = node.netdevOf(port),
                .technology = technologyOf(node, hca, port),
                .twin = twinsBefore(node, hca),
            });
    for (const Netdev& netdev : items(node.netdevs))
        if (isSlingshot(node, netdev))
            found.nics.push_back({netdev.name, netdev.name, nullptr, nullptr, &netdev, Technology::Slingshot});
    const bool byAddress = std::ranges::all_of(found.nics, [](const Nic& nic) { return nic.hca && nic.hca->pci; });
    const auto comesFirst = [byAddress](const Nic& a, const Nic& b) {
        return byAddress ? socketOf(a) < socketOf(b) : naturalLess(a.label, b.label);
    };
    if (!std::ranges::is_sorted(found.nics, comesFirst))
        std::ranges::stable_sort(found.nics, comesFirst);
    return found;
}

// Nodes made alike, some of which may have lost a card.
struct Build {
    std::size_t gpus = 0;
    std::vector<Socket> sockets; // of its first, fullest node
    std::vector<NodeNics*> nodes;

    std::size_t position(const Nic& nic) const {
        return static_cast<std::size_t>(std::ranges::find(sockets, socketOf(nic)) - sockets.begin());
    }
};

// The same kinds of port under different names: without PCI addresses, such nodes cannot be compared port by port.
bool isRenumbered(const NodeNics& node, const NodeNics& other) {
    const auto mayBeSame = [](const Nic& a, const Nic& b) {
        return a.pci() || !a.netdev || !b.netdev || a.netdev->name == b.netdev->name;
    };
    const auto isUnused = [](const Nic& nic) { return nic.isUp() == false; };
    if (node.nics.size() == other.nics.size() && !std::ranges::equal(node.nics, other.nics, mayBeSame) &&
        !std::ranges::equal(node.nics, other.nics, {}, isUnused, isUnused) &&
        std::ranges::count_if(node.nics, isUnused) == std::ranges::count_if(other.nics, isUnused))
        return true;
    return !std::ranges::equal(node.nics, other.nics, {}, &Nic::technology, &Nic::technology) &&
           std::ranges::is_permutation(node.nics, other.nics, {}, &Nic::technology, &Nic::technology);
}

// Where either socket will do, two machines may have their one cable in different ones.
bool usesOtherSockets(const NodeNics& node, const NodeNics& other) {
    const auto isUp = [](const Nic& nic) { return nic.isUp() == true; };
    const auto areNotBothUp = [&](const Nic& a, const Nic& b) { return !isUp(a) || !isUp(b); };
    return node.family && node.family->rails.perSocket > 1 && std::ranges::any_of(node.nics, isUp) &&
           std::ranges::any_of(other.nics, isUp) && std::ranges::equal(node.nics, other.nics, areNotBothUp);
}

std::vector<Build> groupByBuild(std::vector<NodeNics>& nodes) {
    std::vector<NodeNics*> fullestFirst;
    for (NodeNics& node : nodes)
        if (!node.nics.empty())
            fullestFirst.push_back(&node);
    std::ranges::stable_sort(fullestFirst, std::greater(), [](const NodeNics* node) { return node->nics.size(); });

    // Cloud machines may each have PCI addresses of their own, so the search among builds is cut short.
    constexpr std::size_t mostBuildsSearched = 32;
    std::vector<Build> builds;
    for (NodeNics* node : fullestFirst) {
        const std::size_t gpus = items(node->node->gpus).size();
        const auto fits = [&](const Build& build) {
            const bool lacksOnlyCards = 2 * gpus > build.gpus || gpus == build.gpus || !node->node->gpus;
            return lacksOnlyCards && !isRenumbered(*node, *build.nodes.front()) &&
                   !usesOtherSockets(*node, *build.nodes.front()) &&
                   std::ranges::all_of(node->nics,
                                       [&](const Nic& nic) { return build.position(nic) < build.sockets.size(); });
        };
        const auto searched = std::span(builds).first(std::min(builds.size(), mostBuildsSearched));
        if (const auto build = std::ranges::find_if(searched, fits); build != searched.end()) {
            build->nodes.push_back(node);
            continue;
        }
        Build& build = builds.emplace_back(Build{gpus, {}, {node}});
        std::ranges::transform(node->nics, std::back_inserter(build.sockets), socketOf);
    }
    return builds;
}

bool carriesDefaultRoute(const Node& node, const Nic& nic) {
    if (!nic.netdev)
        return false;
    const Netdev* master = nic.netdev->master ? node.netdev(*nic.netdev->master) : nullptr;
    return nic.netdev->defaultRoute == true || (master && master->defaultRoute == true);
}

std::vector<TypicalNic> typicalNics(const Build& build) {
    struct Count {
        std::size_t present = 0;
        std::size_t routing = 0;
        std::array<std::size_t, 5> technologies{};
    };
    std::vector<TypicalNic> typical;
    for (const Nic& nic : build.nodes.front()->nics)
        typical.push_back({&nic});
    std::vector<Count> tallies(typical.size());
    for (const NodeNics* node : build.nodes) {
        for (const Nic& nic : node->nics) {
            const std::size_t i = build.position(nic);
            ++tallies[i].present;
            tallies[i].routing += carriesDefaultRoute(*node->node, nic) ? 1 : 0;
            ++tallies[i].technologies[static_cast<std::size_t>(nic.technology)];
            // A port that waits for the subnet manager is cabled, and meant to be used.
            if (nic.isUp() != false || (nic.port && nic.port->state != PortState::Down)) {
                typical[i].everUp = true;
                typical[i].rate = std::max(typical[i].rate, nic.rate().value_or(0));
            }
        }
    }
    for (std::size_t i = 0; i < typical.size(); ++i) {
        const auto& counts = tallies[i].technologies;
        typical[i].technology = static_cast<Technology>(std::ranges::max_element(counts) - counts.begin());
        typical[i].carriesDefaultRoute = 2 * tallies[i].routing > tallies[i].present;
        typical[i].isRare = 2 * tallies[i].present < build.nodes.size();
    }
    return typical;
}

// Returns how many rails the build has.
int assignRoles(const Build& build) {
    auto typical = typicalNics(build);
    deriveRoles(*build.nodes.front(), typical);
    std::vector<int> railAt(typical.size());
    for (NodeNics* node : build.nodes) {
        const bool isSettledByUser =
            std::ranges::any_of(items(node->node->hcas), [](const Hca& hca) { return hca.role.has_value(); });
        for (Nic& nic : node->nics) {
            const std::size_t i = build.position(nic);
            const bool overridden = nic.hca && nic.hca->role;
            nic.role = overridden ? *nic.hca->role : typical[i].role;
            nic.why = overridden ? "set by the user" : typical[i].why;
            nic.besideGpu = typical[i].besideGpu;
            nic.isGuess = typical[i].isGuess && !isSettledByUser;
            railAt[i] |= nic.role == Role::Compute ? 1 : 0;
        }
    }
    const int count = std::reduce(railAt.begin(), railAt.end());
    std::exclusive_scan(railAt.begin(), railAt.end(), railAt.begin(), 0);
    for (NodeNics* node : build.nodes) {
        node->expectedRails = count;
        for (Nic& nic : node->nics)
            nic.rail = nic.role == Role::Compute ? railAt[build.position(nic)] : -1;
    }
    return count;
}

int assignRolesAlone(NodeNics& node) {
    Build build{0, {}, {&node}};
    std::ranges::transform(node.nics, std::back_inserter(build.sockets), socketOf);
    return assignRoles(build);
}

// It spares most nodes a survey.
bool mayManageNvSwitches(const Hca& hca) {
    static const double fastest = [] {
        double rate = 0;
        for (const Family& family : families())
            for (const NotRail& rule : family.notRails)
                if (rule.role == Role::SwitchManagement)
                    rate = std::max(rate, rule.rateAtMost.value_or(std::numeric_limits<double>::max()));
        return rate;
    }();
    const auto fits = [](const Port& port) {
        return port.linkLayer != LinkLayer::Ethernet && port.state != PortState::Down && port.rate <= fastest;
    };
    return hca.role == Role::SwitchManagement || hca.managesNvSwitch == true || std::ranges::any_of(hca.ports, fits);
}

// The device that a driver would make of a PCI function, if it is one for RDMA.
std::optional<Hca> hcaOnBus(const PciDevice& device) {
    const std::string pciClass = device.pciClass.value_or("02");
    const CardModel* model = cardModelOf(device.vendor, device.device);
    const bool isInfiniBand = pciClass.starts_with("0207");
    if (!pciClass.starts_with("02") ||
        !(isInfiniBand || device.vendor == mellanoxVendor || (model && model->isRdmaNic)))
        return std::nullopt;
    const std::string address(device.address());
    return Hca{.name = address,
               .pci = address,
               .vendor = device.vendor,
               .device = device.device,
               .virtualFunction = model && model->isVirtual,
               .ports = {Port()}};
}

CardsOnBus cardsOnBus(const NodeNics& seen) {
    const Node& node = *seen.node;
    std::vector<Hca> hcas;
    for (const PciDevice& device : items(node.pci))
        if (auto hca = hcaOnBus(device))
            hcas.push_back(std::move(*hca));
    if (hcas.empty())
        return {};
    const Node standIn{
        .hcas = std::move(hcas), .gpus = node.gpus, .pci = node.pci, .virtualMachine = node.virtualMachine};
    NodeNics cards = listNics(standIn);
    cards.family = seen.family;
    const int rails = assignRolesAlone(cards);
    const int others = static_cast<int>(cards.nics.size()) - rails;
    const Technology technology = rails == 0 ? Technology::Unknown : cards.rails().front()->technology;
    // An Ethernet port or two may be only the front end.
    const bool isTooFew =
        technology == Technology::Roce && rails < std::max<std::ptrdiff_t>(2, std::ssize(items(node.gpus)) / 2);
    const auto isRivalFabric = [](const Nic& nic) { return nic.isGuess && nic.role != Role::Compute; };
    return isTooFew ? CardsOnBus{.others = rails + others}
                    : CardsOnBus{std::ranges::any_of(cards.nics, isRivalFabric) ? Technology::Unknown : technology,
                                 rails, others};
}

} // namespace

std::vector<const Port*> portsToNvSwitches(const Node& node) {
    std::vector<const Port*> ports;
    if (std::ranges::none_of(items(node.hcas), mayManageNvSwitches))
        return ports;
    NodeNics alone = listNics(node);
    if (!alone.nics.empty())
        assignRolesAlone(alone);
    for (const Nic& nic : alone.nics)
        if (nic.role == Role::SwitchManagement)
            ports.push_back(nic.port);
    return ports;
}

Fabric surveyFabric(const Cluster& cluster) {
    Fabric fabric;
    fabric.nodes.reserve(cluster.nodes.size());
    for (const Node& node : cluster.nodes)
        fabric.nodes.push_back(listNics(node));
    int railCount = 0;
    for (const Build& build : groupByBuild(fabric.nodes))
        railCount = std::max(railCount, assignRoles(build));
    for (NodeNics& node : fabric.nodes) {
        node.wholeRails = wholeRailCount(node, node.expectedRails);
        if (node.nics.empty())
            node.onBus = cardsOnBus(node);
    }

    std::vector<Tally<std::string_view, std::greater<>>> labels(static_cast<std::size_t>(railCount));
    Tally<Technology, std::greater<>> technologies;
    technologies.add(Technology::Unknown, 0);
    for (const NodeNics& node : fabric.nodes) {
        for (const Nic* nic : node.rails()) {
            labels[static_cast<std::size_t>(nic->rail)].add(nic->label);
            technologies.add(nic->technology);
        }
    }
    for (const auto& counts : labels)
        fabric.rails.emplace_back(counts.usual());
    for (const NodeNics& node : fabric.nodes)
        if (railCount == 0)
            technologies.add(node.onBus.technology, static_cast<std::size_t>(node.onBus.rails));
    fabric.technology = technologies.usual();
    return fabric;
}

} // namespace weft
