#pragma once

#include "model/Cluster.h"
#include "model/Version.h"

namespace weft {

// NCCL's path types, nearest first. Phb covers both PHB and NODE of `nvidia-smi topo -m`.
enum class PathType : std::uint8_t { Loc, Nvl, Nvb, C2c, Pix, Pxb, P2c, Pxn, Phb, Sys };

// "PIX", "PXB" and so on, for nameOf().
std::span<const std::string_view> spellings(PathType);
// "under one PCIe switch", "across NUMA nodes".
std::string_view meaningOf(PathType type);
// A cell of `nvidia-smi topo -m`, such as "NV18" or "NODE".
std::optional<PathType> pathTypeOfMatrixCell(std::string_view cell);

// Where NCCL hangs a device in its tree: below some switches, below one NUMA node.
struct TreePosition {
    struct Level {
        const PciDevice* device = nullptr; // null for a switch that the path names but that was not itself seen
        std::string_view address;
        double bandwidth = 0; // of the link above it, in GB/s
    };
    std::vector<Level> levels; // the device first, then the upstream port of each switch above it
    std::optional<int> numaNode;
};

// Nothing when the bridges above the device were not seen. Points into `node`.
std::optional<TreePosition> treePosition(const Node& node, std::string_view address, Version nccl = newestKnownNccl);

// Of the slowest PCIe link between the two, in GB/s.
double bandwidthBetween(const TreePosition& a, const TreePosition& b);
// The same between a device and its CPU.
double bandwidthToCpu(const TreePosition& position);

// Pix, Pxb, Phb or Sys. Nothing when the two share no switch and a NUMA node was not seen.
std::optional<PathType> distanceBetween(const TreePosition& a, const TreePosition& b);
std::optional<PathType> distanceBetween(const Node& node, std::string_view addressA, std::string_view addressB);

// From the PCI tree, or failing that from the GPU's row of `nvidia-smi topo -m`.
std::optional<PathType> distanceBetween(const Node& node, const Gpu& gpu, const Hca& hca);

// The addresses that traffic passes from one device to the other, both included: up to the last bridge that they
// share, or to the root ports when they share none, and down again. Empty when either's place was not seen.
Names routeBetween(const Node& node, std::string_view addressA, std::string_view addressB);

} // namespace weft
