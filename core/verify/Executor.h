#pragma once

#include "remote/Exchange.h"
#include "verify/TestedNodes.h"

namespace weft::verify {

using Seconds = std::chrono::seconds;

// One text for sh on several nodes at once. It learns its node from $WEFT_NODE, or from Slurm.
struct Script {
    std::string name;
    std::string text;
    Members members;
    Seconds limit{};
    bool inContainer = false;
};

// A program with a rank for each GPU; on one node, with one rank that drives them all.
struct Ranks {
    std::string name;
    Members members;
    std::string code; // for bash, after the plan's settings; it ends in the program
    Seconds limit{};
};

// Why a test on Kubernetes has no output.
constexpr std::string_view notRunYet = "its job has not been run yet";

// Where tests run: over ssh, on this machine, in a Slurm allocation, or as Kubernetes jobs.
class Executor {
public:
    struct Traits {
        std::size_t nodesAtOnce = 2;
        std::size_t smallestLaunch = SIZE_MAX; // launch() takes this many nodes or more; scripts serve the rest
        int launchesAtOnce = 1;
        bool hasContainer = false;
        bool isLive = true; // otherwise it writes jobs, and answers from their logs
    };
    using OnLine = std::function<void(std::string_view)>;
    // By place in TestedNodes::members: what the transport makes of a node whose output ends early.
    using Causes = std::map<std::size_t, std::string>;

    virtual ~Executor() = default;
    virtual Traits traits() const = 0;
    // Calls `onLine` from any thread. A stop hangs up on the nodes.
    virtual Causes run(const Script& script, const std::stop_token& stop, const OnLine& onLine) = 0;
    // From several threads at once. `output` holds both streams.
    virtual remote::Outcome launch(const Ranks& /*ranks*/, const std::stop_token& /*stop*/) {
        return remote::Outcome::failed("ranks cannot be launched this way");
    }
};

} // namespace weft::verify
