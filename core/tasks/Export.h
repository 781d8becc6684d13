#pragma once

#include "export/Export.h"

namespace weft {

// Returns the questions, unless the plan's target or profile is unknown or open. `cluster` may be null.
Result<Export> makeExport(const Plan& plan, const Cluster* cluster);

// The questions that `weft export` has an option of the same name for. `--answer` takes them all.
constexpr const char* questionsWithFlags[] = {"nodes",   "nodelist",  "image", "nccl",      "launcher",  "min-memlock",
                                              "account", "partition", "time",  "namespace", "attachment"};

// The `weft export` command line that gives the same text. `clusterSource` is a file or demo:NAME, or empty.
std::string exportCommand(const Plan& plan, std::string_view clusterSource);

// The settings of a profile as a job on the host's network, with every question at its pre-filled answer.
// Values that differ between nodes have a filter; no node is excluded.
Result<Job> profileJob(const std::string& idOrFile, const Cluster* cluster, std::optional<Version> nccl);

} // namespace weft
