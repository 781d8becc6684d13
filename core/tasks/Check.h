#pragma once

#include "base/Error.h"
#include "catalog/VersionText.h"
#include "jobfile/ApplyFixes.h"
#include "model/Cluster.h"
#include "model/Finding.h"

namespace weft {

struct Project;

struct CheckOptions {
    const Cluster* cluster = nullptr;
    std::optional<Version> nccl;
    std::optional<Version> ucx;
    std::optional<UcxLoad> ucxLoad;
    std::string against;              // a profile's id or file
    const Project* project = nullptr; // for its waivers, and the versions that are not given here
};

// One verdict on all of `jobs`, with each fix's edits attached; with no job, on the health of the cluster.
// The jobs are given the versions in `options`.
Result<Verdict> checkJobs(std::vector<Job>& jobs, const CheckOptions& options);

// For each rule that was reported and has a lab, that lab's id.
std::map<std::string, std::string> labsOf(const Verdict& verdict);

// Job::texts of all these jobs.
std::map<std::string, std::string> textsOf(const std::vector<Job>& jobs);

// The text of --ucx-carries; nothing when it is empty.
Result<std::optional<UcxLoad>> parseUcxLoad(std::string_view text);

} // namespace weft
