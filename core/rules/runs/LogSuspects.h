#pragma once

#include "rules/LoggedRun.h"

// Over many runs, the node that the bad ones share.
namespace weft::logs {

struct RunOutcome {
    Names hosts;
    Line first;
    bool showsWork = false;
    bool isBad = false; // in a way that a node could cause
    bool isSound = false;

    explicit RunOutcome(const LoggedRun& logged);
    void take(const std::vector<LogFinding>& findings);
};

// `findings` are sorted, and stay so.
void singleOutNodes(const std::vector<RunOutcome>& runs, std::vector<LogFinding>& findings);

} // namespace weft::logs
