#pragma once

#include "base/Error.h"
#include "remote/Options.h"
#include "remote/Prompts.h"

#include <stop_token>

// The ways to nodes that the user already has. None holds a credential.
namespace weft {

struct Offer {
    enum class Source : std::uint8_t { SshConfig, Kubeconfig, Slurm, KubeServer };

    Source source = Source::SshConfig;
    std::string title;  // "gpu[01-64]"; printable, as is the next
    std::string detail; // "64 hosts via bastion"
    std::string stem;   // to name a saved cluster after
    NodeAccess access;
};

// "ssh-config", "kubeconfig", "slurm" and "kube-server", for nameOf().
std::span<const std::string_view> spellings(Offer::Source);

struct Discovered {
    std::vector<Offer> offers; // the likeliest first
    Names troubles;
};

// Reads the ssh configuration and the kubeconfig. It runs nothing and contacts nothing. Offers keep `ssh`.
Discovered discoverLocally(const SshOptions& ssh = {});

// These run sinfo or kubectl, here or on the login node of `from`, and its offers go the same way.
// Each partition, as a job and as hosts for ssh.
Result<std::vector<Offer>> askSlurm(const NodeAccess& from, const std::stop_token& stop, const Prompts& prompts);
// Each namespace of the context of `from`.
Result<std::vector<Offer>> askKubernetes(const NodeAccess& from, const std::stop_token& stop, const Prompts& prompts);

} // namespace weft
