#pragma once

#include "model/Job.h"
#include "model/Traffic.h"

#include <span>

namespace weft {

struct UcxCargo {
    UcxLoad load = UcxLoad::Perhaps;
    std::string reason; // "it runs `osu_bw`"
    bool staysOnNode = false;
    bool isAssumed = false;
};

UcxCargo ucxCargoOf(const Traffic& traffic);

// "MPI's data"
std::string_view describe(UcxLoad load);
// The words of `--ucx-carries`, in the enum's order. Perhaps has none.
std::span<const std::string_view> spellings(UcxLoad);

} // namespace weft
