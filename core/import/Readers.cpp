#include "import/Readers.h"

#include "import/Pattern.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

struct Tool {
    std::string_view programs;
    Reader* read;
};

// Tried in this order, so those that go by the command alone come last.
constexpr Tool tools[] = {
    {"lldpctl lldpcli", readLldp},
    {"kubectl", readJsonDocument},
    {"cat", readTopologyXml},
    {"show_gids", readShowGids},
    {"ibv_devinfo", readIbvDevinfo},
    {"ibv_devices", readIbvDevices},
    {"ibstat", readIbstat},
    {"ibstatus", readIbstatus},
    {"ibdev2netdev", readIbdev2netdev},
    {"rdma", readRdmaLink},
    {"rdma", readRdmaSystem},
    {"ip", readIpAddress},
    {"ip", readIpRoute},
    {"ip", readIpRule},
    {"nvidia-smi", readNvidiaTopology},
    {"nvidia-smi", readNvidiaList},
    {"nvidia-smi", readNvidiaTable},
    {"nvidia-smi", readNvidiaQuery},
    {"nvidia-smi", readLostGpu},
    {"", readReportedGpus},
    {"rocm-smi", readRocmSmi},
    {"amd-smi", readAmdSmiTable},
    {"amd-smi", readXgmiStatus},
    {"systemctl", readSystemctl},
    {"cat", readBonding},
    {"lspci", readLspci},
    {"lspci", readLspciTree},
    {"lsmod", readLsmod},
    {"df", readSharedMemory},
    {"mlnx_qos dcb", readQualityOfService},
    {"sysctl", readSysctl},
    {"ucx_info", readUcxVersion},
    {"grep cat ls", readSysfs},
    {"ls", readDeviceFiles},
    {"ls", readImexChannels},
    {"ulimit", readMemlock},
    {"hostname uname systemd-detect-virt", readSystemFact},
};

std::optional<Reading> readHere(Scan& scan) {
    for (const Tool& tool : tools)
        if (auto reading = tool.read(scan))
            return reading;
    return std::nullopt;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

std::string whyUnread(const Block& block, std::string_view firstLine, std::size_t lines) {
    static const Pattern missing("not found|No such file or directory");
    static const Pattern denied("Permission denied|Operation not permitted");
    if (missing.isIn(firstLine) || denied.isIn(firstLine))
        return "it failed: " + excerpt(firstLine);
    if (lines == 0)
        return "it printed nothing";
    return counted(lines, "line") + " that Weft does not read" +
           (block.typed.empty() || lines == block.lines.size() ? "" : ", from " + quote(excerpt(firstLine)));
}

PlacedReading unread(const Block& block, std::size_t first, std::size_t end) {
    const std::string_view text = first < end ? trim(block.lines[first].text) : "";
    return {{excerpt(block.typed.empty() ? text : block.typed), whyUnread(block, text, end - first), false},
            block.file,
            first < end ? block.lines[first].number : block.line};
}

} // namespace

bool isKnownProgram(std::string_view name) {
    return std::ranges::any_of(tools, [&](const Tool& tool) {
        return hasText(tool.programs, name) && contains(splitWords(tool.programs), name);
    });
}

Result<std::vector<PlacedReading>> readBlock(const Block& block, Draft& draft) {
    Scan scan(block, draft);
    std::vector<PlacedReading> readings;
    if (scan.done()) {
        auto reading = block.closed && !block.elided ? readHere(scan) : std::nullopt;
        readings.push_back(reading ? PlacedReading{*reading, block.file, block.line} : unread(block, 0, 0));
    }
    // So long a stretch of something else, such as a log, is not searched to its end.
    constexpr std::size_t longestUnread = 20'000;
    std::size_t firstUnread = 0;
    while (!scan.done() && scan.position() - firstUnread < longestUnread) {
        const std::size_t start = scan.position();
        draft.listing = {};
        auto reading = readHere(scan);
        // A job or a container sees less than its host, and nothing is gone for that.
        const bool isSamePlace = !block.command->place || block.command->place == draft.node.seen.in;
        if (reading && isSamePlace && draft.dropWhatIsGone()) {
            scan.moveTo(start);
            reading = readHere(scan);
        }
        if (scan.error)
            return fail(*scan.error);
        if (!reading) {
            scan.moveTo(start + 1);
            continue;
        }
        if (firstUnread < start)
            readings.push_back(unread(block, firstUnread, start));
        readings.push_back({*reading, block.file, block.lines[start].number});
        firstUnread = std::max(scan.position(), start + 1);
        scan.moveTo(firstUnread);
    }
    if (firstUnread < block.lines.size())
        readings.push_back(unread(block, firstUnread, block.lines.size()));
    if (std::ranges::any_of(readings, [](const PlacedReading& placed) { return placed.reading.understood; }))
        learn(draft.statedPlace, block.command->place);
    return readings;
}

} // namespace weft::paste
