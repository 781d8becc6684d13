#pragma once

#include "base/Error.h"
#include "jobfile/ApplyFixes.h"
#include "model/Cluster.h"
#include "model/Finding.h"

namespace weft {

struct CheckOptions {
    const Cluster* cluster = nullptr;
    std::optional<Version> nccl;
    std::optional<Version> ucx;
    std::optional<UcxLoad> ucxLoad;
    std::string against; // a profile's id or file
};

// One verdict on all of `jobs`, with each fix's edits attached; with no job, on the health of the cluster.
// The jobs are given the versions in `options`.
Result<Verdict> checkJobs(std::vector<Job>& jobs, const CheckOptions& options);

struct Repair {
    std::map<std::string, std::string> texts; // of the files that changed
    std::string diff;
    std::size_t fixed = 0;
    Verdict verdict; // on the mended jobs
};

// Mends errors, warnings and the notes whose fix is safe, and checks again, until no fix is left: one fault can
// hide the next. `jobs` end up as the mended files read. Writes nothing.
Result<Repair> repairJobs(std::vector<Job>& jobs, const CheckOptions& options, FixScope scope);

// For each rule that was reported and has a lab, that lab's id.
std::map<std::string, std::string> labsOf(const Verdict& verdict);

// Job::texts of all these jobs.
std::map<std::string, std::string> textsOf(const std::vector<Job>& jobs);

// The text of an option such as --nccl; nothing when it is empty.
Result<std::optional<Version>> parseNcclVersion(std::string_view text);
Result<std::optional<Version>> parseUcxVersion(std::string_view text);
Result<std::optional<UcxLoad>> parseUcxLoad(std::string_view text);

} // namespace weft
