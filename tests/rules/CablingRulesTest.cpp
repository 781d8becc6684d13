#include "fabric/Bootstrap.h"
#include "fabric/Ring.h"
#include "rules/Judging.h"

using namespace weft;
using namespace weft::test;

namespace {

Netdev wiredNetdev(const std::string& name, const std::string& address, std::optional<bool> isDefault = false) {
    Netdev netdev{name, true, 1500, std::vector<Prefix>(), isDefault};
    if (!address.empty())
        netdev.addresses->push_back(*Prefix::parse(address));
    return netdev;
}

// One GPU, the interface `lan`, and a port `roceN` on the interface `cableN` for each address.
Node cabledNode(int number, const Names& addresses) {
    Node node{.name = fmt::format("n{}", number), .gpus = std::vector<Gpu>(1)};
    node.netdevs = {wiredNetdev("lan", fmt::format("192.168.1.{}/24", number), true)};
    node.hcas.emplace();
    for (const std::string& address : addresses) {
        const std::string netdev = fmt::format("cable{}", node.hcas->size());
        node.netdevs->push_back(wiredNetdev(netdev, address));
        const Address local = *Address::parse(fmt::format("fe80::{}:{}", number, node.hcas->size()));
        std::vector<Gid> gids{{0, local, GidType::V1, netdev}, {1, local, GidType::V2, netdev}};
        for (const Prefix& own : *node.netdevs->back().addresses)
            gids.insert(gids.end(), {{2, own.address, GidType::V1, netdev}, {3, own.address, GidType::V2, netdev}});
        const Port port{
            .state = PortState::Active, .linkLayer = LinkLayer::Ethernet, .rate = 200, .netdev = netdev, .gids = gids};
        node.hcas->push_back(
            {.name = fmt::format("roce{}", node.hcas->size()), .role = Role::Compute, .ports = {port}});
    }
    return node;
}

Cluster cabled(const std::vector<Names>& addresses) {
    Cluster cluster;
    for (const Names& own : addresses)
        cluster.nodes.push_back(cabledNode(static_cast<int>(cluster.nodes.size()) + 1, own));
    return cluster;
}

// Port 0 of each node leads to port 1 of the next.
Cluster ringOfNodes(int count) {
    std::vector<Names> addresses;
    for (int i = 0; i < count; ++i)
        addresses.push_back({fmt::format("10.0.{}.1/24", i), fmt::format("10.0.{}.2/24", (i + count - 1) % count)});
    return cabled(addresses);
}

Names alarmsOn(const Cluster& cluster, const Names& settings, std::string_view nccl = "2.30.7") {
    Names all{"NCCL_SOCKET_IFNAME=lan"};
    all.insert(all.end(), settings.begin(), settings.end());
    return alarms(judged(jobWith(all, nccl), cluster));
}

// The interface that the first node gets, and then its rivals.
Names bootstrapOf(const std::vector<std::vector<Netdev>>& netdevs) {
    Cluster cluster;
    for (const auto& own : netdevs)
        cluster.nodes.push_back({.netdevs = own});
    const Fabric fabric = surveyFabric(cluster);
    std::vector<const NodeNics*> nodes;
    for (const NodeNics& node : fabric.nodes)
        nodes.push_back(&node);
    const BootstrapPick pick = BootstrapPicker(nodes).on(fabric.nodes[0]);
    Names names{pick.netdev->name};
    for (const Netdev* rival : pick.rivals)
        names.push_back(rival->name);
    return names;
}

constexpr const char* bySubnet = "NCCL_IB_SUBNET_AWARE_ROUTING=1";

} // namespace

TEST_CASE("a ring of three is healthy, and a job on it needs routing by subnet") {
    const Cluster ring = ringOfNodes(3);
    CHECK(alarms(judge(nullptr, &ring)).empty());
    CHECK(alarmsOn(ring, {bySubnet}).empty());
    CHECK(alarmsOn(ring, {}) == Names{"error ring-unrouted"});
    CHECK(alarmsOn(ring, {bySubnet}, "2.30.4") == Names{"error ring-unrouted"});
    CHECK(findingOf(judged(jobWith({}), ring), "ring-unrouted").fix->changes ==
          std::vector<Change>{{Change::Kind::Set, "NCCL_IB_SUBNET_AWARE_ROUTING", "1"}});
}

