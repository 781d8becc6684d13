#pragma once

#include "model/View.h"

// The reasons for an unknown choice that several predictions and rules give.
namespace weft {

constexpr const char* gidTableNotSeen = "the whole GID table was not seen; `show_gids` prints it";
constexpr const char* gidTypesNotSeen = "the RoCE version of each GID was not seen; `show_gids` prints it";
constexpr const char* gpuLinksNotSeen = "the links between the GPUs were not seen; `nvidia-smi topo -m` shows them";

// Names the first of `variables` whose value is known only at run time.
inline std::optional<std::string> whyComputed(const View& view, std::initializer_list<const char*> variables) {
    for (const char* name : variables)
        if (view.isComputed(name))
            return quote(name) + " is computed when the job runs";
    return std::nullopt;
}

} // namespace weft
