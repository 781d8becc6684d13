#include "predict/nccl/Requirements.h"

#include "catalog/Releases.h"

namespace weft {

Requirements requirementsOf(const View& view) {
    const bool picksGid = view.nccl.has(picksGidItself) && view.integer("NCCL_IB_GID_INDEX").value_or(-1) < 0;
    return {.ports = hcaListOf(view),
            .gid = picksGid ? std::optional(GidWish(view)) : std::nullopt,
            .readsFirstGid = picksGid && !GidWish(view).v4 && view.nccl.has(failsOnEmptyGidSlot),
            .wish = GidWish(view),
            // RCCL's number does not tell which of the two it opens.
            .pluginStems = view.isRccl ? Names{"librccl-net", "libnccl-net"} : Names{"libnccl-net"},
            .opensPluginName = view.nccl.has(takesPluginPath),
            .takesPluginList = view.nccl.has(takesPluginList)};
}

int oldestPluginApi(Version nccl) { return nccl.has(needsPluginApi6) ? 6 : nccl.has(needsPluginApi5) ? 5 : 4; }

} // namespace weft
