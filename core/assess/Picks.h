#pragma once

#include "model/Choices.h"
#include "model/View.h"
#include "report/TopologyTree.h"

namespace weft {

struct GpuPaths;
struct NvlinkUse;

// One of NCCL's choices on a node, in few enough words for a cell.
struct Pick {
    enum class Kind : std::uint8_t { Network, Bootstrap, StartUp, Nic, Gpu, GpuPairs, NodeLink };

    Kind kind = Kind::Network;
    std::string what;   // "network", a NIC's label, "GPU 2"
    std::string value;  // "RDMA", "GID 3", "mlx5_4"
    std::string detail; // "not routable", "PIX, GDR"
    Table::Mark mark = Table::Mark::None;
    std::string reason;
    Names nics; // of a GPU

    std::string text() const { return detail.empty() ? value : value + " (" + detail + ")"; }
    bool readsLike(const Pick& other) const {
        return value == other.value && detail == other.detail && nics == other.nics;
    }
};

struct PickChange {
    Pick before;
    Pick after;
};

// It crosses no router, on a node that has better. Rails on a direct cable may have nothing else.
bool isPoorGid(const NodeNics& node, const Gid& gid);
// What NCCL does with one NIC. Its reason is a whole phrase, such as "used, with GID 3".
Pick pickOfNic(const NodeNics& node, const View& view, const Choices& choices, const Nic& nic);
Pick pickOfGpuPairs(const View& view);
Pick pickOfNvlink(const NvlinkUse& use);
// All but the last two. Whatever the choices, one node gives the same list of `what`.
std::vector<Pick> picksOf(const NodeNics& node, const View& view, const Choices& choices, const GpuPaths& paths);

std::vector<PickChange> changesBetween(const std::vector<Pick>& before, const std::vector<Pick>& after);
// Alike changes share a row.
Table pickChangeTable(const std::vector<PickChange>& changes);
// Writes each device's pick on its box, and marks those that changed.
void showPicks(std::vector<TopologyItem>& tree, const std::vector<Pick>& picks, const std::vector<PickChange>& changes);

} // namespace weft
