#include "catalog/Chips.h"
#include "rules/Judging.h"

using namespace weft;
using namespace weft::test;

namespace {

// So that no peer can show what it should be.
Cluster loneNodeOf(std::string_view name) {
    Cluster cluster = demo(name);
    cluster.nodes.resize(1);
    return cluster;
}

Names healthOf(const Cluster& cluster) { return alarms(judge(nullptr, &cluster)); }

void forgetLinks(Node& node) {
    for (Gpu& gpu : *node.gpus) {
        gpu.nvlinks.reset();
        gpu.linksUp.reset();
        gpu.distances.clear();
    }
}

// As `nvidia-smi topo -m` gives them behind NVSwitches, with one GPU short.
void giveMatrix(Node& node, int usual, std::size_t odd, int oddLinks) {
    forgetLinks(node);
    for (std::size_t row = 0; row < node.gpus->size(); ++row) {
        auto& links = node.gpus->at(row).nvlinks.emplace();
        for (std::size_t peer = 0; peer < node.gpus->size(); ++peer)
            if (const int count = row == odd || peer == odd ? oddLinks : usual; peer != row && count > 0)
                links[fmt::format("GPU{}", peer)] = count;
    }
}

PciDevice& pciAbove(Node& node, const std::string& address, std::size_t steps) {
    const auto path = split(node.pciDevice(address)->path, '/');
    return *std::ranges::find(*node.pci, path[path.size() - 1 - steps], &PciDevice::address);
}

} // namespace

TEST_CASE("a lone HGX node is held to its family") {
    Cluster cluster = loneNodeOf("dgx-roce");
    Node& node = cluster.nodes[0];
    Gpu& gpu = node.gpus->at(2);
    Names expected;
    SECTION("no fault") {}
    SECTION("a GPU lost to the driver") {
        gpu.knownToDriver = false;
        expected = {"error gpu-missing"};
    }
    SECTION("a GPU off the bus") {
        node.gpus->pop_back();
        expected = {"warning gpu-missing"};
    }
    SECTION("a Pod with some of the GPUs") {
        node.gpus->pop_back();
        node.seen.in = Place::Pod;
    }
    SECTION("two NVLinks down") {
        gpu.linksUp = 16;
        expected = {"warning nvlink-missing"};
    }
    SECTION("a whole matrix") { giveMatrix(node, 18, 2, 18); }
    SECTION("a GPU without links in the matrix") {
        giveMatrix(node, 18, 2, 0);
        expected = {"error nvlink-missing"};
    }
    SECTION("every GPU short of links") {
        giveMatrix(node, 14, 2, 14);
        expected = {"warning nvlink-missing"};
    }
    SECTION("an NVSwitch off the bus") {
        node.pci->erase(std::ranges::find_if(*node.pci, isNvSwitch));
        expected = {"error nvlink-missing"};
    }
    SECTION("Fabric Manager never started") {
        node.services["nvidia-fabricmanager"] = false;
        for (Gpu& each : *node.gpus)
            each.fabric->state = FabricState::InProgress;
        expected = {"error service-not-running"};
    }
    SECTION("Fabric Manager stopped after its work") {
        node.services["nvidia-fabricmanager"] = false;
        expected = {"warning service-not-running"};
    }
    SECTION("a guest whose host keeps the NVSwitches") {
        node.services["nvidia-fabricmanager"] = false;
        node.virtualMachine = true;
        std::erase_if(*node.pci, isNvSwitch);
    }
    SECTION("a GPU that failed to register") {
        gpu.fabric->status = "System is not in ready state";
        expected = {"error nvlink-fabric-not-joined"};
    }
    SECTION("a card off the bus") {
        node.hcas->erase(node.hcas->begin());
        expected = {"warning rail-missing"};
    }
    SECTION("every rail at half its rate") {
        for (Hca& hca : *node.hcas)
            hca.ports[0].rate = 200;
        expected = {"warning rails-below-rate"};
    }
    SECTION("a narrow link above the switch of a GPU and its NIC") {
        pciAbove(node, *gpu.pci, 2).linkWidth = 4;
        expected = {"warning pcie-link-degraded"};
    }
    CHECK(healthOf(cluster) == expected);
}

