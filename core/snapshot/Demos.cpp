#include "snapshot/Demos.h"

#include "model/Embedded.h"
#include "model/HostRange.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

// A demo is a blueprint of one node, repeated for each of its hosts; resources/demos/README.md has the keys.
namespace weft {
namespace {

constexpr std::string_view demoFolder = "resources/demos/";

// Maps searched in order, so that a fault overrides a NIC and a NIC the defaults.
class Overrides {
public:
    explicit Overrides(std::vector<YAML::Node> layers) : m_layers(std::move(layers)) {}

    template <class T> std::optional<T> find(const char* key) const {
        for (const YAML::Node& layer : m_layers)
            if (layer && layer.IsMap() && layer[key])
                return layer[key].as<T>();
        return std::nullopt;
    }
    template <class T> T get(const char* key, const T& fallback) const { return find<T>(key).value_or(fallback); }
    std::string text(const char* key, const char* fallback = "") const { return get<std::string>(key, fallback); }

private:
    std::vector<YAML::Node> m_layers;
};

YAML::Node childOf(const YAML::Node& parent, const std::string& key) {
    return parent && parent.IsMap() && parent[key] ? parent[key] : YAML::Node();
}

class DemoNodeBuilder {
public:
    DemoNodeBuilder(const YAML::Node& blueprint, const std::string& name, int index)
        : m_blueprint(blueprint), m_faults(childOf(childOf(blueprint, "faults"), name)), m_facts({m_faults, blueprint}),
          m_index(index) {
        m_node.name = name;
    }

    Node build() && {
        addSystemFacts();
        addNetdev(Overrides({YAML::Load("{netdev: lo, address: 127.0.0.1/8, mtu: 65536, kind: loopback}")}));
        for (const YAML::Node& netdev : childOf(m_blueprint, "netdevs"))
            addNetdev(Overrides({childOf(m_faults, netdev["netdev"].as<std::string>()), netdev}));
        for (const YAML::Node& slot : childOf(m_blueprint, "slots"))
            addSlot(slot);
        linkGpus();
        return std::move(m_node);
    }

private:
    void addSystemFacts() {
        m_node.hostname = m_node.name;
        m_node.seen.in = Place::Host;
        m_node.netdevs.emplace();
        m_node.routes.emplace();
        m_node.routingRules.emplace();
        m_node.hcas.emplace();
        m_node.gpus.emplace();
        m_node.pci.emplace();
        m_node.configFiles.emplace();
        m_node.rdmaDeviceFiles.emplace();
        m_node.modules = m_facts.get<Names>("modules", {});
        m_node.dmabuf = m_facts.find<bool>("dmabuf");
        m_node.iommu = m_facts.text("iommu", "passthrough");
        m_node.virtualMachine = m_facts.get("virtual_machine", false);
        m_node.cpuVendor = m_facts.text("cpu_vendor", "GenuineIntel");
        m_node.cpuCount = m_facts.get("cpu_count", 112);
        m_node.memlockKib = m_node.memlockHardKib = m_facts.get<std::int64_t>("memlock_kib", unlimited);
        m_node.shmKib = std::int64_t{512} << 20U;
        m_node.dmi = m_facts.get("dmi", m_node.dmi);
        m_node.labels = m_facts.get("labels", m_node.labels);
        m_node.sysctls = m_facts.get("sysctls", m_node.sysctls);
        m_node.allocatable = m_facts.find<std::map<std::string, std::string>>("allocatable");
        for (const auto& [path, text] : m_facts.get<std::map<std::string, std::string>>("config_files", {}))
            m_node.configFiles->push_back({path, text});
        m_node.libraries.emplace();
        for (const YAML::Node& library : childOf(m_blueprint, "libraries")) {
            const Overrides facts({library});
            m_node.libraries->push_back(
                {facts.text("name"), facts.find<std::string>("path"), facts.find<std::string>("version")});
        }
    }

    std::optional<Prefix> address(const Overrides& facts, const char* key) const {
        const int perRack = m_facts.get("nodes_per_rack", 200);
        const auto pattern = replaceAll(facts.text(key), "{host}", std::to_string(11 + m_index));
        return Prefix::parse(replaceAll(pattern, "{rack}", std::to_string(1 + m_index / perRack)));
    }

    Netdev& addNetdev(const Overrides& facts) {
        const bool up = facts.text("state", "ACTIVE") == "ACTIVE";
        Netdev& netdev = m_node.netdevs->emplace_back(Netdev{
            .name = facts.text("netdev"),
            .up = up,
            .mtu = facts.get("mtu", 1500),
            .addresses = std::vector<Prefix>(),
            .defaultRoute = facts.get("default_route", false),
            .kind = parseEnum<NetdevKind>(facts.text("kind", facts.text("link", "ethernet").c_str())),
            .speed = facts.find<double>("rate"),
        });
        if (const auto own = address(facts, "address"); own && up) {
            netdev.addresses->push_back(*own);
            if (netdev.kind != NetdevKind::Loopback)
                m_node.routes->push_back({.to = own->network(), .netdev = netdev.name});
            Address gateway = own->network().address;
            gateway.bytes.back() = 1;
            const auto routed = *netdev.defaultRoute ? Prefix::parse("0.0.0.0/0") : address(facts, "routed");
            if (routed)
                m_node.routes->push_back({.to = *routed, .via = gateway, .netdev = netdev.name});
        }
        if (const auto pfc = facts.find<std::vector<int>>("pfc")) {
            netdev.qos = Qos{facts.text("trust", "dscp"), std::vector<int>(), pfc, pfc};
            for (int dscp = 0; dscp < 64; ++dscp)
                netdev.qos->dscpPriority->push_back(dscp / 8);
        }
        return netdev;
    }

