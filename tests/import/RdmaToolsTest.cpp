#include "import/Pasting.h"

using namespace weft;
using namespace weft::test;

namespace {

const std::string twoCards =
    "CA 'mlx5_0'\n\tCA type: MT4129\n\tFirmware version: 28.39.1002\n\tPort 1:\n\t\tState: Active\n"
    "\t\tRate: 400\n\t\tLink layer: InfiniBand\n"
    "CA 'mlx4_0'\n\tPort 1:\n\t\tState: Initializing\n\t\tRate: 56\n\t\tLink layer: InfiniBand\n"
    "\tPort 2:\n\t\tState: Down\n\t\tRate: 10\n\t\tLink layer: Ethernet\n";

const std::string gidHeading =
    "DEV\tPORT\tINDEX\tGID\t\t\t\t\tIPv4  \t\tVER\tDEV\n---\t----\t-----\t---\t---\t---\t---\n";
const std::string gidRows = "mlx5_0\t1\t0\tfe80:0000:0000:0000:0000:00ff:fe00:0001\t\t\tv1\tens1\n"
                            "mlx5_0\t1\t3\t0000:0000:0000:0000:0000:ffff:0a00:0005\t10.0.0.5  \tv2\tens1\n";

} // namespace

TEST_CASE("ibstat gives devices, ports and their facts") {
    const Node node = nodeOfPaste(twoCards);
    CHECK(!node.hcasPartial);
    CHECK(node.hca("mlx5_0")->device == "1021");
    CHECK(node.hca("mlx5_0")->firmware == "28.39.1002");
    CHECK(portOf(node, "mlx5_0").rate == 400);
    CHECK(portOf(node, "mlx4_0").state == PortState::Init);
    CHECK(portOf(node, "mlx4_0", 1).linkLayer == LinkLayer::Ethernet);
    CHECK(!portOf(node, "mlx5_0").gids);
    CHECK((!node.netdevs && !node.gpus && !node.seen.in));
}

TEST_CASE("a list of devices is whole only if nothing can have removed one") {
    for (const char* command :
         {"ibstat", "sudo /usr/sbin/ibstat 2>&1 | tee out", "ibstat | grep -E \"CA|Port|State|Rate|Link\"",
          "ibstat | grep -i 'ca \\|state'", "ibstat | egrep -e Rate -e ^CA"})
        CHECK(!nodeOfPaste(std::string("$ ") + command + "\n" + twoCards).hcasPartial);
    for (const char* command : {"ibstat mlx5_0", "ibstat | head -20", "ibstat | grep -A9 mlx", "ibstat | grep -v GUID",
                                "ibstat | grep --max-count=2 CA"})
        CHECK(nodeOfPaste(std::string("$ ") + command + "\n" + twoCards).hcasPartial);
    CHECK(nodeOfPaste(twoCards + "...\n").hcasPartial);
}

TEST_CASE("a field whose heading grep removed is not given to another port") {
    const Node node =
        nodeOfPaste("$ ibstat | grep -E 'mlx5_0|State'\nCA 'mlx5_0'\n\t\tState: Active\n\t\tState: Down\n");
    REQUIRE(node.hca("mlx5_0")->ports.size() == 1);
    CHECK(portOf(node, "mlx5_0").state == PortState::Active);
    const Node dual = nodeOfPaste("$ ibstat | grep -E 'CA|State'\nCA 'mlx4_0'\n\t\tState: Active\n\t\tState: Down\n");
    CHECK(portOf(dual, "mlx4_0", 1).state == PortState::Down);
}

TEST_CASE("a value that the end of the text may have cut is not read") {
    const Node node = nodeOfPaste(twoCards.substr(0, twoCards.find("400") + 2));
    CHECK(!portOf(node, "mlx5_0").rate);
    CHECK(node.hcasPartial);
}

