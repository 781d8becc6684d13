#pragma once

#include "model/Cluster.h"

#include <concepts>

// The snapshot's keys, for the reader, the writer and redaction. `field` is called with each key and its member, then
// with what its texts are, and for a map with what its keys are. A text that this does not describe is hidden.
// Keys are released: add, never rename.
namespace weft::snapshot {

constexpr std::string_view formatName = "weft-snapshot";
constexpr int formatVersion = 1;

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// A key that a record cannot do without.
struct Required {
    std::string_view key;
};

constexpr std::string_view keyOf(std::string_view key) { return key; }
constexpr std::string_view keyOf(Required required) { return required.key; }

// What redaction may keep of a text.
enum class Text : std::uint8_t {
    Hidden,
    Harmless, // hardware, a version or a device's name: all of it
    Figure,   // a number or a quantity, if that is what it is
    Host,
    Switch,
    PortName, // what a switch or a plan calls a port, if it is no more than a kind and numbers
    CableEnd, // a host or a switch
    Guid,
    NvlinkCluster,
    Path,
    Settings, // a file of them: those of the fabric
    Reason,   // its bare cause
    Label,    // of Kubernetes: a vendor's key, and a value that describes hardware
    Resource, // of Kubernetes: all but a site's own domain
    Dmi,      // what names a model, not one machine
};

void fields(Is<Gid> auto& gid, auto&& field) {
    field(Required{"index"}, gid.index);
    field(Required{"gid"}, gid.value);
    field("type", gid.type);
    field("netdev", gid.netdev, Text::Harmless);
}

void fields(Is<Peer> auto& peer, auto&& field) {
    field(Required{"switch"}, peer.switchName, Text::Switch);
    field("port", peer.port, Text::PortName);
    field("chassis", peer.chassis, Text::Switch);
    field("largest_frame", peer.largestFrame);
    field("pfc", peer.pfcPriorities);
}

void fields(Is<Port> auto& port, auto&& field) {
    field("port", port.number);
    field("state", port.state);
    field("phys_state", port.physicalState, Text::Harmless);
    field("link_layer", port.linkLayer);
    field("rate", port.rate);
    field("active_mtu", port.activeMtu);
    field("netdev", port.netdev, Text::Harmless);
    field("lid", port.lid);
    field("traffic_class", port.trafficClass);
    field("gid_slots", port.gidSlots);
    field("gids", port.gids);
    field("gids_partial", port.gidsPartial);
    field("counters", port.counters, Text::Figure, Text::Harmless);
    field("peer", port.peer);
}

void fields(Is<Hca> auto& hca, auto&& field) {
    field(Required{"name"}, hca.name, Text::Harmless);
    field("pci", hca.pci, Text::Harmless);
    field("vendor", hca.vendor, Text::Harmless);
    field("device", hca.device, Text::Harmless);
    field("driver", hca.driver, Text::Harmless);
    field("fw", hca.firmware, Text::Harmless);
    field("guid", hca.guid, Text::Guid);
    field("system_guid", hca.systemGuid, Text::Guid);
    field("numa_node", hca.numaNode);
    field("can_open", hca.canOpen);
    field("virtual_function", hca.virtualFunction);
    field("manages_nvswitch", hca.managesNvSwitch);
    field("role", hca.role);
    field("ports", hca.ports);
}

void fields(Is<Qos> auto& qos, auto&& field) {
    field("trust", qos.trust, Text::Harmless);
    field("dscp_priority", qos.dscpPriority);
    field("pfc", qos.pfcPriorities);
    field("ecn", qos.ecnPriorities);
}

void fields(Is<Netdev> auto& netdev, auto&& field) {
    field(Required{"name"}, netdev.name, Text::Harmless);
    field("up", netdev.up);
    field("mtu", netdev.mtu);
    field("addrs", netdev.addresses);
    field("default_route", netdev.defaultRoute);
    field("kind", netdev.kind);
    field("pci", netdev.pci, Text::Harmless);
    field("speed", netdev.speed);
    field("master", netdev.master, Text::Harmless);
    field("qos", netdev.qos);
    field("peer", netdev.peer);
}

void fields(Is<Route> auto& route, auto&& field) {
    field(Required{"to"}, route.to);
    field("via", route.via);
    field("netdev", route.netdev, Text::Harmless);
    field("table", route.table, Text::Figure);
}

void fields(Is<RoutingRule> auto& rule, auto&& field) {
    field("from", rule.from);
    field("netdev", rule.netdev, Text::Harmless);
    field("table", rule.table, Text::Figure);
}

void fields(Is<NvlinkFabric> auto& fabric, auto&& field) {
    field("state", fabric.state);
    field("status", fabric.status, Text::Harmless);
    field("cluster_uuid", fabric.cluster, Text::NvlinkCluster);
    field("clique_id", fabric.clique);
}

void fields(Is<Gpu> auto& gpu, auto&& field) {
    field("pci", gpu.pci, Text::Harmless);
    field("vendor", gpu.vendor, Text::Harmless);
    field("device", gpu.device, Text::Harmless);
    field("model", gpu.model, Text::Harmless);
    field("sm", gpu.sm);
    field("numa_node", gpu.numaNode);
    field("nvlinks", gpu.nvlinks, Text::Figure, Text::Harmless);
    field("distances", gpu.distances, Text::Harmless, Text::Harmless);
    field("links_up", gpu.linksUp);
    field("links_down", gpu.linksDown);
    field("known_to_driver", gpu.knownToDriver);
    field("fabric", gpu.fabric);
}

void fields(Is<PciDevice> auto& device, auto&& field) {
    field(Required{"path"}, device.path, Text::Harmless);
    field("class", device.pciClass, Text::Harmless);
    field("vendor", device.vendor, Text::Harmless);
    field("device", device.device, Text::Harmless);
    field("subsystem_vendor", device.subsystemVendor, Text::Harmless);
    field("subsystem_device", device.subsystemDevice, Text::Harmless);
    field("description", device.description, Text::Harmless);
    field("numa_node", device.numaNode);
    field("max_link_speed", device.maxLinkSpeed, Text::Harmless);
    field("max_link_width", device.maxLinkWidth);
    field("current_link_speed", device.linkSpeed, Text::Harmless);
    field("current_link_width", device.linkWidth);
    field("acs_redirects", device.acsRedirects);
    field("slot", device.slot, Text::Harmless);
}

void fields(Is<LibraryFile> auto& library, auto&& field) {
    field(Required{"name"}, library.name, Text::Harmless);
    field("path", library.path, Text::Path);
    field("version", library.version, Text::Harmless);
}

void fields(Is<ConfigFile> auto& file, auto&& field) {
    field(Required{"path"}, file.path, Text::Path);
    field("text", file.text, Text::Settings);
}

void fields(Is<Sighting> auto& seen, auto&& field) {
    field("in", seen.in);
    field("at", seen.at, Text::Harmless);
    field("via", seen.via, Text::Harmless);
}

void fields(Is<Kept> auto& kept, auto&& field) {
    field("facts", kept.facts, Text::Harmless);
    field("faults", kept.faults, Text::Harmless, Text::Harmless);
    field("rails_unread", kept.areRailsUnread);
    field("gpus_lost", kept.hasLostGpus);
}

void fields(Is<Taint> auto& taint, auto&& field) {
    field(Required{"key"}, taint.key, Text::Label);
    field("value", taint.value);
    field(Required{"effect"}, taint.effect, Text::Harmless);
}

void fields(Is<Node> auto& node, auto&& field) {
    field(Required{"name"}, node.name, Text::Host);
    field("hostname", node.hostname, Text::Host);
    field("scheduler_name", node.schedulerName, Text::Host);
    field("unknown_to_slurm", node.unknownToSlurm);
    field("drained_in_slurm", node.drainedInSlurm);
    field("seen", node.seen);
    field("kept", node.kept);
    field("netdevs", node.netdevs);
    field("netdevs_partial", node.netdevsPartial);
    field("routes", node.routes);
    field("routing_rules", node.routingRules);
    field("hcas", node.hcas);
    field("hcas_partial", node.hcasPartial);
    field("gpus", node.gpus);
    field("gpus_partial", node.gpusPartial);
    field("pci", node.pci.list());
    field("modules", node.modules, Text::Harmless);
    field("dmabuf", node.dmabuf);
    field("peer_mapping", node.peerMapping);
    field("gpu_driver", node.gpuDriver, Text::Harmless);
    field("iommu", node.iommu, Text::Harmless);
    field("virtual_machine", node.virtualMachine);
    field("cpu_vendor", node.cpuVendor, Text::Harmless);
    field("cpu_count", node.cpuCount);
    field("kernel", node.kernel, Text::Harmless);
    field("memlock_kib", node.memlockKib);
    field("memlock_hard_kib", node.memlockHardKib);
    field("shm_kib", node.shmKib);
    field("rdma_device_files", node.rdmaDeviceFiles, Text::Harmless);
    field("rdma_namespace_mode", node.rdmaNamespaceMode, Text::Harmless);
    field("dmi", node.dmi, Text::Dmi, Text::Dmi);
    field("sysctls", node.sysctls, Text::Figure, Text::Harmless);
    field("services", node.services, Text::Figure, Text::Harmless);
    field("imex_channels", node.imexChannels, Text::Harmless);
    field("libraries", node.libraries);
    field("config_files", node.configFiles);
    field("labels", node.labels, Text::Label, Text::Label);
    field("allocatable", node.allocatable, Text::Figure, Text::Resource);
    field("taints", node.taints);
    field("unknown", node.unknown, Text::Reason, Text::Harmless);
}

void fields(Is<UnreachableNode> auto& node, auto&& field) {
    field(Required{"name"}, node.name, Text::Host);
    field("reason", node.reason, Text::Reason);
    field("last", node.last);
}

void fields(Is<NetworkAttachment> auto& attachment, auto&& field) {
    field(Required{"name"}, attachment.name);
    field("namespace", attachment.inNamespace);
    field("type", attachment.type, Text::Harmless);
    field("master", attachment.master, Text::Harmless);
    field("resource", attachment.resource, Text::Resource);
}

void fields(Is<SwitchPort> auto& port, auto&& field) {
    field(Required{"port"}, port.name, Text::PortName);
    field("switch", port.toSwitch, Text::Switch);
    field("host", port.host, Text::Host);
    field("device", port.device, Text::Harmless);
    field("guid", port.guid, Text::Guid);
    field("far_port", port.farPort, Text::Harmless);
    field("lanes", port.lanes);
    field("speed", port.speed, Text::Harmless);
}

void fields(Is<Switch> auto& one, auto&& field) {
    field(Required{"name"}, one.name, Text::Switch);
    field("guid", one.guid, Text::Guid);
    field("model", one.model, Text::Harmless);
    field("link_layer", one.linkLayer);
    field("seen_at", one.seenAt, Text::Harmless);
    field("ports", one.ports);
    field("ports_partial", one.portsPartial);
}

void fields(Is<PlannedCable> auto& cable, auto&& field) {
    field(Required{"from"}, cable.from, Text::CableEnd);
    field("from_port", cable.fromPort, Text::PortName);
    field(Required{"to"}, cable.to, Text::CableEnd);
    field("to_port", cable.toPort, Text::PortName);
}

void fields(Is<Cluster> auto& cluster, auto&& field) {
    field("name", cluster.name);
    field("description", cluster.description);
    field("synthetic", cluster.synthetic);
    field("redacted", cluster.redacted);
    field(Required{"nodes"}, cluster.nodes);
    field("unreachable", cluster.unreachable);
    field("network_attachments", cluster.networkAttachments);
    field("switches", cluster.switches);
    field("cabling_plan", cluster.cablingPlan);
}

} // namespace weft::snapshot
