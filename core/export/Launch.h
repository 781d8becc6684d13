#pragma once

#include "export/Lines.h"
#include "profile/ResolvedPlan.h"

// Shell code that starts the ranks.
namespace weft {

// Why the command cannot be started as it is, if it cannot.
std::optional<std::string> commandProblem(const Design& design);
// Whether Slurm or mpirun starts a task for each GPU, and not one for each node.
bool startsTaskPerGpu(const Design& design);
// Ends in the command, for a task that is one rank already.
Lines rankCode(const Design& design, std::string_view rank, std::string_view localRank, std::string_view size);
// Starts a node's ranks. The arguments are shell expressions, and MASTER_ADDR and MASTER_PORT are set.
Lines nodeCode(const Design& design, std::string_view nodeRank, std::string_view nodeCount);

} // namespace weft
