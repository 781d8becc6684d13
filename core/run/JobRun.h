#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "model/Job.h"
#include "remote/Options.h"

// A job that was handed to a scheduler. Its folder holds all that is needed to take it up again, and no secret.
namespace weft::run {

enum class Phase : std::uint8_t {
    Waiting,
    Stuck, // waiting, for a reason that time does not cure
    Running,
    Completed,
    Failed,
    Cancelled,
    Forgotten, // ended, and the scheduler no longer knows how
};

// One file of a Slurm job's output, or one container's.
struct Stream {
    std::string origin;     // a path, or POD/CONTAINER
    std::string copy;       // its name in the run's folder; empty when it is read where it is
    std::int64_t taken = 0; // bytes of a file; or lines within the second of `mark`
    std::string mark;       // a digest of the file's start; or the time of the newest line
    int restarts = 0;
    bool isWhole = false;
    std::string trouble; // why it could not be read the last time

    bool operator==(const Stream&) const = default;
};

// A Kubernetes object that starts Pods.
struct Workload {
    std::string resource; // KIND.GROUP/NAME
    std::string inNamespace;
    std::string uid;

    bool operator==(const Workload&) const = default;
};

struct JobRun {
    std::string folder;
    std::string id; // Slurm's number, or the name of the first workload
    Scheduler scheduler = Scheduler::Slurm;
    NodeAccess access;
    std::string slurmCluster; // when sbatch names one
    std::vector<Workload> workloads;
    std::string file;       // the job's path, or the name of a text that has none
    std::string fileDigest; // as it was submitted
    std::string cluster;    // as CLUSTER; may be empty
    std::string submittedAt;

    Phase phase = Phase::Waiting;
    std::string state = "PENDING"; // in Slurm's words
    std::string reason;            // why it waits, or why it ended; printable
    std::optional<int> exitCode;
    int restarts = 0;
    Names nodes;
    std::map<std::string, std::string> nodeOfPod;
    Names plannedOutput; // for a job that starts, ends and is forgotten while nobody looks
    std::vector<Stream> streams;
    std::string summary; // the verdict, once it has been diagnosed

    bool hasEnded() const { return phase >= Phase::Completed; }
    std::string pathOf(const Stream& stream) const;
    // The files of output that are there.
    Names logs() const;
    bool operator==(const JobRun&) const = default;
};

// What a run that has ended shows of its nodes.
struct Bearing {
    struct Blame {
        std::string node;
        std::string rail;
        bool isBetweenNodes = false;
        std::string detail;
    };
    struct Pass {
        std::string node;
        Names rails;
        bool isBetweenNodes = false; // over RDMA
    };

    std::string id;
    std::string from; // when it was submitted
    std::string to;   // when its end was seen
    std::vector<Blame> blames;
    std::vector<Pass> passes;

    Names blamedNodes() const;
};

constexpr const char* runFileName = "run.json";
constexpr const char* bearingFileName = "nodes.json";

// UTC, as 2026-12-25T10:00:00Z.
std::string timeNow();

Result<void> saveRun(const JobRun& run);
Result<JobRun> loadRun(const std::string& folder);
Result<void> saveBearing(const Bearing& bearing, const std::string& folder);
Result<Bearing> loadBearing(const std::string& folder);

std::span<const std::string_view> spellings(Phase);

} // namespace weft::run