TEST_CASE("ibstatus shows only the first GID") {
    const Node node = nodeOfPaste("Infiniband device 'mlx5_bond_0' port 1 status:\n"
                                  "\tdefault gid:\t fe80:0000:0000:0000:0000:00ff:fe00:0001\n\tbase lid:\t 0x1a\n"
                                  "\tstate:\t\t 4: ACTIVE\n\tphys state:\t 5: LinkUp\n\trate:\t\t 2.5 Gb/sec (1X SDR)\n"
                                  "\tlink_layer:\t Ethernet\n");
    const Port& port = portOf(node, "mlx5_bond_0");
    CHECK((port.state == PortState::Active && port.rate == 2.5 && port.lid == 26 && port.physicalState == "LinkUp"));
    CHECK((port.gids->size() == 1 && port.gidsPartial && !node.hcasPartial));
}

TEST_CASE("show_gids lists whole tables unless it is filtered") {
    const Port whole = portOf(nodeOfPaste(gidHeading + gidRows + "n_gids_found=2\n"), "mlx5_0");
    CHECK(!whole.gidsPartial);
    CHECK(*whole.gid(3) == Gid{3, *Address::parse("10.0.0.5"), GidType::V2, "ens1"});
    CHECK((whole.linkLayer == LinkLayer::Ethernet && !whole.state));

    const Node oneDevice = nodeOfPaste("$ show_gids | grep mlx5_0\n" + gidRows);
    CHECK((oneDevice.hcasPartial && !portOf(oneDevice, "mlx5_0").gidsPartial));
    for (const std::string& text :
         {"$ show_gids | grep ens1\n" + gidRows, gidRows, gidHeading + gidRows + "n_gids_found=4\n"})
        CHECK(portOf(nodeOfPaste(text), "mlx5_0").gidsPartial);
}

TEST_CASE("a RoCE port whose interface runs is active") {
    const Node node = nodeOfPaste(gidHeading + gidRows + "lo UNKNOWN 127.0.0.1/8\nens1 UP 10.0.0.5/24\n");
    CHECK(portOf(node, "mlx5_0").state == PortState::Active);
}

TEST_CASE("ibdev2netdev's Up implies an active port, and its Down nothing") {
    const Node node =
        nodeOfPaste("mlx5_0 port 1 ==> ib0 (Down)\nmlx5_1 port 1 ==> ibs0p0 (Up)\n"
                    "0000:4b:00.1 mlx5_6 (MT4120 - NA)  fw 16.27.1016 port 1 (DOWN  ) ==> ens6f1 (Down)\n");
    CHECK((!portOf(node, "mlx5_0").state && portOf(node, "mlx5_0").linkLayer == LinkLayer::InfiniBand));
    CHECK((portOf(node, "mlx5_1").state == PortState::Active && !portOf(node, "mlx5_1").linkLayer));
    CHECK(portOf(node, "mlx5_6").state == PortState::Down);
    CHECK(node.hca("mlx5_6")->pci == "0000:4b:00.1");
    CHECK(node.hca("mlx5_6")->virtualFunction == true);
    CHECK((node.netdevsPartial && addressesOf(node, "ib0") == "unknown"));
}

TEST_CASE("rdma link is read in its old, new and JSON forms") {
    for (const char* text :
         {"link mlx5_0/2 subnet_prefix fe80:0000:0000:0000 lid 7 sm_lid 1 lmc 0 state ACTIVE physical_state LINK_UP\n",
          "1/2: mlx5_0/2: subnet_prefix fe80:0000:0000:0000 lid 7 sm_lid 1 lmc 0 state ACTIVE physical_state LINK_UP\n",
          R"([{"ifindex":0,"ifname":"mlx5_0","port":2,"lid":7,"state":"ACTIVE","physical_state":"LINK_UP"}])"}) {
        const Port port = portOf(nodeOfPaste(text), "mlx5_0");
        CHECK((port.number == 2 && port.lid == 7 && port.state == PortState::Active));
        CHECK((port.linkLayer == LinkLayer::InfiniBand && port.physicalState == "LinkUp"));
    }
}

TEST_CASE("no devices is an empty list, and a missing tool leaves it unknown") {
    CHECK(nodeOfPaste("$ ibv_devinfo\nNo IB devices found\n").hcas == std::vector<Hca>{});
    CHECK(nodeOfPaste("$ rdma link\n$ \n").hcas == std::vector<Hca>{});
    const Imported imported = importText("$ ibstat\n-bash: ibstat: command not found\n$ ulimit -l\n64\n$ rdma link\n");
    CHECK(!imported.cluster.nodes.front().hcas);
    CHECK_THAT(imported.skipped.front().detail, HasText("command not found"));
}

