#pragma once

#include "base/Lines.h"
#include "profile/ResolvedPlan.h"

// Shell code that starts the ranks.
namespace weft {

// Why the command cannot be started as it is, if it cannot.
std::optional<std::string> commandProblem(const ResolvedPlan& resolved);
// Whether Slurm or mpirun starts a task for each GPU, and not one for each node.
bool startsTaskPerGpu(const ResolvedPlan& resolved);
// Ends in the command, for a task that is one rank already.
Lines rankCode(const ResolvedPlan& resolved, std::string_view rank, std::string_view localRank, std::string_view size);
// Starts a node's ranks. The arguments are shell expressions, and MASTER_ADDR and MASTER_PORT are set.
Lines nodeCode(const ResolvedPlan& resolved, std::string_view nodeRank, std::string_view nodeCount);

} // namespace weft
