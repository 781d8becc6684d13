#include "probe/NvidiaText.h"

#include "probe/Pci.h"

#include <re2/re2.h>

namespace weft {
namespace {

std::optional<FabricState> fabricStateOf(std::string_view text) {
    const std::string words = lower(replaceAll(text, " ", ""));
    if (words == "completed")
        return FabricState::Completed;
    if (words == "inprogress")
        return FabricState::InProgress;
    if (words == "notstarted")
        return FabricState::NotStarted;
    return words == "notsupported" || words == "n/a" ? std::optional(FabricState::NotSupported) : std::nullopt;
}

} // namespace

std::optional<std::string> lostGpuIn(std::string_view line) {
    static const RE2 complaint(R"((?i)^Unable to determine the device handle for GPU(?:\d+: | )?([\da-f:]+\.\d))");
    std::string address;
    return RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), complaint, &address) ? pciAddressOf(address)
                                                                                              : std::nullopt;
}

bool takeFabricField(Gpu& gpu, std::string_view key, std::string_view value) {
    constexpr std::size_t uuidLength = 36;
    if (value.starts_with('[') && value.ends_with(']')) // how --query-gpu marks what it could not get
        value = value.substr(1, value.size() - 2);
    const bool isGiven = !value.empty() && value != "N/A" && value != "Not Supported";
    NvlinkFabric fabric = gpu.fabric.value_or(NvlinkFabric{});
    if (key == "State")
        fabric.state = fabricStateOf(value);
    else if (key == "Status")
        fabric.status = isGiven ? std::optional(std::string(value)) : std::nullopt;
    else if (key == "CliqueId")
        fabric.clique = parseNumber<std::int64_t>(value);
    else if (key == "ClusterUUID")
        fabric.cluster = value.size() == uuidLength ? std::optional(lower(value)) : std::nullopt;
    else
        return false;
    if (fabric != NvlinkFabric{})
        gpu.fabric = std::move(fabric);
    return true;
}

bool takeLinkPeer(Gpu& gpu, std::string_view line) {
    const auto words = splitWords(line);
    const auto address =
        words.size() > 4 && words[3] == "Device" ? pciAddressOf(words[4].substr(0, words[4].size() - 1)) : std::nullopt;
    if (!address)
        return false;
    if (!gpu.nvlinks)
        gpu.nvlinks.emplace();
    ++(*gpu.nvlinks)[nvlinkPeerAt(*address)];
    return true;
}

bool takeLinkStatus(Gpu& gpu, std::string_view line) {
    const std::string text = lower(trim(line));
    if (hasText(text, "all links are inactive") || hasText(text, "does not have or support nvlink")) {
        gpu.linksUp = 0; // neither says how many there are
        return true;
    }
    const bool isUp = matchesPattern(text, "link [0-9]*: [0-9]* gb/s");
    const bool isDown = matchesPattern(text, "link [0-9]*: <inactive>");
    if (!isUp && !isDown)
        return false;
    gpu.linksUp = gpu.linksUp.value_or(0) + (isDown ? 0 : 1);
    gpu.linksDown = gpu.linksDown.value_or(0) + (isDown ? 1 : 0);
    return true;
}

} // namespace weft
