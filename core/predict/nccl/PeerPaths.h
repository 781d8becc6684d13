#pragma once

#include "model/View.h"
#include "predict/nccl/Topology.h"

namespace weft {

enum class PeerTransport : std::uint8_t { Unknown, NvLink, PeerToPeer, SharedMemory, Network };

// "NVLink", "peer-to-peer", "shared memory", "network", "unknown", for nameOf().
std::span<const std::string_view> spellings(PeerTransport);

// How two GPUs of one node exchange data. AMD's XGMI counts as NVLink.
struct PeerPath {
    std::size_t first = 0; // indexes into the node's GPUs; first < second
    std::size_t second = 0;
    PeerTransport transport = PeerTransport::Unknown;
    std::optional<PathType> distance;
    int links = 0; // NVLinks between them, directly or through NVSwitch
    Names reasons;
    Names hazards; // what NCCL does not look at, yet slows or hangs this path: ACS, the IOMMU
};

// Every pair once, in order; empty when the GPUs were not seen.
std::vector<PeerPath> predictPeerPaths(const View& view);

} // namespace weft
