#pragma once

#include "base/Lines.h"
#include "profile/ResolvedPlan.h"

// Shell code with which a node checks itself.
namespace weft {

// Defines `preflight`, which exits with a line that names the node and the cause, or prints what it found.
Lines preflightFunction(const ResolvedPlan& resolved, std::string_view nodeName, bool inKubernetes);
// The same checks, and each rail's rate and MTU.
Lines healthCode(const ResolvedPlan& resolved);

} // namespace weft
