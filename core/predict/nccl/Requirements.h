#pragma once

#include "predict/nccl/GidChoice.h"
#include "predict/nccl/NameList.h"

namespace weft {

// What NCCL needs of a node, told from the job's settings alone. A preflight tests it on the node itself.
struct Requirements {
    NameList ports;             // it takes those that are admitted and active
    std::optional<GidWish> gid; // what it looks for on each RoCE port; nothing if it reads one index
    bool readsFirstGid = false; // and fails if that slot is empty
    GidWish wish;               // what the settings ask for, whoever looks

    Names pluginStems;            // without NCCL_NET_PLUGIN it opens STEM.so, and with NAME, STEM-NAME.so
    bool opensPluginName = false; // and NAME itself, before that
    bool takesPluginList = false; // NAME,NAME; an empty list then means none
};

Requirements requirementsOf(const View& view);

// The oldest interface of a network plugin that this release loads.
int oldestPluginApi(Version nccl);

} // namespace weft
