#pragma once

#include "base/Text.h"

#include <cstdint>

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
};

struct KubeOptions {
    std::string context;
    std::string inNamespace;
    std::string selector; // labels of the Pods to probe
    std::string container;
};

} // namespace weft
