#include "predict/nccl/GpuPaths.h"
#include "base/Json.h"
#include "predict/Oracle.h"
#include "predict/nccl/Fusion.h"
#include "predict/nccl/PeerPaths.h"
#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

Json asTheTopologyOracleWrites(const GpuPaths& paths) {
    if (paths.outcome != Outcome::Chosen)
        return paths.outcome == Outcome::Fails ? Json() : Json("unknown: " + paths.reason);
    Json result{{"nics", Json::array()}, {"gpus", Json::array()}};
    for (const NetDevice& nic : paths.nics)
        result["nics"].push_back(nic.name);
    for (const GpuRoutes& routes : paths.gpus) {
        Json& gpu = result["gpus"].emplace_back(Json{{"pci", *routes.gpu->pci}});
        for (const NicPath& path : routes.paths) {
            gpu["path"].push_back(nameOf(path.type));
            gpu["gdr_recv"].push_back(path.gdrRecv);
            gpu["gdr_send"].push_back(path.gdrSend);
        }
    }
    return result;
}

GpuPaths gpuPathsOn(const Node& node, const Names& settings = {}, std::string_view nccl = {}) {
    const Job job = test::jobWith(settings, nccl);
    const View view = resolve(job, node);
    return predictGpuPaths(view, predict(view));
}

std::vector<PeerPath> peerPathsOn(const Node& node, const Names& settings = {}, std::string_view nccl = {}) {
    const Job job = test::jobWith(settings, nccl);
    return predictPeerPaths(resolve(job, node));
}

// GPUs 0 and 1 and the two ports of one card share a switch; GPU 2 is on the other NUMA node.
Node smallServer() {
    Node node = test::nodeFromJson(R"({"name": "n", "modules": ["nvidia_peermem"], "cpu_vendor": "GenuineIntel",
        "netdevs": [{"name": "eno1", "up": true, "addrs": ["10.0.0.5/24"]}],
        "hcas": [{"name": "mlx5_0", "pci": "0000:05:00.0", "ports": [{"state": "ACTIVE", "link_layer": "InfiniBand", "rate": 100}]},
                 {"name": "mlx5_1", "pci": "0000:05:00.1", "ports": [{"state": "ACTIVE", "link_layer": "InfiniBand", "rate": 100}]}],
        "gpus": [{"pci": "0000:03:00.0", "sm": 80, "nvlinks": {}}, {"pci": "0000:04:00.0", "sm": 80, "nvlinks": {}},
                 {"pci": "0000:81:00.0", "sm": 80, "nvlinks": {}}]})");
    const std::string upstream = "pci0000:00/0000:00:01.0/0000:01:00.0";
    node.pci.list() = {{.path = upstream, .numaNode = 0},
                       {.path = upstream + "/0000:02:00.0", .pciClass = "060400"},
                       {.path = upstream + "/0000:02:00.0/0000:03:00.0"},
                       {.path = upstream + "/0000:02:01.0/0000:04:00.0"},
                       {.path = upstream + "/0000:02:02.0/0000:05:00.0"},
                       {.path = upstream + "/0000:02:02.0/0000:05:00.1"},
                       {.path = "pci0000:80/0000:80:01.0/0000:81:00.0", .numaNode = 1}};
    return node;
}

Names namesOf(const GpuPaths& paths) {
    Names names;
    for (const NetDevice& nic : paths.nics)
        names.push_back(nic.name);
    return names;
}

} // namespace

TEST_CASE("GPU paths equal what NCCL's own code computed") {
    test::forEachVector(
        "oracle/topo", 160, [](const Node& node, const Names& settings, const std::string& nccl, const Json& expected) {
            CHECK(Json::diff(asTheTopologyOracleWrites(gpuPathsOn(node, settings, nccl)), expected).dump() == "[]");
        });
}

TEST_CASE("distances and routes come from the PCI tree") {
    const Node node = smallServer();
    CHECK(distanceBetween(node, "0000:03:00.0", "0000:05:00.1") == PathType::Pix);
    CHECK(distanceBetween(node, "0000:03:00.0", "0000:81:00.0") == PathType::Sys);
    CHECK(!distanceBetween(node, "0000:03:00.0", "0000:99:00.0"));
    CHECK(routeBetween(node, "0000:03:00.0", "0000:04:00.0") ==
          Names{"0000:03:00.0", "0000:02:00.0", "0000:01:00.0", "0000:02:01.0", "0000:04:00.0"});
    CHECK(routeBetween(node, "0000:81:00.0", "0000:03:00.0") ==
          Names{"0000:81:00.0", "0000:80:01.0", "0000:00:01.0", "0000:01:00.0", "0000:02:00.0", "0000:03:00.0"});
}

