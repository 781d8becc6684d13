#include "probe/LldpText.h"

#include "base/Json.h"
#include "probe/Readers.h"
#include "snapshot/Switches.h"

#include <re2/re2.h>

namespace weft::probe {
namespace {

constexpr std::string_view unknownTlv = "unknown-tlvs.unknown-tlv";

// lldpd writes one thing as itself and several as a list; `json0` always writes a list.
std::vector<const Json*> lldpItems(const Json& parent, const char* key) {
    std::vector<const Json*> found;
    const auto member = parent.is_object() ? parent.find(key) : parent.end();
    if (member != parent.end() && member->is_array())
        for (const Json& item : *member)
            found.push_back(&item);
    else if (member != parent.end())
        found.push_back(&*member);
    return found;
}

const Json& lldpItem(const Json& parent, const char* key) {
    static const Json none;
    const auto found = lldpItems(parent, key);
    return found.empty() ? none : *found.front();
}

std::string lldpValue(const Json& parent, const char* key) {
    const Json& item = lldpItem(parent, key);
    const Json& value = item.is_object() ? lldpItem(item, "value") : item;
    return value.is_string() ? value.get<std::string>() : value.is_primitive() && !value.is_null() ? value.dump() : "";
}

// `json` makes a thing's name the key above it, and `json0` a member.
std::pair<std::string, const Json*> namedInLldp(const Json& item) {
    if (item.is_object() && item.size() == 1 && !item.contains("id"))
        return {item.begin().key(), &item.front()};
    return {lldpValue(item, "name"), &item};
}

} // namespace

void LldpText::readFact(std::string_view interface, std::string_view key, std::string_view value) {
    if (m_neighbours.empty() || m_neighbours.back().interface != interface || key == "via")
        m_neighbours.push_back({std::string(interface)});
    Neighbour& neighbour = m_neighbours.back();
    neighbour.facts[std::string(key)] = trim(value);
    // IEEE 802.1Qaz: the second byte of the PFC TLV has a bit for each priority.
    const auto bytes = split(trim(value), ',');
    const auto bits = bytes.size() == 2 ? parseNumber<unsigned>(bytes[1], 16) : std::nullopt;
    if (key != unknownTlv || !bits || upper(neighbour.facts[std::string(key) + ".oui"]) != "00,80,C2" ||
        neighbour.facts[std::string(key) + ".subtype"] != "11")
        return;
    neighbour.pfcPriorities.emplace();
    for (unsigned priority = 0; priority < 8; ++priority)
        if ((*bits >> priority & 1U) != 0)
            neighbour.pfcPriorities->push_back(static_cast<int>(priority));
}

bool LldpText::readLine(std::string_view line) {
    static const RE2 fact(
        R"(lldp\.(\S+?)\.((?:via|rid|age|chassis|port|vlan|ppvid|pi|lldp-med|unknown-tlvs)\b[^=]*)=(.*))", RE2::Latin1);
    std::string interface, key, value;
    if (line.starts_with("lldp.") && RE2::FullMatch(line, fact, &interface, &key, &value)) {
        readFact(interface, key, value);
        m_lastKey = key;
        return true;
    }
    // A switch's description may run over several lines.
    return m_lastKey == "chassis.descr" || readPlainLine(line);
}

bool LldpText::readPlainLine(std::string_view line) {
    static const RE2 heading(R"(Interface:\s+([^\s,]+), via: (\w+).*)", RE2::Latin1);
    static const RE2 id(R"((Chassis|Port)ID:\s+(\w+) +(.*))", RE2::Latin1);
    static const RE2 capability(R"(Capability:\s+(\w+), (\w+))", RE2::Latin1);
    static const RE2 tlv(R"(TLV:\s+OUI: (\S+), SubType: (\d+), Len: \d+ +(\S+))", RE2::Latin1);
    static constexpr std::pair<std::string_view, std::string_view> labels[] = {
        {"SysName:", "chassis.name"}, {"PortDescr:", "port.descr"}, {"MFS:", "port.mfs"}};
    std::string first, second, third;
    if (line.starts_with("Interface:") && RE2::FullMatch(line, heading, &first, &second)) {
        readFact(first, "via", second);
        return m_isPlain = true;
    }
    if (line == "LLDP neighbors:" || (line.size() > 70 && line.find_first_not_of('-') == std::string_view::npos)) {
        m_isPlain = false;
        return true;
    }
    if (!m_isPlain)
        return false;
    const std::string interface = m_neighbours.back().interface;
    if (RE2::FullMatch(line, id, &first, &second, &third)) {
        readFact(interface, lower(first) + "." + second, third);
    } else if (RE2::FullMatch(line, capability, &first, &second)) {
        readFact(interface, "chassis." + first + ".enabled", second);
    } else if (RE2::FullMatch(line, tlv, &first, &second, &third)) {
        readFact(interface, std::string(unknownTlv) + ".oui", first);
        readFact(interface, std::string(unknownTlv) + ".subtype", second);
        readFact(interface, unknownTlv, third);
    }
    for (const auto& [label, key] : labels)
        if (line.starts_with(label))
            readFact(interface, key, line.substr(label.size()));
    return true;
}

bool LldpText::readJson(std::string_view text) {
    constexpr int deepest = 32;
    const Json document = Json::parse(text, [](int depth, auto, Json&) { return depth < deepest; }, false);
    for (const Json* item : lldpItems(lldpItem(document, "lldp"), "interface")) {
        const auto [interface, facts] = namedInLldp(*item);
        const auto [name, chassis] = namedInLldp(lldpItem(*facts, "chassis"));
        const Json& port = lldpItem(*facts, "port");
        readFact(interface, "via", "");
        readFact(interface, "chassis.name", name);
        for (const auto& [owner, part] : {std::pair("chassis.", chassis), std::pair("port.", &port)})
            readFact(interface, owner + lldpValue(lldpItem(*part, "id"), "type"), lldpValue(*part, "id"));
        for (const Json* one : lldpItems(*chassis, "capability"))
            readFact(interface, "chassis." + lldpValue(*one, "type") + ".enabled",
                     lldpValue(*one, "enabled") == "true" ? "on" : "off");
        for (const char* key : {"descr", "mfs"})
            readFact(interface, std::string("port.") + key, lldpValue(port, key));
        for (const Json* one : lldpItems(lldpItem(*facts, "unknown-tlvs"), "unknown-tlv")) {
            for (const char* key : {"oui", "subtype"})
                readFact(interface, join({std::string(unknownTlv), key}, "."), lldpValue(*one, key));
            readFact(interface, unknownTlv, lldpValue(*one, "value"));
        }
    }
    return document.is_object() && document.contains("lldp");
}

// A server that is cabled straight to this one, and a card's own agent, say that they forward nothing.
std::optional<Peer> LldpText::peerOf(const Neighbour& neighbour) {
    const auto firstOf = [&](std::initializer_list<std::string_view> keys) {
        for (const std::string_view key : keys)
            if (const auto found = neighbour.facts.find(key); found != neighbour.facts.end() && !found->second.empty())
                return found->second;
        return std::string();
    };
    const bool forwards = firstOf({"chassis.Bridge.enabled"}) == "on" || firstOf({"chassis.Router.enabled"}) == "on";
    const std::string chassis = firstOf({"chassis.mac", "chassis.local", "chassis.ip", "chassis.ifname"});
    const std::string name = plainSwitchName(firstOf({"chassis.name"}));
    const std::string description = firstOf({"port.descr"});
    // Some switches give a port's MAC address or index as its id, and its name as its description.
    std::string port = firstOf({"port.ifname", "port.ifalias", "port.local"});
    if ((port.empty() || parseNumber(port)) && !description.empty() && !hasText(description, " "))
        port = description;
    if ((!forwards && (name.empty() || firstOf({"chassis.Station.enabled"}) == "on")) || (name + chassis).empty())
        return std::nullopt;
    const auto frame = parseNumber(firstOf({"port.mfs"}));
    return Peer{name.empty() ? "switch-" + plainSwitchName(replaceAll(chassis, ":", "")) : name,
                port.empty() ? firstOf({"port.mac"}) : port, chassis.empty() ? std::nullopt : std::optional(chassis),
                frame >= 1500 ? frame : std::nullopt, neighbour.pfcPriorities};
}

std::map<std::string, Peer> LldpText::peers() const {
    // After a cable has moved, the old neighbour is listed first until its time runs out.
    std::map<std::string, Peer> found;
    for (const Neighbour& neighbour : m_neighbours)
        if (auto peer = peerOf(neighbour); peer && !neighbour.interface.empty())
            found[neighbour.interface] = std::move(*peer);
    return found;
}

void readNeighbours(const Capture& capture, Node& node) {
    LldpText text;
    for (const std::string_view line : capture.lines("lldp"))
        text.readLine(line);
    for (auto& [interface, peer] : text.peers())
        if (Netdev* netdev = netdevToFill(node, interface))
            netdev->peer = std::move(peer);
    const auto hasRoce = [](const Hca& hca) {
        return std::ranges::count(hca.ports, LinkLayer::Ethernet, &Port::linkLayer) > 0;
    };
    if (!capture.section("lldp") && std::ranges::any_of(items(node.hcas), hasRoce))
        node.unknown["peer"] = capture.whyMissing("lldp", "lldpctl") +
                               (capture.attempt("lldp") ? "; it needs `lldpd` running, and its group or --sudo" : "");
}

} // namespace weft::probe
