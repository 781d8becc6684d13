#pragma once

#include "rules/Diagnose.h"
#include "run/JobRun.h"
#include "verify/Summary.h"

// What job runs show of nodes. Only a fault of a node's own hardware or link counts: never a setting or the program.
namespace weft::run {

Bearing bearingOf(const JobRun& run, const Diagnosis& diagnosis, const Cluster& cluster);
// For the user to confirm: those nodes, and also one that only a warning names, that the other ranks wait for, or that
// the bad runs share.
Bearing suspectsOf(const JobRun& run, const Diagnosis& diagnosis, const Cluster& cluster);

// Enters into Node::measured each blame that no later job or test has answered. Give the jobs oldest first.
void enterJobs(Cluster& cluster, const std::vector<Bearing>& jobs, const std::vector<const verify::Summary*>& tests);

// A job's own log is not to be explained by what an earlier one left.
Cluster withoutJobs(Cluster cluster);

} // namespace weft::run
