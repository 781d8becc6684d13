#pragma once

#include "run/Queue.h"

namespace weft::run {

struct StartedContainer {
    std::string inNamespace;
    std::string pod;
    std::string podUid;
    std::string name;
    int restarts = 0;
    bool hasEnded = false;
};

// kubectl, in the run's context.
Names kubectlCommand(const NodeAccess& access, const std::string& inNamespace, const Names& words);

// Logs go with their Pod, so each look copies what is new. `kubectl logs -f` can end or stall in silence.
Result<void> copyPodOutput(const std::vector<StartedContainer>& containers, JobRun& run, Connection& connection);

} // namespace weft::run
