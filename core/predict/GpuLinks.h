#pragma once

#include "model/View.h"
#include "predict/Topology.h"

// What both the paths to NICs and those between GPUs rest on.
namespace weft {

// A level variable as NCCL reads it: a type in upper case, or a legacy number. Nothing for what it ignores.
std::optional<PathType> levelSetBy(const View& view, std::string_view variable);
// The farthest path over which the job lets GPUs talk directly, if it says.
std::optional<PathType> peerLevelSet(const View& view);

// The NVLinks between two of a node's GPUs, direct or through NVSwitch. Nothing when links were not seen.
std::optional<int> nvlinksBetween(std::span<const Gpu> gpus, std::size_t first, std::size_t second);
// Of one link, in GB/s.
double nvlinkBandwidth(const Gpu& gpu);
// Between NUMA nodes, in GB/s.
double interconnectBandwidth(const View& view);

bool isGeForce(const Gpu& gpu);
// GH200, GB200 and GB300 reach their CPU over a link of their own.
bool hasChipToChipLink(const Node& node, const Gpu& gpu);

} // namespace weft
