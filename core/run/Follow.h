#pragma once

#include "run/Queue.h"

namespace weft::run {

struct Watcher {
    std::function<void(const JobRun&)> onChange;      // of its state or reason; also at the first look
    std::function<void(const std::string&)> onOutput; // whole lines, printable
    std::function<void(const std::string&)> onTrouble;
};

// One look, which is kept in the run's folder. Several programs may follow one run.
Result<void> lookAt(JobRun& run, Connection& connection, LastLines* between = nullptr);

// Until it has ended, is stuck, or a stop is asked for. An error means that touch was lost: the job goes on.
Result<void> follow(JobRun& run, Connection& connection, const std::stop_token& stop, const Watcher& watcher);

// Waits for its end, since scancel is silent about a job that it did not end.
Result<void> cancel(JobRun& run, Connection& connection, const std::stop_token& stop);

} // namespace weft::run
