#pragma once

#include "catalog/Libraries.h"
#include "model/Choices.h"
#include "predict/Signs.h"

namespace weft {

constexpr const char* gidIndexOfNccl = "NCCL_IB_GID_INDEX";
constexpr const char* trafficClassOfNccl = "NCCL_IB_TC";
constexpr const char* interfaceOfNccl = "NCCL_SOCKET_IFNAME";

// Over all of the job's command lines.
SignReader signsOfJob(const View& view);

// One of the table's libraries, as the ranks with one set of variables have it. It points into `view` and `traffic`.
class LibraryUse {
public:
    LibraryUse(const LibrarySpec& library, const View& view, const Traffic& traffic);

    // `view` with the library's variables under the names of NCCL's, so that NCCL's predictor serves for both.
    // A default has no origin.
    View mirrored(const View& view) const;
    // The variable that it takes for one of NCCL's; null where it is left to its default.
    const Setting* settingFor(std::string_view ofNccl) const;
    bool opensDevicesOn(Technology fabric) const;

    Choice<int> gidIndexOn(const View& view, const Port& port) const;

    const LibrarySpec& spec;
    const SignReader signs;
    const Flow* flow = nullptr; // null where the traffic does not show it
    bool isNamed = false;       // by a setting
    bool defaultsCount = false;
    bool isBypassed = false;

private:
    std::shared_ptr<const Environment> m_mirrored;
};

// Whether the job falls into it; unknown comes with the reason. Without a node, only the fabric is known.
Choice<bool> fallsInto(const Pitfall& pitfall, const LibraryUse& use, Technology fabric, const Node* node,
                       const std::vector<const Hca*>& rails);

} // namespace weft
