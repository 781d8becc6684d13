#pragma once

#include "base/Text.h"
#include "model/Address.h"
#include "model/SeenList.h"

#include <map>
#include <span>

// What was seen on each node. An empty optional is a fact that was not seen, never "no" or zero;
// Node::unknown may say why. An empty list means none.
namespace weft {

enum class PortState : std::uint8_t { Down, Init, Armed, Active };
enum class LinkLayer : std::uint8_t { InfiniBand, Ethernet, Unspecified };
// The kernel labels InfiniBand GIDs V1 too. A hidden entry is another namespace's: verbs gives it, and /sys does not.
enum class GidType : std::uint8_t { V1, V2, Hidden };
enum class Role : std::uint8_t { Compute, Storage, FrontEnd, SwitchManagement, Unused };
enum class Place : std::uint8_t { Host, Slurm, Container, Pod };
enum class NetdevKind : std::uint8_t { Ethernet, InfiniBand, Loopback, Bridge, Veth, Bond, Vlan, Macvlan, Other };

struct Gid {
    int index = 0;
    Address value;
    std::optional<GidType> type;
    std::optional<std::string> netdev; // empty on InfiniBand

    // Made from an address of its interface, be that only one in 169.254/16.
    bool isOfAddress() const { return !value.isZero() && (value.isV4() || !value.isLinkLocal()); }
    // It crosses routers.
    bool isRoutable() const { return type == GidType::V2 && !value.isZero() && !value.isLinkLocal(); }
    bool operator==(const Gid&) const = default;
};

// The switch port at the other end of a cable.
struct Peer {
    std::string switchName;
    std::string port; // "17", "swp3"
    // What the switch advertises by LLDP.
    std::optional<std::string> chassis; // its id, which tells switches of one name apart
    std::optional<int> largestFrame;    // bytes
    SeenList<int> pfcPriorities;
    bool operator==(const Peer&) const = default;
};

struct Port {
    int number = 1;
    std::optional<PortState> state;
    std::optional<std::string> physicalState; // "LinkUp", "Polling", "Disabled"
    std::optional<LinkLayer> linkLayer;
    std::optional<double> rate; // Gb/s
    std::optional<int> activeMtu;
    std::optional<std::string> netdev;
    std::optional<int> lid;
    std::optional<int> trafficClass; // forced on the whole port, or -1 when none is
    std::optional<int> gidSlots;
    SeenList<Gid> gids;                           // by index, without empty slots
    bool gidsPartial = false;                     // the list was cut or filtered: a missing index may be in use
    std::map<std::string, std::int64_t> counters; // error counters by their sysfs names
    std::optional<Peer> peer;                     // set by joinSwitches

