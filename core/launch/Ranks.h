#pragma once

#include "base/Lines.h"
#include "launch/Launch.h"

// Shell code that runs on a node, and ends in the ranks.
namespace weft::launch {

// How a script outside Kubernetes learns which node it is on.
constexpr std::string_view shellNodeName = "${SLURMD_NODENAME:-$(hostname -s)}";

// Where vendors' images have nccl-tests, as it follows the PATH of a job that runs them.
constexpr std::string_view benchmarkFolders = ":/opt/nccl-tests/build:/opt/nccl_tests/build:/opt/rccl-tests/build";

// Shell expressions that tell a task of srun or mpirun its place.
struct Task {
    std::string_view node, rank, localRank, count;
};
constexpr Task srunTask{shellNodeName, "$SLURM_PROCID", "$SLURM_LOCALID", "$SLURM_NTASKS"};
constexpr Task mpirunTask{"${NODE_NAME:-$(hostname -s)}", "$OMPI_COMM_WORLD_RANK", "$OMPI_COMM_WORLD_LOCAL_RANK",
                          "$OMPI_COMM_WORLD_SIZE"};

// All that such a task does after the plan's settings.
Lines taskCode(const Launch& launch, const Task& task);
// Starts a node's ranks. The arguments are shell expressions, and MASTER_ADDR and MASTER_PORT are set.
Lines nodeCode(const Launch& launch, std::string_view nodeRank, std::string_view nodeCount,
               std::string_view nodeName = shellNodeName);

// Keeps Open MPI's own connections to the interface that joins the nodes.
Lines mpiInterfaceCode(const Launch& launch, std::string_view nodeName);
// Loads the plan's environment modules.
Lines modulesCode(const ResolvedPlan& resolved);
// Lets the shell find nccl-tests in `folder`, if one is given, and where vendors' images have it.
std::string benchmarkPathCode(const std::string& folder = {});
// A program of nccl-tests that drives `gpus` GPUs, with messages up to `largest`.
Names benchmarkWords(const std::string& program, std::int64_t gpus, const std::string& largest);

// The statement for the one value, or a `case` with that of each branch.
Lines byNode(const PerNode& values, std::string_view nodeName,
             const std::function<std::string(const std::string&)>& statement);

} // namespace weft::launch
