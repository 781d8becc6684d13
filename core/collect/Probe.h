#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "remote/Options.h"
#include "remote/Prompts.h"

#include <chrono>
#include <stop_token>

namespace weft {

enum class Via : std::uint8_t { Ssh, Slurm, Kubectl, Local };

struct ProbePlan {
    Via via = Via::Ssh;
    // Expanded already: ssh hosts, Slurm nodes or Pods. Slurm needs none, and kubectl without any reads the Nodes.
    Names hosts;
    std::string login; // run ssh, srun or kubectl on this host, which `ssh` reaches
    SshOptions ssh;
    SlurmOptions slurm;
    KubeOptions kube;
    int fanout = 32;
    std::chrono::seconds timeout{60}; // for each host; time in a prompt or in Slurm's queue does not count
    bool sudo = false;                // try `sudo -n` for what only root can read
};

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
Result<Cluster> probeCluster(const ProbePlan& plan, std::stop_token stop = {}, const ProbeObserver& observer = {});

// To retry: probe unreachableHosts(earlier), then merge. A fresh node replaces an earlier one of its name, and
// keeps the roles that the user gave its NICs; a fresh failure replaces an earlier failure or node.
Names unreachableHosts(const Cluster& cluster);
Cluster mergeProbe(Cluster earlier, Cluster fresh);

// The names in a hostfile: one host or range to a line, as for pdsh, mpirun ("gpu01 slots=8") or Slurm.
Result<Names> readHostfile(const std::string& path);

// The `weft probe` command that does the same, without its -o.
std::string probeCommandLine(const ProbePlan& plan);

// Its GPUs were looked for, and it has none.
bool isProbablyLoginNode(const Node& node);

std::span<const std::string_view> spellings(Via);
std::span<const std::string_view> spellings(SshClient);

} // namespace weft
