#pragma once

#include "base/Text.h"

#include <chrono>
#include <cstdint>
#include <span>

// How to reach nodes. An empty text leaves the choice to the tool's own configuration.
namespace weft {

// Auto is libssh, and the system's ssh for a host that needs it.
enum class SshClient : std::uint8_t { Auto, Libssh, Openssh };

struct SshOptions {
    SshClient client = SshClient::Auto;
    std::string configFile;
    std::string user;
    Names identityFiles;
    std::string jump; // as for ssh -J

    bool operator==(const SshOptions&) const = default;
};

struct SlurmOptions {
    std::string account;
    std::string partition; // over ssh, its nodes are the hosts
    std::string time;      // as for srun --time
    std::string jobId;     // a running job to probe inside, instead of a new allocation
    std::string image;     // a container image, through pyxis
    std::optional<int> nodes;
    std::optional<int> gpusPerNode;
    Names extraArguments; // for srun

    bool operator==(const SlurmOptions&) const = default;
};

struct KubeOptions {
    std::string context;
    std::string inNamespace;
    std::string selector; // labels of the Pods to probe
    std::string container;

    bool operator==(const KubeOptions&) const = default;
};

enum class Via : std::uint8_t { Ssh, Slurm, Kubectl, Local };

struct NodeAccess {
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
    bool scansFabric = false;         // run `ibnetdiscover` on one node of each subnet; never remembered

    bool operator==(const NodeAccess&) const = default;
};

std::span<const std::string_view> spellings(Via);
std::span<const std::string_view> spellings(SshClient);

} // namespace weft
