#include "fabric/Roles.h"

#include <utility>

namespace weft {
namespace {

using Candidates = std::vector<TypicalNic*>;

// A root complex, a root port and a switch's upstream port.
constexpr int depthOfSharedSwitch = 3;

std::optional<std::string> pciOf(const Nic& nic) { return nic.hca ? nic.hca->pci : nic.netdev->pci; }

// 0 when they share no PCIe switch, or that is unknown; higher the nearer they are.
int nearness(const Node& node, const Gpu& gpu, const Nic& nic) {
    const auto address = pciOf(nic);
    const PciDevice* a = gpu.pci ? node.pciDevice(*gpu.pci) : nullptr;
    const PciDevice* b = address ? node.pciDevice(*address) : nullptr;
    if (a && b && hasText(a->path, "/") && hasText(b->path, "/")) {
        const auto common = std::ranges::mismatch(a->path, b->path).in1;
        const auto depth = static_cast<int>(std::count(a->path.begin(), common, '/'));
        return depth >= depthOfSharedSwitch ? depth : 0;
    }
    const auto listed = gpu.distances.find(nic.name);
    return listed == gpu.distances.end() ? 0 : listed->second == "PIX" ? 2 : listed->second == "PXB" ? 1 : 0;
}

class RoleDeriver {
public:
    RoleDeriver(const Node& node, std::vector<TypicalNic>& nics) : m_node(node), m_all(nics), m_gpus(items(node.gpus)) {
        for (TypicalNic& nic : nics) {
            nic.besideGpu =
                std::ranges::any_of(m_gpus, [&](const Gpu& gpu) { return nearness(node, gpu, *nic.example) > 0; });
            m_rails.push_back(&nic);
        }
    }

    void run() {
        setAsideNonFabricPorts();
        const Candidates plausible = m_rails;
        if (std::ranges::none_of(m_rails, &TypicalNic::everUp)) {
            drop(Role::Unused, "down on every node",
                 [&](const TypicalNic& nic) { return nic.technology == Technology::Roce && !nic.besideGpu; });
        } else {
            drop(Role::Unused, "down on every node", [](const TypicalNic& nic) { return !nic.everUp; });
            dropUnlessAll(Role::FrontEnd, "carries the default route",
                          [&](const TypicalNic& nic) { return nic.carriesDefaultRoute && !isOneOfEqualRails(nic); });
        }
        keepStrongestKind();
        keepNearest();
        keepSingleFunctionCards();
        for (TypicalNic* nic : m_rails)
            nic->why = nic->besideGpu ? "shares a PCIe switch with a GPU" : "among the node's fastest RDMA ports";
        restoreAilingRails(plausible);
    }

private:
    template <class Condition> void drop(Role role, std::string_view why, Condition condition) {
        Candidates kept;
        for (TypicalNic* nic : m_rails) {
            if (condition(*nic)) {
                nic->role = role;
                nic->why = why;
            } else {
                kept.push_back(nic);
            }
        }
        m_rails = std::move(kept);
    }

    template <class Condition> void dropUnlessAll(Role role, std::string_view why, Condition condition) {
        if (!std::ranges::all_of(m_rails, [&](const TypicalNic* nic) { return condition(*nic); }))
            drop(role, why, condition);
    }

    int bestNearness(const Gpu& gpu) const {
        int best = 0;
        for (const TypicalNic* nic : m_rails)
            best = std::max(best, nearness(m_node, gpu, *nic->example));
        return best;
    }

    std::ptrdiff_t functionsOnCard(const TypicalNic& nic) const {
        const auto card = [](const TypicalNic& any) {
            const auto address = pciOf(*any.example).value_or(any.example->name);
            return address.substr(0, address.rfind('.'));
        };
        return std::ranges::count(m_all, card(nic), card);
    }

    static bool areAlike(const TypicalNic& a, const TypicalNic& b) {
        return a.technology == b.technology && (a.rate == b.rate || a.rate == 0 || b.rate == 0);
    }

    // On a converged network, the default route leaves through one of the rails.
    bool isOneOfEqualRails(const TypicalNic& nic) const {
        const auto alike =
            std::ranges::count_if(m_rails, [&](const TypicalNic* other) { return areAlike(nic, *other); });
        return nic.rate > 0 && alike > 1 && alike % 2 == 0 && std::cmp_less_equal(alike, m_gpus.size()) &&
               (nic.besideGpu || std::ranges::none_of(m_rails, &TypicalNic::besideGpu));
    }

