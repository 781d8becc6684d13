#pragma once

#include "base/Lines.h"
#include "profile/ResolvedPlan.h"

// Shell code with which a node checks itself.
namespace weft {

// Defines `preflight`, which exits with a line that names the node and the cause, or prints what it found.
Lines preflightFunction(const ResolvedPlan& resolved, std::string_view nodeName, bool inKubernetes);
// Exports the Pod's own NCCL_IB_GID_INDEX, or exits as the preflight does. Empty unless the plan looks it up.
Lines gidLookupCode(const ResolvedPlan& resolved, std::string_view nodeName);
// The preflight's checks, and each rail's rate and MTU.
Lines healthCode(const ResolvedPlan& resolved);

} // namespace weft
