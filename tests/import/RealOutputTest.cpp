#include "import/Pasting.h"
#include "predict/nccl/Topology.h"

using namespace weft;
using namespace weft::test;

namespace {

// The node that a file of real output describes; all of it must have been understood.
std::optional<Node> publicNode(const std::string& name) {
    const auto path = sharedPath("public/" + name);
    if (!path)
        return std::nullopt;
    const Imported imported = importText(fileText(*path), name);
    CHECK(importSummary({{}, {}, {}, imported.skipped}).empty());
    REQUIRE(imported.cluster.nodes.size() == 1);
    return imported.cluster.nodes.front();
}

std::ptrdiff_t portsIn(const Node& node, PortState state) {
    return std::ranges::count_if(*node.hcas, [&](const Hca& hca) { return hca.ports.front().state == state; });
}

// For each GPU, how many NICs share its switch.
std::string nicsBesideGpus(const Node& node) {
    std::string counts;
    for (const Gpu& gpu : *node.gpus)
        counts += std::to_string(std::ranges::count_if(*node.pci, [&](const PciDevice& device) {
            return device.pciClass->starts_with("02") &&
                   distanceBetween(node, *gpu.pci, device.address()) <= PathType::Pxb;
        }));
    return counts;
}

} // namespace

TEST_CASE("real ibstat output") {
    if (const auto node = publicNode("ibstat/h100-all-active.txt"))
        CHECK((node->hcas->size() == 9 && portsIn(*node, PortState::Active) == 9 && !node->hcasPartial));
    if (const auto node = publicNode("ibstat/a100-all-active.txt"))
        CHECK((node->hcas->size() == 9 && portsIn(*node, PortState::Active) == 9 && !node->hcasPartial));
    if (const auto node = publicNode("ibstat/h100-some-down-polling.txt")) {
        CHECK((node->hcas->size() == 12 && portsIn(*node, PortState::Down) == 2));
        CHECK(node->hca("mlx5_0")->systemGuid == "a088:c203:00ad:eab8");
        CHECK((portOf(*node, "mlx5_1").rate == 100 && portOf(*node, "mlx5_1").linkLayer == LinkLayer::Ethernet));
    }
}

TEST_CASE("real ibv_devinfo output") {
    if (const auto node = publicNode("ibv_devinfo/verbose-ib-and-roce.txt")) {
        const Port& infiniBand = portOf(*node, "mlx5_0");
        CHECK((infiniBand.rate == 200 && infiniBand.lid == 62 && infiniBand.gidSlots == 8 &&
               infiniBand.gids->size() == 1));
        const Port& roce = node->hcas->back().ports.front();
        CHECK((roce.rate == 100 && roce.activeMtu == 1024 && roce.gids->size() == 4 && !roce.gidsPartial));
        CHECK((roce.gid(3)->value.text() == "10.60.32.11" && roce.gid(3)->type == GidType::V2));
    }
    if (const auto node = publicNode("ibv_devinfo/pcie-server-pasted.txt")) {
        CHECK((node->name == "coyote2" && node->hcas->size() == 4 && !node->hcasPartial));
        CHECK((portOf(*node, "mlx5_0").state == PortState::Down && node->hca("mlx5_0")->vendor == "15b3"));
    }
}

TEST_CASE("real ibdev2netdev, rdma and ip output") {
    if (const auto node = publicNode("ibdev2netdev/dgx-spark.txt"))
        CHECK((portsIn(*node, PortState::Active) == 4 && portOf(*node, "roceP2p1s0f1").netdev == "enP2p1s0f1np1"));
    if (const auto node = publicNode("rdma-link/pod-one-of-eight-netdevs.txt")) {
        CHECK((portsIn(*node, PortState::Active) == 8 && node->rdmaNamespaceMode == "shared"));
        CHECK((portOf(*node, "mlx5_3").netdev == "gpu3rdma0" && !portOf(*node, "mlx5_4").netdev));
    }
    if (const auto node = publicNode("ip-addr/busybox.txt"))
        CHECK(addressesOf(*node, "eth0") == "192.168.1.1/24 fe80::302:3ff:fe04:506/64");
    if (const auto node = publicNode("ip-addr/linux-host.txt")) {
        CHECK(namesIn(*node->netdevs) == Names{"lo", "ens32", "gpd0", "br-218f5e637867", "vrf-blue", "brblue"});
        CHECK(addressesOf(*node, "brblue") == "10.0.0.1/24 192.168.0.1/25");
        CHECK((node->netdev("gpd0")->up == true && node->netdev("brblue")->master == "vrf-blue"));
    }
}

TEST_CASE("real nvidia-smi and rocm-smi output") {
    if (const auto node = publicNode("nvidia-smi-topo/eight-gpus-eight-nics.txt")) {
        const Gpu& gpu = node->gpus->at(7);
        CHECK((node->hcas->size() == 8 && gpu.nvlinks->size() == 7 && gpu.nvlinks->at("GPU0") == 18 &&
               gpu.numaNode == 1));
        CHECK((gpu.distances.at("mlx5_6") == "PIX" && gpu.distances.at("mlx5_4") == "NODE"));
    }
    if (const auto node = publicNode("nvidia-smi-topo/pcie-server-pasted.txt"))
        CHECK((node->gpus->size() == 4 && node->gpus->at(2).nvlinks->empty() &&
               node->gpus->at(2).distances.at("GPU3") == "NODE"));
    if (const auto node = publicNode("rocm-smi/showhw-partitioned.txt"))
        CHECK((node->gpus->size() == 12 && node->gpus->back().pci == "0003:01:00.0" &&
               node->gpus->back().device == "74a0"));
}

