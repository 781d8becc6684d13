#include "base/Decode.h"
#include "catalog/Chips.h"
#include "probe/NvidiaText.h"
#include "probe/Pci.h"
#include "probe/Readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace weft::probe {
namespace {

// nvidia-smi's numbers for the GPUs that it sees.
using SmiGpus = std::map<int, Gpu*>;

// nvidia-smi fails when it has lost one GPU, and may still list the others.
SmiGpus readSmiList(const Section& list, Node& node) {
    constexpr std::string_view fabricColumns[] = {"State", "Status", "CliqueId", "ClusterUUID"};
    constexpr std::size_t firstFabricColumn = 4;
    SmiGpus numbered;
    for (const std::string_view line : list.lines) {
        if (Gpu* lost = gpuToFill(node, lostGpuIn(line)))
            lost->knownToDriver = false;
        const auto columns = split(line, ',');
        const auto index = parseNumber(trim(columns[0]));
        Gpu* gpu = index && columns.size() > 2 ? gpuToFill(node, pciAddressOf(trim(columns[1]))) : nullptr;
        if (!gpu)
            continue;
        numbered[*index] = gpu;
        gpu->knownToDriver = !hasText(line, "GPU is lost");
        if (!trim(columns[2]).starts_with('['))
            gpu->model = trim(columns[2]);
        if (const auto capability = columns.size() > 3 ? leadingDecimal(trim(columns[3])) : std::nullopt)
            gpu->sm = static_cast<int>(std::lround(std::min(*capability, 99.0) * 10));
        for (std::size_t i = 0; i < std::size(fabricColumns) && firstFabricColumn + i < columns.size(); ++i)
            takeFabricField(*gpu, fabricColumns[i], trim(columns[firstFabricColumn + i]));
    }
    return numbered;
}

// Slurm can keep a job, and an ssh session that it adopts, from opening the other GPUs' device files.
bool mayUseEveryGpu(const Capture& capture, const Node& node) {
    const auto gpuFiles = [&](std::string_view section) {
        return std::ranges::count_if(capture.lines(section), [](auto path) { return path.starts_with("/dev/nvidia"); });
    };
    const auto onBus = std::ranges::count(*node.gpus, nvidiaVendor, &Gpu::vendor);
    return gpuFiles("usable") >= (node.seen.in == Place::Host ? gpuFiles("present") : onBus);
}

void markUnlistedGpus(const Capture& capture, const Section& list, const SmiGpus& numbered, Node& node) {
    constexpr int foundNoDevice = 6;
    const bool isWhole = (list.status == 0 && !numbered.empty()) || list.status == foundNoDevice;
    if (!isWhole || !mayUseEveryGpu(capture, node))
        return;
    for (Gpu& gpu : *node.gpus)
        if (gpu.vendor == nvidiaVendor && !gpu.knownToDriver && driverShouldList(capture, node, gpu))
            gpu.knownToDriver = false;
}

Gpu* numberedGpu(const SmiGpus& numbered, std::string_view number) {
    const auto found = numbered.find(parseNumber(number).value_or(-1));
    return found == numbered.end() ? nullptr : found->second;
}

// The lines of an `nvidia-smi nvlink` under each "GPU 0: ...".
std::map<Gpu*, Lines> linesOfEachGpu(std::span<const std::string_view> lines, const SmiGpus& numbered) {
    std::map<Gpu*, Lines> byGpu;
    Lines* current = nullptr;
    for (const std::string_view line : lines) {
        if (line.starts_with("GPU ")) {
            Gpu* gpu = numberedGpu(numbered, line.substr(4, line.find(':') - 4));
            current = gpu ? &byGpu[gpu] : nullptr;
        } else if (current) {
            current->push_back(line);
        }
    }
    return byGpu;
}

void readNvlinkPeers(const Capture& capture, const SmiGpus& numbered) {
    for (const auto& [gpu, lines] : linesOfEachGpu(capture.lines("nvlink"), numbered))
        for (const std::string_view line : lines)
            takeLinkPeer(*gpu, line);
}

void readLinkStates(const Capture& capture, const SmiGpus& numbered) {
    for (const auto& [gpu, lines] : linesOfEachGpu(capture.lines("nvlink-status"), numbered))
        if (!std::ranges::all_of(lines, [gpu = gpu](std::string_view line) { return takeLinkStatus(*gpu, line); }))
            gpu->linksUp = gpu->linksDown = std::nullopt;
    // Failing that, the links that have a peer are those that are up.
    const auto hasPeers = [](const auto& entry) { return entry.second->nvlinks.has_value(); };
    if (std::ranges::none_of(numbered, hasPeers))
        return;
    for (const auto& [gpu, lines] : linesOfEachGpu(capture.lines("nvlink"), numbered)) {
        int links = 0;
        for (const auto& [peer, count] : gpu->nvlinks.value_or(std::map<std::string, int>()))
            links += count;
        gpu->linksUp = gpu->linksUp.value_or(links);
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

// A container's /sys lists all the host's GPUs, but its ranks get only those that the driver shows.
void dropHiddenGpus(const SmiGpus& numbered, Node& node) {
    if (!numbered.empty() && (node.seen.in == Place::Pod || node.seen.in == Place::Container))
        node.gpusPartial = std::erase_if(*node.gpus, [](const Gpu& gpu) { return !gpu.knownToDriver; }) > 0;
}

} // namespace

void readNvidiaGpus(const Capture& capture, Node& node) {
    const Section* list = capture.attempt("nvidia-gpus");
    if (!list)
        return;
    const SmiGpus numbered = readSmiList(*list, node);
    markUnlistedGpus(capture, *list, numbered, node);
    readNvlinkPeers(capture, numbered);
    readLinkStates(capture, numbered);
    readDistances(capture, numbered);
    dropHiddenGpus(numbered, node);
}

} // namespace weft::probe
