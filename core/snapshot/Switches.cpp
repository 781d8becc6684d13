#include "snapshot/Switches.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>
#include <unordered_set>

namespace weft {
namespace {

bool isScanned(const Switch& one) { return one.linkLayer != LinkLayer::Ethernet; }

std::optional<std::uint64_t> guidNumber(std::string_view guid) {
    std::string digits(guid.substr(guid.starts_with("0x") ? 2 : 0));
    std::erase(digits, ':');
    const auto number = parseNumber<std::uint64_t>(digits, 16);
    return number == 0U ? std::nullopt : number;
}

// Those that the scan shows again, and all that are cabled to them.
std::set<std::string> switchesReplacedBy(const std::vector<Switch>& scan, const std::vector<Switch>& known) {
    std::unordered_set<std::string_view> guids;
    std::unordered_map<std::string_view, const Switch*> scanned;
    for (const Switch& one : known.empty() ? std::span<const Switch>() : scan) {
        scanned[one.name] = &one;
        if (one.guid)
            guids.insert(*one.guid);
        for (const SwitchPort& port : one.ports)
            if (port.guid)
                guids.insert(*port.guid);
    }
    const auto isSeenAgain = [&guids](const auto& part) { return part.guid && guids.contains(*part.guid); };
    std::unordered_map<std::string_view, const Switch*> byName;
    std::vector<const Switch*> open;
    for (const Switch& one : known) {
        byName[one.name] = &one;
        const auto namesake = scanned.find(one.name);
        if (isSeenAgain(one) || std::ranges::any_of(one.ports, isSeenAgain) ||
            (namesake != scanned.end() && isScanned(one) && !(one.guid && namesake->second->guid)))
            open.push_back(&one);
    }
    std::set<std::string> replaced;
    while (!open.empty()) {
        const Switch* one = open.back();
        open.pop_back();
        if (replaced.insert(one->name).second)
            for (const SwitchPort& port : one->ports)
                if (const auto far = port.toSwitch ? byName.find(*port.toSwitch) : byName.end(); far != byName.end())
                    open.push_back(far->second);
    }
    return replaced;
}

// Two subnets may each have a `leaf-1`.
void renameNamesakes(std::vector<Switch>& scan, const std::vector<Switch>& known) {
    std::set<std::string_view> taken;
    for (const Switch& one : known)
        if (isScanned(one))
            taken.insert(one.name);
    std::map<std::string, std::string> renamed;
    for (Switch& one : scan)
        if (taken.contains(one.name))
            one.name = renamed[one.name] =
                one.name + "-" + plainSwitchName(replaceAll(one.guid.value_or("2"), ":", ""));
    for (Switch& one : scan)
        for (SwitchPort& port : one.ports)
            if (port.toSwitch && renamed.contains(*port.toSwitch))
                port.toSwitch = renamed.at(*port.toSwitch);
}

class SwitchJoiner {
public:
    explicit SwitchJoiner(Cluster& cluster) : m_cluster(cluster) {
        forEachKnownNode(cluster, [this](Node& node) { index(node); });
        forEachKnownNode(cluster, [this](Node& node) { m_byName.try_emplace(lower(node.jobName()), &node); });
    }

    void joinScans() {
        for (Switch& one : *m_cluster.switches)
            for (SwitchPort& port : one.ports)
                if (!port.toSwitch)
                    joinAdapter(one.name, port);
    }

    // From the factory, all switches of a make have one name.
    void addNeighbours() {
        std::map<std::string, std::set<std::string>> chassisByName;
        for (const Switch& one : *m_cluster.switches)
            chassisByName[one.name].insert("scanned");
        forEachKnownNode(m_cluster, [&](const Node& node) {
            for (const Netdev& netdev : items(node.netdevs))
                if (netdev.peer && netdev.peer->chassis)
                    chassisByName[netdev.peer->switchName].insert(*netdev.peer->chassis);
        });
        std::map<std::string, Switch> switches;
        forEachKnownNode(m_cluster, [&](Node& node) {
            for (const Netdev& netdev : items(node.netdevs)) {
                if (!netdev.peer || nodeNamed(netdev.peer->switchName)) // a cable between two nodes
                    continue;
                std::string name = netdev.peer->switchName;
                if (netdev.peer->chassis && chassisByName[name].size() > 1)
                    name += "-" + plainSwitchName(replaceAll(*netdev.peer->chassis, ":", ""));
                switches[name].ports.push_back({.name = netdev.peer->port, .host = node.name, .device = netdev.name});
                givePeer(node, netdev, name);
            }
        });
        for (auto& [name, one] : switches) {
            one.name = name;
            one.linkLayer = LinkLayer::Ethernet;
            one.portsPartial = true;
            std::ranges::stable_sort(one.ports, naturalLess, &SwitchPort::name);
            m_cluster.switches->push_back(std::move(one));
        }
    }

private:
    struct Adapter {
        Node* node = nullptr;
        Hca* hca = nullptr;
    };

    // One that several nodes have, as guests may, names none.
    void indexGuid(std::uint64_t guid, Adapter adapter) {
        if (Adapter& known = m_byGuid.try_emplace(guid, adapter).first->second; known.node != adapter.node)
            known = {};
    }

    void index(Node& node) {
        m_byName[lower(node.name)] = &node;
        for (Hca& hca : node.hcas ? std::span(*node.hcas) : std::span<Hca>()) {
            for (Port& port : hca.ports) {
                port.peer.reset();
                if (port.linkLayer == LinkLayer::Ethernet)
                    continue;
                if (const auto guid = guidNumber(hca.guid.value_or("")))
                    indexGuid(*guid, {&node, &hca});
                // A port's first GID ends in its own GUID.
                if (const Gid* gid = port.gid(0)) {
                    std::uint64_t guid = 0;
                    for (const std::uint8_t byte : std::span(gid->value.bytes).subspan(8))
                        guid = guid << 8U | byte;
                    indexGuid(guid, {&node, &hca});
                }
            }
        }
    }

