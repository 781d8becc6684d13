#pragma once

#include "assess/Status.h"
#include "model/Choices.h"
#include "predict/nccl/NodeLinks.h"
#include "predict/nccl/PeerPaths.h"

namespace weft {

struct GpuPaths;
struct UcxChoices;

// One of NCCL's choices on a node, or UCX's way to a peer, in few enough words for a cell.
struct Pick {
    enum class Kind : std::uint8_t { Network, Bootstrap, StartUp, Nic, Gpu, GpuPairs, NodeLink, Ucx };
    enum class Use : std::uint8_t { None, Skipped, Taken };

    Kind kind = Kind::Network;
    std::string what;   // "network", a NIC's label, "GPU 2"
    std::string value;  // "RDMA", "GID 3", "mlx5_4"
    std::string detail; // "not routable", "PIX, GDR"
    Level level = Level::Good;
    Names reasons;
    Use use = Use::None;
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
Pick pickOfLink(const Choice<NodeLink>& link, bool shouldBeNvlink);
Pick pickOfNvlink(const NvlinkUse& use);
Pick pickOfUcx(const UcxChoices& choices);
// All but the GPU pairs, NVLink and UCX. Whatever the choices, one node gives the same list of `what`.
std::vector<Pick> picksOf(const NodeNics& node, const View& view, const Choices& choices, const GpuPaths& paths);
// All that a node's picks follow from, but for its GPU paths. It costs far less than they do.
std::string likenessOfPicks(const NodeNics& node, const View& view, const Choices& choices, const NvlinkUse& nvlink);

Level levelOf(const PeerPath& path);
// Often a server by itself, where only the paths between its GPUs matter.
bool worksAlone(const NodeNics& node, const View& view, const Choices& choices);
// How the node fares under the view's settings, apart from its status.
Level levelOfChoices(const NodeNics& node, const View& view, const Choices& choices);

std::vector<PickChange> changesBetween(const std::vector<Pick>& before, const std::vector<Pick>& after);

} // namespace weft