TEST_CASE("real lspci output") {
    if (const auto node = publicNode("lspci/a100-nn.txt")) {
        CHECK((node->gpus->size() == 8 && node->gpus->front().device == "20b2" && node->gpus->front().sm == 80));
        CHECK(node->pci->size() == 8 + 6 + 9);
    }
    if (const auto node = publicNode("lspci/vvv.txt")) {
        const PciDevice& gpu = *node->pciDevice("0000:19:00.0");
        CHECK(gpu.path == "pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:01.0/0000:19:00.0");
        CHECK(
            (gpu.device == "2330" && gpu.maxLinkSpeed == "32.0 GT/s PCIe" && gpu.linkWidth == 16 && gpu.numaNode == 0));
        CHECK(node->pciDevice("0000:17:01.0")->acsRedirects == false);
        CHECK(nicsBesideGpus(*node) == "31113111");
    }
}

TEST_CASE("real topology files") {
    const std::pair<const char*, const char*> files[] = {{"azure-ndv4", "22222222"},
                                                         {"azure-ndv5", "11111111"},
                                                         {"aws-p4d", "11111111"},
                                                         {"rccl-8p-940", "11111111"},
                                                         {"rccl-8p-rome-4nics", "11111111"}};
    for (const auto& [name, expected] : files) {
        INFO(name);
        if (const auto node = publicNode(std::string("topology-xml/") + name + ".xml"))
            CHECK(nicsBesideGpus(*node) == expected);
    }
    if (const auto node = publicNode("topology-xml/rccl-8p-940.xml")) {
        const Gpu& gpu = node->gpus->front();
        CHECK((gpu.nvlinks->size() == 7 && !gpu.sm && gpu.vendor == "1002" && portOf(*node, "mlx5_0").rate == 400));
        CHECK(distanceBetween(*node, gpu, *node->hca("mlx5_0")) == PathType::Pxb);
        CHECK(distanceBetween(*node, gpu, *node->hca("mlx5_1")) == PathType::Phb);
        CHECK(distanceBetween(*node, gpu, node->hcas->back()) == PathType::Sys);
    }
}

TEST_CASE("a real sysfs folder, as grep shows it") {
    const auto root = sharedPath("public/sysfs/h100");
    if (!root)
        return;
    std::string text;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*root))
        if (entry.is_regular_file())
            text += "/sys/" + entry.path().lexically_relative(*root).string() + ":" +
                    std::string(trim(fileText(entry))) + "\n";
    const Node node = nodeOfPaste(text);
    CHECK((node.hcas->size() == 9 && portOf(node, "mlx5_0").rate == 400 && node.hca("mlx5_0")->device == "1021"));
}

TEST_CASE("the tools of a real kernel agree with each other") {
    const Node node = nodeOfPaste(fileText(dataPath("real-kernel/tools.txt")));
    const Port& port = portOf(node, "rxe0");
    CHECK((node.hcas->size() == 1 && port.rate == 2.5 && port.netdev == "eth0" && port.gids->size() == 2));
    CHECK(namesIn(*node.netdevs) == Names{"lo", "eth0", "dummy0"});
    CHECK(addressesOf(node, "eth0") == "10.0.2.15/24 fe80::5054:ff:fe12:3456/64");
    CHECK(node.rdmaDeviceFiles == Names{"issm0", "rdma_cm", "umad0", "uverbs0"});
}

TEST_CASE("nothing is skipped in the cases' transcripts but what failed or says nothing of a node") {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(dataPath("cases"))) {
        if (!entry.path().filename().string().starts_with("node-"))
            continue;
        const Imported imported = importText(fileText(entry), entry.path());
        INFO(importSummary(imported));
        CHECK("node-" + imported.nodes.at(0) == entry.path().stem());
        CHECK(!imported.cluster.nodes.at(0).netdevsPartial);
        for (const ImportNote& note : imported.skipped)
            CHECK((hasText(note.detail, "not found") || hasText(note.what, "limits.conf")));
    }
}

TEST_CASE("published pastes and dumps of whole machines") {
    const auto machine = [](const std::string& name) {
        const auto path = sharedPath("public/machines/" + name);
        return path ? std::optional(importText(fileText(*path), name)) : std::nullopt;
    };
    if (const auto b300 = machine("paste-b300-link-local.txt")) {
        const Node& node = b300->cluster.nodes.at(0);
        CHECK(std::ranges::count(b300->skipped, true, &ImportNote::damaged) == 1);
        CHECK(node.hcas->size() == 20);
        CHECK(node.gpus->at(3).distances.at("mlx5_7") == "PXB");
        CHECK(portOf(node, "mlx5_15").gid(1)->netdev == "fabric15");
    }
    if (const auto pollara = machine("paste-mi350x-pollara.txt")) {
        const Gpu& gpu = pollara->cluster.nodes.at(0).gpus->at(1);
        CHECK((gpu.pci == "0000:8b:00.0" && gpu.device == "75b0" && gpu.nvlinks->size() == 7));
    }
    if (const auto flat = machine("topo-b200-flat-guest.xml"))
        CHECK(portOf(flat->cluster.nodes.at(0), "mlx5_4").number == 1);
}
