#pragma once

#include "model/Choices.h"
#include "model/View.h"

namespace weft {

// What NCCL's automatic selection looks for.
struct GidWish {
    bool v4 = true;
    std::int64_t version = 2;
    std::optional<Prefix> range;

    explicit GidWish(const View& view);

    bool hasFamily(const Gid& gid) const { return gid.value.isV4() == v4; }
    bool inRange(const Gid& gid) const { return !range || range->contains(gid.value); }
    bool hasVersion(const Gid& gid) const {
        return (gid.type == GidType::V1 && version == 1) || (gid.type == GidType::V2 && version == 2);
    }
    bool isMetBy(const Gid& gid) const {
        return hasFamily(gid) && inRange(gid) && hasVersion(gid) && gid.isOfAddress();
    }
    std::string text() const;
};

// The index that NCCL reads from this port's table when it connects.
Choice<int> chooseGid(const View& view, const Port& port);

// NCCL reads a whole table that holds entries of the host or of other Pods, and fails if one that fits is hidden from
// it. Without a port, only the job is asked.
bool mayMeetHiddenGid(const View& view, const Port* port = nullptr);
constexpr const char* meetsHiddenGid =
    "NCCL 2.21 to 2.25 fail on an entry of the host or of another Pod, whose type is "
    "hidden from this one";

// NCCL takes such a slot without a word, and then fails to connect.
bool isEmptySlot(const View& view, const Port& port, const Choice<int>& index);

// "RoCE v2, IPv4", "RoCE v1, link-local".
std::string kindOf(const Gid& gid);
// One line on an entry: why NCCL takes it, or why it does not.
std::string explainGid(const View& view, const Port& port, const Gid& gid);

} // namespace weft