    Node* nodeNamed(const std::string& name) const {
        auto found = m_byName.find(lower(name));
        if (found == m_byName.end())
            found = m_byName.find(lower(name.substr(0, name.find('.'))));
        return found == m_byName.end() ? nullptr : found->second;
    }

    // A description is set at boot, and outlives a change of the host's name or a move of the card.
    Adapter adapterAt(const SwitchPort& port, int number) const {
        const std::uint64_t guid = guidNumber(port.guid.value_or("")).value_or(0);
        if (const auto found = m_byGuid.find(guid); guid != 0 && found != m_byGuid.end() && found->second.hca)
            return found->second;
        Node* node = port.host ? nodeNamed(*port.host) : nullptr;
        if (Hca* hca = node && port.device ? const_cast<Hca*>(node->hca(*port.device)) : nullptr)
            return {node, hca};
        // Older cards number their ports' GUIDs on from their own.
        const auto card = m_byGuid.find(guid - static_cast<std::uint64_t>(number));
        const bool isItsCard = card != m_byGuid.end() && card->second.hca &&
                               (!port.host || card->second.node == node) && card->second.hca->ports.size() > 1;
        return isItsCard ? card->second : Adapter{node};
    }

    void joinAdapter(const std::string& switchName, SwitchPort& far) const {
        const int number = parseNumber(far.farPort.value_or("1")).value_or(1);
        const auto [node, hca] = adapterAt(far, number);
        if (node)
            far.host = node->name;
        if (!hca)
            return;
        far.device = hca->name;
        for (Port& port : hca->ports)
            if (port.number == number || hca->ports.size() == 1)
                port.peer = Peer{switchName, far.name};
    }

    static void givePeer(Node& node, const Netdev& netdev, const std::string& switchName) {
        for (Hca& hca : node.hcas ? std::span(*node.hcas) : std::span<Hca>())
            for (Port& port : hca.ports)
                if (const Netdev* own = node.netdevOf(port);
                    own == &netdev ||
                    (own && !port.peer && own->kind == NetdevKind::Bond && netdev.master == own->name))
                    port.peer = Peer{switchName, netdev.peer->port};
    }

    Cluster& m_cluster;
    std::unordered_map<std::string, Node*> m_byName;
    std::unordered_map<std::uint64_t, Adapter> m_byGuid;
};

} // namespace

void addScan(Cluster& cluster, std::vector<Switch> scan) {
    std::erase_if(scan, std::not_fn(isScanned));
    if (scan.empty())
        return;
    std::vector<Switch>& known = cluster.switches ? *cluster.switches : cluster.switches.emplace();
    const std::set<std::string> replaced = switchesReplacedBy(scan, known);
    const auto isReplaced = [&replaced](const Switch& one) { return replaced.contains(one.name); };
    std::optional<std::string> newest;
    for (const Switch& one : scan)
        newest = std::max(newest, one.seenAt);
    if (newest && std::ranges::any_of(known, [&](const Switch& one) { return isReplaced(one) && one.seenAt > newest; }))
        return;
    std::erase_if(known, isReplaced);
    renameNamesakes(scan, known);
    std::ranges::move(scan, std::back_inserter(known));
}

void takeCabling(Cluster& cluster, const Cluster& later) {
    if (later.switches)
        addScan(cluster, *later.switches);
    if (later.cablingPlan)
        cluster.cablingPlan = later.cablingPlan;
}

void joinSwitches(Cluster& cluster) {
    bool hasNeighbours = false;
    forEachKnownNode(cluster, [&](const Node& node) {
        hasNeighbours = hasNeighbours || std::ranges::any_of(items(node.netdevs),
                                                             [](const Netdev& one) { return one.peer.has_value(); });
    });
    if (!cluster.switches && !hasNeighbours)
        return;
    std::erase_if(cluster.switches ? *cluster.switches : cluster.switches.emplace(), std::not_fn(isScanned));
    SwitchJoiner joiner(cluster);
    joiner.joinScans();
    joiner.addNeighbours();
    std::ranges::sort(*cluster.switches, naturalLess, &Switch::name);
    if (cluster.switches->empty())
        cluster.switches.reset();
}

Names addHostsOfScans(Cluster& cluster) {
    if (std::ranges::any_of(cluster.nodes, [](const Node& node) { return node.hcas || node.netdevs || node.gpus; }))
        return {};
    std::set<std::string> known;
    for (const Node& node : cluster.nodes)
        known.insert(node.name);
    for (const UnreachableNode& node : cluster.unreachable)
        known.insert(node.name);
    Names added;
    for (const Switch& one : items(cluster.switches))
        for (const SwitchPort& port : one.ports)
            if (port.host && known.insert(*port.host).second)
                added.push_back(*port.host);
    sortUnique(added);
    for (const std::string& name : added)
        cluster.nodes.push_back({.name = name, .seen = {.via = "import"}});
    return added;
}

std::string plainSwitchName(std::string_view name) {
    std::string plain;
    for (const char c : name) {
        if ((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_')
            plain += c;
        else if (!plain.empty() && (c == '.' || c == '-' || plain.back() != '-'))
            plain += c == '.' ? '.' : '-';
    }
    return plain.substr(0, plain.find_last_not_of(".-") + 1);
}

} // namespace weft
