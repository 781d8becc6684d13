#include "probe/Readers.h"

#include <climits>

namespace weft::probe {
namespace {

constexpr int hardwareEthernet = 1;
constexpr int hardwareInfiniBand = 32;
constexpr int hardwareLoopback = 772;

bool isListedAs(const Capture& capture, std::string_view kind, std::string_view name) {
    return std::ranges::any_of(capture.lines("kind", kind), [&](std::string_view line) {
        const auto words = splitWords(line);
        return words.size() > 1 && words[1].substr(0, words[1].find_first_of("@:")) == name;
    });
}

std::optional<NetdevKind> kindOfInterface(const Capture& capture, const std::string& name, const FileSet& files,
                                          bool isVirtual) {
    const auto hardware = numberOf(files, "type");
    const auto events = files.find("uevent");
    if (!hardware)
        return std::nullopt;
    if (hardware == hardwareLoopback)
        return NetdevKind::Loopback;
    if (capture.exists("/sys/class/net/" + name + "/bridge"))
        return NetdevKind::Bridge;
    if (capture.exists("/sys/class/net/" + name + "/bonding"))
        return NetdevKind::Bond;
    if (hardware == hardwareInfiniBand)
        return NetdevKind::InfiniBand;
    if (events != files.end() && contains(events->second, "DEVTYPE=vlan"))
        return NetdevKind::Vlan;
    if (!isVirtual)
        return hardware == hardwareEthernet ? NetdevKind::Ethernet : NetdevKind::Other;
    if (numberOf(files, "iflink") == numberOf(files, "ifindex"))
        return NetdevKind::Other;
    if (isListedAs(capture, "veth", name))
        return NetdevKind::Veth;
    if (isListedAs(capture, "macvlan", name))
        return NetdevKind::Macvlan;
    return std::nullopt;
}

// The kernel's IFF_RUNNING, which sysfs leaves out of `flags`.
std::optional<bool> isRunning(const FileSet& files) {
    const auto flags = numberOf(files, "flags");
    const auto state = textOf(files, "operstate");
    if (!flags || !state)
        return std::nullopt;
    if (textOf(files, "bonding_slave/mii_status") == "down") // the bond has given it up, even if it has a carrier
        return false;
    return *flags % 2 != 0 && (state == "up" || state == "unknown");
}

} // namespace

void readInterfaces(const Capture& capture, Node& node) {
    const FileSet net = capture.files("net");
    if (net.empty()) {
        node.unknown["netdevs"] = "/sys/class/net cannot be read";
        return;
    }
    const auto links = capture.links("links");
    std::multimap<int, Netdev> byIndex;
    for (const std::string& name : foldersOf(net)) {
        const FileSet files = filesBelow(net, name + "/");
        const auto home = links.find("/sys/class/net/" + name);
        const std::string_view path = home == links.end() ? "" : home->second;
        Netdev netdev{.name = name,
                      .up = isRunning(files),
                      .mtu = numberOf(files, "mtu"),
                      .kind = kindOfInterface(capture, name, files, hasText(path, "/virtual/")),
                      .pci = pciOwner(path)};
        if (const auto megabits = numberOf(files, "speed"); megabits > 0)
            netdev.speed = *megabits / 1000.0;
        if (const auto master = links.find("/sys/class/net/" + name + "/master"); master != links.end())
            netdev.master = baseName(master->second);
        byIndex.emplace(numberOf(files, "ifindex").value_or(INT_MAX), std::move(netdev));
    }
    node.netdevs.emplace();
    for (auto& [index, netdev] : byIndex)
        node.netdevs->push_back(std::move(netdev));
}

} // namespace weft::probe
