#pragma once

#include "catalog/Chips.h"
#include "model/Choices.h"
#include "model/View.h"
#include "predict/nccl/Topology.h"

// How each GPU reaches the network, for a job of several nodes with one rank per GPU.
// Pointers lead into the View's Node.
namespace weft {

// What NCCL calls a NIC: one port, or several fused.
struct NetDevice {
    struct Member {
        const Hca* hca = nullptr;
        const Port* port = nullptr;
    };
    std::string name; // "mlx5_0", or "mlx5_0+mlx5_1"
    std::vector<Member> members;
};

struct NicPath {
    PathType type = PathType::Sys;     // NCCL's final word, after PXN and any detour through the CPU
    PathType distance = PathType::Sys; // in the PCI tree
    std::optional<std::size_t> relay;  // on a PXN path, the GPU that sends: an index into GpuPaths::gpus
    bool gdrRecv = false;
    bool gdrSend = false;
    std::string reason; // for the type, and for GPUDirect RDMA being on or off
};

struct GpuRoutes {
    const Gpu* gpu = nullptr;
    std::vector<NicPath> paths;         // one for each of GpuPaths::nics
    std::vector<std::size_t> localNics; // the ones it prefers: indexes into GpuPaths::nics
    std::string reason;                 // for that preference
};

struct GpuPaths {
    Outcome outcome = Outcome::Unknown;
    std::string reason;
    std::vector<NetDevice> nics; // by name, in byte order; filled whenever the ports are known
    std::vector<GpuRoutes> gpus; // in the node's order; empty unless the outcome is Chosen
    Names assumptions;
};

// Unknown when the GPUs, their place in the PCI tree, their NVLinks or GPUDirect support were not seen,
// or when NCCL would not drive verbs devices itself.
GpuPaths predictGpuPaths(const View& view, const Choices& choices);

// Whether the node offers GPUDirect RDMA to this job, through a peer-memory module or DMA-BUF.
// A missing module alone proves nothing.
Choice<bool> gpuDirectSupport(const View& view);
// For a model that no driver or setting gives it to.
std::string whyNoGpuDirect(const GpuModel& model);

} // namespace weft