TEST_CASE("NCCL must compare enough bits to tell a ring's cables apart") {
    const Cluster ring =
        cabled({{"10.0.0.1/30", "10.0.0.10/30"}, {"10.0.0.5/30", "10.0.0.2/30"}, {"10.0.0.9/30", "10.0.0.6/30"}});
    CHECK(findingOf(judged(jobWith({bySubnet}), ring), "ring-unrouted").fix->changes.at(0).value == "30");
    CHECK(alarmsOn(ring, {bySubnet, "NCCL_IB_SUBNET_PREFIX_LEN=30"}).empty());
    CHECK(alarmsOn(ring, {bySubnet, "NCCL_IB_SUBNET_PREFIX_LEN=32"}) == Names{"error ring-unrouted"});
}

TEST_CASE("a ring whose cables run both ways round fails where ports are not fused") {
    const Cluster ring =
        cabled({{"10.0.0.1/24", "10.0.1.1/24"}, {"10.0.0.2/24", "10.0.2.1/24"}, {"10.0.1.2/24", "10.0.2.2/24"}});
    CHECK(alarmsOn(ring, {bySubnet, "NCCL_IB_MERGE_NICS=0"}) == Names{"warning ring-unrouted"});
}

TEST_CASE("a ring of four has nodes with no cable between them") {
    const Cluster ring = ringOfNodes(4);
    CHECK(alarmsOn(ring, {bySubnet}) == Names{"error cable-missing"});
    Job job = jobWith({"NCCL_SOCKET_IFNAME=lan", bySubnet});
    job.nodes = {"n1", "n2"};
    CHECK(alarms(judged(job, ring)).empty());
    job.nodes = {"n1", "n3"};
    CHECK(alarms(judged(job, ring)) == Names{"error cable-missing"});
}

TEST_CASE("two nodes of a ring can name the ports that face each other, on any NCCL") {
    Job job = jobWith({"NCCL_SOCKET_IFNAME=lan"}, "2.27");
    job.nodes = {"n1", "n2"};
    job.settings.push_back({.name = "NCCL_IB_HCA", .value = "=roce0", .nodes = {.only = {"n1"}}});
    job.settings.push_back({.name = "NCCL_IB_HCA", .value = "=roce1", .nodes = {.only = {"n2"}}});
    CHECK_FALSE(contains(alarms(judged(job, ringOfNodes(3))), "error ring-unrouted"));
}

TEST_CASE("pairs, racks and swapped cables are no ring") {
    const auto isRing = [](const Cluster& cluster) { return Ring::find(surveyFabric(cluster)).has_value(); };
    CHECK_FALSE(isRing(cabled({{"10.0.0.1/24", "10.0.1.1/24"}, {"10.0.0.2/24", "10.0.1.2/24"}})));
    CHECK_FALSE(isRing(cabled({{"10.0.0.1/24"}, {"10.0.0.2/24"}, {"10.1.0.1/24"}, {"10.1.0.2/24"}})));
    const Cluster swapped = cabled({{"10.0.0.1/24", "10.0.1.1/24"}, {"10.0.1.2/24", "10.0.0.2/24"}});
    CHECK(alarms(judge(nullptr, &swapped)) == Names{"warning rails-swapped"});
    Cluster twoOfThree = ringOfNodes(3);
    twoOfThree.nodes.pop_back();
    CHECK(isRing(twoOfThree));
}

TEST_CASE("the two ends of a cable must be in one subnet, or have routes") {
    Cluster pair = cabled({{"10.0.0.1/24"}, {"10.0.1.2/24"}});
    CHECK(alarmsOn(pair, {}).empty());
    for (Node& node : pair.nodes) {
        node.routes.emplace();
        node.routingRules.emplace();
    }
    CHECK(alarmsOn(pair, {}) == Names{"warning rail-unreachable"});
    for (Node& node : pair.nodes)
        node.routes->push_back({.to = *Prefix::parse("10.0.0.0/16"), .netdev = "cable0"});
    CHECK(alarmsOn(pair, {}).empty());
}

TEST_CASE("self-assigned addresses serve on a cable, for data and for the bootstrap") {
    Cluster pair = cabled({{"169.254.3.7/16"}, {"169.254.90.1/16"}});
    CHECK(alarmsOn(pair, {"NCCL_SOCKET_IFNAME=cable0"}).empty());
    SECTION("with no other network") {
        for (Node& node : pair.nodes)
            node.netdevs->erase(node.netdevs->begin());
        CHECK(alarms(judge(nullptr, &pair)).empty());
    }
    SECTION("but not on an interface without RDMA") {
        for (Node& node : pair.nodes)
            node.netdevs->push_back(wiredNetdev("bmc", "169.254.0.2/24"));
        CHECK(alarmsOn(pair, {"NCCL_SOCKET_IFNAME=bmc"}) == Names{"error ifname-virtual"});
    }
    SECTION("nor when one end has lost its address") {
        pair.nodes[1] = cabledNode(2, {""});
        CHECK(alarmsOn(pair, {}) == Names{"error gid-not-routable"});
    }
    SECTION("nor when the peer is on another network") {
        pair.nodes[1] = cabledNode(2, {"10.0.0.2/24"});
        CHECK(contains(alarmsOn(pair, {"NCCL_SOCKET_IFNAME=cable0"}), "error ifname-on-fabric"));
    }
}

