#pragma once

#include "import/Draft.h"

namespace weft::paste {

// Sets what lspci's words for a device tell: "NVIDIA Corporation GA100 [A100 SXM4 80GB] [10de:20b2] (rev a1)".
void describePciDevice(PciDevice& device, std::string_view text);
// The same for its Subsystem line.
void describeSubsystem(PciDevice& device, std::string_view text);

// "Other network controller", which says nothing of the link layer.
constexpr const char* networkClass = "028000";
// For a card whose class is not shown, by its ids and its name.
std::optional<std::string> likelyClassOf(const PciDevice& device);

// The path of a device that hangs directly on a root bus.
std::string rootPathOf(const std::string& address);

struct PciCounts {
    std::size_t gpus = 0;
    std::size_t nics = 0;
    std::size_t bridges = 0;

    std::string text() const;
};

// Keeps the GPUs, NICs and NVSwitches, and the bridges that are above them or may be.
PciCounts addPciDevices(Draft& draft, const std::vector<PciDevice>& devices, Extent gpusShown);

} // namespace weft::paste
