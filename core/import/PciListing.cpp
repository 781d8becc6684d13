#include "import/PciListing.h"

#include "import/Pattern.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

using IdsByName = std::pair<std::string_view, const char*>;

constexpr IdsByName vendorIds[] = {
    {"NVIDIA", "10de"},
    {"Mellanox", "15b3"},
    {"Advanced Micro Devices, Inc. [AMD/ATI]", "1002"},
    {"Advanced Micro", "1022"},
    {"Broadcom / LSI", "1000"},
    {"Broadcom", "14e4"},
    {"Intel", "8086"},
    {"Amazon", "1d0f"},
    {"Google", "1ae0"},
    {"AMD Pensando", "1dd8"},
    {"Pensando", "1dd8"},
    {"Cray", "17db"},
    {"Hewlett Packard Enterprise", "1590"},
    {"PLX", "10b5"},
    {"PMC-Sierra", "11f8"},
    {"Red Hat, Inc. Virtio", "1af4"},
    {"Microsoft", "1414"},
    {"Realtek", "10ec"},
};

// Only those that decide something: how NCCL folds a switch, or what kind of fabric a NIC is for.
constexpr IdsByName deviceIds[] = {
    {"PEX880xx", "c010"},
    {"PEX890xx", "c030"},
    {"[ConnectX-4]", "1013"},
    {"[ConnectX-4 Lx]", "1015"},
    {"[ConnectX-5]", "1017"},
    {"[ConnectX-5 Ex]", "1019"},
    {"[ConnectX-6]", "101b"},
    {"[ConnectX-6 Dx]", "101d"},
    {"[ConnectX-6 Lx]", "101f"},
    {"[ConnectX-7]", "1021"},
    {"[ConnectX-8]", "1023"},
    {"[ConnectX-6 Virtual", "101c"},
    {"mlx5Gen Virtual", "101e"},
    {"BCM57608", "1760"},
    {"Cassini 1", "0501"},
    {"Cassini 2", "0371"},
    {"Elastic Fabric Adapter", "efa0"},
    {"Elastic Network Adapter", "ec20"},
};

struct PciIds {
    std::optional<std::string> vendor;
    std::optional<std::string> device;
};

PciIds idsIn(std::string_view text) {
    static const Pattern numeric(R"((?:^|\[|^Device )([[:xdigit:]]{4}):([[:xdigit:]]{4})\b)");
    static const Pattern unnamed(R"(\bDevice ([[:xdigit:]]{4})\b)");
    if (const auto found = numeric.find(text))
        return {lower((*found)[0]), lower((*found)[1])};
    PciIds ids;
    for (const auto& [name, id] : vendorIds)
        if (!ids.vendor && text.starts_with(name))
            ids.vendor = id;
    for (const auto& [name, id] : deviceIds)
        if (hasText(text, name))
            ids.device = id;
    if (const auto found = unnamed.find(text))
        ids.device = lower((*found)[0]);
    return ids;
}

void addGpuAt(Draft& draft, const PciDevice& device) {
    static const Pattern marketingName(R"(\[([^\]]+)\]$)");
    Gpu& gpu = draft.addressedGpus[std::string(device.address())];
    gpu.pci = device.address();
    learn(gpu.vendor, device.vendor);
    learn(gpu.device, device.device);
    learn(gpu.numaNode, device.numaNode);
    if (const auto found = device.description ? marketingName.find(*device.description) : std::nullopt)
        gpu.model = (*found)[0];
}

void addPciDevice(Draft& draft, const PciDevice& shown) {
    PciDevice& device = draft.pciDevice(std::string(shown.address()));
    if (shown.path != shown.address())
        device.path = shown.path;
    for (const auto text :
         {&PciDevice::pciClass, &PciDevice::vendor, &PciDevice::device, &PciDevice::subsystemVendor,
          &PciDevice::subsystemDevice, &PciDevice::description, &PciDevice::maxLinkSpeed, &PciDevice::linkSpeed})
        learn(device.*text, shown.*text);
    for (const auto number : {&PciDevice::numaNode, &PciDevice::maxLinkWidth, &PciDevice::linkWidth})
        learn(device.*number, shown.*number);
    learn(device.acsRedirects, shown.acsRedirects);
}

} // namespace

void describePciDevice(PciDevice& device, std::string_view text) {
    static const Pattern suffixes(
        R"(^(.*?)(?: ?\[[[:xdigit:]]{4}:[[:xdigit:]]{4}\])?(?: \(rev \w+\))?(?: \(prog-if .*)?$)");
    const PciIds ids = idsIn(text);
    device.vendor = ids.vendor;
    device.device = ids.device;
    if (const auto found = suffixes.find(text))
        device.description = (*found)[0];
}

void describeSubsystem(PciDevice& device, std::string_view text) {
    const PciIds ids = idsIn(text);
    device.subsystemVendor = ids.vendor;
    // lspci repeats the device's name when it has none for the subsystem.
    if (ids.device != device.device || hasText(text, ids.device.value_or("")))
        device.subsystemDevice = ids.device;
}

std::string rootPathOf(const std::string& address) {
    return fmt::format("pci{}/{}", address.substr(0, address.rfind(':')), address);
}

std::string PciCounts::text() const {
    return fmt::format("{}, {} and {}", counted(gpus, "GPU"), counted(nics, "NIC"), counted(bridges, "bridge"));
}

PciCounts addPciDevices(Draft& draft, const std::vector<PciDevice>& devices, bool showsAllGpus) {
    PciCounts counts;
    std::set<std::string_view> wanted;
    for (const PciDevice& device : devices) {
        if (isGpuDevice(device) && showsAllGpus)
            addGpuAt(draft, device);
        counts.gpus += isGpuDevice(device) ? 1U : 0U;
        counts.nics += isNicDevice(device) ? 1U : 0U;
        if (isCardOfInterest(device))
            for (const std::string_view address : split(device.path, '/'))
                wanted.insert(address);
    }
    draft.pciShown = true;
    for (const PciDevice& device : devices) {
        const bool mayBeAbove = hasPciClass(device, "0604") && device.acsRedirects && device.path == device.address();
        if (!mayBeAbove && !wanted.contains(device.address()))
            continue;
        addPciDevice(draft, device);
        counts.bridges += hasPciClass(device, "0604") ? 1U : 0U;
    }
    return counts;
}

} // namespace weft::paste