    // Returns its path. `id` is vendor:device.
    std::string addPciDevice(const std::string& parent, const std::string& address, const std::string& id,
                             const char* pciClass, int numa) {
        const std::string path = parent + "/" + address;
        const bool isBridge = std::string_view(pciClass) == "060400";
        if (!m_node.pciDevice(address)) {
            const auto speed = m_facts.text("pcie_speed", "32.0") + " GT/s PCIe";
            m_node.pci->push_back({
                .path = path,
                .pciClass = pciClass,
                .vendor = id.substr(0, 4),
                .device = id.substr(5),
                .numaNode = numa,
                .maxLinkSpeed = speed,
                .maxLinkWidth = 16,
                .linkSpeed = speed,
                .linkWidth = 16,
                .acsRedirects = isBridge ? std::optional(m_facts.get("acs", false)) : std::nullopt,
            });
        }
        return m_node.pciDevice(address)->path;
    }

    // A root port and what hangs from it: one card, or a switch with several.
    void addSlot(const YAML::Node& slot) {
        const int numa = slot["numa"].as<int>();
        const auto addBridge = [&](const std::string& parent, const std::string& address, const char* id) {
            return addPciDevice(parent, address, id, "060400", numa);
        };
        const auto root = slot["root"].as<std::string>();
        const auto bus = [&](int step) { return fmt::format("0000:{:02x}", *parseNumber(root, 16) + step); };
        const bool isFlat = m_facts.get("flat_pci", false);
        const char* rootId = m_node.cpuVendor == "AuthenticAMD" ? "1022:14ab" : "8086:352a";
        std::string top = isFlat ? "" : addBridge("pci" + bus(0), bus(0) + ":01.0", rootId);
        const bool hasSwitch = !isFlat && Overrides({slot}).get("switch", true);
        if (hasSwitch)
            top = addBridge(top, bus(1) + ":00.0", "1000:c030");

        int downstreamPorts = 0;
        const auto addCard = [&](const std::string& place, const std::string& id, const char* pciClass) {
            const std::string address = place.size() > 7 ? place : "0000:" + place;
            downstreamPorts += address.ends_with(".0") ? 1 : 0;
            const auto port = fmt::format("{}:{:02x}.0", bus(2), downstreamPorts - 1);
            const auto parent = isFlat      ? "pci" + address.substr(0, 7)
                                : hasSwitch ? addBridge(top, port, "1000:c030")
                                            : top;
            addPciDevice(parent, address, id, pciClass, numa);
            return address;
        };
        for (const YAML::Node& nic : childOf(slot, "nics")) {
            const Overrides own({nic});
            const Overrides facts({childOf(m_faults, own.text("name", own.text("netdev").c_str())), nic,
                                   childOf(m_blueprint, own.text("like", "rail"))});
            const char* pciClass = facts.text("link") == "InfiniBand" ? "020700" : "020000";
            addNic(facts, addCard(facts.text("pci"), facts.text("id"), pciClass), numa);
        }
        const Overrides gpu({childOf(m_blueprint, "gpu")});
        for (const YAML::Node& place : childOf(slot, "gpus")) {
            const auto id = gpu.text("id");
            m_node.gpus->push_back({
                .pci = addCard(place.as<std::string>(), id, id.starts_with("1002") ? "038000" : "030200"),
                .vendor = id.substr(0, 4),
                .device = id.substr(5),
                .model = gpu.text("model"),
                .sm = gpu.find<int>("sm"),
                .numaNode = numa,
            });
        }
    }

    void addNic(const Overrides& facts, const std::string& pci, int numa) {
        m_node.pci->back().linkWidth = facts.get("width", 16);
        const auto netdev = facts.find<std::string>("netdev");
        if (netdev)
            addNetdev(facts).pci = pci;
        const auto name = facts.find<std::string>("name");
        if (!name)
            return;
        Port port{
            .state = parseEnum<PortState>(facts.text("state", "ACTIVE")),
            .linkLayer = parseEnum<LinkLayer>(facts.text("link", "Ethernet")),
            .rate = facts.find<double>("rate"),
            .netdev = netdev,
            .gidSlots = 256,
        };
        port.physicalState = port.state == PortState::Down ? "Polling" : "LinkUp";
        port.activeMtu = port.linkLayer == LinkLayer::Ethernet && facts.get("mtu", 1500) < 4200 ? 1024 : 4096;
        port.counters = {{"link_downed", facts.get("link_downed", 0)}, {"symbol_error", 0}};
        addGids(facts, port);
        m_node.rdmaDeviceFiles->push_back(fmt::format("uverbs{}", m_node.hcas->size()));
        m_node.hcas->push_back({
            .name = *name,
            .pci = pci,
            .vendor = m_node.pci->back().vendor,
            .device = m_node.pci->back().device,
            .driver = facts.text("driver", "mlx5_core"),
            .firmware = facts.text("fw", "28.39.1002"),
            .numaNode = numa,
            .canOpen = true,
            .ports = {std::move(port)},
        });
    }

