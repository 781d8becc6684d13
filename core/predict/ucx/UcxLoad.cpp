#include "predict/ucx/UcxLoad.h"

namespace weft {

UcxCargo ucxCargoOf(const Traffic& traffic) {
    const Flow* flow = traffic.over(Library::Ucx);
    if (!flow)
        return {.load = UcxLoad::Nothing, .staysOnNode = traffic.nodeCount == 1};
    const UcxLoad load = flow->payload == Payload::StartUp    ? UcxLoad::StartUp
                         : flow->payload != Payload::Messages ? UcxLoad::GpuMemory
                         : flow->isAssumed                    ? UcxLoad::Perhaps
                                                              : UcxLoad::MpiData;
    return {load, flow->reason, flow->crossesNodes == false, flow->isAssumed};
}

std::string_view describe(UcxLoad load) {
    constexpr std::string_view words[] = {"nothing", "only the start-up", "perhaps MPI's data", "MPI's data",
                                          "GPU memory"};
    return words[static_cast<std::size_t>(load)];
}

std::span<const std::string_view> spellings(UcxLoad) {
    static constexpr std::string_view words[] = {"nothing", "start-up", "", "mpi-data", "gpu-memory"};
    return words;
}

} // namespace weft
