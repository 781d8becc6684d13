#pragma once

#include "profile/Answers.h"

namespace weft {

struct Server;
struct ResolvedPlan;

// The command on nodes of its own. A job has one, or one for prefill and one for decode.
struct Instance {
    std::string role; // "prefill", "decode" or empty
    Names command;
    std::int64_t nodes = 0;
    Names addressVariables; // each node gives these its own address
    int port = 0;           // on which the first node takes requests

    // The rest is for the launcher `server`. Neither command has the options that join the nodes.
    const Server* server = nullptr;
    Names laterCommand; // of the nodes after the first
    bool usesRay = false;
    bool usesTls = false;
};

// What each instance runs, with the options for its role and for the fabric.
std::vector<CommandLine> commandsOfRoles(Answers& answers);

// What the command calls for, where Weft knows its program.
std::optional<Prefilled> launcherOfCommand(Answers& answers);
std::optional<Prefilled> nodesOfCommand(Answers& answers);
std::optional<Prefilled> gpusOfCommand(Answers& answers);
std::optional<Prefilled> prefillNodesOfCommand(Answers& answers);
std::optional<Prefilled> portOfCommand(Answers& answers);
std::optional<Prefilled> ucxOfCommand(Answers& answers);

// Sets `instances`, and adds what they need and what speaks against them.
void resolveInstances(Answers& answers, ResolvedPlan& resolved);

} // namespace weft
