#pragma once

#include "base/Error.h"
#include "model/Job.h"

#include <span>

// Reads jobs as people write them. Nothing is ever run: what cannot be evaluated is unknown.
namespace weft {

// One Job per workload, and never none. The format follows from the name and the content.
// Files that the job sources are looked for beside `file`.
Result<std::vector<Job>> readJobs(std::string_view text, const std::string& file);

// The jobs of all these files ("-" is standard input). A ConfigMap in one file serves a workload in another.
// A file in `texts` is taken from there, also where a job sources it.
Result<std::vector<Job>> loadJobs(const Names& paths, const FileTexts::Map& texts = {});

// Whether it only carries the accounts of manifests in which no workload was understood.
bool holdsOnlyAccounts(const Job& job);

// All the jobs of the files of `jobs`, once those hold `texts`, which are keyed as Job::texts is.
Result<std::vector<Job>> readAllAgain(std::span<const Job> jobs, const std::map<std::string, std::string>& texts);

} // namespace weft