TEST_CASE("the ports of one card are fused as each version does it") {
    Node node = smallServer();
    const Names apart{"mlx5_0", "mlx5_1"};
    CHECK(namesOf(gpuPathsOn(node, {}, "2.19.4")) == apart);
    CHECK(namesOf(gpuPathsOn(node, {}, "2.20.5")) == Names{"mlx5_0+mlx5_1"});
    CHECK(namesOf(gpuPathsOn(node, {"NCCL_NET_MERGE_LEVEL=LOC"})) == apart);
    CHECK(namesOf(gpuPathsOn(node, {"NCCL_NET_MERGE_POLICY=RAIL", "NCCL_IB_HCA=mlx5_0:1:0,mlx5_1:1:1"})) == apart);
    CHECK(gpuPathsOn(node, {"NCCL_NET_FORCE_MERGE=mlx5_0,mlx5_7"}).outcome == Outcome::Fails);

    node.hcas->back().ports.front().linkLayer = LinkLayer::Ethernet;
    for (const auto& [version, fails] : {std::pair{"2.23.4", false}, {"2.25.1", true}, {"2.26.2", false}}) {
        const Job job = test::jobWith({}, version);
        const View view = resolve(job, node);
        CHECK(whyFusionFails(view, predict(view)).has_value() == fails);
    }
}

TEST_CASE("a missing peer-memory module alone proves nothing") {
    Node node = smallServer();
    node.modules = Names{};
    CHECK(gpuPathsOn(node).outcome == Outcome::Unknown);
    CHECK(!gpuPathsOn(node, {"NCCL_DMABUF_ENABLE=0"}).gpus.at(0).paths.at(0).gdrRecv);
    node.dmabuf = true;
    CHECK(gpuPathsOn(node).gpus.at(0).paths.at(0).gdrRecv);
    node.dmabuf = false;
    CHECK(gpuPathsOn(node).gpus.at(0).paths.at(0).type == PathType::Phb);
}

TEST_CASE("paths are unknown when what decides them was not seen") {
    Node node = smallServer();
    CHECK_THAT(gpuPathsOn(node, {"NCCL_TOPO_FILE=/opt/topo.xml"}).reason, HasText("NCCL_TOPO_FILE"));
    node.pci.reset();
    CHECK(gpuPathsOn(node).outcome == Outcome::Unknown);
    CHECK(namesOf(gpuPathsOn(node)) == Names{"mlx5_0+mlx5_1"});
    node = smallServer();
    node.gpus->front().nvlinks.reset();
    CHECK(gpuPathsOn(node).outcome == Outcome::Unknown);
    CHECK(peerPathsOn(node).front().transport == PeerTransport::Unknown);
}

TEST_CASE("without a PCI tree, nvidia-smi's matrix gives the distances") {
    Node node = smallServer();
    node.pci.reset();
    node.gpus = {{.nvlinks = {{{"GPU1", 12}}}, .distances = {{"mlx5_0", "PXB"}}},
                 {.nvlinks = {{{"GPU0", 12}}}, .distances = {{"mlx5_0", "NODE"}}}};
    const GpuPaths paths = gpuPathsOn(node);
    REQUIRE(paths.outcome == Outcome::Chosen);
    CHECK_THAT(join(paths.assumptions, "\n"), HasText("nvidia-smi topo -m"));
    const NicPath& far = paths.gpus[1].paths[0];
    CHECK((far.type == PathType::Pxn && far.distance == PathType::Phb && far.relay == 0U && far.gdrSend));
    CHECK(paths.gpus[1].localNics == std::vector<std::size_t>{0});
}

TEST_CASE("a Grace GPU reaches the NIC behind its own CPU directly") {
    Node node = smallServer();
    node.cpuVendor = "arm";
    node.gpus = {{.pci = "0000:81:00.0", .device = "2941", .sm = 100}};
    node.pci->back().numaNode = 0;
    const auto path = [&](const Names& settings, const char* nccl) {
        return gpuPathsOn(node, settings, nccl).gpus.at(0).paths.at(0);
    };
    CHECK(!path({}, "2.26.2").gdrRecv);
    CHECK(path({"NCCL_NET_GDR_C2C=1"}, "2.26.2").gdrRecv);
    CHECK(path({}, "2.30.7").type == PathType::P2c);
    CHECK(path({"NCCL_NET_GDR_LEVEL=PIX"}, "2.28.3").gdrRecv);
    CHECK(!path({"NCCL_NET_GDR_LEVEL=PIX"}, "2.29.2").gdrRecv);
}

TEST_CASE("GPUs talk directly under one switch, and through shared memory beyond it") {
    Node node = smallServer();
    const auto transports = [&](const Names& settings = {}, std::string_view nccl = {}) {
        Names names;
        for (const PeerPath& path : peerPathsOn(node, settings, nccl))
            names.emplace_back(nameOf(path.transport));
        return join(names, ", ");
    };
    CHECK(transports() == "peer-to-peer, shared memory, shared memory");
    CHECK(transports({"NCCL_P2P_LEVEL=SYS"}) == "peer-to-peer, peer-to-peer, peer-to-peer");
    CHECK(transports({"NCCL_P2P_DISABLE=1", "NCCL_SHM_DISABLE=1"}) == "network, network, network");
    node.cpuVendor = "AuthenticAMD";
    CHECK(transports({}, "2.22.3") == "peer-to-peer, peer-to-peer, peer-to-peer");
    CHECK(transports({}, "2.23.4") == "peer-to-peer, shared memory, shared memory");
    node.cpuVendor.reset();
    CHECK(transports({}, "2.22.3") == "peer-to-peer, unknown, unknown");
    for (Gpu& gpu : *node.gpus)
        gpu.model = "NVIDIA GeForce RTX 4090";
    CHECK(transports() == "shared memory, shared memory, shared memory");
}

