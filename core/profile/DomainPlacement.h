#pragma once

#include "profile/ResolvedPlan.h"

namespace weft {

// Where a job must run for NVLink to join all its nodes.
struct DomainChoice {
    std::vector<const Node*> nodes; // those to hold it to; empty when that is not needed, or not possible
    std::string label;              // as ResolvedPlan::domainLabel
    Names notes;
};

// Among `design.included`. `mayNameNodes` is false when the scheduler would not know the snapshot's names.
DomainChoice chooseDomain(const ResolvedPlan& resolved, const Shortlist& shortlist, std::string_view scheduler,
                          bool mayNameNodes);

} // namespace weft