    void addGids(const Overrides& facts, Port& port) const {
        const auto linkLocal =
            Prefix::parse(fmt::format("fe80::a288:c2ff:fe{:02x}:{:x}", m_node.hcas->size(), m_index + 1));
        auto& gids = port.gids.emplace();
        if (port.linkLayer != LinkLayer::Ethernet) {
            gids.push_back({0, linkLocal->address, GidType::V1, ""});
            return;
        }
        const bool up = port.state == PortState::Active;
        for (const auto& own : {linkLocal, address(facts, "extra_gid"), up ? address(facts, "address") : std::nullopt})
            for (const GidType type : {GidType::V1, GidType::V2})
                if (own)
                    gids.push_back({static_cast<int>(gids.size()), own->address, type, port.netdev});
    }

    void linkGpus() {
        const Overrides facts({childOf(m_blueprint, "gpu")});
        for (Gpu& gpu : *m_node.gpus) {
            auto& links = gpu.nvlinks.emplace();
            if (const auto count = facts.find<int>("nvswitch_links"))
                links["nvswitch"] = *count;
            for (const Gpu& peer : *m_node.gpus)
                if (const auto count = facts.find<int>("peer_links"); count && &peer != &gpu)
                    links[*peer.pci] = *count;
        }
    }

    const YAML::Node& m_blueprint;
    YAML::Node m_faults;
    Overrides m_facts;
    int m_index;
    Node m_node;
};

std::vector<NetworkAttachment> macvlansOnRails(const YAML::Node& blueprint, const std::string& inNamespace) {
    std::vector<NetworkAttachment> attachments;
    for (const YAML::Node& slot : childOf(blueprint, "slots"))
        for (const YAML::Node& nic : childOf(slot, "nics"))
            if (const auto netdev = Overrides({nic}).find<std::string>("netdev"); netdev && !nic["like"])
                attachments.push_back({*netdev + "-macvlan", inNamespace, "macvlan", netdev});
    return attachments;
}

std::optional<YAML::Node> demoBlueprint(std::string_view name) {
    const auto text = embedded(fmt::format("{}{}.yaml", demoFolder, name));
    if (!text)
        return std::nullopt;
    YAML::Node blueprint = YAML::Load(std::string(*text));
    if (const auto base = childOf(blueprint, "extends"); base.IsScalar()) {
        const YAML::Node inherited = demoBlueprint(base.Scalar()).value();
        for (const auto& entry : inherited)
            if (!blueprint[entry.first.Scalar()])
                blueprint[entry.first.Scalar()] = entry.second;
    }
    return blueprint;
}

void plantFault(YAML::Node& blueprint, const DemoFault& fault) {
    YAML::Node host = blueprint["faults"][fault.host];
    YAML::Node place = fault.device.empty() ? host : host[fault.device];
    place[fault.key] = YAML::Load(fault.value);
}

} // namespace

std::vector<Demo> demos() {
    std::vector<Demo> found;
    for (const EmbeddedFile& file : embeddedUnder(demoFolder)) {
        if (!file.path.ends_with(".yaml"))
            continue;
        const auto name = file.path.substr(demoFolder.size(), file.path.rfind('.') - demoFolder.size());
        found.push_back({std::string(name), childOf(demoBlueprint(name).value(), "description").Scalar()});
    }
    std::ranges::sort(found, {}, &Demo::name);
    return found;
}

Result<Cluster> demoCluster(std::string_view name, const DemoVariation& variation) {
    auto blueprint = demoBlueprint(name);
    if (!blueprint) {
        Names names;
        for (const Demo& demo : demos())
            names.push_back(demo.name);
        return fail(fmt::format("no demo cluster is named {}; there are {}", quote(name), quotedList(names, 100)));
    }
    for (const DemoFault& fault : variation.faults)
        plantFault(*blueprint, fault);
    const Overrides facts({*blueprint});
    Cluster cluster{.name = std::string(name), .description = facts.text("description"), .synthetic = true};
    const Names hosts = variation.hosts.empty() ? expandHosts(facts.text("hosts")).value() : variation.hosts;
    for (const std::string& host : hosts)
        cluster.nodes.push_back(DemoNodeBuilder(*blueprint, host, static_cast<int>(cluster.nodes.size())).build());
    if (const auto inNamespace = facts.find<std::string>("macvlan_namespace"))
        cluster.networkAttachments = macvlansOnRails(*blueprint, *inNamespace);
    return cluster;
}

} // namespace weft
