#include "snapshot/DemoNode.h"

#include "catalog/Families.h"

#include <fmt/format.h>

namespace weft {
namespace {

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
        addNvSwitches();
        for (std::size_t gpu = 0; gpu < m_node.gpus->size(); ++gpu)
            addDriverFacts(gpu);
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
        const Overrides services({childOf(m_faults, "services"), childOf(m_blueprint, "services")});
        for (const std::string& service : watchedServices())
            m_node.services[service] = services.get(service.c_str(), false);
        m_node.imexChannels = m_facts.get<Names>("imex_channels", {});
        m_node.libraries.emplace();
        for (const YAML::Node& library : childOf(m_blueprint, "libraries")) {
            const Overrides facts({library});
            m_node.libraries->push_back(
                {facts.text("name"), facts.find<std::string>("path"), facts.find<std::string>("version")});
        }
    }

    int rack() const { return 1 + m_index / m_facts.get("nodes_per_rack", 200); }

    std::string filled(const Overrides& facts, const char* key) const {
        const auto pattern = replaceAll(facts.text(key), "{host}", std::to_string(11 + m_index));
        return replaceAll(replaceAll(pattern, "{rack}", std::to_string(rack())), "{plane}", std::to_string(m_plane));
    }

    std::optional<Prefix> address(const Overrides& facts, const char* key) const {
        return Prefix::parse(filled(facts, key));
    }

    Netdev& addNetdev(const Overrides& facts) {
        const bool up = facts.text("state", "ACTIVE") == "ACTIVE";
        Netdev& netdev = m_node.netdevs->emplace_back(Netdev{
            .name = filled(facts, "netdev"),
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
                             std::string_view pciClass, const Overrides& slot) {
        const std::string path = parent + "/" + address;
        const bool isBridge = pciClass == "060400";
        if (!m_node.pciDevice(address)) {
            const auto speed = Overrides({m_faults}).get("pcie_speed", slot.text("pcie_speed", "32.0")) + " GT/s PCIe";
            m_node.pci->push_back({
                .path = path,
                .pciClass = std::string(pciClass),
                .vendor = id.substr(0, 4),
                .device = id.substr(5),
                .numaNode = slot.get("numa", 0),
                .maxLinkSpeed = speed,
                .maxLinkWidth = slot.get("lanes", 16),
                .linkSpeed = speed,
                .linkWidth = slot.get("lanes", 16),
                .acsRedirects = isBridge ? std::optional(m_facts.get("acs", false)) : std::nullopt,
            });
        }
        return m_node.pciDevice(address)->path;
    }

    // A root port and what hangs from it: one card, or a switch with several.
    void addSlot(const YAML::Node& slot) {
        const Overrides place({slot, m_blueprint});
        const int numa = place.get("numa", 0);
        const auto addBridge = [&](const std::string& parent, const std::string& address, const char* key) {
            return addPciDevice(parent, address, place.text(key), "060400", place);
        };
        const auto domain = place.find<std::string>("domain");
        const auto bus = [&](int step) {
            return fmt::format("{}:{:02x}", domain.value_or("0000"), *parseNumber(place.text("root", "00"), 16) + step);
        };
        const bool isFlat = m_facts.get("flat_pci", false);
        std::string top = isFlat ? "" : addBridge("pci" + bus(0), bus(0) + (domain ? ":00.0" : ":01.0"), "root_port");
        const bool hasSwitch = !isFlat && place.get("switch", true);
        if (hasSwitch)
            top = addBridge(top, bus(1) + ":00.0", "pcie_switch");

        int downstreamPorts = 0;
        const auto addCard = [&](const std::string& at, const Overrides& facts, const std::string& pciClass) {
            const std::string address = at.size() > 7 ? at : bus(0).substr(0, 5) + at;
            downstreamPorts += address.ends_with(".0") ? 1 : 0;
            const auto port = fmt::format("{}:{:02x}.0", bus(2), downstreamPorts - 1);
            const auto parent = isFlat      ? "pci" + address.substr(0, 7)
                                : hasSwitch ? addBridge(top, port, "pcie_switch")
                                            : top;
            addPciDevice(parent, address, facts.text("id"), pciClass, place);
            m_node.pci->back().linkWidth = facts.get("width", place.get("lanes", 16));
            return address;
        };
        for (const YAML::Node& nic : childOf(slot, "nics")) {
            const Overrides facts = nicFacts(nic);
            const char* pciClass = facts.text("link") == "InfiniBand" ? "020700" : "020000";
            addNic(nic, addCard(facts.text("pci"), facts, pciClass), numa);
        }
        for (const YAML::Node& at : childOf(slot, "gpus")) {
            const Overrides gpu = gpuFacts(m_node.gpus->size());
            const std::string pci = addCard(at.as<std::string>(), gpu, gpu.text("class", "030200"));
            const PciDevice& card = m_node.pci->back();
            m_node.gpus->push_back({.pci = pci,
                                    .vendor = card.vendor,
                                    .device = card.device,
                                    .sm = gpu.find<int>("sm"),
                                    .numaNode = numa});
        }
    }

    // With `port`, the faults of that port of the device come first.
    Overrides nicFacts(const YAML::Node& nic, int port = 0) const {
        const Overrides own({nic});
        const std::string name = own.text("name", own.text("netdev").c_str());
        return Overrides({childOf(m_faults, fmt::format("{}:{}", name, port)), childOf(m_faults, name), nic,
                          childOf(m_blueprint, own.text("like", "rail"))});
    }

    Overrides gpuFacts(std::size_t gpu) const {
        return Overrides({childOf(m_faults, fmt::format("gpu{}", gpu)), childOf(m_blueprint, "gpu")});
    }

    void addNic(const YAML::Node& nic, const std::string& pci, int numa) {
        const Overrides facts = nicFacts(nic);
        const auto name = facts.find<std::string>("name");
        if (!name) {
            addNetdev(facts).pci = pci;
            return;
        }
        std::vector<Port> ports;
        const auto planes = facts.get<std::vector<int>>("planes", {1});
        for (int number = 1; number <= planes.back(); ++number) {
            m_plane = static_cast<int>(std::ranges::find(planes, number) - planes.begin());
            ports.push_back(contains(planes, number) ? addPort(nicFacts(nic, number), pci) : sparePort());
            ports.back().number = number;
        }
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
            .ports = std::move(ports),
        });
    }

