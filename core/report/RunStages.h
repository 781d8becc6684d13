#pragma once

#include "report/Table.h"
#include "rules/Diagnose.h"
#include "run/JobRun.h"

namespace weft {

// How far a run came, and where it went wrong.
struct RunStage {
    enum class Kind : std::uint8_t { Queue, Preflight, Network, Ranks, Speed };
    Kind kind = Kind::Queue;
    std::string title;
    std::string note; // a few printable words
    Table::Mark mark = Table::Mark::Muted;
};

// Either may be null: a log that was only opened has no queue, and a job that waits has no output. While the job runs,
// only what its output has shown counts, and no finding: what it lacks may yet come.
std::vector<RunStage> stagesOf(const run::JobRun* run, const Diagnosis* diagnosis);

} // namespace weft