    void setAsideNonFabricPorts() {
        drop(Role::SwitchManagement, "its VPD marks it as NVSwitch management",
             [](const TypicalNic& nic) { return nic.example->hca && nic.example->hca->managesNvSwitch == true; });
        const bool isHgxBlackwell = !m_gpus.empty() && contains(Names{"2901", "2909", "3182"}, m_gpus[0].device);
        dropUnlessAll(Role::SwitchManagement, "a four-function InfiniBand card on an HGX Blackwell board",
                      [&](const TypicalNic& nic) {
                          return isHgxBlackwell && nic.technology == Technology::InfiniBand && nic.rate <= 100 &&
                                 !nic.example->hca->managesNvSwitch && functionsOnCard(nic) == 4;
                      });
        dropUnlessAll(Role::Unused, "a virtual function, meant for a container", [](const TypicalNic& nic) {
            return nic.example->hca && nic.example->hca->virtualFunction == true;
        });
        dropUnlessAll(Role::Unused, "few nodes have it", [](const TypicalNic& nic) { return nic.isRare; });
    }

    // The link layer and rate with the most bandwidth, where a port beside a GPU counts threefold.
    void keepStrongestKind() {
        std::vector<double> weights;
        for (const TypicalNic* nic : m_rails)
            weights.push_back(std::max(nic->rate, 1.0) * (nic->besideGpu ? 3 : 1));
        const auto strength = [&](const TypicalNic* kind) {
            double total = 0;
            for (std::size_t i = 0; i < m_rails.size(); ++i)
                total += areAlike(*kind, *m_rails[i]) ? weights[i] : 0;
            return std::tuple(kind->technology >= Technology::Slingshot, total, kind->technology != Technology::Roce,
                              kind->rate);
        };
        if (m_rails.empty())
            return;
        const TypicalNic& strongest = **std::ranges::max_element(m_rails, {}, strength);
        drop(Role::Storage, "its link layer is not the rails'", [&](const TypicalNic& nic) {
            return nic.technology != strongest.technology && nic.technology != Technology::Unknown;
        });
        drop(Role::Storage, "its rate is not the rails'",
             [&](const TypicalNic& nic) { return nic.rate > 0 && strongest.rate > 0 && nic.rate != strongest.rate; });
    }

    void keepNearest() {
        const auto served = std::ranges::count_if(m_gpus, [&](const Gpu& gpu) { return bestNearness(gpu) > 0; });
        if (std::cmp_less_equal(2 * served, m_gpus.size()))
            return;
        drop(Role::Storage, "every GPU has a nearer NIC", [&](const TypicalNic& nic) {
            return std::ranges::none_of(m_gpus, [&](const Gpu& gpu) {
                const int near = nearness(m_node, gpu, *nic.example);
                return near > 0 && near == bestNearness(gpu);
            });
        });
    }

    void keepSingleFunctionCards() {
        const auto isShared = [&](const TypicalNic& nic) { return functionsOnCard(nic) > 1; };
        const auto singles = std::ranges::count_if(m_rails, [&](const TypicalNic* nic) { return !isShared(*nic); });
        if (std::cmp_greater_equal(singles, m_gpus.empty() ? 8 : std::max<std::size_t>(m_gpus.size() - 1, 2)))
            drop(Role::Storage, "a dual-port card, while the GPUs have a card each", isShared);
    }

    // A rail that is slow or down on every node in the snapshot, which may be just one, is still a rail
    // when it fills a gap in an otherwise regular layout.
    void restoreAilingRails(const Candidates& plausible) {
        if (m_rails.empty())
            return;
        const bool treeIsKnown = std::ranges::any_of(m_rails, &TypicalNic::besideGpu);
        const auto fillsGap = [&](const TypicalNic& nic) {
            if (!treeIsKnown)
                return pciOf(*nic.example) && functionsOnCard(nic) == functionsOnCard(*m_rails.front());
            return std::ranges::any_of(m_gpus, [&](const Gpu& gpu) {
                return nearness(m_node, gpu, *nic.example) > 0 && bestNearness(gpu) == 0;
            });
        };
        Candidates ailing;
        for (TypicalNic* nic : plausible)
            if (nic->role != Role::Compute && !nic->carriesDefaultRoute &&
                nic->technology == m_rails.front()->technology && fillsGap(*nic))
                ailing.push_back(nic);
        if (ailing.size() >= m_rails.size() || (!treeIsKnown && ailing.size() + m_rails.size() != m_gpus.size()))
            return;
        for (TypicalNic* nic : ailing) {
            nic->role = Role::Compute;
            nic->why = treeIsKnown ? "the only NIC on its GPU's PCIe switch" : "it completes one NIC for each GPU";
        }
    }

    const Node& m_node;
    const std::vector<TypicalNic>& m_all;
    std::span<const Gpu> m_gpus;
    Candidates m_rails;
};

} // namespace

void deriveRoles(const Node& node, std::vector<TypicalNic>& nics) { RoleDeriver(node, nics).run(); }

} // namespace weft
