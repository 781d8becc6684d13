#include "import/PciListing.h"

#include "catalog/Chips.h"
#include "import/Pattern.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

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
    for (const Maker& maker : makers())
        if (!ids.vendor && std::ranges::any_of(maker.listed, [&](const auto& name) { return text.starts_with(name); }))
            ids.vendor = maker.vendor;
    for (const CardModel& model : cardModels())
        if (!ids.device && hasText(text, model.listed))
            ids.device = model.ids.front();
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

std::optional<std::string> likelyClassOf(const PciDevice& device) {
    static const Pattern nic("Ethernet|ConnectX");
    const std::string text = device.description.value_or("");
    const CardModel* card = cardModelOf(device.vendor, device.device);
    if (card ? card->name == "NVSwitch" : device.vendor == nvidiaVendor && hasText(text, "NVSwitch"))
        return "068000";
    if ((card && card->isRdmaNic) || nic.isIn(text) || hasText(text, "Network Adapter"))
        return networkClass;
    const GpuModel& gpu = gpuModelOf({.vendor = device.vendor, .device = device.device, .model = device.description});
    const bool isNvidias = device.vendor == nvidiaVendor && !text.empty() && !hasText(text, "Audio");
    if (device.path.ends_with(".0") && (gpu.vendor == device.vendor || isNvidias || hasText(text, "Instinct")))
        return "030200";
    return std::nullopt;
}

std::string rootPathOf(const std::string& address) {
    return fmt::format("pci{}/{}", address.substr(0, address.rfind(':')), address);
}

std::string PciCounts::text() const {
    return fmt::format("{}, {} and {}", counted(gpus, "GPU"), counted(nics, "NIC"), counted(bridges, "bridge"));
}

PciCounts addPciDevices(Draft& draft, const std::vector<PciDevice>& devices, Extent gpusShown) {
    PciCounts counts;
    std::set<std::string_view> wanted;
    for (const PciDevice& device : devices) {
        if (isGpuDevice(device))
            addGpuAt(draft, device);
        counts.gpus += isGpuDevice(device) ? 1U : 0U;
        counts.nics += isNicDevice(device) ? 1U : 0U;
        if (isCardOfInterest(device))
            for (const std::string_view address : split(device.path, '/'))
                wanted.insert(address);
    }
    draft.pciShown = true;
    if (counts.gpus > 0)
        draft.addressedGpusShown = std::max(draft.addressedGpusShown, gpusShown);
    if (counts.gpus > 0 && gpusShown == Extent::All) {
        auto& onBus = draft.listing.gpusOnBus.emplace();
        for (const PciDevice& device : devices)
            if (isGpuDevice(device))
                onBus.emplace(device.address());
    }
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