    const Gid* gid(int index) const;
    bool operator==(const Port&) const = default;
};

// A verbs device. PCI addresses are written as in sysfs, and ids as four hex digits.
struct Hca {
    std::string name;
    std::optional<std::string> pci;
    std::optional<std::string> vendor;
    std::optional<std::string> device;
    std::optional<std::string> driver;
    std::optional<std::string> firmware;
    std::optional<std::string> guid;
    std::optional<std::string> systemGuid;
    std::optional<int> numaNode;
    std::optional<bool> canOpen; // its /dev/infiniband/uverbsN is there, readable and writable
    std::optional<bool> virtualFunction;
    std::optional<bool> managesNvSwitch; // by its VPD
    std::optional<Role> role;            // the user's word, which beats the derived role
    std::vector<Port> ports;
    bool operator==(const Hca&) const = default;
};

// RoCE quality of service on one interface.
struct Qos {
    std::optional<std::string> trust; // "dscp" or "pcp"
    SeenList<int> dscpPriority;       // 64 entries: the priority of each DSCP
    SeenList<int> pfcPriorities;      // those with PFC on
    SeenList<int> ecnPriorities;
    bool operator==(const Qos&) const = default;
};

struct Netdev {
    std::string name;
    std::optional<bool> up; // running
    std::optional<int> mtu;
    SeenList<Prefix> addresses;
    std::optional<bool> defaultRoute;
    std::optional<NetdevKind> kind;
    std::optional<std::string> pci;
    std::optional<double> speed;       // Gb/s
    std::optional<std::string> master; // its bond, bridge or VRF
    std::optional<Qos> qos;
    std::optional<Peer> peer; // its LLDP neighbour
    bool operator==(const Netdev&) const = default;
};

struct Route {
    Prefix to; // length 0 for a default route
    std::optional<Address> via;
    std::optional<std::string> netdev;
    std::optional<std::string> table; // left out for the main table
    bool operator==(const Route&) const = default;
};

// An `ip rule` other than the kernel's own three.
struct RoutingRule {
    std::optional<Prefix> from;
    std::optional<std::string> netdev;
    std::string table;
    bool operator==(const RoutingRule&) const = default;
};

enum class FabricState : std::uint8_t { NotSupported, NotStarted, InProgress, Completed };

// A GPU's registration with its NVSwitches: the "Fabric" block of `nvidia-smi -q`.
struct NvlinkFabric {
    std::optional<FabricState> state;
    std::optional<std::string> status;  // "Success", or the driver's words for why not
    std::optional<std::string> cluster; // a UUID; all zeros where NVLink stays within the node
    std::optional<std::int64_t> clique;
    bool operator==(const NvlinkFabric&) const = default;
};

struct Gpu {
    std::optional<std::string> pci;
    std::optional<std::string> vendor;
    std::optional<std::string> device;
    std::optional<std::string> model;
    std::optional<int> sm;
    std::optional<int> numaNode;
    // Links to each peer GPU or NVSwitch, by PCI address, or to "nvswitch" when its address is unknown. XGMI too.
    std::optional<std::map<std::string, int>> nvlinks;
    // Its row of `nvidia-smi topo -m`: "GPU1" or a verbs device's name, to "NV18", "PIX", "NODE" and so on.
    std::map<std::string, std::string> distances;
    // Its links that are up and down, whatever they lead to: `nvidia-smi nvlink -s`, or `amd-smi xgmi -l`.
    std::optional<int> linksUp;
    std::optional<int> linksDown;
    std::optional<bool> knownToDriver; // false when it is on the bus, and the driver's list of all GPUs lacks it
    std::optional<NvlinkFabric> fabric;
    bool operator==(const Gpu&) const = default;
};

struct PciDevice {
    std::string path; // below /sys/devices; only the address when the bridges above it were not seen
    std::optional<std::string> pciClass;
    std::optional<std::string> vendor;
    std::optional<std::string> device;
    std::optional<std::string> subsystemVendor;
    std::optional<std::string> subsystemDevice;
    std::optional<std::string> description;
    std::optional<int> numaNode;             // -1 when the firmware names none
    std::optional<std::string> maxLinkSpeed; // "16.0 GT/s PCIe"
    std::optional<int> maxLinkWidth;
    std::optional<std::string> linkSpeed;
    std::optional<int> linkWidth;
    std::optional<bool> acsRedirects;
    std::optional<std::string> slot; // the firmware's name for the one that it sits in

    std::string_view address() const;
    bool operator==(const PciDevice&) const = default;
};

struct LibraryFile {
    std::string name; // nccl, rccl, ucx, verbs, libfabric, rocm or plugin
    std::optional<std::string> path;
    std::optional<std::string> version;
    bool operator==(const LibraryFile&) const = default;
};

struct ConfigFile {
    std::string path;
    std::string text;
    bool operator==(const ConfigFile&) const = default;
};

struct Sighting {
    std::optional<Place> in;
    std::optional<std::string> at;  // UTC, as 2026-12-25T10:00:00Z
    std::optional<std::string> via; // ssh, slurm, kubectl, local or import
    bool operator==(const Sighting&) const = default;
};

// What a node has from an earlier look, because the latest read less.
struct Kept {
    SeenList<std::string> facts;               // by their keys in a snapshot
    std::map<std::string, std::string> faults; // the rules that only they show, each with when it was last seen
    bool areRailsUnread = false;               // without them, too little was seen to judge its rails
    bool hasLostGpus = false;                  // it has none now, and those listed are the ones that it had
    bool operator==(const Kept&) const = default;
};

// A test of the fabric that a node did badly in, and has not passed since.
struct FailedTest {
    std::string test; // the rung, as in "perftest"
    std::string rail; // empty when the test is not of one rail
    bool isSlow = false;
    bool isBetweenNodes = false;
    bool isItsOwn = false; // other nodes did well; otherwise the fault may lie with a partner or between them
    std::string detail;
    std::string at;