    // Between the planes of a device. Its rate is what the driver reports for any port without a link.
    static Port sparePort() {
        return {.state = PortState::Down,
                .physicalState = "Disabled",
                .linkLayer = LinkLayer::Ethernet,
                .rate = 40,
                .gidSlots = 256,
                .gids = std::vector<Gid>()};
    }

    Port addPort(const Overrides& facts, const std::string& pci) {
        Port port{
            .state = parseEnum<PortState>(facts.text("state", "ACTIVE")),
            .linkLayer = parseEnum<LinkLayer>(facts.text("link", "Ethernet")),
            .rate = facts.find<double>("rate"),
            .gidSlots = 256,
        };
        if (facts.find<std::string>("netdev")) {
            Netdev& netdev = addNetdev(facts);
            netdev.pci = pci;
            port.netdev = netdev.name;
        }
        port.physicalState = port.state == PortState::Down ? "Polling" : "LinkUp";
        port.activeMtu = port.linkLayer == LinkLayer::Ethernet && facts.get("mtu", 1500) < 4200 ? 1024 : 4096;
        port.counters = {{"link_downed", facts.get("link_downed", 0)}, {"symbol_error", 0}};
        addGids(facts, port);
        return port;
    }

    void addGids(const Overrides& facts, Port& port) const {
        const auto linkLocal = Prefix::parse(
            fmt::format("fe80::a288:c2ff:fe{:02x}:{:x}", m_node.hcas->size(), 0x4000 * m_plane + m_index + 1));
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

    void addNvSwitches() {
        const Overrides facts({childOf(childOf(m_blueprint, "gpu"), "nvswitches"), m_blueprint});
        for (int i = 0; i < facts.get("count", 0); ++i) {
            const auto port = addPciDevice("pci0000:04", fmt::format("0000:04:{:02x}.0", i + 1),
                                           facts.text("root_port"), "060400", facts);
            addPciDevice(port, fmt::format("0000:{:02x}:00.0", i + 5), facts.text("id"), "068000", facts);
        }
    }

    // What only the GPU's driver can tell.
    void addDriverFacts(std::size_t index) {
        const Overrides facts = gpuFacts(index);
        std::vector<Gpu>& gpus = *m_node.gpus;
        Gpu& gpu = gpus[index];
        gpu.knownToDriver = facts.get("known_to_driver", true);
        if (gpu.knownToDriver == false)
            return;
        gpu.model = facts.text("model");
        gpu.linksDown = facts.get("links_down", 0);
        auto& links = gpu.nvlinks.emplace();
        if (const int count = facts.get("nvswitch_links", 0) - *gpu.linksDown; count > 0)
            links["nvswitch"] = count;
        const auto peers = facts.find<std::vector<std::vector<std::size_t>>>("peers");
        for (std::size_t peer = 0; peer < gpus.size(); ++peer)
            if (const auto count = facts.find<int>("peer_links");
                count && peer != index && (!peers || contains(peers->at(index), peer)))
                links[*gpus[peer].pci] = *count;
        gpu.linksUp = 0;
        for (const auto& [peer, count] : links)
            *gpu.linksUp += count;
        if (!isAmd(gpu))
            gpu.fabric = fabricOf(facts);
        // GPU Feature Discovery puts it on a Kubernetes node.
        if (index == 0 && m_node.allocatable && facts.text("fabric") == "rack" && gpu.fabric->cluster)
            m_node.labels["nvidia.com/gpu.clique"] = fmt::format("{}.{}", *gpu.fabric->cluster, *gpu.fabric->clique);
    }

    NvlinkFabric fabricOf(const Overrides& facts) const {
        const auto reach = facts.find<std::string>("fabric");
        const auto state = parseEnum<FabricState>(facts.text("fabric_state", "Completed"));
        if (!reach || state != FabricState::Completed)
            return {.state = reach ? state : FabricState::NotSupported};
        if (reach == "rack")
            return {state, "Success", fmt::format("a72d{:04}-51c4-4e0b-9f3a-6c2d8e7b1a90", rack()),
                    facts.get<std::int64_t>("clique", 32766)};
        return {state, "Success", "00000000-0000-0000-0000-000000000000", 0};
    }

    const YAML::Node& m_blueprint;
    YAML::Node m_faults;
    Overrides m_facts;
    int m_index;
    int m_plane = 0; // of the port being built
    Node m_node;
};

} // namespace

Node demoNode(const YAML::Node& blueprint, const std::string& name, int index) {
    return DemoNodeBuilder(blueprint, name, index).build();
}

} // namespace weft
