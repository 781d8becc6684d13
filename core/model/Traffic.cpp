#include "model/Traffic.h"

namespace weft {

const Flow* Traffic::over(Library library) const {
    const auto weight = [](const Flow& flow) {
        return std::tuple(flow.crossesNodes != false, !flow.isAssumed, flow.payload);
    };
    const Flow* most = nullptr;
    for (const Flow& flow : flows)
        if (flow.library == library && (!most || weight(flow) > weight(*most)))
            most = &flow;
    return most;
}

const Flow* Traffic::of(Payload payload) const {
    const auto found = std::ranges::find(flows, payload, &Flow::payload);
    return found == flows.end() ? nullptr : &*found;
}

bool Traffic::mayCrossNodes(Library library) const {
    const Flow* flow = over(library);
    return flow && flow->crossesNodes != false;
}

std::string_view nameOf(Library library) {
    constexpr std::string_view names[] = {"NCCL",    "UCX",  "libfabric", "Mooncake",
                                          "NVSHMEM", "Gloo", "MPI",       "an unknown library"};
    return names[static_cast<std::size_t>(library)];
}

std::string_view describe(Payload payload) {
    constexpr std::string_view words[] = {"the start-up", "collectives",   "MPI's data", "MPI's data in GPU memory",
                                          "the cache",    "expert traffic"};
    return words[static_cast<std::size_t>(payload)];
}

} // namespace weft
