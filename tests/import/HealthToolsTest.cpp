#include "import/Pasting.h"

#include <fmt/format.h>

using namespace weft;
using namespace weft::test;

namespace {

std::string fabricBlock(std::string_view state, int clique) {
    return fmt::format("    Fabric\n        State      : {}\n        Status     : Success\n        CliqueId   : {}\n"
                       "        ClusterUUID : 7b1c0d2e-1111-2222-3333-444455556666\n",
                       state, clique);
}

std::string gpusOnBus(int count) {
    std::string text = "$ lspci | grep NVIDIA\n";
    for (int i = 0; i < count; ++i)
        text += fmt::format("1{}:00.0 3D controller: NVIDIA Corporation Device 2330 (rev a1)\n", i);
    return text;
}

std::string gpusListed(int count) {
    std::string text = "$ nvidia-smi -L\n";
    for (int i = 0; i < count; ++i)
        text += fmt::format("GPU {}: NVIDIA H100 80GB HBM3 (UUID: GPU-1)\n", i);
    return text;
}

std::ptrdiff_t lostGpusOf(const Node& node) {
    return std::ranges::count(*node.gpus, std::optional(false), &Gpu::knownToDriver);
}

} // namespace

TEST_CASE("the Fabric blocks of nvidia-smi -q, whole or after grep") {
    const std::string whole =
        "==============NVSMI LOG==============\nDriver Version : 580.95.05\nAttached GPUs : 2\n"
        "GPU 00000008:01:00.0\n    Product Name : NVIDIA GB200\n    Other\n        State : Off\n" +
        fabricBlock("Completed", 7) + "GPU 00000009:01:00.0\n" + fabricBlock("In Progress", 0);
    const std::string grepped = "$ nvidia-smi -q | grep -A4 Fabric\n    GPU Fabric GUID : 0x1\n" +
                                fabricBlock("Completed", 7) + "--\n    GPU Fabric GUID : 0x2\n" +
                                fabricBlock("In Progress", 0);
    for (const std::string& text : {whole, grepped}) {
        const Node node = nodeOfPaste(text);
        REQUIRE(node.gpus->size() == 2);
        CHECK(!node.gpusPartial);
        CHECK(node.gpus->at(0).fabric ==
              NvlinkFabric{FabricState::Completed, "Success", "7b1c0d2e-1111-2222-3333-444455556666", 7});
        CHECK(node.gpus->at(1).fabric->state == FabricState::InProgress);
    }
    CHECK(nodeOfPaste(whole).gpus->at(1).pci == "0009:01:00.0");
    CHECK(importText(whole.substr(0, whole.find("GPU 00000009"))).skipped.at(0).damaged);
    const Node third = nodeOfPaste(gpusListed(4) + "$ nvidia-smi -q -i 2 | grep CliqueId\n  CliqueId : 5\n");
    CHECK(third.gpus->at(2).fabric->clique == 5);
    CHECK(!third.gpus->at(0).fabric);
}

TEST_CASE("links are counted only where every one of them is shown") {
    const std::string first = "GPU 0: NVIDIA H100 (UUID: a)\n\t Link 0: 26.5 GB/s\n\t Link 1: <inactive>\n";
    const std::string second = "GPU 1: NVIDIA H100 (UUID: b)\n";
    const Node node =
        nodeOfPaste(first + second + "NVML: Unable to retrieve NVLink information as all links are inActive\n");
    CHECK((node.gpus->at(0).linksUp == 1 && node.gpus->at(0).linksDown == 1 && node.gpus->at(1).linksUp == 0));
    const Imported cut = importText(first + second + "\t Link 0: 26.5 GB/s\n");
    CHECK(cut.skipped.at(0).damaged);
    CHECK(!cut.cluster.nodes[0].gpus->at(1).linksUp);
    const Gpu grepped =
        nodeOfPaste("$ nvidia-smi nvlink -s | grep -E 'GPU|inactive'\n" + second + " Link 3: <inactive>\n").gpus->at(0);
    CHECK((!grepped.linksUp && grepped.linksDown == 1));
    const Gpu amd = nodeOfPaste("XGMI LINK STATUS:\n  bdf  link_status\nGPU0  0000:0c:00.0  U U D X\n").gpus->at(0);
    CHECK((amd.linksUp == 2 && amd.linksDown == 1));
}

TEST_CASE("a GPU that lspci has and nvidia-smi lacks is lost, unless it looks like a job's share") {
    CHECK(lostGpusOf(nodeOfPaste(gpusOnBus(8) + gpusListed(7))) == 1);
    const Node share = nodeOfPaste(gpusOnBus(8) + gpusListed(2));
    CHECK((lostGpusOf(share) == 0 && share.gpusPartial));
    CHECK(lostGpusOf(nodeOfPaste(gpusOnBus(8) + replaceAll(gpusListed(7), "-L", "-L | head -7"))) == 0);
    CHECK(lostGpusOf(nodeOfPaste(gpusOnBus(8) + replaceAll(gpusListed(7), "$ ", "$ srun "))) == 0);
    CHECK(lostGpusOf(nodeOfPaste("1b:00.0 3D controller: NVIDIA Corporation Device 2330 (rev ff)\n")) == 1);
    const Node told =
        nodeOfPaste(gpusOnBus(2) + "Unable to determine the device handle for GPU0000:11:00.0: Unknown Error\n");
    CHECK((told.gpus->size() == 2 && told.gpus->at(1).knownToDriver == false));
}