TEST_CASE("a device that libibverbs leaves out cannot be opened") {
    const std::string links = "$ rdma link\nlink mlx5_0/1 state ACTIVE physical_state LINK_UP\n"
                              "link mlx5_1/1 state ACTIVE physical_state LINK_UP\n";
    const std::string device = "hca_id:\tmlx5_0\n\t\tport:\t1\n\t\t\tlink_layer:\t\tEthernet\n$ \n";
    CHECK(nodeOfPaste(links + "$ ibv_devinfo\n" + device).hca("mlx5_1")->canOpen == false);
    CHECK(!nodeOfPaste(links + "$ ibv_devinfo -d mlx5_0\n" + device).hca("mlx5_1")->canOpen);
    CHECK(!nodeOfPaste(links).hca("mlx5_1")->canOpen);
}

TEST_CASE("GIDs that grep took from ibv_devinfo belong to the device it was asked for") {
    const Node node = nodeOfPaste("$ ibv_devinfo -v -d mlx5_3 | grep GID\n\t\t\tGID[  0]:\t\tfe80::1, RoCE v1\n"
                                  "\t\t\tGID[  3]:\t\t::ffff:10.0.0.5, RoCE v2\n");
    CHECK((node.hcasPartial && !portOf(node, "mlx5_3").gidsPartial));
    CHECK(portOf(node, "mlx5_3").gid(3)->type == GidType::V2);
}

TEST_CASE("a GID table whose last line may have been cut is not whole") {
    const std::string text = "hca_id:\tmlx5_0\n\t\tport:\t1\n\t\t\tlink_layer:\t\tEthernet\n"
                             "\t\t\tGID[  0]:\t\tfe80::1\n\t\t\tGID[  1]:\t\t::ffff:10.0.0.5";
    CHECK(portOf(nodeOfPaste(text), "mlx5_0").gidsPartial);
    CHECK(!portOf(nodeOfPaste(text + "\n"), "mlx5_0").gidsPartial);
}

TEST_CASE("sysfs is read from grep, cat and ls") {
    const Node node =
        nodeOfPaste("$ ls -l /sys/class/infiniband\ntotal 0\n"
                    "lrwxrwxrwx 1 root root 0 Jan 1 00:00 mlx5_0 -> "
                    "../../devices/pci0000:15/0000:15:01.0/0000:16:00.0/infiniband/mlx5_0\n"
                    "$ cat /sys/class/infiniband/mlx5_0/ports/1/rate\n200 Gb/sec (4X HDR)\n"
                    "$ grep -r . /sys/class/infiniband/*/ports/1/gid*\n"
                    "/sys/class/infiniband/mlx5_0/ports/1/gid_attrs/types/0:RoCE v2\n"
                    "grep: /sys/class/infiniband/mlx5_0/ports/1/gid_attrs/types/1: Invalid argument\n"
                    "/sys/class/infiniband/mlx5_0/ports/1/gids/0:fe80:0000:0000:0000:0000:00ff:fe00:0001\n"
                    "/sys/class/infiniband/mlx5_0/ports/1/gids/1:0000:0000:0000:0000:0000:0000:0000:0000\n");
    CHECK((!node.hcasPartial && node.hca("mlx5_0")->pci == "0000:16:00.0"));
    CHECK(node.pci->front().path == "pci0000:15/0000:15:01.0/0000:16:00.0");
    const Port& port = portOf(node, "mlx5_0");
    CHECK((port.rate == 200 && port.gids->size() == 1 && port.gid(0)->type == GidType::V2 && !port.gidsPartial));
}

TEST_CASE("a RoCE port that a whole show_gids leaves out has no GID") {
    const auto gidsAfter = [](const std::string& command) {
        return portOf(nodeOfPaste("$ ibstat\n" + twoCards + command + gidHeading + gidRows), "mlx4_0", 1).gids;
    };
    CHECK(gidsAfter("$ show_gids\n") == std::vector<Gid>());
    CHECK(!gidsAfter("$ show_gids mlx5_0\n"));
}
