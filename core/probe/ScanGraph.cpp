#include "probe/ScanGraph.h"

#include "base/Words.h"
#include "snapshot/Switches.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>
#include <unordered_set>

namespace weft::probe {
namespace {

std::optional<std::string> scannedGuidText(std::uint64_t guid) {
    const auto part = [guid](unsigned shift) { return (guid >> shift) & 0xffffU; };
    return guid == 0 ? std::nullopt
                     : std::optional(fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", part(48), part(32), part(16), part(0)));
}

// A managed switch says "MF0;NAME:MODEL/U1", and a chip of a director "MF0;NAME:MODEL/L03/U2".
Switch switchDescribedAs(const ScannedEnd& end) {
    Switch one{.guid = scannedGuidText(end.guid), .linkLayer = LinkLayer::InfiniBand};
    const std::string_view text = end.description;
    if (const std::size_t colon = text.rfind(':'); text.starts_with("MF0;") && colon != std::string_view::npos) {
        std::string_view place = text.substr(colon + 1);
        place.remove_suffix(place.ends_with("/U1") ? 3 : 0);
        const std::size_t slash = std::min(place.find('/'), place.size());
        one.name = plainSwitchName(fmt::format("{}{}", text.substr(4, colon - 4), place.substr(slash)));
        one.model = plainSwitchName(place.substr(0, slash));
    } else if (!hasText(text, "Mellanox Technologies")) {
        one.name = plainSwitchName(text);
    }
    return one;
}

// "gpu01 mlx5_0" or "gpu01 HCA-1", once a service on the host has said so. From the factory it names the card.
void describeAdapter(std::string_view description, SwitchPort& port) {
    const std::size_t blank = std::min(description.find(' '), description.size());
    const std::string_view host = description.substr(0, std::min(blank, description.find('.')));
    const std::string_view device = trim(description.substr(blank));
    const auto hasDigit = [](std::string_view word) { return word.find_first_of("0123456789") != word.npos; };
    const bool isDevice = isPlainName(device) && hasDigit(device) && !device.starts_with("ConnectX");
    if (!isPlainName(host) || host == "localhost" || !(isDevice || (device.empty() && hasDigit(host))))
        return;
    port.host = host;
    if (isDevice)
        port.device = device;
}

class SwitchBuilder {
public:
    SwitchBuilder(ScanGraph graph, FabricScan& scan) : m_graph(std::move(graph)), m_scan(scan) {}

    void build() {
        for (const ScannedEnd& end : m_graph.switches)
            add(end);
        const std::size_t described = m_ends.size();
        for (const ScannedLink& link : m_graph.links)
            enter(link);
        m_scan.isPartial = m_graph.hasGaps || m_ends.size() > described || hasOneSidedLink();
        nameSwitches();
        for (std::size_t i = 0; i < m_ends.size(); ++i) {
            m_scan.switches[i].portsPartial = m_scan.isPartial;
            for (const auto& [number, socket] : m_sockets[i])
                addPort(m_scan.switches[i], number, socket);
        }
        forgetSharedNames();
    }

private:
    struct Socket {
        const ScannedLink* link = nullptr;
        const ScannedEnd* far = nullptr;
        std::optional<std::size_t> farSwitch;
        bool isInOwnRecord = false;
        bool isInFarRecord = false;
    };
    static constexpr std::size_t several = SIZE_MAX;

    std::size_t add(const ScannedEnd& end) {
        if (const auto known = m_byGuid.find(end.guid); known != m_byGuid.end())
            return known->second;
        if (end.guid != 0)
            m_byGuid[end.guid] = m_ends.size();
        if (const auto [entry, isNew] = m_byLid.try_emplace({end.lid, end.description}, m_ends.size()); !isNew)
            entry->second = several;
        m_ends.push_back(&end);
        m_sockets.emplace_back();
        return m_ends.size() - 1;
    }

    // Nothing for an adapter. Before a subnet manager has run, a LID does not tell switches apart.
    std::optional<std::size_t> switchAt(const ScannedEnd& end) {
        constexpr int mostPortsOfAdapter = 4;
        if (end.isSwitch == false)
            return std::nullopt;
        if (const auto known = m_byGuid.find(end.guid); known != m_byGuid.end())
            return known->second;
        if (const auto known = m_byLid.find({end.lid, end.description}); end.guid == 0 && known != m_byLid.end())
            return known->second;
        const bool isSwitch =
            end.isSwitch.has_value() || end.port > mostPortsOfAdapter || end.description.starts_with("MF0;");
        return isSwitch ? std::optional(add(end)) : std::nullopt;
    }

    void enter(const ScannedLink& link) {
        const auto near = switchAt(link.near);
        const auto far = switchAt(link.far);
        if ((!near && isInsideSwitch(link.near)) || (!far && isInsideSwitch(link.far)))
            return;
        if (near == several || far == several) {
            m_graph.hasGaps = true;
            return;
        }
        m_hasAdapterRecords = m_hasAdapterRecords || !near;
        if (near) {
            Socket& socket = m_sockets[*near][link.near.port];
            if (!socket.link || link.far.guid != 0)
                socket = {&link, &link.far, far, true, socket.isInFarRecord};
            socket.isInOwnRecord = true;
        }
        if (far) {
            Socket& socket = m_sockets[*far][link.far.port];
            if (!socket.link || socket.far->guid == 0)
                socket = {&link, &link.near, near, socket.isInOwnRecord, true};
            socket.isInFarRecord = true;
        }
    }

    // A whole scan shows each cable from both ends, but `--switches-only` leaves all adapters out.
    bool hasOneSidedLink() const {
        const bool expectsAdapters = m_hasAdapterRecords || m_scan.tool == "ibnetdiscover";
        for (const auto& sockets : m_sockets)
            for (const auto& [number, socket] : sockets)
                if (!socket.isInOwnRecord || (!socket.isInFarRecord && (socket.farSwitch || expectsAdapters)))
                    return true;
        return false;
    }

    // Where SHARP does its sums.
    static bool isInsideSwitch(const ScannedEnd& end) { return hasText(end.description, "Aggregation Node"); }

    void nameSwitches() {
        std::map<std::string, int> uses;
        for (const ScannedEnd* end : m_ends)
            ++uses[m_scan.switches.emplace_back(switchDescribedAs(*end)).name];
        std::set<std::string> given;
        for (std::size_t i = 0; i < m_ends.size(); ++i) {
            std::string& name = m_scan.switches[i].name;
            if (name.empty() || uses[name] > 1)
                name = fmt::format("{}-{}", name.empty() ? "switch" : name,
                                   m_ends[i]->guid != 0 ? fmt::format("{:016x}", m_ends[i]->guid)
                                                        : fmt::format("lid{}", m_ends[i]->lid));
            while (!given.insert(name).second)
                name += fmt::format("-{}", i);
        }
    }

    void addPort(Switch& one, int number, const Socket& socket) {
        SwitchPort& port = one.ports.emplace_back(SwitchPort{
            .name = std::to_string(number), .farPort = std::to_string(socket.far->port), .lanes = socket.link->lanes});
        if (!socket.link->speed.empty())
            port.speed = socket.link->speed;
        if (socket.farSwitch) {
            port.toSwitch = m_scan.switches[*socket.farSwitch].name;
            return;
        }
        ++m_scan.adapters;
        port.guid = scannedGuidText(socket.far->guid);
        describeAdapter(socket.far->description, port);
    }

    // Machines that were never given a name all have their image's.
    void forgetSharedNames() {
        std::unordered_set<std::string> ports;
        std::unordered_set<std::string> shared;
        for (const Switch& one : m_scan.switches)
            for (const SwitchPort& port : one.ports)
                if (port.device && !ports.insert(*port.host + ' ' + *port.device + ' ' + *port.farPort).second)
                    shared.insert(*port.host);
        for (Switch& one : m_scan.switches)
            for (SwitchPort& port : one.ports)
                if (port.host && shared.contains(*port.host))
                    port.host = port.device = std::nullopt;
    }

    ScanGraph m_graph;
    FabricScan& m_scan;
    std::vector<const ScannedEnd*> m_ends;        // of each switch
    std::vector<std::map<int, Socket>> m_sockets; // of each switch, by port
    std::unordered_map<std::uint64_t, std::size_t> m_byGuid;
    std::map<std::pair<int, std::string_view>, std::size_t> m_byLid;
    bool m_hasAdapterRecords = false;
};

} // namespace

void buildSwitches(ScanGraph graph, FabricScan& scan) { SwitchBuilder(std::move(graph), scan).build(); }

} // namespace weft::probe
