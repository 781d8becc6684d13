#pragma once

#include "run/Follow.h"
#include "store/JobRuns.h"
#include "tasks/Check.h"
#include "tasks/Log.h"

// Running a job: check, submit, run::follow(), conclude.
namespace weft {

struct CheckedRun {
    run::Submission submission;
    Scheduler scheduler = Scheduler::None;
    std::vector<Job> jobs;
    Verdict verdict;

    bool isRefused() const { return verdict.count(Severity::Error) > 0; }
    Names command() const { return run::queueOf(scheduler).command(submission); }
};

// The job's project file gives what `options` do not. It logs in as `ways` do, wherever the submission does not say
// otherwise.
Result<CheckedRun> checkRun(run::Submission submission, const CheckOptions& options, const Ways& ways);

struct Submitted {
    run::Receipt receipt;
    run::JobRun run; // kept, if it was taken
};

// `source` names the cluster, which keeps the run if it is `saved`.
Result<Submitted> submitRun(const CheckedRun& checked, const std::string& source, const SavedCluster* saved,
                            run::Connection& connection);

// From its file, while that is as it was submitted.
std::vector<Job> jobsOfRun(const run::JobRun& run);

struct Conclusion {
    Diagnosis diagnosis;
    Names blamed;         // nodes
    bool isWhole = false; // it completed, and all its output was read
};

// Diagnoses a run that has ended, and keeps its verdict and what it shows of the nodes. Of any other, it only gives
// the state.
Result<Conclusion> concludeRun(run::JobRun& run, const Cluster* cluster, const std::vector<Job>& jobs);

// What the output of a job that still runs has shown. Nothing once it is too long to read again and again.
std::optional<Diagnosis> outputSoFar(const std::string& folder);

// The nodes that a log gives reason to send to Repair. `run` is null for a log that was only opened.
run::Bearing suspectsInLog(const run::JobRun* run, const Diagnosis& diagnosis, const Cluster& cluster);
// Whether all of them are broken for this job already.
bool areInRepair(const run::Bearing& suspects, const Cluster& cluster);
// They then count as broken, as after a job that blames them.
Result<void> sendToRepair(const run::Bearing& suspects, const SavedCluster& saved);

} // namespace weft
