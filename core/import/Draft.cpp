#include "import/Draft.h"

#include "import/Pattern.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

Extent extentOf(bool seen, bool partial) { return !seen ? Extent::Nothing : partial ? Extent::Some : Extent::All; }

// Without the number that tools put before or after it.
std::string_view stateWord(std::string_view text) {
    static const Pattern word("([A-Za-z][A-Za-z_]+)");
    const auto found = word.find(text);
    return found ? (*found)[0] : "";
}

} // namespace

Draft::Draft(Node known) : node(std::move(known)) {
    hcasShown = extentOf(node.hcas.has_value(), node.hcasPartial);
    for (const Hca& device : items(node.hcas)) {
        hcas[device.name] = device;
        hcaOrder.push_back(device.name);
    }
    netdevsShown = extentOf(node.netdevs.has_value(), node.netdevsPartial);
    for (const Netdev& interface : items(node.netdevs)) {
        netdevs[interface.name] = interface;
        netdevOrder.push_back(interface.name);
        listedNetdevs.insert(interface.name);
    }
    gpusShown = node.gpus.has_value();
    for (const Gpu& gpu : items(node.gpus))
        numberedGpus.emplace(static_cast<int>(numberedGpus.size()), gpu);
    pciShown = node.pci.has_value();
    for (const PciDevice& device : items(node.pci))
        pci[std::string(device.address())] = device;
}

Hca& Draft::hca(std::string_view name) {
    showHcas(Extent::Some);
    Hca& device = hcas[std::string(name)];
    device.name = name;
    return device;
}

Port& Draft::port(std::string_view device, int number) {
    std::vector<Port>& ports = hca(device).ports;
    auto place = std::ranges::lower_bound(ports, number, {}, &Port::number);
    if (place == ports.end() || place->number != number) {
        place = ports.emplace(place);
        place->number = number;
    }
    return *place;
}

Netdev& Draft::netdev(std::string_view name) {
    netdevsShown = std::max(netdevsShown, Extent::Some);
    Netdev& interface = netdevs[std::string(name)];
    interface.name = name;
    return interface;
}

PciDevice& Draft::pciDevice(const std::string& address) {
    pciShown = true;
    PciDevice& device = pci[address];
    if (device.path.empty())
        device.path = address;
    return device;
}

void addGids(Port& port, const std::vector<Gid>& gids, bool whole) {
    std::map<int, Gid> before;
    for (const Gid& gid : items(port.gids))
        before[gid.index] = gid;
    std::map<int, Gid> table = whole ? std::map<int, Gid>() : before;
    for (const Gid& gid : gids) {
        const auto old = before.find(gid.index);
        Gid entry = old != before.end() && old->second.value == gid.value ? old->second : gid;
        learn(entry.type, gid.type);
        learn(entry.netdev, gid.netdev);
        table[gid.index] = entry;
    }
    port.gidsPartial = !whole && (!port.gids || port.gidsPartial);
    port.gids.emplace();
    for (const auto& [index, gid] : table)
        if (!gid.value.isZero())
            port.gids->push_back(gid);
}

std::optional<std::string> pciAddressOf(std::string_view text) {
    static const Pattern address(R"(^(?:([[:xdigit:]]{4,8}):)?([[:xdigit:]]{2}:[[:xdigit:]]{2}\.[0-7])$)");
    const auto found = address.find(text);
    if (!found)
        return std::nullopt;
    return fmt::format("{:04x}:{}", parseNumber<unsigned>((*found)[0], 16).value_or(0), lower((*found)[1]));
}

std::optional<std::string> hexId(std::string_view text, int digits) {
    const auto value = parseNumber<unsigned>(text.substr(text.starts_with("0x") ? 2 : 0), 16);
    if (!value)
        return std::nullopt;
    std::string id = fmt::format("{:0{}x}", *value, digits);
    return std::ssize(id) == digits ? std::optional(id) : std::nullopt;
}

std::optional<std::string> guidOf(std::string_view text) {
    const std::string digits = lower(replaceAll(text.substr(text.starts_with("0x") ? 2 : 0), ":", ""));
    if (digits.size() != 16 || !parseNumber<std::uint64_t>(digits, 16))
        return std::nullopt;
    return join({digits.substr(0, 4), digits.substr(4, 4), digits.substr(8, 4), digits.substr(12)}, ":");
}

std::optional<PortState> portStateOf(std::string_view text) {
    const std::string word = replaceAll(upper(stateWord(text)), "PORT_", "");
    return word == "INITIALIZING" ? PortState::Init : parseEnum<PortState>(word);
}

std::optional<std::string> physicalStateOf(std::string_view text) {
    const std::string word = replaceAll(stateWord(text), "_", "");
    for (const char* name :
         {"Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp", "LinkErrorRecovery"})
        if (equalIgnoringCase(word, name))
            return name;
    return std::nullopt;
}

std::optional<LinkLayer> linkLayerOf(std::string_view text) {
    if (text == "IB")
        return LinkLayer::InfiniBand;
    return text == "Unspecified" ? LinkLayer::Unspecified : parseEnum<LinkLayer>(text);
}

std::optional<int> portNumberOf(std::string_view text) {
    const auto number = parseNumber(text);
    return number && *number >= 1 && *number <= 255 ? number : std::nullopt;
}

void setAdapterType(Hca& hca, std::string_view type) {
    const auto id = upper(type).starts_with("MT") ? parseNumber<std::uint16_t>(type.substr(2)) : std::nullopt;
    if (!id)
        return;
    hca.vendor = "15b3";
    hca.device = fmt::format("{:04x}", *id);
}

} // namespace weft::paste
