#include "model/PciPath.h"
#include "probe/Pci.h"
#include "probe/Readers.h"

#include <set>

namespace weft::probe {
namespace {

std::optional<std::string> idOf(const FileSet& files, std::string_view name) {
    const auto text = textOf(files, name);
    return text && text->starts_with("0x") ? text->substr(2) : text;
}

std::optional<std::string> linkSpeedOf(const FileSet& files, std::string_view name) {
    const auto text = textOf(files, name);
    return text && text->starts_with("Unknown") ? std::nullopt : text;
}

// Virtual functions and devices without a link show 0 or 255.
std::optional<int> linkWidthOf(const FileSet& files, std::string_view name) {
    const auto width = numberOf(files, name);
    return width > 0 && width <= 32 ? width : std::nullopt;
}

PciDevice pciDeviceFrom(std::string path, const FileSet& files) {
    return {.path = std::move(path),
            .pciClass = idOf(files, "class"),
            .vendor = idOf(files, "vendor"),
            .device = idOf(files, "device"),
            .subsystemVendor = idOf(files, "subsystem_vendor"),
            .subsystemDevice = idOf(files, "subsystem_device"),
            .description = textOf(files, "product_name"),
            .numaNode = numberOf(files, "numa_node"),
            .maxLinkSpeed = linkSpeedOf(files, "max_link_speed"),
            .maxLinkWidth = linkWidthOf(files, "max_link_width"),
            .linkSpeed = linkSpeedOf(files, "current_link_speed"),
            .linkWidth = linkWidthOf(files, "current_link_width")};
}

void dropUnrelated(std::vector<PciDevice>& devices) {
    std::set<std::string, std::less<>> related;
    for (const PciDevice& device : devices)
        if (isCardOfInterest(device))
            for (const std::string_view component : split(device.path, '/'))
                related.emplace(component);
    std::erase_if(devices, [&](const PciDevice& device) { return !related.contains(device.address()); });
}

// A bridge whose extended capabilities were listed without ACS among them cannot redirect.
void readAcs(const Capture& capture, Node& node) {
    PciDevice* bridge = nullptr;
    bool seen = false;
    for (const std::string_view line : capture.lines("acs")) {
        if (const auto address = pciAddressOf(line.substr(0, line.find(' ')))) {
            bridge = const_cast<PciDevice*>(node.pciDevice(*address));
            if (const std::size_t colon = line.find(": "); bridge && colon != std::string_view::npos)
                bridge->description = trim(line.substr(colon + 2, line.find(" (prog-if") - colon - 2));
        } else if (bridge && !hasText(line, "access denied")) {
            bridge->acsRedirects = showsAcsRedirect(line);
            seen = true;
        }
    }
    if (seen)
        return;
    const bool tried = std::ranges::count(capture.sections(), "acs", &Section::name) > 0;
    if (tried || capture.section("sudo"))
        node.unknown["acs_redirects"] =
            capture.whyMissing("acs", tried && capture.section("sudo") ? "sudo -n lspci" : "lspci");
    else
        node.unknown["acs_redirects"] = "reading ACS takes root and `lspci`: probe with --sudo";
}

// A slot has the address of its card, without the function.
void readSlots(const Capture& capture, Node& node) {
    const FileSet slots = filesBelow(capture.files("slots"), "/sys/bus/pci/slots/");
    for (const std::string& name : foldersOf(slots))
        if (const auto address = textOf(slots, name + "/address"))
            for (PciDevice& device : *node.pci)
                if (device.address().starts_with(*address + "."))
                    device.slot = name;
}

void readIommu(const Capture& capture, const FileSet& files, Node& node) {
    for (const PciDevice& device : *node.pci) {
        const auto type = textOf(files, std::string(device.address()) + "/iommu_group/type");
        if (!type || !isCardOfInterest(device))
            continue;
        if (type->starts_with("DMA"))
            node.iommu = "on";
        else if (type == "identity" && !node.iommu)
            node.iommu = "passthrough";
    }
    if (!node.iommu && capture.exists("/sys/kernel/iommu_groups") && !capture.exists("/sys/kernel/iommu_groups/0"))
        node.iommu = "off";
    if (!node.iommu)
        node.unknown["iommu"] = "/sys/kernel/iommu_groups does not show it";
}

} // namespace

void readPci(const Capture& capture, Node& node) {
    if (!capture.exists("/sys/bus/pci/devices")) {
        node.unknown["pci"] = "there is no /sys/bus/pci";
        return;
    }
    constexpr std::string_view root = "/devices/";
    const FileSet files = capture.files("pci");
    const auto links = capture.links("links");
    node.pci.emplace();
    for (const std::string& address : foldersOf(files)) {
        const auto link = links.find("/sys/bus/pci/devices/" + address);
        const std::size_t start = link == links.end() ? std::string_view::npos : link->second.find(root);
        std::string path(start == std::string_view::npos ? address
                                                         : fromPciRoot(link->second.substr(start + root.size())));
        node.pci->push_back(pciDeviceFrom(std::move(path), filesBelow(files, address + "/")));
    }
    dropUnrelated(*node.pci);
    std::ranges::sort(*node.pci, {}, &PciDevice::path);
    readAcs(capture, node);
    readSlots(capture, node);
    readIommu(capture, files, node);
}

} // namespace weft::probe
