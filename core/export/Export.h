#pragma once

#include "export/Target.h"
#include "model/Cluster.h"
#include "model/Finding.h"
#include "profile/Notes.h"
#include "profile/Plan.h"
#include "profile/Profile.h"
#include "profile/Question.h"

namespace weft {

// What only the check of a finished text shows, and the text must then take into account.
struct Hindsight {
    std::map<std::string, std::string> faults; // by node: why the job stays off it
    Names confessions;                         // what the header must own up to, should it be forced
};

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
    Names included; // the nodes that it may run on, as the snapshot names them
    std::vector<LeftOut> leftOut;
    Hindsight hindsight;
    Names notes; // what is assumed, unchecked or still open; the header of `text` says the same

    // The nodes do not show which fits, and the plan names none. Then there is only `refusal`.
    bool lacksProfile() const { return !profile.spec; }
};

// How to go on from an export that lacks its profile, on the command line.
constexpr const char* howToNameProfile =
    "Import that output as well, or name the profile with --profile; `weft recommend` has the evidence.";

} // namespace weft
