#pragma once

#include "model/Cluster.h"
#include "rules/Rules.h"

namespace weft {

// Runs every rule. Without a job it judges the health of the cluster's compute rails; without a cluster,
// what can be known from the job alone. Findings carry `Fix::changes`; turning those into edits is the caller's.
Verdict judge(const Job* job, const Cluster* cluster);

// Adds where `job` departs from `profile` in effect, not in spelling.
void judgeAgainst(const Job& job, const Job& profile, const std::string& profileName, const Cluster* cluster,
                  Verdict& verdict);

// Findings about jobs that are parts of one run, and disagree.
std::vector<Finding> compareParts(std::span<const Job> jobs);

// Moves what the comments of `jobs` suppress to Verdict::suppressed, and reports comments that suppress nothing.
void applySuppressions(std::span<const Job> jobs, Verdict& verdict);

// Worst first, then by place.
void sortFindings(std::vector<Finding>& findings);

} // namespace weft
