#pragma once

#include "run/LastLines.h"
#include "run/Queue.h"

namespace weft::run {

struct StartedContainer {
    std::string inNamespace;
    std::string pod;
    std::string podUid;
    std::string name;
    int restarts = 0;
    bool hasEnded = false;

    std::string origin() const { return pod + "/" + name + "/" + podUid; }
};

// kubectl, in the run's context.
Names kubectlCommand(const NodeAccess& access, const std::string& inNamespace, const Names& words);

// Logs go with their Pod, so each look copies what is new, and takes from `between` what can no longer be asked for.
// That may be null.
Result<void> copyPodOutput(const std::vector<StartedContainer>& containers, JobRun& run, Connection& connection,
                           LastLines* between);

// `selection` is how kubectl finds the workload's Pods, which have `containers`.
void listenToPods(const Workload& workload, const std::string& selection, std::span<const StartedContainer> containers,
                  const JobRun& run, Connection& connection, LastLines& between);

} // namespace weft::run