TEST_CASE("a pair that has addressed only one half of its socket is fragile, not broken") {
    CHECK(alarmsOn(cabled({{"10.0.0.1/24", ""}, {"10.0.0.2/24", ""}}), {}) == Names{"warning gid-not-routable"});
    CHECK(alarmsOn(cabled({{"10.0.0.1/24", ""}, {"10.0.0.2/24", "10.0.1.2/24"}}), {}) ==
          Names{"error gid-not-routable"});
}

TEST_CASE("the bootstrap takes a private network only if it joins the nodes") {
    const auto guest = [](int number, const std::string& second) {
        return std::vector{wiredNetdev("eth0", fmt::format("198.51.100.{}/24", number), true),
                           wiredNetdev("eth1", second)};
    };
    CHECK(bootstrapOf({guest(1, "10.1.0.1/20"), guest(2, "10.1.0.2/20")}) == Names{"eth1"});
    CHECK(bootstrapOf({guest(1, "10.1.0.1/20")}) == Names{"eth1"});
    CHECK(bootstrapOf({guest(1, "10.1.0.1/24"), guest(2, "10.2.0.2/24")}) == Names{"eth0"});
    CHECK(bootstrapOf({guest(1, "10.1.0.1/24"), guest(2, "10.1.0.1/24")}) == Names{"eth0"});
}

TEST_CASE("the bootstrap interface is in doubt only while routes and peers leave it open") {
    const auto host = [](const char* first, const char* second, std::optional<bool> isDefault = std::nullopt) {
        return std::vector{wiredNetdev("eno1", first), wiredNetdev("eno2", second, isDefault)};
    };
    CHECK(bootstrapOf({host("10.1.0.1/24", "10.2.0.1/24")}) == Names{"eno1", "eno2"});
    CHECK(bootstrapOf({host("10.1.0.1/24", "10.2.0.1/24", true)}) == Names{"eno2"});
    CHECK(bootstrapOf({host("10.1.0.1/24", "10.2.0.1/24"), host("10.9.0.2/24", "10.2.0.2/24")}) == Names{"eno2"});
    CHECK(bootstrapOf({host("10.1.0.1/24", "10.2.0.1/24"), host("10.1.0.2/24", "10.2.0.2/24")}) == Names{"eno1"});
}

TEST_CASE("a job that bootstraps on the public side is told of the private one") {
    Cluster cluster = cabled({{"10.0.0.1/24"}, {"10.0.0.2/24"}});
    for (Node& node : cluster.nodes) {
        node.netdevs->front().defaultRoute = false;
        node.netdevs->insert(node.netdevs->begin(),
                             wiredNetdev("wan", "198.51.100." + node.name.substr(1) + "/24", true));
    }
    CHECK(findingOf(judged(jobWith({}), cluster), "ifname-public").fix->changes.at(0).value == "=lan");
}

TEST_CASE("the Slingshot interfaces are known by their cards") {
    Cluster cluster = demo("lumi-slingshot");
    for (Node& node : cluster.nodes)
        for (Netdev& netdev : *node.netdevs)
            netdev.name = replaceAll(netdev.name, "hsn", "hsi");
    CHECK(alarms(judged(jobWith({"NCCL_SOCKET_IFNAME=hsi"}), cluster)).empty());
    CHECK(findingOf(judged(jobWith({}), cluster), "ifname-management").fix->changes.at(0).value == "hsi");
}

TEST_CASE("the plugin cannot carry a container that has no EFA device") {
    Job job = jobWith({"FI_PROVIDER=efa", "NCCL_SOCKET_IFNAME=en"});
    job.container = Container{.hasRdmaDevices = true};
    CHECK(alarms(judged(job, demo("aws-efa"))).empty());
    job.container->hasRdmaDevices = false;
    CHECK(alarms(judged(job, demo("aws-efa"))) == Names{"error rdma-resource-missing"});
    job.settings.push_back({.name = "NCCL_NET", .value = "AWS Libfabric"});
    CHECK(findingOf(judged(job, demo("aws-efa")), "rdma-resource-missing").effect == "NCCL will fail to start");
}
