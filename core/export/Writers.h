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

// An error says why this target cannot express the design. May add to the design's notes.
Result<Draft> writeExport(const Target& target, Design& design);

Result<Draft> writeEnv(Design& design);
Result<Draft> writeNcclConf(Design& design);
Result<Draft> writeHealthcheck(Design& design);
Result<Draft> writeSlurm(Design& design);
Result<Draft> writeDocker(Design& design);
Result<Draft> writePod(Design& design);
Result<Draft> writeIndexedJob(Design& design);
Result<Draft> writePyTorchJob(Design& design);
Result<Draft> writeJobSet(Design& design);
Result<Draft> writeMpiJob(Design& design);

// For a target without MPI: says that the benchmark, if it is run, stays within each node.
void noteLoneBenchmark(Design& design);

} // namespace weft
