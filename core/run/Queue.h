#pragma once

#include "run/Connection.h"
#include "run/JobRun.h"

namespace weft::run {

class LastLines;

// A job as it is handed over.
struct Submission {
    std::string file; // its whole path if `isOnDisk`, and else only a name
    std::string text;
    bool isOnDisk = false;
    NodeAccess access;
};

struct Receipt {
    bool isTaken = false;
    std::string words; // the scheduler's own, printable: why it refused, or its warnings
};

// What Slurm and Kubernetes each do with a job. An error means that they could not be asked.
class Queue {
public:
    virtual ~Queue() = default;

    virtual Names command(const Submission& job) const = 0;
    // Settles where the job goes, and returns what the user should know first.
    virtual Result<Names> prepare(Submission& job, Connection& connection) const = 0;
    virtual Result<Receipt> submit(const Submission& job, Connection& connection, JobRun& run) const = 0;
    // Brings its state, and the copies of its output, up to date. `between` is null unless more looks follow.
    virtual Result<void> refresh(JobRun& run, Connection& connection, LastLines* between) const = 0;
    // Only refresh() tells what came of it.
    virtual Result<void> cancel(const JobRun& run, Connection& connection) const = 0;
};

const Queue& slurmQueue();
const Queue& kubeQueue();

inline const Queue& queueOf(Scheduler scheduler) {
    return scheduler == Scheduler::Kubernetes ? kubeQueue() : slurmQueue();
}

// For a Receipt.
std::string wordsOf(const remote::Outcome& outcome);
// Adds whole lines to the stream's copy, without what may be a secret.
Result<void> keepOutput(const JobRun& run, const Stream& stream, std::string_view lines);

} // namespace weft::run
