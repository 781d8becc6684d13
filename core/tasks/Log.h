#pragma once

#include "logs/LineStream.h"
#include "rules/Diagnose.h"

#include <stop_token>

namespace weft {

struct OpenedLogs {
    std::vector<logs::Source> sources; // one for each of the log's files
    std::shared_ptr<const logs::RunLog> log;
};

// Reads the output of one or more runs. A folder stands for the text files in and below it.
Result<OpenedLogs> openLogs(const std::vector<logs::Source>& sources, const std::stop_token& stop = {});

// diagnose(), with each fix's edits to the job's own file. `cluster` and `job` may be null.
Diagnosis examineLogs(const OpenedLogs& opened, const Cluster* cluster, const Job* job);

// Whether the output names any node of `cluster`.
bool ranOn(const logs::RunLog& log, const Cluster& cluster);

// The lines from `at - reach` to `at + reach`, read again from their source, and unwrapped.
Result<std::vector<logs::Line>> linesAround(const OpenedLogs& opened, logs::Position at, int reach,
                                            const std::stop_token& stop = {});

} // namespace weft
