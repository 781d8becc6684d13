#pragma once

#include "base/Text.h"

#include <span>

namespace weft {

constexpr const char* loadPeerMemory =
    "load `nvidia_peermem`, or use the open GPU driver with a kernel that has DMA-BUF";

// The one among these kernel modules that lets a NIC reach the memory of NVIDIA's GPUs. Null when none does.
inline const char* peerMemoryModule(std::span<const std::string> modules) {
    for (const char* name : {"nvidia_peermem", "nv_peer_mem"})
        if (contains(modules, name))
            return name;
    return nullptr;
}

} // namespace weft
