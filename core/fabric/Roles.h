#pragma once

#include "catalog/Families.h"
#include "fabric/Nics.h"

namespace weft {

// A NIC as the nodes of one build have it at their best, so that one node's fault does not change its role.
struct TypicalNic {
    const Nic* example = nullptr;
    Technology technology = Technology::Unknown;
    double rate = 0; // the highest seen while up; 0 when unknown
    bool everUp = false;
    bool carriesDefaultRoute = false;
    bool isRare = false; // most nodes of the build lack it

    std::string_view card; // what the ports of one card share; empty when that was not seen
    int portsOnCard = 1;
    int placeOnCard = 0;
    std::string_view model; // its PCI device id; empty when that was not seen

    Role role = Role::Compute;
    std::string_view why;
    bool besideGpu = false;
    bool isGuess = false;
};

// The NICs of one build, of which all are rails until a step finds a reason why not.
class RailSieve {
public:
    using Nics = std::vector<TypicalNic*>;

    // `node` is one of the build, and has all of `nics`.
    RailSieve(const NodeNics& node, std::vector<TypicalNic>& nics);

    template <class Test> Nics those(Test test) const {
        Nics found;
        std::ranges::copy_if(m_plausible, std::back_inserter(found), [&](const TypicalNic* nic) { return test(*nic); });
        return found;
    }
    Nics rails() const {
        return those([](const TypicalNic& nic) { return nic.role == Role::Compute; });
    }
    template <class Test> void drop(Role role, std::string_view why, Test test) {
        assign(those([&](const TypicalNic& nic) { return nic.role == Role::Compute && test(nic); }), role, why);
    }
    template <class Test> void dropUnlessAll(Role role, std::string_view why, Test test) {
        if (!std::ranges::all_of(rails(), [&](const TypicalNic* nic) { return test(*nic); }))
            drop(role, why, test);
    }
    static void assign(const Nics& nics, Role role, std::string_view why);
    // Those dropped so far can never be rails, and later steps do not see them.
    void forgetDropped() { m_plausible = rails(); }

    // 0 when they share no PCIe switch, or that is unknown; higher the nearer they are.
    int nearness(const Gpu& gpu, const TypicalNic& nic) const;
    int bestNearness(const Gpu& gpu) const;

    const Node& node() const { return m_node; }
    const Family& family() const { return m_family; } // empty for an unknown machine
    // As it was built, even if one has dropped off the bus; 0 when they were not seen.
    int gpuCount() const;
    // The same, or else the usual count.
    int likelyGpuCount() const;

private:
    int measureNearness(const Gpu& gpu, const TypicalNic& nic) const;

    mutable std::map<std::pair<const Gpu*, const Nic*>, int> m_nearness;
    const Node& m_node;
    const Family& m_family;
    Nics m_plausible;
};

// Fills in `role`, `why`, `besideGpu` and `isGuess`.
void deriveRoles(const NodeNics& node, std::vector<TypicalNic>& nics);
// How many rails a node should have, going by its family or its GPUs, when it has `rails`. 0 when nothing says.
int wholeRailCount(const NodeNics& node, int rails);

// The ports that lead to the node's own NVSwitches and nowhere else, as the node shows by itself.
std::vector<const Port*> portsToNvSwitches(const Node& node);

// The steps of deriveRoles that follow a family's file.
void dropWhatIsNeverARail(RailSieve& sieve);
// Each says whether the file settled which ports are the rails.
bool keepFamilyPlaces(RailSieve& sieve);
bool keepFamilyCards(RailSieve& sieve);
bool keepFamilyNames(RailSieve& sieve);

// The step that finds rails among the ports that are down or slow on every node seen, which may be just one.
void restoreAilingRails(RailSieve& sieve);
// Whether a whole node of this kind may have so many rails.
bool isWholeCount(const RailSieve& sieve, std::size_t rails);

} // namespace weft
