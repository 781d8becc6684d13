#pragma once

#include "model/Cluster.h"

#include <concepts>

// The snapshot's keys, for both the reader and the writer. `field` is called with each key and its member.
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

void fields(Is<Gid> auto& gid, auto&& field) {
    field(Required{"index"}, gid.index);
    field(Required{"gid"}, gid.value);
    field("type", gid.type);
    field("netdev", gid.netdev);
}

void fields(Is<Port> auto& port, auto&& field) {
    field("port", port.number);
    field("state", port.state);
    field("phys_state", port.physicalState);
    field("link_layer", port.linkLayer);
    field("rate", port.rate);
    field("active_mtu", port.activeMtu);
    field("netdev", port.netdev);
    field("lid", port.lid);
    field("traffic_class", port.trafficClass);
    field("gid_slots", port.gidSlots);
    field("gids", port.gids);
    field("gids_partial", port.gidsPartial);
    field("counters", port.counters);
}

void fields(Is<Hca> auto& hca, auto&& field) {
    field(Required{"name"}, hca.name);
    field("pci", hca.pci);
    field("vendor", hca.vendor);
    field("device", hca.device);
    field("driver", hca.driver);
    field("fw", hca.firmware);
    field("guid", hca.guid);
    field("system_guid", hca.systemGuid);
    field("numa_node", hca.numaNode);
    field("can_open", hca.canOpen);
    field("virtual_function", hca.virtualFunction);
    field("manages_nvswitch", hca.managesNvSwitch);
    field("role", hca.role);
    field("ports", hca.ports);
}

void fields(Is<Qos> auto& qos, auto&& field) {
    field("trust", qos.trust);
    field("dscp_priority", qos.dscpPriority);
    field("pfc", qos.pfcPriorities);
    field("ecn", qos.ecnPriorities);
}

void fields(Is<Netdev> auto& netdev, auto&& field) {
    field(Required{"name"}, netdev.name);
    field("up", netdev.up);
    field("mtu", netdev.mtu);
    field("addrs", netdev.addresses);
    field("default_route", netdev.defaultRoute);
    field("kind", netdev.kind);
    field("pci", netdev.pci);
    field("speed", netdev.speed);
    field("master", netdev.master);
    field("qos", netdev.qos);
}

void fields(Is<Route> auto& route, auto&& field) {
    field(Required{"to"}, route.to);
    field("via", route.via);
    field("netdev", route.netdev);
    field("table", route.table);
}

void fields(Is<RoutingRule> auto& rule, auto&& field) {
    field("from", rule.from);
    field("netdev", rule.netdev);
    field("table", rule.table);
}

void fields(Is<NvlinkFabric> auto& fabric, auto&& field) {
    field("state", fabric.state);
    field("status", fabric.status);
    field("cluster_uuid", fabric.cluster);
    field("clique_id", fabric.clique);
}

void fields(Is<Gpu> auto& gpu, auto&& field) {
    field("pci", gpu.pci);
    field("vendor", gpu.vendor);
    field("device", gpu.device);
    field("model", gpu.model);
    field("sm", gpu.sm);
    field("numa_node", gpu.numaNode);
    field("nvlinks", gpu.nvlinks);
    field("distances", gpu.distances);
    field("links_up", gpu.linksUp);
    field("links_down", gpu.linksDown);
    field("known_to_driver", gpu.knownToDriver);
    field("fabric", gpu.fabric);
}

void fields(Is<PciDevice> auto& device, auto&& field) {
    field(Required{"path"}, device.path);
    field("class", device.pciClass);
    field("vendor", device.vendor);
    field("device", device.device);
    field("subsystem_vendor", device.subsystemVendor);
    field("subsystem_device", device.subsystemDevice);
    field("description", device.description);
    field("numa_node", device.numaNode);
    field("max_link_speed", device.maxLinkSpeed);
    field("max_link_width", device.maxLinkWidth);
    field("current_link_speed", device.linkSpeed);
    field("current_link_width", device.linkWidth);
    field("acs_redirects", device.acsRedirects);
}

void fields(Is<Library> auto& library, auto&& field) {
    field(Required{"name"}, library.name);
    field("path", library.path);
    field("version", library.version);
}

void fields(Is<ConfigFile> auto& file, auto&& field) {
    field(Required{"path"}, file.path);
    field("text", file.text);
}

void fields(Is<Sighting> auto& seen, auto&& field) {
    field("in", seen.in);
    field("at", seen.at);
    field("via", seen.via);
}

void fields(Is<Node> auto& node, auto&& field) {
    field(Required{"name"}, node.name);
    field("hostname", node.hostname);
    field("scheduler_name", node.schedulerName);
    field("seen", node.seen);
    field("netdevs", node.netdevs);
    field("netdevs_partial", node.netdevsPartial);
    field("routes", node.routes);
    field("routing_rules", node.routingRules);
    field("hcas", node.hcas);
    field("hcas_partial", node.hcasPartial);
    field("gpus", node.gpus);
    field("gpus_partial", node.gpusPartial);
    field("pci", node.pci);
    field("modules", node.modules);
    field("dmabuf", node.dmabuf);
    field("gpu_driver", node.gpuDriver);
    field("iommu", node.iommu);
    field("virtual_machine", node.virtualMachine);
    field("cpu_vendor", node.cpuVendor);
    field("cpu_count", node.cpuCount);
    field("kernel", node.kernel);
    field("memlock_kib", node.memlockKib);
    field("memlock_hard_kib", node.memlockHardKib);
    field("shm_kib", node.shmKib);
    field("rdma_device_files", node.rdmaDeviceFiles);
    field("rdma_namespace_mode", node.rdmaNamespaceMode);
    field("dmi", node.dmi);
    field("sysctls", node.sysctls);
    field("services", node.services);
    field("imex_channels", node.imexChannels);
    field("libraries", node.libraries);
    field("config_files", node.configFiles);
    field("labels", node.labels);
    field("allocatable", node.allocatable);
    field("unknown", node.unknown);
}

void fields(Is<UnreachableNode> auto& node, auto&& field) {
    field(Required{"name"}, node.name);
    field("reason", node.reason);
    field("roles", node.roles);
}

void fields(Is<NetworkAttachment> auto& attachment, auto&& field) {
    field(Required{"name"}, attachment.name);
    field("namespace", attachment.inNamespace);
    field("type", attachment.type);
    field("master", attachment.master);
    field("resource", attachment.resource);
}

void fields(Is<Cluster> auto& cluster, auto&& field) {
    field("name", cluster.name);
    field("description", cluster.description);
    field("synthetic", cluster.synthetic);
    field("redacted", cluster.redacted);
    field(Required{"nodes"}, cluster.nodes);
    field("unreachable", cluster.unreachable);
    field("network_attachments", cluster.networkAttachments);
}

} // namespace weft::snapshot
