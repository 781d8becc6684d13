#pragma once

#include "remote/Process.h"
#include "remote/SshConfig.h"

namespace weft::remote {

// A connected socket for libssh: straight to the host, or to a command that leads there.
struct Link {
    std::unique_ptr<Child> proxy;
    Descriptor socket;
};

// Unlike libssh's own, the deadline also covers looking up the name.
Result<Link> connectDirectly(const SshConfig& config, Deadline& deadline);
Result<Link> connectThrough(const Names& command);
// Closed when there is no agent.
Descriptor connectToAgent(const SshConfig& config);

} // namespace weft::remote
