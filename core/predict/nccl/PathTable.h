#pragma once

#include "model/View.h"
#include "predict/nccl/Topology.h"

namespace weft {

// NCCL's paths between GPUs and NICs, which it rewrites in place for PXN and for want of GPUDirect RDMA.
// The result depends on the order of the steps, so this follows NCCL's.
class PathTable {
public:
    struct Path {
        PathType type = PathType::Sys;
        double bandwidth = 0; // GB/s
        std::optional<std::size_t> relay;
    };
    struct Pair {
        Path direct;
        Path throughCpu;
    };
    struct GpuFacts {
        int number = 0; // in PCI order
        int sm = 0;
        bool hasChipToChipLink = false;
        std::vector<double> nvlinkBandwidth; // to each GPU that is one hop away; 0 for the others
        std::vector<Pair> toNics;
    };

    struct NicFacts {
        std::string rail;
        int plane = 0;
        bool isConnectX8OrLater = false;
    };

    // GPUs and NICs are in the order of NCCL's tree, and there is at least one of each.
    PathTable(const View& view, std::vector<GpuFacts> gpus, std::vector<NicFacts> nics, bool supportsGpuDirect);

    const Path& path(std::size_t gpu, std::size_t nic) const { return m_toNic[gpu][nic]; }
    // The fastest, and of those the nearest.
    std::vector<std::size_t> localNics(std::size_t gpu) const;
    bool receivesDirectly(std::size_t gpu, std::size_t nic) const;
    bool sendsDirectly(std::size_t gpu, std::size_t nic) const;
    // The farthest path on which GPUDirect RDMA is used.
    PathType level() const { return m_level; }

private:
    void preferChipToChip(std::size_t gpu);
    // The local NICs, in the groups among which NCCL spreads the GPUs.
    std::vector<std::vector<std::size_t>> railsOf(const std::vector<std::size_t>& nics) const;
    // The NIC that the GPU uses on each channel, until they repeat.
    std::vector<std::size_t> nicsByChannel(std::size_t gpu) const;
    std::optional<std::size_t> ownerOf(std::size_t nic) const;
    void tryRelay(std::size_t gpu, std::size_t nic);

    const View& m_view;
    std::vector<GpuFacts> m_gpus;
    std::vector<NicFacts> m_nics;
    bool m_supportsGpuDirect;
    bool m_admitsChipToChip;
    PathType m_level;
    std::vector<std::vector<Path>> m_toNic; // by GPU
    std::vector<std::vector<Path>> m_toGpu; // by NIC; PXN does not show here
};

} // namespace weft