TEST_CASE("what a family calls for and was not seen is unchecked, not healthy") {
    Cluster cluster = loneNodeOf("nvl72");
    Node& node = cluster.nodes[0];
    forgetLinks(node);
    node.services.clear();
    node.imexChannels.reset();
    node.gpus->front().fabric.reset();
    const Verdict verdict = judge(nullptr, &cluster);
    CHECK(alarms(verdict).empty());
    for (const char* rule :
         {"nvlink-missing", "service-not-running", "imex-channel-missing", "nvlink-fabric-not-joined"})
        CHECK(isUnchecked(verdict, rule));
}

TEST_CASE("the trays of a rack need IMEX, unless Kubernetes brings it") {
    Cluster cluster = demo("nvl72");
    cluster.nodes.resize(3);
    Node& node = cluster.nodes[1];
    Names expected;
    SECTION("one tray without it") {
        node.services["nvidia-imex"] = false;
        expected = {"error service-not-running"};
    }
    SECTION("all without it, as where a prolog starts it") {
        for (Node& each : cluster.nodes)
            each.services["nvidia-imex"] = false;
        expected = {"warning service-not-running"};
    }
    SECTION("no channel") {
        node.imexChannels->clear();
        expected = {"warning imex-channel-missing"};
    }
    SECTION("a Kubernetes node") {
        node.services = {{"nvidia-imex", false}, {"kubelet", true}};
        node.imexChannels->clear();
    }
    SECTION("a token PCIe link") { pciAbove(node, *node.gpus->front().pci, 0).linkWidth = 1; }
    CHECK(healthOf(cluster) == expected);
}

TEST_CASE("a setting that turns NVLink between nodes off is found however it is spelled, and wherever") {
    Cluster cluster = demo("nvl72");
    const auto harms = [&](const Job& job) {
        return std::ranges::count(judged(job, cluster).findings, "setting-harms-machine", &Finding::rule) > 0;
    };
    CHECK(harms(jobWith({"NCCL_CUMEM_ENABLE=0"})));
    CHECK(harms(jobWith({"NCCL_CUMEM_ENABLE=true"}, "2.31")));
    CHECK_FALSE(harms(jobWith({"NCCL_CUMEM_ENABLE=true"}, "2.32")));
    CHECK_FALSE(harms(jobWith({"NCCL_CUMEM_ENABLE=1"})));
    cluster.nodes.resize(1);
    cluster.nodes[0].configFiles = {{{"/etc/nccl.conf", "NCCL_CUMEM_ENABLE=0\n"}}};
    CHECK(healthOf(cluster) == Names{"error setting-harms-machine"});
    cluster = demo("oci-roce");
    CHECK_FALSE(harms(jobWith({"NCCL_CUMEM_ENABLE=0"})));
}

TEST_CASE("an Instinct GPU needs an xGMI link to each peer, which a guest may not show") {
    Cluster cluster = loneNodeOf("amd-roce");
    Node& node = cluster.nodes[0];
    for (Gpu& gpu : *node.gpus)
        gpu.linksUp.reset();
    auto& links = *node.gpus->at(3).nvlinks;
    links.erase(links.begin());
    CHECK(healthOf(cluster) == Names{"warning nvlink-missing"});
    node.virtualMachine = true;
    for (Gpu& gpu : *node.gpus)
        gpu.nvlinks->clear();
    CHECK(healthOf(cluster).empty());
    CHECK(isUnchecked(judge(nullptr, &cluster), "nvlink-missing"));
}

