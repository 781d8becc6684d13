#pragma once

#include "assess/Assessment.h"
#include "export/Export.h"
#include "profile/NodeMemo.h"

namespace weft {

// Returns the questions, unless the plan's target or profile is unknown or open. `cluster` may be null.
Result<Export> makeExport(const Plan& plan, const Cluster* cluster);

// A cluster that has been judged, for one plan after another.
struct PlanGround {
    AssessmentPtr health; // null without a cluster
    std::shared_ptr<NodeMemo> memo = std::make_shared<NodeMemo>();
};

// As makeExport().
Result<Export> exportOn(const PlanGround& ground, const Plan& plan);
// The text alone, neither read back nor judged, and so only to be shown. It is the export's if `hindsight` still holds.
// `profile` offers the plan's target.
Export draftOn(const PlanGround& ground, const Plan& plan, const Profile& profile, const Hindsight& hindsight);

// The questions that `weft export` has an option of the same name for. `--answer` takes them all.
constexpr const char* questionsWithFlags[] = {"nodes",   "nodelist",  "image", "nccl",      "launcher",  "min-memlock",
                                              "account", "partition", "time",  "namespace", "attachment"};

// The `weft export` command line that gives the same text. `clusterSource` is a file or demo:NAME, or empty.
std::string exportCommand(const Plan& plan, std::string_view clusterSource);

// The settings of a profile as a job on the host's network, with every question at its pre-filled answer.
// Values that differ between nodes have a filter; no node is excluded.
Result<Job> profileJob(const std::string& idOrFile, const Cluster* cluster, std::optional<Version> nccl,
                       std::optional<Version> ucx = {});

} // namespace weft
