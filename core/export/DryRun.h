#pragma once

#include "base/Error.h"
#include "export/Target.h"

#include <optional>
#include <stop_token>

namespace weft {

struct Cluster;

struct DryRun {
    bool accepted = false;
    std::string output; // what the scheduler said
};

// The command that asks the real scheduler whether it would take an export on standard input, starting nothing:
// `sbatch --test-only` or `kubectl apply --dry-run=server`, through `ssh` when `login` names a host.
// Empty for a target that has no scheduler.
Names dryRunCommand(const Target& target, const std::string& login);

// Why the scheduler must not be asked about an export for this cluster, which may be null.
std::optional<std::string> whyNoDryRun(const Cluster* cluster);

// Runs it, and blocks for up to a minute.
Result<DryRun> dryRun(const Target& target, const std::string& text, const std::string& login,
                      const std::stop_token& stop = {});

} // namespace weft
