#include "probe/Pci.h"

#include "catalog/Chips.h"

#include <fmt/format.h>

namespace weft {

std::optional<std::string> pciAddressOf(std::string_view text) {
    const auto parts = split(text, ':');
    if (parts.size() != 2 && parts.size() != 3)
        return std::nullopt;
    const auto hex = [](std::string_view digits) { return parseNumber<unsigned>(digits, 16); };
    const auto domain = hex(parts.size() == 3 ? parts.front() : "0");
    const std::string_view bus = parts[parts.size() - 2];
    const std::string_view slot = parts.back();
    if (!domain || bus.size() != 2 || !hex(bus) || slot.size() != 4 || !hex(slot.substr(0, 2)) || slot[2] != '.' ||
        !hex(slot.substr(3)))
        return std::nullopt;
    return fmt::format("{:04x}:{}:{}", *domain, lower(bus), lower(slot));
}

bool hasPciClass(const PciDevice& device, std::string_view prefix) {
    return device.pciClass && device.pciClass->starts_with(prefix);
}

bool isGpuDevice(const PciDevice& device) {
    if (!hasPciClass(device, "03") && !hasPciClass(device, "12"))
        return false;
    // A topology file may name no vendor; a management controller's display is plain VGA.
    if (!device.vendor)
        return !hasPciClass(device, "0300");
    return (device.vendor == nvidiaVendor || device.vendor == amdGpuVendor) &&
           gpuModelOf({.vendor = device.vendor, .device = device.device, .model = device.description}).isCompute;
}

bool isNicDevice(const PciDevice& device) { return hasPciClass(device, "02") || hasPciClass(device, "0c06"); }

bool isCardOfInterest(const PciDevice& device) {
    return isGpuDevice(device) || isNicDevice(device) || isNvSwitch(device);
}

void dropOtherMakersGraphics(std::vector<Gpu>& gpus) {
    if (std::ranges::count(gpus, nvidiaVendor, &Gpu::vendor) > 0)
        std::erase_if(gpus, [](const Gpu& gpu) { return isAmd(gpu) && gpuModelOf(gpu).name.empty(); });
}

std::string nvlinkPeerAt(const std::string& address) { return hasText(address, ":ff:ff.") ? "nvswitch" : address; }

bool showsAcsRedirect(std::string_view line) { return hasText(line, "ReqRedir+") || hasText(line, "CmpltRedir+"); }

} // namespace weft
