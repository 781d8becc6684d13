#pragma once

#include "model/Cluster.h"
#include "profile/Plan.h"
#include "remote/Options.h"
#include "remote/Prompts.h"
#include "verify/Summary.h"

#include <stop_token>

namespace weft {

struct VerifyRequest {
    Plan plan;
    // How to reach the nodes. Its hosts are the plan's, and its timeout is for logging in.
    NodeAccess access;
    std::vector<verify::Rung> rungs;           // empty for all
    std::optional<std::chrono::seconds> limit; // for each test, instead of its own
    std::string testsFolder;                   // on the nodes: where nccl-tests is
    std::string folder;                        // for the results; empty for a new one in the working folder

    // With any change or a recipe, it tunes instead of climbing the ladder.
    Names changes; // each NAME=VALUE, tried by itself
    std::string recipe;
    int repeats = 5;
    std::string collective = "all_reduce";

    bool tunes() const { return !changes.empty() || !recipe.empty(); }
};

// What a run would do. All of it is printable.
struct VerifyPreview {
    std::string where;      // one sentence: the nodes, the racks and the way to them
    std::string allocation; // the salloc command, if there is one
    std::vector<verify::StepPreview> steps;
    std::string settings; // as shell code
    Names fabricSettings; // as a summary would record them
    std::vector<verify::NodeState> states;
    Names notes;
    std::optional<std::string> refusal; // why it can only be shown
};

struct VerifyObserver {
    // On the calling thread: the summary so far, and what is being done now.
    std::function<void(const verify::Summary&, const std::string& status)> onProgress;
    // From any thread.
    std::function<void(const std::string&)> onStatus;
    Prompts prompts;
};

struct VerifyRun {
    verify::Summary summary;
    std::string folder;
};

// The way that suits the plan's target, or else the way in which the snapshot was taken.
Via usualWayToVerify(const Plan& plan, const Cluster& cluster);

// What VerifyRequest::collective may be, the usual one first.
Names tunableCollectives();

// "weft-verify-20261225-100000", which does not exist yet in `parent`.
std::string newVerifyFolder(const std::string& parent, bool tunes);
} // namespace weft
