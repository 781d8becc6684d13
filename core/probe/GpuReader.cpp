#include "model/Version.h"
#include "probe/Pci.h"
#include "probe/Readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace weft::probe {
namespace {

// nvidia-smi's numbers for the GPUs that it sees.
using SmiGpus = std::map<int, Gpu*>;

Gpu* gpuAt(Node& node, const std::optional<std::string>& address) {
    const auto found = std::ranges::find(*node.gpus, address, &Gpu::pci);
    return found == node.gpus->end() ? nullptr : &*found;
}

SmiGpus readSmiList(const Capture& capture, Node& node) {
    SmiGpus numbered;
    for (const std::string_view line : capture.lines("nvidia-gpus")) {
        const auto columns = split(line, ',');
        const auto index = parseNumber(trim(columns[0]));
        Gpu* gpu = index && columns.size() > 2 ? gpuAt(node, pciAddressOf(trim(columns[1]))) : nullptr;
        if (!gpu)
            continue;
        numbered[*index] = gpu;
        gpu->model = trim(columns[2]);
        if (const auto capability = columns.size() > 3 ? leadingDecimal(trim(columns[3])) : std::nullopt)
            gpu->sm = static_cast<int>(std::lround(std::min(*capability, 99.0) * 10));
    }
    return numbered;
}

Gpu* numberedGpu(const SmiGpus& numbered, std::string_view number) {
    const auto found = numbered.find(parseNumber(number).value_or(-1));
    return found == numbered.end() ? nullptr : found->second;
}

// "GPU 0: ...", then "Link 0: Remote Device 00000000:07:00.0: Link 12" for each active link.
// A switch that this machine cannot see has an address of all ones.
void readNvlinks(const Capture& capture, const SmiGpus& numbered) {
    Gpu* gpu = nullptr;
    for (const std::string_view line : capture.lines("nvlink")) {
        const auto words = splitWords(line);
        if (words.size() > 1 && words[0] == "GPU")
            gpu = numberedGpu(numbered, words[1].substr(0, words[1].find(':')));
        const auto remote = wordAfter(words, "Device");
        const auto address = remote ? pciAddressOf(remote->substr(0, remote->size() - 1)) : std::nullopt;
        if (!gpu || !address)
            continue;
        if (!gpu->nvlinks)
            gpu->nvlinks.emplace();
        ++(*gpu->nvlinks)[hasText(*address, ":ff:ff.") ? "nvswitch" : *address];
    }
}

void readDistances(const Capture& capture, const SmiGpus& numbered) {
    const std::string text = cleanPaste(fmt::format("{}", fmt::join(capture.lines("nvidia-topo"), "\n")));
    std::vector<Lines> rows;
    std::map<std::string, std::string, std::less<>> legend;
    for (const std::string_view line : splitLines(text)) {
        auto words = splitWords(line);
        if (words.size() == 2 && words[0].starts_with("NIC") && words[0].ends_with(':'))
            legend[std::string(words[0].substr(0, words[0].size() - 1))] = words[1];
        else if (!words.empty() && words[0].starts_with("GPU"))
            rows.push_back(std::move(words));
    }
    for (std::size_t row = 1; row < rows.size(); ++row) {
        Gpu* gpu = numberedGpu(numbered, rows[row][0].substr(3));
        const Lines& header = rows.front();
        for (std::size_t i = 0; gpu && i < header.size() && i + 1 < rows[row].size() && header[i] != "CPU"; ++i) {
            const auto named = legend.find(header[i]);
            if (rows[row][i + 1] != "X")
                gpu->distances[named == legend.end() ? std::string(header[i]) : named->second] = rows[row][i + 1];
        }
        const auto isNvlink = [](const auto& entry) { return entry.second.starts_with("NV"); };
        if (gpu && !gpu->nvlinks && std::ranges::none_of(gpu->distances, isNvlink))
            gpu->nvlinks.emplace();
    }
}

std::optional<unsigned> kfdProperty(const Lines& lines, std::string_view name) {
    for (const std::string_view line : lines)
        if (const auto value = wordAfter(splitWords(line), name))
            return parseNumber<unsigned>(*value);
    return std::nullopt;
}

std::optional<std::string> kfdAddress(const FileSet& kfd, std::string_view number) {
    const auto properties = kfd.find(fmt::format("{}/properties", number));
    const auto at = properties == kfd.end() ? std::nullopt : kfdProperty(properties->second, "location_id");
    if (!at || at == 0U)
        return std::nullopt;
    return fmt::format("{:04x}:{:02x}:{:02x}.{}", kfdProperty(properties->second, "domain").value_or(0), *at >> 8U,
                       (*at >> 3U) & 31U, *at & 7U);
}

void readXgmi(const Capture& capture, Node& node) {
    constexpr unsigned xgmi = 11;
    const FileSet kfd = capture.files("kfd");
    for (const std::string& number : foldersOf(kfd)) {
        Gpu* gpu = gpuAt(node, kfdAddress(kfd, number));
        if (!gpu)
            continue;
        gpu->nvlinks.emplace();
        for (const auto& [path, lines] : filesBelow(kfd, number + "/io_links/")) {
            const auto to = kfdProperty(lines, "node_to");
            const auto peer = to ? kfdAddress(kfd, std::to_string(*to)) : std::nullopt;
            if (kfdProperty(lines, "type") == xgmi && peer != gpu->pci && gpuAt(node, peer))
                ++(*gpu->nvlinks)[*peer];
        }
    }
}

// DMA-BUF takes NVIDIA's open kernel module, a data-centre GPU, and Linux 5.12 with a NIC driver that has it.
void readDriver(const Capture& capture, Node& node) {
    const FileSet system = capture.files("system");
    node.gpuDriver = textOf(system, "/sys/module/nvidia/version");
    if (!node.gpuDriver)
        node.gpuDriver = textOf(system, "/sys/module/amdgpu/version");
    const auto banner = textOf(system, "/proc/driver/nvidia/version");
    const std::string release = node.kernel.value_or("");
    const auto kernel = Version::parse(release.substr(0, release.find('.', release.find('.') + 1)));
    const auto isDataCentre = [](const Gpu& gpu) { return gpu.model && !hasText(*gpu.model, "GeForce"); };
    const auto isMlx5 = [](const Hca& hca) { return hca.driver == "mlx5_core"; };
    if (banner && !hasText(*banner, "Open Kernel Module"))
        node.dmabuf = false;
    else if (banner && kernel && kernel->atLeast(5, 12) && std::ranges::all_of(*node.gpus, isDataCentre) &&
             std::ranges::any_of(items(node.hcas), isMlx5))
        node.dmabuf = true;
    else
        node.unknown["dmabuf"] = "only a trial registration would show it for this driver, kernel and NIC";
}

// A container's /sys lists all the host's GPUs, but its ranks get only those that the driver shows.
void dropHiddenGpus(const SmiGpus& numbered, Node& node) {
    if (numbered.empty() || (node.seen.in != Place::Pod && node.seen.in != Place::Container))
        return;
    std::vector<Gpu> visible;
    for (const auto& [index, gpu] : numbered)
        visible.push_back(*gpu);
    node.gpus = std::move(visible);
}

} // namespace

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
    if (node.gpus->empty())
        return;
    std::ranges::sort(*node.gpus, {}, &Gpu::pci);
    const SmiGpus numbered = readSmiList(capture, node);
    readNvlinks(capture, numbered);
    readDistances(capture, numbered);
    readXgmi(capture, node);
    dropHiddenGpus(numbered, node);
    readDriver(capture, node);
    for (const Gpu& gpu : *node.gpus) {
        const bool isNvidia = gpu.vendor == "10de";
        if (!gpu.sm && isNvidia)
            node.unknown["sm"] = capture.whyMissing("nvidia-gpus", "nvidia-smi");
        if (!gpu.nvlinks)
            node.unknown["nvlinks"] =
                isNvidia ? capture.whyMissing(numbered.empty() ? "nvidia-gpus" : "nvlink", "nvidia-smi")
                         : "/sys/class/kfd does not show them";
    }
}

} // namespace weft::probe
