#pragma once

#include "model/Cluster.h"

// What the probe's reader and the readers of pasted output both know of PCI.
namespace weft {

// "0000:3b:00.0", from that, "3b:00.0" or nvidia-smi's "00000000:3B:00.0".
std::optional<std::string> pciAddressOf(std::string_view text);

bool hasPciClass(const PciDevice& device, std::string_view prefix);
// Not a processor's own graphics, nor a console's.
bool isGpuDevice(const PciDevice& device);
bool isNicDevice(const PciDevice& device);
// A GPU, a NIC or an NVSwitch. A snapshot holds only these, and the bridges above them.
bool isCardOfInterest(const PciDevice& device);

// Beside NVIDIA's GPUs, a Radeon that the table does not know is there for the screen.
void dropOtherMakersGraphics(std::vector<Gpu>& gpus);
// The key in Gpu::nvlinks. A switch that this machine cannot see has an address of all ones.
std::string nvlinkPeerAt(const std::string& address);

// Whether lspci's ACSCtl line shows peer-to-peer traffic being sent up to the root complex.
bool showsAcsRedirect(std::string_view line);

} // namespace weft