TEST_CASE("the GPUs of an unknown machine are held to each other") {
    Cluster cluster = loneNodeOf("roce");
    cluster.nodes[0].gpus.emplace(8, Gpu{.vendor = "10de", .model = "A GPU of next year"});
    giveMatrix(cluster.nodes[0], 18, 5, 16);
    CHECK(findingOf(judge(nullptr, &cluster), "nvlink-missing").message ==
          "a GPU has 16 of the 18 NVLinks that its peers have");
}

TEST_CASE("a bond on one leg is found on a lone node") {
    const auto [state, expected] =
        GENERATE(table<const char*, Names>({{"true", {}}, {"false", {"warning bond-leg-down"}}}));
    const Cluster cluster{.nodes = {nodeFromJson(fmt::format(R"({{"name":"a","netdevs":[
        {{"name":"eno1","up":true,"addrs":["10.0.0.1/24"],"default_route":true}},
        {{"name":"bond0","kind":"bond","up":true,"addrs":["10.60.0.1/24"]}},
        {{"name":"p0","up":true,"master":"bond0"}}, {{"name":"p1","up":{},"master":"bond0"}}],
        "hcas":[{{"name":"mlx5_bond_0","ports":[{{"state":"ACTIVE","link_layer":"Ethernet","netdev":"bond0"}}]}}]}})",
                                                             state))}};
    CHECK(healthOf(cluster) == expected);
}

TEST_CASE("a dead rail is a warning even for a job that names no device") {
    Cluster cluster = loneNodeOf("dgx-roce");
    cluster.nodes[0].hcas->at(3).ports[0].state = PortState::Down;
    CHECK(findingOf(judged(jobWith({}), cluster), "hca-port-down").severity == Severity::Warning);
}

TEST_CASE("a topology file spares a port of another link layer, and a node's own counts for its health") {
    const Cluster cluster = demo("azure-ib");
    const auto severity = [&](const Names& settings) {
        Job job = jobWith(settings);
        job.container = Container{.hasRdmaDevices = true};
        return findingOf(judged(job, cluster), "hca-mixed-link-layer").severity;
    };
    CHECK(severity({}) == Severity::Error);
    CHECK(severity({"NCCL_TOPO_FILE=/opt/microsoft/ndv5/topo.xml"}) == Severity::Warning);
    CHECK(judge(nullptr, &cluster).findings.empty());
}

TEST_CASE("without NVSwitches, a weak bridge and a mesh with links down are found, and an empty slot is not") {
    Cluster cluster = loneNodeOf("roce");
    auto& gpus = cluster.nodes[0].gpus.emplace(8, Gpu{.vendor = "10de", .model = "NVIDIA A800 80GB PCIe"});
    const auto bridge = [&gpus](const std::vector<int>& linksOfPair) {
        for (std::size_t i = 0; i < gpus.size(); ++i)
            if (auto& links = gpus[i].nvlinks.emplace(); linksOfPair[i / 2] > 0)
                links[fmt::format("GPU{}", i ^ 1U)] = linksOfPair[i / 2];
    };
    const auto isFound = [&] { return contains(healthOf(cluster), "warning nvlink-missing"); };
    bridge({8, 8, 0, 0});
    CHECK_FALSE(isFound());
    bridge({8, 8, 6, 0});
    CHECK(isFound());
    gpus.assign(8, Gpu{.vendor = "10de", .model = "Tesla V100-SXM2-32GB", .linksUp = 6});
    CHECK_FALSE(isFound());
    gpus[3].linksUp = 4;
    CHECK(isFound());
}

TEST_CASE("two Sparks may have their cable in different sockets") {
    Cluster cluster = demo("sparks");
    auto& hcas = *cluster.nodes[1].hcas;
    REQUIRE(hcas.size() == 4);
    for (Hca& hca : hcas)
        for (Hca& other : hcas)
            if (hca.pci->ends_with(".0") && other.pci == hca.pci->substr(0, hca.pci->size() - 1) + "1")
                std::swap(hca.ports, other.ports);
    CHECK(healthOf(cluster).empty());
}