    bool operator==(const FailedTest&) const = default;
};

// What the verify runs show of a node. No snapshot holds it.
struct Measured {
    std::vector<FailedTest> failed;
    std::optional<std::string> passedAt; // over RDMA, while it was as it is now
    std::string lastRunAt;

    bool operator==(const Measured&) const = default;
};

// What keeps Pods off a Kubernetes Node, unless they tolerate it.
struct Taint {
    std::string key;
    std::optional<std::string> value;
    std::string effect; // NoSchedule or NoExecute
    bool operator==(const Taint&) const = default;
};
constexpr const char* cordonTaint = "node.kubernetes.io/unschedulable";
constexpr const char* notReadyTaint = "node.kubernetes.io/not-ready";
constexpr const char* unreachableTaint = "node.kubernetes.io/unreachable";

constexpr std::int64_t unlimited = -1;

struct Node {
    std::string name; // as asked for, often an ssh alias
    std::optional<std::string> hostname;
    std::optional<std::string> schedulerName;
    bool unknownToSlurm = false; // scontrol there knew no node of this host name
    bool drainedInSlurm = false;
    Sighting seen;
    Kept kept;

    SeenList<Netdev> netdevs;    // in kernel order
    bool netdevsPartial = false; // only some were shown, so their order and a missing name prove nothing
    SeenList<Route> routes;
    SeenList<RoutingRule> routingRules;
    SeenList<Hca> hcas;
    bool hcasPartial = false; // only some were shown
    SeenList<Gpu> gpus;
    bool gpusPartial = false;  // only some may have been shown, as in a dump of one run
    SharedList<PciDevice> pci; // half of a snapshot, and mostly the same on every node
    SeenList<std::string> modules;

    std::optional<bool> dmabuf;
    std::optional<bool> peerMapping; // NVIDIA's driver lets a GPU map a NIC's doorbell, which IBGDA wants
    std::optional<std::string> gpuDriver;
    std::optional<std::string> iommu; // off, passthrough or on
    std::optional<bool> virtualMachine;
    std::optional<std::string> cpuVendor; // GenuineIntel, AuthenticAMD or arm
    std::optional<int> cpuCount;
    std::optional<std::string> kernel;
    std::optional<std::int64_t> memlockKib; // the soft limit, or `unlimited`
    std::optional<std::int64_t> memlockHardKib;
    std::optional<std::int64_t> shmKib;
    SeenList<std::string> rdmaDeviceFiles;        // the names in /dev/infiniband
    std::optional<std::string> rdmaNamespaceMode; // shared or exclusive
    std::map<std::string, std::string> dmi;       // by the file names in /sys/class/dmi/id
    std::map<std::string, std::string> sysctls;
    std::map<std::string, bool> services; // whether each runs, by its unit's name without ".service"
    SeenList<std::string> imexChannels;   // the names in /dev/nvidia-caps-imex-channels
    SeenList<LibraryFile> libraries;
    SeenList<ConfigFile> configFiles;          // nccl.conf and rccl.conf, the user's first
    std::map<std::string, std::string> labels; // of the Kubernetes Node
    std::optional<std::map<std::string, std::string>> allocatable;
    SeenList<Taint> taints;

    std::map<std::string, std::string> unknown; // snapshot key to reason
    Measured measured;

