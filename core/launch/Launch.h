#pragma once

#include "base/Lines.h"
#include "profile/ResolvedPlan.h"

// How a plan's ranks are started. Exports write it down, and verify runs it.
namespace weft::launch {

// In no file's syntax.
struct Launch {
    Names command;        // empty for the benchmark
    std::string launcher; // "torchrun", "tasks", "once" or "server"; empty for the benchmark
    std::vector<Instance> instances;
    std::int64_t nodes = 0;
    std::int64_t gpusPerNode = 0;
    PerNode mpiInterface;        // with an empty value where it is not known, or the plan has its own
    PerNode netdev;              // that joins the nodes
    bool isGivenAddress = false; // the variables for a node's own address are set before its script starts

    std::string runtime; // of the container under Slurm, or "none"
    std::string image;
    Names mounts;
    bool hasAmdGpus = false;
    bool keepsContainer = false; // from one step to the next, so that `tidyCode` has to remove it

    std::string mpiPlugin;
    std::string cpusPerTask;
    Names srunOptions;

    // Whether srun or mpirun starts a task for each GPU, and not one for each node.
    bool hasTaskPerGpu() const { return launcher.empty() || launcher == "tasks"; }
    std::int64_t tasksPerNode() const { return hasTaskPerGpu() ? gpusPerNode : 1; }
    // For one of its instances, which has a workload of its own.
    Launch only(const Instance& instance) const;
};

Launch launchOf(const ResolvedPlan& resolved);
// Why the command cannot be started as it is, if it cannot.
std::optional<std::string> commandProblem(const ResolvedPlan& resolved);
// The same for a container that binds folders of the host.
Result<void> checkMounts(const Launch& launch);

// What the scheduler or the runtime needs, and Weft cannot see.
Names slurmNotes(const Launch& launch);

// Shell code for the host that calls srun, with SLURM_JOB_ID set. The first two are empty where there is nothing to do.

// Before the first step: fetches an image that every task would otherwise fetch for itself.
Lines fetchImageCode(const Launch& launch);
// After the last step, as one line: removes what the steps leave. `placement` names the nodes to srun.
std::string tidyCode(const Launch& launch, const Names& placement = {});
// Exports MASTER_ADDR and MASTER_PORT, and DECODE_ADDR where a decode server has several nodes.
Lines rendezvousCode(const Launch& launch);

// These are shell words, to which the task's command is added.

// For the ranks, of which the first to fail ends the others.
Names srunWords(const Launch& launch, const Names& placement = {});
// For a check on each of the job's nodes, which runs where the ranks will.
Names srunCheckWords(const Launch& launch);
// What puts srun's task in the container. Empty without one.
Names containerWords(const Launch& launch);
// On the host's network, and followed by bash's arguments. `early` are the settings that the container must have as it
// starts.
Names dockerWords(const Launch& launch, const std::string& name, bool usesRdma, const std::vector<Instruction>& early);

// Not quoted. The hosts are left to the caller.
Names mpirunArguments(const Launch& launch);

} // namespace weft::launch
