#pragma once

#include "fabric/WiringSteps.h"

#include <map>

// What most hosts do with each of their rails, which is taken for the design.
namespace weft::cabling {

// A host's cable on a rail. Its slot is what that rail is called on hosts of its build.
struct Plug {
    std::size_t link = 0;
    std::size_t leaf = 0;
    std::size_t slot = 0;
};

// Names shift with a machine's cards and its software, so only hosts with the same names are compared.
struct HostBuild {
    Places slots; // in natural order of their names
    std::size_t hosts = 0;
};

struct PluggedHost {
    std::vector<Plug> plugs;          // none when it has no rails
    std::optional<std::size_t> build; // none when two of its cables have one name
    bool isWhole = false;             // it has all the slots of its build
    bool hasRoles = false;            // a snapshot says which ports are its rails
};

struct Votes {
    struct Majority {
        std::size_t slot = 0;
        std::size_t count = 0;
    };

    Names slotNames;
    std::vector<HostBuild> builds; // the commonest first
    std::vector<PluggedHost> hosts;
    std::map<std::pair<std::size_t, std::size_t>, Majority> majorities; // by leaf and build, where there is one

    const Majority* at(std::size_t leaf, std::size_t build) const {
        const auto found = majorities.find({leaf, build});
        return found == majorities.end() ? nullptr : &found->second;
    }
};

Votes takeVotes(const Wiring& wiring, const Fabric& fabric, const NicsOfLinks& nics);
// In a rail-optimised fabric.
void findStrayCables(Wiring& wiring, const Votes& votes);

} // namespace weft::cabling
