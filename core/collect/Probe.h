#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "remote/Options.h"
#include "remote/Prompts.h"

#include <stop_token>

namespace weft {

// Every callback is optional, and runs on the thread that called probeCluster, one at a time.
// One that waits for the user must return when a stop is requested.
struct ProbeObserver {
    // The hosts to expect, as soon as they are known. Each later arrives as one node or one failure.
    std::function<void(const Names&)> onHosts;
    std::function<void(const Node&)> onNode;
    std::function<void(const UnreachableNode&)> onFailure;
    // A printable line worth showing, such as "waiting in Slurm's queue as job 41".
    std::function<void(const std::string&)> onStatus;
    // Shown the srun command before it spends an allocation. Not set means yes.
    std::function<bool(const std::string& request)> confirm;
    Prompts prompts;
};

// Blocks until every host has answered or failed. After a stop it soon returns what has arrived, with the
// rest unreachable as "cancelled". An error means that no host could be tried. Nodes are in the plan's order.
Result<Cluster> probeCluster(const NodeAccess& plan, std::stop_token stop = {}, const ProbeObserver& observer = {});

// To retry: probe unreachableHosts(earlier), then merge. A fresh node replaces an earlier one of its name, and
// keeps the roles that the user gave its NICs. A fresh failure keeps what was last seen of its node.
Names unreachableHosts(const Cluster& cluster);
Cluster mergeProbe(Cluster earlier, Cluster fresh);
void dropNodes(Cluster& cluster, const Names& names);
// Those that a stop kept from being read.
Names cancelledHosts(const Cluster& cluster);
// A machine that answered under several names keeps the first, with the newest facts. Returns a line on each.
Names dropTwins(Cluster& cluster);

// The names in a hostfile: one host or range to a line, as for pdsh, mpirun ("gpu01 slots=8") or Slurm.
Result<Names> readHostfile(const std::string& path);

// The `weft probe` command that does the same, without its -o.
std::string probeCommandLine(const NodeAccess& plan);

// Its GPUs were looked for, and it has none.
bool isProbablyLoginNode(const Node& node);

} // namespace weft
