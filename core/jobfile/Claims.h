#pragma once

#include "jobfile/Objects.h"
#include "jobfile/ShellState.h"

namespace weft::jobfile {

// What a container gets through Dynamic Resource Allocation.
struct Claimed {
    bool hasGpus = false;
    std::optional<int> gpus = 0;
    bool hasInterface = false; // moved into the Pod, with its addresses
    bool isVirtualFunction = false;
    bool hasRdmaDevices = false;
    bool hasImexChannel = false;
    Fields unread; // what would say what a claim brings, and was not given
    bool mayHaveGpus = false;
};

// `spec` is its Pod's.
Claimed claimedBy(Yaml container, Yaml spec, const Objects& objects);

} // namespace weft::jobfile
