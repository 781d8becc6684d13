#include "logs/StartUp.h"

#include "logs/Scanning.h"

namespace weft::logs {
namespace {

constexpr std::size_t mostOfAKind = 64; // of one process's ports, ranks, communicators and so on

// "eth0:10.0.0.1<0>"
Interface interfaceOf(std::string_view word) {
    const auto name = upTo(word, ":");
    auto address = bareAddress(after(word, ":"));
    // An alias, as in "eth0:1:10.0.0.1", has a colon of its own.
    if (hasText(address, ".") && !Address::parse(address))
        address = address.substr(address.rfind(':') + 1);
    return {std::string(name), std::string(address)};
}

void readBootstrap(std::string_view word, const CurrentLine& line, Process& process) {
    if (word.empty() || process.bootstrapLine || (line.mayBeCut && !word.ends_with('>')))
        return;
    process.bootstrap = interfaceOf(word.starts_with('[') ? after(word, "]") : word);
    process.bootstrapLine = line.keep();
}

// "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB eth0:...", or fused: "[0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB}".
void readPorts(std::string_view list, const CurrentLine& line, Process& process) {
    if (process.ports && !process.ports->empty())
        return;
    std::vector<UsedPort> ports;
    std::optional<int> fusedIndex;
    for (const auto word : splitWords(upTo(list, ";"))) {
        const auto entry = word.substr(word.rfind(']') + 1);
        const auto layer = upTo(after(entry, "/"), "/,}");
        const auto number = numberAfter(entry, ":");
        if (entry.empty())
            fusedIndex = leadingNumber(word.substr(word.rfind('[') + 1));
        else if (number && (layer == "IB" || layer == "RoCE") && ports.size() < mostOfAKind)
            ports.push_back({std::string(upTo(entry, ":")), *number, std::string(layer),
                             word.starts_with('[') ? -1 : fusedIndex.value_or(-1)});
    }
    for (UsedPort& port : ports)
        for (int index = 0; port.index < 0; ++index)
            port.index = std::ranges::count(ports, index, &UsedPort::index) == 0 ? index : -1;
    if (process.ports && ports.empty())
        return;
    *line.keptBytes += ports.size() * sizeof(UsedPort);
    process.ports = std::move(ports);
    process.portsLine = line.keep();
    process.portsCut = !hasText(list, "; OOB");
    process.portsFused = hasText(list, "={");
}

void readSockets(std::string_view list, const CurrentLine& line, Process& process) {
    if (process.socketsLine)
        return;
    process.socketsLine = line.keep();
    for (const auto word : splitWords(list))
        if (word.starts_with('[') && hasText(word, "<"))
            process.sockets.push_back(interfaceOf(after(word, "]")));
}

// "(0/2101A8C0FFFF0000)": each half is printed as a little-endian number.
std::optional<Address> gidOf(std::string_view text) {
    const auto prefix = numberAfter<std::uint64_t>(text, "(", 16);
    const auto interface = numberAfter<std::uint64_t>(text, "/", 16);
    if (!prefix || !interface)
        return std::nullopt;
    Address gid;
    for (std::size_t i = 0; i < gid.bytes.size(); ++i)
        gid.bytes[i] = static_cast<std::uint8_t>((i < 8 ? *prefix : *interface) >> (8 * (i % 8)));
    return gid;
}

void readQueuePair(std::string_view message, const CurrentLine& line, Process& process) {
    const auto index = numberAfter(message, hasText(message, "IbDev ") ? "IbDev " : "Dev ");
    if (!process.ports || !index)
        return;
    const auto port = std::ranges::find(*process.ports, *index, &UsedPort::index);
    const auto mtu = numberAfter(message, " mtu ");
    if (port == process.ports->end() || port->connected || !mtu || *mtu < 1 || *mtu > 5)
        return;
    port->connected = line.keep();
    port->mtu = 128 << *mtu;
    port->gidIndex = numberAfter(message, " GID ");
    port->gid = gidOf(after(message, " GID "));
}

void readSpeed(std::string_view device, std::string_view message, const CurrentLine& line, Process& process) {
    const auto speed = numberAfter(message, " speed=");
    if (!speed || process.speeds.size() + process.fusedDevices.size() >= mostOfAKind ||
        process.speeds.contains(device) || contains(process.fusedDevices, device))
        return;
    if (hasText(device, "+"))
        process.fusedDevices.emplace_back(device);
    else
        process.speeds.emplace(device, *speed);
    *line.keptBytes += 96 + device.size();
}

void readNetLine(std::string_view message, const CurrentLine& line, Process& process) {
    if (begins(message, "NET/IB: [")) {
        readSpeed(upTo(wordAfter(message, "]"), ":"), message, line, process);
    } else if (begins(message, "NET/IB:")) {
        if (hasText(message, " mtu "))
            readQueuePair(message, line, process);
    } else if (begins(message, "NET/IB : Using")) {
        readPorts(after(message, "Using"), line, process);
        if (process.bootstrap.name.empty() && hasText(message, "; OOB "))
            process.bootstrap = interfaceOf(wordAfter(message, "; OOB "));
    } else if (begins(message, "NET/IB : Made virtual device")) {
        readSpeed(wordAfter(message, "name="), message, line, process);
    } else if (begins(message, "NET/IB : No device found") && !process.ports) {
        process.ports.emplace();
        process.portsLine = line.keep();
    } else if (begins(message, "NET/Socket : Using")) {
        readSockets(after(message, "Using"), line, process);
    } else if (hasText(message, "GPU Direct RDMA Enabled for HCA")) {
        process.connections.supported = true;
    } else if (hasText(message, "GPU Direct RDMA Disabled for HCA") && !begins(message, "NET/Socket")) {
        line.keepFirst(process.connections.unsupported);
    } else if (hasText(message, "Loaded net plugin ")) {
        process.plugin = trim(after(message, "Loaded net plugin ")).substr(0, 80);
    } else if (begins(message, "NET/OFI")) {
        if (hasText(message, "elected Provider is ") || hasText(message, "elected provider is "))
            process.provider = upTo(wordAfter(message, "rovider is "), ";");
        if (process.plugin.empty())
            process.plugin = "aws-ofi-nccl";
    } else if (begins(message, "NET/Plugin") && process.plugin.empty() &&
               (hasText(message, "internal") || hasText(message, "Could not find") || hasText(message, "No plugin"))) {
        process.plugin = "none";
    }
}

void setNetwork(std::string_view name, const CurrentLine& line, Process& process) {
    // Each communicator chooses anew, and one on TCP must not hide behind one that is not.
    if (name.empty() || (!process.network.empty() && (name != "Socket" || process.network == name)))
        return;
    process.network = name.substr(0, 80);
    process.networkLine = line.keep();
}

// "/3", "/3(5)" or "/3/Shared", and not what is left of "/3/GDRDMA" where another writer broke in.
bool isWholeDevice(std::string_view text) {
    const auto end = text.substr(std::min(text.find_first_not_of("0123456789()", 1), text.size()));
    return text.size() > end.size() + 1 &&
           (end.empty() || begins(end, " comm ") || begins(end, "/Shared") || begins(end, "/flush"));
}

// "Channel 00/0 : 0[0] -> 8[0] [receive] via NET/IB/3(5)/GDRDMA"
void readConnection(std::string_view message, const CurrentLine& line, Process& process) {
    const auto via = message.find('v');
    if (via == std::string_view::npos)
        return;
    auto way = message.substr(via);
    const bool isReceiving = begins(way, "ve] ");
    way.remove_prefix(isReceiving ? 4 : 0);
    process.usesMnnvl |= begins(way, "via P2P/MNNVL");
    if (!begins(way, "via NET/"))
        return;
    way.remove_prefix(8);
    const auto network = way.substr(0, way.find('/'));
    const auto rest = way.substr(network.size());
    Connections& connections = process.connections;
    const bool isDirect = hasText(rest, "GDRDMA");
    if (!isDirect && network != "Socket" && (line.mayBeCut || !isWholeDevice(rest)))
        return;
    (isReceiving ? connections.receives : connections.sends) = true;
    (isReceiving ? connections.receivesDirect : connections.sendsDirect) |= isDirect;
    if (!isDirect)
        line.keepFirst(connections.staged);
    if (isReceiving && hasText(message.substr(0, via), "/0 : ")) { // 1 is for sends and receives between two ranks
        ++connections.collectiveReceives;
        connections.stagedReceives += isDirect ? 0 : 1;
        if (!isDirect)
            line.keepFirst(connections.stagedCollective);
    }
    if (const auto device = leadingNumber<unsigned>(rest.substr(rest.empty() ? 0 : 1)); device && *device < 64)
        connections.devices |= std::uint64_t{1} << *device;
    if (!rest.empty())
        setNetwork(network, line, process);
}

void readRings(std::string_view message, const CurrentLine& line, Process& process) {
    process.connectedRings = true;
    process.milestone = line.at;
    const auto direct = numberAfter(message, " GDR ");
    process.connections.ringsDirect |= direct == 1;
    if (direct == 0)
        line.keepFirst(process.connections.ringsStaged);
}

void readCommunicator(std::string_view message, const CurrentLine& line, Process& process) {
    const auto pointer = wordAfter(message, "comm 0x");
    const auto rank = numberAfter(message, " rank ");
    const auto count = numberAfter(message, hasText(message, " nranks ") ? " nranks " : " nRanks ");
    // After its start, only its completion names the call again.
    if (begins(message, "ncclComm") && !hasText(message, "Init START"))
        process.unfinished.erase(std::string(pointer));
    if (!rank || !count || (line.mayBeCut && !hasText(message, " cudaDev ") && !hasText(message, " nNodes ")))
        return;
    addRank(process, *rank, *count);
    process.nodeCount = std::max(process.nodeCount, numberAfter(message, " nNodes ").value_or(0));
    process.usesMnnvl |= numberAfter(message, " MNNVL ") == 1;
    if (numberAfter(message, " MNNVL ") == 0 && numberAfter(message, " nNodes ") > 1)
        line.keepFirst(process.withoutMnnvl);
    const auto id = numberAfter<std::uint64_t>(message, "commId 0x", 16);
    if (id && hasText(message, " - Init ") && !hasText(message, " parent ") &&
        process.communicators.size() < mostOfAKind && !contains(process.communicators, *id))
        process.communicators.push_back(*id);

    const auto pending = process.unfinished.find(pointer);
    if (hasText(message, "Init START")) {
        if (pending == process.unfinished.end() && process.unfinished.size() < mostOfAKind)
            process.unfinished.emplace(pointer, line.keep());
    } else if (hasText(message, "Init COMPLETE") || hasText(message, "Destroy COMPLETE")) {
        process.completedInit = true;
        process.milestone = line.at;
        if (pending == process.unfinished.end())
            return;
        *line.keptBytes -= CurrentLine::costOf(pending->second);
        process.unfinished.erase(pending);
    }
}

// "MNNVL busId 0x801000 fabric UUID 5e4a.9b1f cliqueId 0x7ffe state 3 healthMask 0xaa", and later
// "MNNVL 1 cliqueId 7ffe cliqueSize 8 cliqueRank 0"
void readFabric(std::string_view message, const CurrentLine& line, Process& process) {
    constexpr int completed = 3;
    process.usesMnnvl |= begins(message, "MNNVL 1 ");
    process.cliqueSize = std::max(process.cliqueSize, numberAfter(message, " cliqueSize ").value_or(0));
    const auto state = numberAfter(message, " state ");
    const auto uuid = wordAfter(message, " UUID ").substr(0, 40);
    if (state && state != completed)
        line.keepFirst(process.outsideFabric);
    else if (state && uuid.find_first_not_of("0.") != std::string_view::npos)
        process.nvlinkDomain = std::string(uuid).append(" ").append(wordAfter(message, " cliqueId ").substr(0, 20));
}

void readSetting(std::string_view message, const CurrentLine& line, Process& process) {
    const auto name = message.substr(0, message.find(' '));
    auto value = message.substr(name.size());
    const bool isRaw = value.starts_with(" set to");
    if ((!isRaw && !value.starts_with(" set by environment to")) || process.setting(name) ||
        process.settings.size() >= 2 * mostOfAKind)
        return;
    value = after(value, " to ");
    if (!isRaw && value.ends_with('.') && parseNumber<std::int64_t>(value.substr(0, value.size() - 1)))
        value.remove_suffix(1);
    process.settings.emplace(name, SeenSetting{std::string(value), line.keep()});
}

} // namespace

Line CurrentLine::keep() const {
    Line line{at, std::string(text), mayBeCut};
    *keptBytes += costOf(line);
    return line;
}

void addRank(Process& process, int rank, int rankCount) {
    if (rankCount > process.rankCount) {
        process.rankCount = rankCount;
        process.ranks.clear();
    }
    if (rankCount == process.rankCount && rank >= 0 && process.ranks.size() < mostOfAKind &&
        !contains(process.ranks, rank))
        process.ranks.push_back(rank);
}

void readChoice(std::string_view message, const CurrentLine& line, Process& process) {
    if (begins(message, "Channel ") || begins(message, "Ring "))
        readConnection(message, line, process);
    else if (begins(message, "NET/"))
        readNetLine(message, line, process);
    else if (begins(message, "comm ") || begins(message, "ncclComm") || begins(message, "[Rank "))
        readCommunicator(message, line, process);
    else if (begins(message, "NCCL_") || begins(message, "RCCL_"))
        readSetting(message, line, process);
    else if (begins(message, "MNNVL "))
        readFabric(message, line, process);
    else if (begins(message, "Bootstrap"))
        readBootstrap(wordAfter(message, " Using"), line, process);
    else if (begins(message, "Using network "))
        setNetwork(trim(after(message, "Using network ")), line, process);
    else if (begins(message, "Connected all rings"))
        readRings(message, line, process);
    else if (begins(message, "Plugin Path") && (process.plugin.empty() || process.plugin == "none"))
        process.plugin = trim(after(message, ":")).substr(0, 200);
}

} // namespace weft::logs
