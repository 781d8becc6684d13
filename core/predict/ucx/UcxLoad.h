#pragma once

#include "model/View.h"

namespace weft {

struct UcxCargo {
    UcxLoad load = UcxLoad::Perhaps;
    std::string reason;       // "it runs `osu_bw`"
    bool staysOnNode = false; // its peers find it on the loopback
};

// What UCX carries in this job: the user's word, or else what its settings and programs show.
UcxCargo ucxCargoOf(const View& view);

// "MPI's data"
std::string_view describe(UcxLoad load);
// The words of `--ucx-carries`, in the enum's order. Perhaps has none.
std::span<const std::string_view> spellings(UcxLoad);

} // namespace weft
