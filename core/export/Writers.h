#pragma once

#include "base/Error.h"
#include "export/Target.h"
#include "profile/ResolvedPlan.h"

namespace weft {

struct Draft {
    std::string text;
    std::vector<Instruction> delivered; // what the text is meant to give each rank
    std::string fileName;
    bool executable = false;
};

// An error says why this target cannot express the plan. May add to its notes.
Result<Draft> writeExport(const Target& target, ResolvedPlan& resolved);

Result<Draft> writeEnv(ResolvedPlan& resolved);
Result<Draft> writeNcclConf(ResolvedPlan& resolved);
Result<Draft> writeHealthcheck(ResolvedPlan& resolved);
Result<Draft> writeSlurm(ResolvedPlan& resolved);
Result<Draft> writeDocker(ResolvedPlan& resolved);
Result<Draft> writePod(ResolvedPlan& resolved);
Result<Draft> writeIndexedJob(ResolvedPlan& resolved);
Result<Draft> writePyTorchJob(ResolvedPlan& resolved);
Result<Draft> writeJobSet(ResolvedPlan& resolved);
Result<Draft> writeMpiJob(ResolvedPlan& resolved);
Result<Draft> writeTrainJob(ResolvedPlan& resolved);
Result<Draft> writeLeaderWorkerSet(ResolvedPlan& resolved);
Result<Draft> writePrefillDecode(ResolvedPlan& resolved);

// For a target without MPI: says that the benchmark, if it is run, stays within each node.
void noteLoneBenchmark(ResolvedPlan& resolved);
// For a prefill and a decode server, which take requests at these addresses.
void noteMissingRouter(ResolvedPlan& resolved, const std::string& prefill, const std::string& decode);

} // namespace weft
