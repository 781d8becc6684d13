#include "fabric/Roles.h"

#include <bit>
#include <utility>

// Which ports are the rails, by reasoning that holds for any machine.
namespace weft {
namespace {

// A root complex, a root port and a switch's upstream port.
constexpr int depthOfSharedSwitch = 3;
constexpr int usualGpuCount = 8;

const Family& familyOrBlank(const NodeNics& node) {
    static const Family blank;
    return node.family ? *node.family : blank;
}

int builtGpuCount(const Node& node, const Family& family) {
    // Clouds rent out a half or a quarter of a board.
    const std::size_t seen = items(node.gpus).size();
    return std::max(static_cast<int>(seen),
                    std::has_single_bit(seen) && !node.gpusPartial ? 0 : family.gpus.value_or(0));
}

bool isVirtualFunction(const TypicalNic& nic) { return nic.example->hca && nic.example->hca->virtualFunction == true; }

// Without a PCI address, the system image GUID tells which ports share a card.
std::string_view cardOf(const Nic& nic) {
    if (const auto& address = nic.pci())
        return std::string_view(*address).substr(0, address->rfind('.'));
    if (nic.hca && nic.hca->systemGuid && nic.hca->systemGuid->find_first_not_of("0:x") != std::string::npos)
        return *nic.hca->systemGuid;
    return nic.hca && nic.hca->ports.size() > 1 ? std::string_view(nic.hca->name) : "";
}

void placeOnCards(const RailSieve::Nics& nics) {
    std::map<std::pair<std::string_view, bool>, RailSieve::Nics> cards;
    for (TypicalNic* nic : nics) {
        nic->card = cardOf(*nic->example);
        if (const Hca* hca = nic->example->hca; hca && hca->device)
            nic->model = *hca->device;
        if (!nic->card.empty())
            cards[{nic->card, isVirtualFunction(*nic)}].push_back(nic);
    }
    for (const auto& [card, ports] : cards) {
        for (int place = 0; TypicalNic * port : ports) {
            port->portsOnCard = static_cast<int>(ports.size());
            port->placeOnCard = place++;
        }
    }
}

bool areAlike(const TypicalNic& a, const TypicalNic& b) {
    return a.technology == b.technology && (a.rate == b.rate || a.rate == 0 || b.rate == 0);
}

// In a guest a virtual function may be the rail itself, beside a slower card that was passed through whole.
void dropFunctionsForContainers(RailSieve& sieve) {
    const auto physical = sieve.those([](const TypicalNic& nic) { return !isVirtualFunction(nic); });
    sieve.drop(Role::Unused, "a virtual function, meant for a container", [&](const TypicalNic& nic) {
        return isVirtualFunction(nic) && std::ranges::any_of(physical, [&](const TypicalNic* parent) {
                   return parent->role == Role::Compute && parent->technology == nic.technology &&
                          parent->rate >= nic.rate && (sieve.node().virtualMachine != true || parent->card == nic.card);
               });
    });
}

// On a converged network, the default route leaves through one of the rails.
bool isOneOfEqualRails(const RailSieve& sieve, const TypicalNic& nic) {
    const auto rails = sieve.rails();
    const auto alike = std::ranges::count_if(rails, [&](const TypicalNic* other) { return areAlike(nic, *other); });
    return nic.rate > 0 && alike > 1 && alike % 2 == 0 && alike <= sieve.gpuCount() &&
           (nic.besideGpu || std::ranges::none_of(rails, &TypicalNic::besideGpu));
}

void dropDownPorts(RailSieve& sieve) {
    const bool needsNoCable = sieve.family().rails.isOptional;
    const bool anyIsUp = std::ranges::any_of(sieve.rails(), &TypicalNic::everUp);
    sieve.drop(Role::Unused, "down on every node", [&](const TypicalNic& nic) {
        return !nic.everUp && (anyIsUp || needsNoCable || (nic.technology == Technology::Roce && !nic.besideGpu));
    });
}

// A bonded rail is one device. Where several devices lead to one bond, RDMA cannot use it, and it is the front end.
void dropBondsAcrossCards(RailSieve& sieve) {
    const auto rails = sieve.rails();
    sieve.dropUnlessAll(Role::FrontEnd, "is in a bond with another card", [&](const TypicalNic& nic) {
        return nic.example->netdev && std::ranges::any_of(rails, [&](const TypicalNic* other) {
                   return other->example->netdev == nic.example->netdev && other->example->hca != nic.example->hca;
               });
    });
}

// The link layer and rate with the most bandwidth, where a port beside a GPU counts threefold.
void keepStrongestKind(RailSieve& sieve) {
    const auto rails = sieve.rails();
    const auto bandwidth = [&](const TypicalNic* kind) {
        double total = 0;
        for (const TypicalNic* nic : rails)
            total += areAlike(*kind, *nic) ? std::max(nic->rate, 1.0) * (nic->besideGpu ? 3 : 1) : 0;
        return std::pair(kind->technology >= Technology::Slingshot, total);
    };
    if (rails.empty())
        return;
    const TypicalNic& strongest = **std::ranges::max_element(rails, {}, [&](const TypicalNic* kind) {
        return std::tuple(bandwidth(kind), kind->technology != Technology::Roce, kind->rate);
    });
    const auto isOtherFabric = [&](const TypicalNic& nic) {
        return nic.technology != strongest.technology && nic.technology != Technology::Unknown;
    };
    const auto rivals = sieve.those([&](const TypicalNic& nic) {
        return nic.role == Role::Compute && isOtherFabric(nic) && bandwidth(&nic) == bandwidth(&strongest);
    });
    if (rivals.size() >= 4 && sieve.family().rails.fabric != strongest.technology)
        for (TypicalNic* nic : rails)
            nic->isGuess = areAlike(*nic, strongest) || contains(rivals, nic);
    sieve.drop(Role::Storage, "its link layer is not the rails'", isOtherFabric);
    sieve.drop(Role::Storage, "its rate is not the rails'",
               [&](const TypicalNic& nic) { return nic.rate > 0 && strongest.rate > 0 && nic.rate != strongest.rate; });
}

void keepNearest(RailSieve& sieve) {
    std::vector<std::pair<const Gpu*, int>> served;
    for (const Gpu& gpu : items(sieve.node().gpus))
        if (const int best = sieve.bestNearness(gpu); best > 0)
            served.emplace_back(&gpu, best);
    if (2 * served.size() <= items(sieve.node().gpus).size())
        return;
    sieve.drop(Role::Storage, "every GPU has a nearer NIC", [&](const TypicalNic& nic) {
        return std::ranges::none_of(served, [&](auto gpu) { return sieve.nearness(*gpu.first, nic) == gpu.second; });
    });
}

// Ports that are down count as well, or a storage card would stand in for dead rails.
bool isRailOrDown(const TypicalNic& nic, const TypicalNic& rail) {
    return nic.role == Role::Compute || (!nic.everUp && nic.technology == rail.technology && nic.model == rail.model &&
                                         nic.portsOnCard == rail.portsOnCard && nic.placeOnCard == rail.placeOnCard);
}

void keepSinglePortCards(RailSieve& sieve) {
    const auto rails = sieve.rails();
    const auto single = std::ranges::find(rails, 1, &TypicalNic::portsOnCard);
    if (single == rails.end())
        return;
    const auto singles =
        sieve.those([&](const TypicalNic& nic) { return nic.portsOnCard == 1 && isRailOrDown(nic, **single); });
    if (std::ssize(singles) >= (sieve.gpuCount() == 0 ? usualGpuCount : std::max(sieve.gpuCount() - 1, 2)))
        sieve.drop(Role::Storage, "a dual-port card, while the GPUs have a card each",
                   [](const TypicalNic& nic) { return nic.portsOnCard > 1; });
}

void keepOneModel(RailSieve& sieve) {
    const auto rails = sieve.rails();
    for (const TypicalNic* rail : rails) {
        const auto ofModel =
            sieve.those([&](const TypicalNic& nic) { return nic.model == rail->model && isRailOrDown(nic, *rail); });
        const auto others = std::ranges::count_if(rails, [&](auto* nic) { return nic->model != rail->model; });
        if (ofModel.size() >= 4 && isWholeCount(sieve, ofModel.size()) && others < std::ssize(ofModel))
            return sieve.drop(Role::Storage, "the GPUs have a card each of another model",
                              [&](const TypicalNic& nic) { return !nic.model.empty() && nic.model != rail->model; });
    }
}

// More equal ports than GPUs, and no multiple of them: some are for storage, and nothing shows which.
bool hasSurplusRails(const RailSieve& sieve) {
    const auto rails = sieve.rails();
    const auto gpus = static_cast<std::size_t>(sieve.likelyGpuCount());
    const bool lacksFewOfTwoEach = 8 * rails.size() >= 14 * gpus && rails.size() < 2 * gpus;
    return rails.size() > gpus && rails.size() % gpus != 0 && !std::has_single_bit(rails.size()) &&
           !lacksFewOfTwoEach && !isWholeCount(sieve, rails.size()) && sieve.family().rails.counts.size() < 2 &&
           rails.front()->technology < Technology::Slingshot;
}

void keepLikeliestRails(RailSieve& sieve) {
    sieve.dropUnlessAll(Role::FrontEnd, "carries the default route", [&](const TypicalNic& nic) {
        return nic.carriesDefaultRoute && !isOneOfEqualRails(sieve, nic);
    });
    dropBondsAcrossCards(sieve);
    keepStrongestKind(sieve);
    keepNearest(sieve);
    keepSinglePortCards(sieve);
    keepOneModel(sieve);
    for (TypicalNic* nic : sieve.rails())
        nic->why = nic->besideGpu ? "shares a PCIe switch with a GPU" : "among the node's fastest RDMA ports";
    if (!hasSurplusRails(sieve) || keepFamilyNames(sieve))
        return;
    for (TypicalNic* nic : sieve.rails()) {
        nic->isGuess = true;
        nic->why = "one of more equal ports than the GPUs call for";
    }
}

} // namespace

RailSieve::RailSieve(const NodeNics& node, std::vector<TypicalNic>& nics)
    : m_node(*node.node), m_family(familyOrBlank(node)) {
    for (TypicalNic& nic : nics) {
        nic.besideGpu = std::ranges::any_of(items(m_node.gpus), [&](const Gpu& gpu) { return nearness(gpu, nic) > 0; });
        m_plausible.push_back(&nic);
    }
}

void RailSieve::assign(const Nics& nics, Role role, std::string_view why) {
    for (TypicalNic* nic : nics) {
        nic->role = role;
        nic->why = why;
    }
}

int RailSieve::nearness(const Gpu& gpu, const TypicalNic& nic) const {
    const auto [known, isNew] = m_nearness.try_emplace({&gpu, nic.example});
    return isNew ? known->second = measureNearness(gpu, nic) : known->second;
}

int RailSieve::measureNearness(const Gpu& gpu, const TypicalNic& nic) const {
    const auto& address = nic.example->pci();
    const PciDevice* a = gpu.pci ? m_node.pciDevice(*gpu.pci) : nullptr;
    const PciDevice* b = address ? m_node.pciDevice(*address) : nullptr;
    if (a && b && hasText(a->path, "/") && hasText(b->path, "/")) {
        const auto common = std::ranges::mismatch(a->path, b->path).in1;
        const auto depth = static_cast<int>(std::count(a->path.begin(), common, '/'));
        return depth >= depthOfSharedSwitch ? depth : 0;
    }
    const auto listed = gpu.distances.find(nic.example->name);
    return listed == gpu.distances.end() ? 0 : listed->second == "PIX" ? 2 : listed->second == "PXB" ? 1 : 0;
}

int RailSieve::bestNearness(const Gpu& gpu) const {
    int best = 0;
    for (const TypicalNic* nic : rails())
        best = std::max(best, nearness(gpu, *nic));
    return best;
}

int RailSieve::gpuCount() const { return builtGpuCount(m_node, m_family); }

int RailSieve::likelyGpuCount() const { return gpuCount() == 0 ? usualGpuCount : gpuCount(); }

void deriveRoles(const NodeNics& node, std::vector<TypicalNic>& nics) {
    RailSieve sieve(node, nics);
    sieve.drop(Role::Unused, "a management sub-device, which verbs does not list", [&](const TypicalNic& nic) {
        return nic.example->hca && isManagementSubDevice(sieve.node(), *nic.example->hca);
    });
    placeOnCards(sieve.rails());
    sieve.drop(Role::SwitchManagement, "its VPD marks it as NVSwitch management",
               [](const TypicalNic& nic) { return nic.example->hca && nic.example->hca->managesNvSwitch == true; });
    dropWhatIsNeverARail(sieve);
    dropFunctionsForContainers(sieve);
    sieve.dropUnlessAll(Role::Unused, "few nodes have it", [](const TypicalNic& nic) { return nic.isRare; });
    sieve.forgetDropped();
    if (keepFamilyPlaces(sieve))
        return;
    dropDownPorts(sieve);
    if (!keepFamilyCards(sieve))
        keepLikeliestRails(sieve);
    restoreAilingRails(sieve);
}

bool isWholeCount(const RailSieve& sieve, std::size_t rails) {
    const int count = static_cast<int>(rails);
    if (const auto& counts = sieve.family().rails.counts; !counts.empty())
        return contains(counts, count);
    const int gpus = sieve.likelyGpuCount();
    return count == gpus || count == 2 * gpus || count == 4 * gpus;
}

int wholeRailCount(const NodeNics& node, int rails) {
    const Family& family = familyOrBlank(node);
    if (rails == 0 && family.rails.isOptional)
        return 0;
    if (const auto& counts = family.rails.counts; !counts.empty())
        return rails > counts.back() ? 0 : *std::ranges::lower_bound(counts, rails);
    // Makers fit one rail for each GPU, two, or one for every few; none fits seven for eight.
    const auto gpus = items(node.node->gpus);
    if (gpus.empty() || !gpuModelOf(gpus.front()).onBaseboard || family.rails.fabric == Technology::Efa)
        return 0;
    const int each = builtGpuCount(*node.node, family);
    return rails <= each && 4 * rails >= 3 * each ? each : rails <= 2 * each && 8 * rails >= 14 * each ? 2 * each : 0;
}

} // namespace weft