    const Netdev* netdev(std::string_view wanted) const;
    const Hca* hca(std::string_view wanted) const;
    const PciDevice* pciDevice(std::string_view address) const;
    const LibraryFile* library(std::string_view wanted) const;
    // The interface behind a port: the one the kernel names, or else that of its first GID.
    const Netdev* netdevOf(const Port& port) const;
    // What a job calls this node: its scheduler name, its short host name, or failing those `name`.
    std::string jobName() const;
    bool operator==(const Node&) const = default;
};

struct UnreachableNode {
    std::string name;
    std::string reason;
    std::optional<Node> last; // as it was when it last answered
    bool operator==(const UnreachableNode&) const = default;
};

// A Multus NetworkAttachmentDefinition.
struct NetworkAttachment {
    std::string name;
    std::optional<std::string> inNamespace;
    std::optional<std::string> type; // the CNI plugin
    std::optional<std::string> master;
    std::optional<std::string> resource;
    bool operator==(const NetworkAttachment&) const = default;
};

// A port of a switch that has a link. At the far end is a switch or an adapter.
struct SwitchPort {
    std::string name;
    std::optional<std::string> toSwitch;
    std::optional<std::string> host;   // a node's name, or failing that what the adapter calls its host
    std::optional<std::string> device; // "mlx5_3", or as an adapter describes itself, "HCA-4"
    std::optional<std::string> guid;   // of the adapter, or of its port
    std::optional<std::string> farPort;
    std::optional<int> lanes;
    std::optional<std::string> speed; // of a lane: "HDR", "NDR"
    bool operator==(const SwitchPort&) const = default;
};

struct Switch {
    std::string name; // no two have the same
    std::optional<std::string> guid;
    std::optional<std::string> model;
    std::optional<LinkLayer> linkLayer; // InfiniBand: from a scan of the fabric. Ethernet: from the nodes' neighbours
    std::optional<std::string> seenAt;
    std::vector<SwitchPort> ports;
    bool portsPartial = false; // it may have more links
    bool operator==(const Switch&) const = default;
};

// A row of the user's cabling plan. Each end is a node and its device, or a switch and its port.
struct PlannedCable {
    std::string from;
    std::string fromPort;
    std::string to;
    std::string toPort;
    bool operator==(const PlannedCable&) const = default;
};

struct Cluster {
    std::optional<std::string> name;
    std::optional<std::string> description;
    bool synthetic = false; // a demo, describing no real machine
    bool redacted = false;  // its names and addresses are stand-ins
    std::vector<Node> nodes;
    std::vector<UnreachableNode> unreachable;
    SeenList<NetworkAttachment> networkAttachments;
    SeenList<Switch> switches;
    SeenList<PlannedCable> cablingPlan;

    // Only then may its names and addresses be acted on.
    bool hasRealNames() const { return !synthetic && !redacted; }
    // By any of its names.
    const Node* node(std::string_view wanted) const;
    bool operator==(const Cluster&) const = default;
};

// Those that answered, then the last facts of those that did not.
void forEachKnownNode(auto& cluster, auto&& visit) {
    for (auto& node : cluster.nodes)
        visit(node);
    for (auto& silent : cluster.unreachable)
        if (silent.last)
            visit(*silent.last);
}

// Each value as the kernel and the snapshot spell it, in the enum's order.
std::span<const std::string_view> spellings(PortState);
std::span<const std::string_view> spellings(LinkLayer);
std::span<const std::string_view> spellings(GidType);
std::span<const std::string_view> spellings(Role);
std::span<const std::string_view> spellings(Place);
std::span<const std::string_view> spellings(NetdevKind);
std::span<const std::string_view> spellings(FabricState);

template <class Enum>
    requires requires(Enum value) { spellings(value); }
std::string_view nameOf(Enum value) {
    return spellings(value)[static_cast<std::size_t>(value)];
}

// In any case.
template <class Enum> std::optional<Enum> parseEnum(std::string_view text) {
    const auto names = spellings(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i)
        if (equalIgnoringCase(names[i], text))
            return static_cast<Enum>(i);
    return std::nullopt;
}

} // namespace weft
