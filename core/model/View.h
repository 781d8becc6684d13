#pragma once

#include "model/Cluster.h"
#include "model/Job.h"

#include <deque>
#include <memory>

namespace weft {

// The variables that one rank ends up with. Alike ranks share one.
struct Environment {
    struct Variable {
        std::optional<std::string> text; // unknown when it is computed at run time
        const Setting* origin = nullptr;
    };
    std::map<std::string, Variable, std::less<>> variables;
    std::vector<const Setting*> unreadScripts; // sourced, and free to set anything
    std::deque<Setting> fromNodeFiles;         // owns the origins that come from the node's nccl.conf
};

// What one rank has on one node. It points into its Job and Node, which must outlive it.
struct View {
    const Job* job = nullptr;
    const Node* node = nullptr;
    std::shared_ptr<const Environment> environment;
    Version nccl = newestKnownNccl;
    std::optional<Version> ucx; // the job's, or else the node's own where the job runs on the host
    bool isRccl = false;
    bool readsWordsAsZero = false; // where it expects a number; otherwise it takes its default

    // What the rank can see. Null or false where the node's facts do not carry over to it.
    const std::vector<Netdev>* netdevs = nullptr;
    const std::vector<Hca>* hcas = nullptr;
    bool seesNodeNetwork = true; // otherwise `netdevs` is what a container is taken to have, without addresses
    bool seesNodeGids = true;
    bool sharesGidTables = false; // with the host and other Pods
    bool seesNodeFiles = true;    // its libraries, config files and /dev
    bool seesNodeLimits = true;
    bool canOpenDevices = true;

    const Environment::Variable* variable(std::string_view name) const;
    // Null when the variable is unset or computed.
    const std::string* text(std::string_view name) const;
    bool isComputed(std::string_view name) const;
    // As NCCL reads it; nothing when it is unset, empty or computed, or NCCL takes its default.
    std::optional<std::int64_t> integer(std::string_view name) const;
};

// Like strtoll with base 0: "4M" is 4, "010" is 8, and "true" is 0 or nothing.
std::optional<std::int64_t> integerAsNcclReads(const std::string& text, bool readsWordsAsZero = true);

} // namespace weft
