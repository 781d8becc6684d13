#pragma once

#include "model/View.h"
#include "predict/nccl/Topology.h"

// What both the paths to NICs and those between GPUs rest on.
namespace weft {

// A level variable as NCCL reads it: a type in upper case, or a legacy number. Nothing for what it ignores.
std::optional<PathType> levelSetBy(const View& view, std::string_view variable);
// The farthest path over which the job lets GPUs talk directly, if it says.
std::optional<PathType> peerLevelSet(const View& view);

// The NVLinks between two of a node's GPUs, direct or through NVSwitch. Nothing when links were not seen.
std::optional<int> nvlinksBetween(std::span<const Gpu> gpus, std::size_t first, std::size_t second);
// Its compute capability as seen, or else as the tables give it.
std::optional<int> smOf(const Gpu& gpu);
// Of one link, in GB/s.
double nvlinkBandwidth(const Gpu& gpu);
// Between NUMA nodes, in GB/s.
double interconnectBandwidth(const View& view);

// Over PCIe, as with GeForce cards.
bool lacksPeerAccess(const Gpu& gpu);
// NVIDIA's superchips reach their CPU over a link of their own.
bool hasChipToChipLink(const Gpu& gpu);

} // namespace weft
