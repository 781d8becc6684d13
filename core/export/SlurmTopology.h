#pragma once

#include "base/Error.h"
#include "fabric/NvlinkDomains.h"
#include "fabric/Wiring.h"

// Slurm's topology.conf. It describes the cluster and no job, so it takes no profile and no plan.
namespace weft {

constexpr const char* slurmTopologyTarget = "slurm-topology";

enum class TopologyForm : std::uint8_t { Tree, Block };

struct SlurmTopology {
    std::string text;
    Names notes;                        // the header of `text` says the same
    std::optional<std::string> refusal; // why it should not be written; without `text`, why it cannot be
};

// Without a form: a tree where switches were seen, and otherwise blocks.
SlurmTopology slurmTopology(const Cluster& cluster, const Wiring& wiring, const NvlinkDomains& domains,
                            std::optional<TopologyForm> form = {});

} // namespace weft
