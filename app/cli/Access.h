#pragma once

#include "cli/Command.h"
#include "collect/Probe.h"

// What the commands that reach nodes share.
namespace weft::cli {

class SshFlags {
public:
    void declare(Options& options, SshOptions& ssh);
    Result<void> read(SshOptions& ssh) const;
    // Asked on the terminal. `makeWay` is called first, to clear a line of progress.
    Prompts prompts(const std::stop_token& stop, const std::function<void()>& makeWay) const;

private:
    std::string m_client = "auto";
    bool m_acceptNewKeys = false;
};

Result<Via> parseVia(const std::string& text);
int clampedToInt(long long value);
// Each host that is under way takes several descriptors.
void allowManyConnections();

} // namespace weft::cli
