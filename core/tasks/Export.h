#pragma once

#include "export/Target.h"
#include "model/Cluster.h"
#include "model/Finding.h"
#include "profile/Notes.h"
#include "profile/Plan.h"
#include "profile/Profile.h"
#include "profile/Question.h"

namespace weft {

struct Export {
    Profile profile;
    std::vector<Question> questions; // those that apply, given the answers so far, by step

    // Why it should not be written: an answer is missing or unusable, no node can work, or `verdict` has an error.
    // In the last case `text` is there all the same, to be shown or forced.
    std::optional<std::string> refusal;
    std::string text;
    std::string fileName; // a suggestion, and the file that the spans of `job` and `verdict` name
    bool executable = false;

    // `text`, read back. Its settings carry their line, their nodes, and the profile's reason and source.
    Job job;
    Verdict verdict;
    std::vector<Departure> departures;
    std::vector<LeftOut> leftOut;
    Names notes; // what is assumed, unchecked or still open; the header of `text` says the same

    // The nodes do not show which fits, and the plan names none. Then there is only `refusal`.
    bool lacksProfile() const { return !profile.spec; }
};

// How to go on from an export that lacks its profile, on the command line.
constexpr const char* howToNameProfile =
    "Import that output as well, or name the profile with --profile; `weft recommend` has the evidence.";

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
