#include "catalog/Chips.h"
#include "probe/Readers.h"

#include <fmt/format.h>

namespace weft::probe {
namespace {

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

// kfd lists every GPU of a hive, and gives a hop a weight of 15.
bool isDirectXgmi(const Lines& link) {
    constexpr unsigned xgmi = 11;
    constexpr unsigned oneHop = 15;
    return kfdProperty(link, "type") == xgmi && kfdProperty(link, "weight").value_or(oneHop) <= oneHop;
}

// A device cgroup leaves a GPU's folder there, and its files unreadable.
bool kfdHidesGpus(const Capture& capture, const FileSet& kfd, const Node& node) {
    const auto folders = capture.lines("kfd-nodes");
    if (folders.empty())
        return node.seen.in != Place::Host;
    return std::ranges::any_of(folders, [&](std::string_view folder) {
        return !kfd.contains(fmt::format("{}/properties", baseName(folder)));
    });
}

} // namespace

void readAmdGpus(const Capture& capture, Node& node) {
    const FileSet kfd = capture.files("kfd");
    const bool showsAll = !kfd.empty() && !kfdHidesGpus(capture, kfd, node);
    for (const std::string& number : foldersOf(kfd)) {
        Gpu* gpu = gpuToFill(node, kfdAddress(kfd, number));
        if (!gpu)
            continue;
        gpu->knownToDriver = true;
        gpu->nvlinks.emplace();
        for (const auto& [path, lines] : filesBelow(kfd, number + "/io_links/")) {
            const auto to = kfdProperty(lines, "node_to");
            const auto peer = to ? kfdAddress(kfd, std::to_string(*to)) : std::nullopt;
            if (isDirectXgmi(lines) && peer != gpu->pci && gpuToFill(node, peer))
                ++(*gpu->nvlinks)[*peer];
        }
        if (showsAll)
            gpu->linksUp = static_cast<int>(gpu->nvlinks->size());
    }
    for (Gpu& gpu : *node.gpus)
        if (isAmd(gpu) && showsAll && !gpu.knownToDriver && driverShouldList(capture, node, gpu))
            gpu.knownToDriver = false;
}

} // namespace weft::probe