TEST_CASE("NVLink counts directly, through NVSwitch and through one other GPU") {
    Node node = smallServer();
    std::vector<Gpu>& gpus = *node.gpus;
    gpus[0].nvlinks = {{"0000:04:00.0", 2}};
    gpus[1].nvlinks = {{"0000:03:00.0", 2}, {"nvswitch", 6}};
    gpus[2].nvlinks = {{"0000:c0:00.0", 2}, {"0000:c1:00.0", 2}};
    const auto paths = peerPathsOn(node);
    CHECK((paths[0].links == 2 && paths[1].distance == PathType::Nvb && paths[2].links == 4));
    CHECK(std::ranges::count(paths, PeerTransport::NvLink, &PeerPath::transport) == 3);
}

TEST_CASE("ACS and the IOMMU are hazards of peer-to-peer on bare metal") {
    Node node = smallServer();
    CHECK(peerPathsOn(node).front().hazards.empty());
    node.pci->at(1).acsRedirects = true;
    node.iommu = "on";
    const Names hazards = peerPathsOn(node).front().hazards;
    REQUIRE(hazards.size() == 2);
    CHECK_THAT(hazards.front(), HasText("0000:02:00.0"));
    node.virtualMachine = true;
    CHECK(peerPathsOn(node).front().hazards.empty());
}

TEST_CASE("on the DGX demo each GPU prefers its own rail, with GPUDirect RDMA") {
    const Node node = test::demo("dgx-roce").nodes.front();
    const GpuPaths paths = gpuPathsOn(node, {"NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"});
    Names preferred;
    for (const GpuRoutes& routes : paths.gpus) {
        REQUIRE(routes.localNics.size() == 1);
        CHECK(routes.paths[routes.localNics.front()].gdrSend);
        preferred.push_back(paths.nics[routes.localNics.front()].name);
    }
    CHECK(join(preferred, " ") == "mlx5_0 mlx5_3 mlx5_4 mlx5_5 mlx5_6 mlx5_9 mlx5_10 mlx5_11");
}

TEST_CASE("from 2.32 a card's ports share a rail, and are fused in the order of their planes") {
    const Node node = smallServer();
    const std::string byRail = "NCCL_NET_MERGE_POLICY=RAIL";
    const std::string planes = "NCCL_IB_HCA=mlx5_0:::1,mlx5_1:::0";
    CHECK(namesOf(gpuPathsOn(node, {byRail}, "2.31")) == Names{"mlx5_0", "mlx5_1"});
    CHECK(namesOf(gpuPathsOn(node, {byRail}, "2.32")) == Names{"mlx5_0+mlx5_1"});
    CHECK(namesOf(gpuPathsOn(node, {byRail, "NCCL_IB_HCA=mlx5_0::0,mlx5_1::1"}, "2.32")) == Names{"mlx5_0", "mlx5_1"});
    CHECK(namesOf(gpuPathsOn(node, {planes}, "2.31")) == Names{"mlx5_0+mlx5_1"});
    CHECK(namesOf(gpuPathsOn(node, {planes}, "2.32")) == Names{"mlx5_1+mlx5_0"});
    CHECK(namesOf(gpuPathsOn(node, {planes, "NCCL_IB_SORT_MERGE_NICS=0"}, "2.32")) == Names{"mlx5_0+mlx5_1"});
}

TEST_CASE("from 2.32 the GPUs of a switch are spread over its rails, not its NICs") {
    Node node = smallServer();
    for (Gpu& gpu : *node.gpus)
        gpu.nvlinks = {{"nvswitch", 12}};
    const auto relays = [&](const Names& settings, const char* nccl) {
        Names all{"NCCL_NET_MERGE_LEVEL=LOC"};
        all.insert(all.end(), settings.begin(), settings.end());
        const GpuPaths paths = gpuPathsOn(node, all, nccl);
        return std::pair(paths.gpus[2].paths[0].relay.value(), paths.gpus[2].paths[1].relay.value());
    };
    using Relays = std::pair<std::size_t, std::size_t>;
    CHECK(relays({}, "2.31") == Relays(0, 1));
    CHECK(relays({}, "2.32") == Relays(0, 0));
    CHECK(relays({"NCCL_IB_HCA=mlx5_0::0,mlx5_1::1"}, "2.32") == Relays(0, 1));
}
