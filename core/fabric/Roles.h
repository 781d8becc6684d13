#pragma once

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

    Role role = Role::Compute;
    std::string_view why;
    bool besideGpu = false;
};

// Fills in `role`, `why` and `besideGpu`. `node` is one of the build, and has all of these NICs.
void deriveRoles(const Node& node, std::vector<TypicalNic>& nics);

} // namespace weft
