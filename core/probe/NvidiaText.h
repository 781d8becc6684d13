#pragma once

#include "model/Cluster.h"

// What nvidia-smi prints, for the probe's reader and the readers of pasted output alike.
namespace weft {

// The address in "Unable to determine the device handle for GPU2: 0000:3B:00.0: Unknown Error".
std::optional<std::string> lostGpuIn(std::string_view line);

// Takes one field of the "Fabric" block of `nvidia-smi -q`. False if `key` is none of its four.
bool takeFabricField(Gpu& gpu, std::string_view key, std::string_view value);

// Takes "Link 0: Remote Device 00000000:07:00.0: Link 12", which `nvidia-smi nvlink -R` prints for each active link.
bool takeLinkPeer(Gpu& gpu, std::string_view line);

// Takes a line that `nvidia-smi nvlink -s` prints under a GPU. False if it is not one.
bool takeLinkStatus(Gpu& gpu, std::string_view line);

} // namespace weft