TEST_CASE("a processor's graphics in lspci are no GPU") {
    CHECK(nodeOfPaste("01:00.0 VGA compatible controller: NVIDIA Corporation AD102 [GeForce RTX 4090] (rev a1)\n"
                      "6e:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Raphael (rev c1)\n")
              .gpus->size() == 1);
}

TEST_CASE("services and IMEX channels") {
    using Runs = std::map<std::string, bool>;
    CHECK(
        nodeOfPaste("$ systemctl is-active nvidia-imex.service cron nvlsm kubelet\nfailed\nactive\ninactive\nactive\n")
            .services == Runs{{"kubelet", true}, {"nvidia-imex", false}});
    CHECK(nodeOfPaste("\xe2\x97\x8f nvidia-fabricmanager.service - NVIDIA fabric manager service\n"
                      "     Loaded: loaded (/lib/systemd/system/nvidia-fabricmanager.service; enabled)\n"
                      "     Active: active (running) since Mon 2026-03-02\n"
                      "     CGroup: /system.slice/nvidia-fabricmanager.service\n"
                      "Mar 02 09:00:01 n systemd[1]: Started.\nUnit nvidia-imex.service could not be found.\n")
              .services == Runs{{"nvidia-fabricmanager", true}, {"nvidia-imex", false}});
    CHECK(nodeOfPaste("$ systemctl is-active nvidia-fabricmanager kubelet\ninactive\nactive\n").services ==
          Runs{{"kubelet", true}}); // a Pod may run the other
    CHECK_THAT(importError("$ systemctl is-active kubelet nvidia-imex\nactive\n"), HasText("1 answer for 2 units"));
    const std::string list = "$ ls /dev/nvidia-caps-imex-channels\n";
    CHECK(nodeOfPaste(list + "channel0  channel1\n").imexChannels == Names{"channel0", "channel1"});
    CHECK(nodeOfPaste(list + "ls: cannot access 'x': No such file or directory\n").imexChannels == Names{});
}

TEST_CASE("a bond's members, and its speed with a leg lost") {
    const auto bondWith = [](std::string_view status, int aggregator) {
        return nodeOfPaste(fmt::format(R"($ cat /proc/net/bonding/bond1
Ethernet Channel Bonding Driver: v6.8.0
Bonding Mode: IEEE 802.3ad Dynamic link aggregation
MII Status: up
802.3ad info
Active Aggregator Info:
	Aggregator ID: 1
Slave Interface: leg0
MII Status: up
Speed: 200000 Mbps
Aggregator ID: 1
Slave Interface: leg1
MII Status: {}
Speed: 200000 Mbps
Aggregator ID: {}
)",
                                       status, aggregator));
    };
    CHECK(bondWith("up", 1).netdev("bond1")->speed == 400);
    CHECK(bondWith("up", 2).netdev("bond1")->speed == 200);
    const Node node = bondWith("down", 1);
    CHECK(node.netdev("bond1")->speed == 200);
    CHECK((node.netdev("leg1")->up == false && node.netdev("leg1")->master == "bond1"));
}

TEST_CASE("an interface that is down takes a RoCE port with it, and no InfiniBand port") {
    const Node node = nodeOfPaste("rocep1s0f0 port 1 ==> rail0 (Down)\nmlx5_0 port 1 ==> enp1s0np0 (Down)\n"
                                  "mlx5_1 port 1 ==> ib0 (Down)\nmlx5_2 port 1 ==> rail2 (Down)\n");
    CHECK(portOf(node, "rocep1s0f0").state == PortState::Down);
    CHECK(portOf(node, "mlx5_0").state == PortState::Down);
    CHECK(!portOf(node, "mlx5_1").state);
    CHECK(!portOf(node, "mlx5_2").state);
}

TEST_CASE("GID tables without their device's name are placed by its GUID") {
    const Node node = nodeOfPaste(R"($ ibv_devices
    device   node GUID
    mlx5_0   a288c2fffe000001
    mlx5_1   a288c2fffe000002
$ ibv_devinfo -v | grep GID
    GID[  0]:  fe80::a088:c2ff:fe00:2, RoCE v2
    GID[  1]:  ::ffff:10.0.0.2, RoCE v2
    GID[  0]:  fe80::a088:c2ff:fe00:9, RoCE v2
$ ip -br addr
rail1  UP  10.0.0.2/24
)");
    CHECK(!portOf(node, "mlx5_0").gids);
    CHECK(portOf(node, "mlx5_1").gid(1)->netdev == "rail1");
}
