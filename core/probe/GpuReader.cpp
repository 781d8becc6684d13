#include "catalog/Chips.h"
#include "model/Version.h"
#include "probe/Pci.h"
#include "probe/Readers.h"

namespace weft::probe {
namespace {

// DMA-BUF takes NVIDIA's open kernel module, a data-centre GPU, and Linux 5.12 with a NIC driver that has it.
void readDriver(const Capture& capture, Node& node) {
    const FileSet system = capture.files("system");
    node.gpuDriver = textOf(system, "/sys/module/nvidia/version");
    if (!node.gpuDriver)
        node.gpuDriver = textOf(system, "/sys/module/amdgpu/version");
    const auto banner = textOf(system, "/proc/driver/nvidia/version");
    const std::string release = node.kernel.value_or("");
    const auto kernel = Version::parse(release.substr(0, release.find('.', release.find('.') + 1)));
    const auto isDataCentre = [](const Gpu& gpu) { return gpu.model && gpuModelOf(gpu).hasGpuDirect; };
    const auto isMlx5 = [](const Hca& hca) { return hca.driver == "mlx5_core"; };
    if (banner && !hasText(*banner, "Open Kernel Module"))
        node.dmabuf = false;
    else if (banner && kernel && kernel->atLeast(5, 12) && std::ranges::all_of(*node.gpus, isDataCentre) &&
             std::ranges::any_of(items(node.hcas), isMlx5))
        node.dmabuf = true;
    else
        node.unknown["dmabuf"] = "only a trial registration would show it for this driver, kernel and NIC";
}

// The driver lists its parameters as `Name: value`, and the keys of `RegistryDwords` as `Key=1;`.
void readPeerMapping(const Capture& capture, Node& node) {
    const FileSet system = capture.files("system");
    const auto parameters = system.find("/proc/driver/nvidia/params");
    if (parameters == system.end())
        return;
    for (const std::string_view line : parameters->second)
        if (line.starts_with("RegistryDwords:"))
            node.peerMapping = hasText(line, "PeerMappingOverride=1") || hasText(line, "PeerMappingOverride=0x1");
}

void explainGaps(const Capture& capture, Node& node) {
    const auto smi = [&](std::string_view section) {
        return capture.whyMissing(capture.section("nvidia-gpus") ? section : "nvidia-gpus", "nvidia-smi");
    };
    const std::string kfd = "/sys/class/kfd does not show them";
    for (const Gpu& gpu : *node.gpus) {
        if (!gpu.nvlinks)
            node.unknown["nvlinks"] = isAmd(gpu) ? kfd : smi("nvlink");
        if (!gpu.linksUp)
            node.unknown["links_up"] = isAmd(gpu) ? kfd : smi("nvlink-status");
        if (!gpu.knownToDriver)
            node.unknown["known_to_driver"] = isAmd(gpu) ? kfd : smi("nvidia-gpus");
        if (!gpu.sm && !isAmd(gpu))
            node.unknown["sm"] = smi("nvidia-gpus");
        if (!gpu.fabric && !isAmd(gpu))
            node.unknown["fabric"] = smi("nvidia-gpus");
    }
}

} // namespace

Gpu* gpuToFill(Node& node, const std::optional<std::string>& address) {
    const auto found = std::ranges::find(*node.gpus, address, &Gpu::pci);
    return found == node.gpus->end() ? nullptr : &*found;
}

bool driverShouldList(const Capture& capture, const Node& node, const Gpu& gpu) {
    if (capture.exists("/sys/bus/pci/drivers/vfio-pci/" + *gpu.pci))
        return false;
    const auto isListedTwin = [&](const Gpu& other) {
        return other.knownToDriver == true && other.device == gpu.device;
    };
    return !hasPciClass(*node.pciDevice(*gpu.pci), "0300") || gpuModelOf(gpu).sm ||
           std::ranges::any_of(*node.gpus, isListedTwin);
}

void readGpus(const Capture& capture, Node& node) {
    if (!node.pci) {
        node.unknown["gpus"] = node.unknown["pci"];
        return;
    }
    const FileSet models = capture.files("nvidia-models");
    node.gpus.emplace();
    for (const PciDevice& device : *node.pci) {
        if (!isGpuDevice(device))
            continue;
        Gpu gpu{.pci = std::string(device.address()),
                .vendor = device.vendor,
                .device = device.device,
                .model = device.description,
                .numaNode = device.numaNode};
        if (const auto line = textOf(models, *gpu.pci + "/information"))
            gpu.model = trim(std::string_view(*line).substr(line->find(':') + 1));
        node.gpus->push_back(std::move(gpu));
    }
    dropOtherMakersGraphics(*node.gpus);
    if (node.gpus->empty())
        return;
    std::ranges::sort(*node.gpus, {}, &Gpu::pci);
    readAmdGpus(capture, node);
    readNvidiaGpus(capture, node);
    readDriver(capture, node);
    readPeerMapping(capture, node);
    explainGaps(capture, node);
}

} // namespace weft::probe
