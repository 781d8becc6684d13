#pragma once

#include "cli/Command.h"
#include "profile/Plan.h"

namespace weft::cli {

// The options that make a plan, for every command that takes one.
struct PlanFlags {
    std::string cluster;
    std::string profile;
    std::string file;
    std::map<std::string, std::string> byQuestion; // a command may declare more of these
    Names settings;
    Names answers;

    void declare(Options& options);
    // The saved plan, if any, with the options over it.
    Result<Plan> plan() const;

private:
    Plan planOfCluster() const;
};

} // namespace weft::cli
