#pragma once

#include "model/Cluster.h"

// What a GPU or a card is, from the tables in resources/hardware/parts.
namespace weft {

constexpr const char* nvidiaVendor = "10de";
constexpr const char* amdGpuVendor = "1002";
constexpr const char* mellanoxVendor = "15b3";

enum class Technology : std::uint8_t { Unknown, InfiniBand, Roce, Slingshot, Efa };
// "unknown", "InfiniBand", "RoCE", "Slingshot" and "EFA", for nameOf().
std::span<const std::string_view> spellings(Technology);

struct Maker {
    std::string vendor;
    std::string name;                      // as profiles test it; may be empty
    Names listed;                          // how lspci's words for its devices start
    Names drivers;                         // how the names of its RDMA drivers and devices start
    Technology only = Technology::Unknown; // when all its RDMA cards are for one fabric
};

struct CardModel {
    std::string name;
    std::string vendor;
    Names ids;
    std::string listed; // a part of lspci's words for it
    bool isRdmaNic = false;
    bool isVirtual = false;
    Technology only = Technology::Unknown; // when it serves one fabric alone
};

struct GpuModel {
    std::string name; // "H100"; empty for a row that stands for a line of cards
    std::string vendor;
    Names ids;
    std::optional<int> sm;
    bool isCompute = true;     // not a processor's or a console's graphics
    bool onBaseboard = false;  // sold only with links to its peers
    bool isSuperchip = false;  // in one package with the CPU, so its PCIe link is a token
    bool hasGpuDirect = true;  // RDMA, by any driver
    bool hasPeerAccess = true; // over PCIe
    bool takesBridges = true;  // for NVLink
};

// In the order in which to try `listed`.
std::span<const Maker> makers();
std::span<const CardModel> cardModels();

// Each is null when the tables do not have it.
const Maker* makerOf(std::string_view vendor);
// By its vendor, or else by its driver or its name.
const Maker* makerOf(const Hca& hca);
const CardModel* cardModelOf(const std::optional<std::string>& vendor, const std::optional<std::string>& device);

// By its ids, or else by its name. An unknown GPU gets a row of defaults, with no name and no vendor.
const GpuModel& gpuModelOf(const Gpu& gpu);
const GpuModel& gpuModelNamed(std::string_view model);

inline bool isAmd(const Gpu& gpu) { return gpu.vendor == amdGpuVendor; }
inline bool isNvSwitch(const PciDevice& device) {
    return device.vendor == nvidiaVendor && device.pciClass.value_or("").starts_with("0680");
}

} // namespace weft
