#pragma once

#include "base/Lines.h"
#include "launch/Launch.h"

// The container of a Pod that starts its own ranks.
namespace weft {

// How a Pod learns its place among the others.
struct PodPlace {
    std::string rank;  // a shell expression
    std::string first; // the first Pod's name, or $VARIABLE. Empty where MASTER_ADDR and MASTER_PORT are given.
    std::string port;  // $VARIABLE, where the operator chooses it
};

// Its `ports`, `env`, `command` and `args`. With `anchored`, `sameProcess` may stand for it later in the document.
Lines rankProcess(const ResolvedPlan& resolved, launch::Launch launch, const PodPlace& place, bool anchored = false);
Lines sameProcess(const Lines& anchoredProcess);

} // namespace weft
