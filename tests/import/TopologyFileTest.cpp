#include "fabric/Nics.h"
#include "import/Pasting.h"

#include <fmt/format.h>

using namespace weft;
using namespace weft::test;

namespace {

constexpr const char* infinibandCard = R"(class="0x020700" vendor="0x15b3" device="0x1021")";
constexpr const char* ethernetCard = R"(class="0x020000" vendor="0x15b3" device="0x1021")";

std::string netOf(std::string_view name, int port, std::int64_t speed = 400'000) {
    return fmt::format(R"(<net name="{}" port="{}" speed="{}" guid="0x9a70500003ae6d94"/>)", name, port, speed);
}

Node dumpWith(std::string_view card, const std::string& nets) {
    return nodeOfPaste(fmt::format(R"(<system version="1"><cpu numaid="1">
<pci busid="0000:0c:00.0" {}><nic>{}</nic></pci>
<pci busid="0000:0f:00.0" class="0x030200"><gpu sm="90" rank="0"/></pci></cpu></system>
)",
                                   card, nets));
}

// "name:port@rate" for each port.
std::string portsOfDump(std::string_view card, const std::string& nets) {
    const Node node = dumpWith(card, nets);
    Names ports;
    for (const Hca& hca : items(node.hcas))
        for (const Port& port : hca.ports)
            ports.push_back(fmt::format("{}:{}@{:g}", hca.name, port.number, port.rate.value_or(0)));
    return join(ports, " ");
}

} // namespace

TEST_CASE("a dump's card gives the link layer, and its lists are only what the run used") {
    const Node node = dumpWith(infinibandCard, netOf("mlx5_0", 1));
    CHECK(portOf(node, "mlx5_0").linkLayer == LinkLayer::InfiniBand);
    CHECK(node.hca("mlx5_0")->systemGuid == "946d:ae03:0050:709a");
    CHECK((node.hcasPartial && node.gpusPartial));
    CHECK(portOf(dumpWith(ethernetCard, netOf("mlx5_0", 1)), "mlx5_0").linkLayer == LinkLayer::Ethernet);
    CHECK(!portOf(dumpWith("", netOf("mlx5_0", 1)), "mlx5_0").linkLayer);
    CHECK(!portOf(dumpWith(infinibandCard, netOf("mlx5_0", 1) + netOf("mlx5_1", 2, 100'000)), "mlx5_1").linkLayer);
}

TEST_CASE("a host bridge above the nets is not their card") {
    const Hca hca = *dumpWith(R"(class="0x060000" vendor="0x8086" device="0x0d57")", netOf("mlx5_5", 1)).hca("mlx5_5");
    CHECK((!hca.pci && !hca.vendor && !hca.ports[0].linkLayer && !isEfa(hca)));
    CHECK(hca.numaNode == 1);
}

TEST_CASE("NCCL's names and port numbers become those of verbs") {
    CHECK(portsOfDump(ethernetCard, netOf("mlx5_0", 1) + netOf("mlx5_1", 2)) == "mlx5_0:1@400 mlx5_1:1@400");
    CHECK(portsOfDump(ethernetCard, netOf("mlx5_1", 2)) == "mlx5_1:1@400");
    CHECK(portsOfDump(ethernetCard, netOf("mlx4_0", 2, 56'000)) == "mlx4_0:2@56");
    CHECK(portsOfDump(ethernetCard, netOf("roce_r0", 3) + netOf("roce_r0", 7)) == "roce_r0:3@400 roce_r0:6@400");
    CHECK(portsOfDump(ethernetCard, netOf("mlx5_0+mlx5_1", 1)) == "mlx5_0:1@200 mlx5_1:1@200");
    CHECK(portsOfDump(ethernetCard, netOf("mlx5_0", 1) + netOf("mlx5_0_dma", 2)) == "mlx5_0:1@400");
    CHECK(portsOfDump(ethernetCard, netOf("mlx5_0", 1, 180'000)) == "mlx5_0:1@0");
}

TEST_CASE("EFA, Slingshot and TCP in a dump") {
    const Node efa = dumpWith(R"(class="0x020000" vendor="0x1d0f" device="0xefa1")", netOf("rdmap79s0-rdm", 1));
    CHECK(isEfa(*efa.hca("rdmap79s0")));
    CHECK(!portOf(efa, "rdmap79s0").rate);
    const Node cray = dumpWith(R"(class="0x020000" vendor="0x17db" device="0x0501")", netOf("cxi0", 1, 200'000'000));
    CHECK(!cray.hcas);
    CHECK(isSlingshot(cray, *cray.netdev("cxi0")));
    CHECK(cray.netdev("cxi0")->speed == 200);
    const Node tcp = dumpWith(infinibandCard, netOf("ib0", 0));
    CHECK((!tcp.hcas && tcp.netdev("ib0") && tcp.netdevsPartial));
}

TEST_CASE("a written file keeps its cards and invents no RDMA device") {
    const Node node = nodeOfPaste(R"(<system version="1"><cpu numaid="0">
<pci busid="0001:00:00.0" vendor="0x10de" device="0x2330"><gpu dev="0"/></pci>
<pci busid="0101:00:00.0" vendor="0x1d0f" device="0xefa0"/></cpu></system>
)");
    CHECK(!node.hcas);
    CHECK(node.pciDevice("0101:00:00.0")->device == "efa0");
    CHECK(!node.gpus->at(0).nvlinks);
}

TEST_CASE("a dump of an NVLink domain is read for its first node") {
    const auto cpu = [](const char* host, const char* bus) {
        return fmt::format(R"(<cpu host_hash="{}"><pci busid="0008:{}:00.0"><gpu sm="100" rank="0">)"
                           R"(<nvlink target="fffffff:ff:ff.0" count="18" tclass="0x068000"/></gpu></pci></cpu>)",
                           host, bus);
    };
    const Node node = nodeOfPaste("<system>" + cpu("0x1", "01") + cpu("0x2", "02") + "</system>\n");
    REQUIRE(node.gpus->size() == 1);
    CHECK(node.gpus->at(0).nvlinks == std::map<std::string, int>{{"nvswitch", 18}});
}
