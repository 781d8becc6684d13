#include "import/Pasting.h"
#include "predict/nccl/Topology.h"

using namespace weft;
using namespace weft::test;

namespace {

const std::string longAddresses =
    R"(1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536 qdisc noqueue state UNKNOWN group default qlen 1000
    link/loopback 00:00:00:00:00:00 brd 00:00:00:00:00:00
    inet 127.0.0.1/8 scope host lo
2: eno1: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc mq state UP group default qlen 1000
    link/ether 02:00:00:00:00:01 brd ff:ff:ff:ff:ff:ff
    altname enp1s0
    inet 10.0.0.5/24 brd 10.0.0.255 scope global eno1
       valid_lft forever preferred_lft forever
    inet6 fe80::1/64 scope link
3: docker0: <NO-CARRIER,BROADCAST,MULTICAST,UP> mtu 1500 qdisc noqueue state DOWN group default
    link/ether 02:00:00:00:00:02 brd ff:ff:ff:ff:ff:ff
)";

} // namespace

TEST_CASE("every form of ip addr gives the same interfaces") {
    const std::string forms[] = {
        longAddresses, "lo  UNKNOWN  127.0.0.1/8\neno1  UP  10.0.0.5/24 metric 100 fe80::1/64\ndocker0  DOWN\n",
        "1: lo: <LOOPBACK,UP> mtu 65536 state UNKNOWN mode DEFAULT\\    link/loopback 00:00:00:00:00:00\n"
        "2: eno1: <UP,LOWER_UP> mtu 9000 state UP mode DEFAULT\\    link/ether 02:00:00:00:00:01\n"
        "3: docker0: <NO-CARRIER,UP> mtu 1500 state DOWN mode DEFAULT\\    link/ether 02:00:00:00:00:02\n$ ip -o a\n"
        "1: lo    inet 127.0.0.1/8 scope host lo\\       valid_lft forever\n"
        "2: eno1    inet 10.0.0.5/24 scope global eno1\\       valid_lft forever\n"
        "2: eno1    inet6 fe80::1/64 scope link \\       valid_lft forever\n",
        R"([{"ifname":"lo","flags":["UP"],"addr_info":[{"local":"127.0.0.1","prefixlen":8}]},
            {"ifname":"eno1","flags":["UP"],"addr_info":[{"local":"10.0.0.5","prefixlen":24},{"local":"fe80::1","prefixlen":64}]},
            {"ifname":"docker0","flags":["NO-CARRIER","UP"],"addr_info":[]}])"};
    for (const std::string& text : forms) {
        INFO(text);
        const Node node = nodeOfPaste(text);
        CHECK(namesIn(*node.netdevs) == Names{"lo", "eno1", "docker0"});
        CHECK(addressesOf(node, "eno1") == "10.0.0.5/24 fe80::1/64");
        CHECK(addressesOf(node, "docker0").empty());
        CHECK((node.netdev("eno1")->up == true && node.netdev("docker0")->up == false));
        CHECK((!node.netdevsPartial && node.seen.in == Place::Host));
    }
}

TEST_CASE("ip link shows no addresses, and a narrowed ip addr not all interfaces") {
    CHECK(addressesOf(nodeOfPaste("$ ip -br l\neno1 UP 02:00:00:00:00:01 <BROADCAST,UP,LOWER_UP>\n"), "eno1") ==
          "unknown");
    for (const char* command : {"ip addr show up", "ip -4 a", "ip a | head -11", "ip a | grep -A3 eno1"})
        CHECK(nodeOfPaste(std::string("$ ") + command + "\n" + longAddresses).netdevsPartial);
    const Node grepped = nodeOfPaste("$ ip a | grep inet\n    inet 127.0.0.1/8 scope host lo\n"
                                     "    inet 10.0.0.5/24 scope global eno1\n    inet6 fe80::2/64 scope link\n");
    CHECK((grepped.netdevsPartial && addressesOf(grepped, "eno1") == "10.0.0.5/24"));
}

TEST_CASE("the place is inferred from the interfaces and the command") {
    const auto placeOf = [](const std::string& text) { return nodeOfPaste(text).seen.in; };
    CHECK(placeOf("lo UNKNOWN 127.0.0.1/8\neth0@if19 UP 10.244.1.14/32\n") == Place::Pod);
    CHECK(placeOf("lo UNKNOWN 127.0.0.1/8\neth0@if19 UP 172.17.0.2/16\n") == Place::Container);
    CHECK(placeOf("lo UNKNOWN 127.0.0.1/8\neth0 UP 10.0.0.5/24\ncali12@if3 UP\n") == Place::Host);
    CHECK(placeOf("$ srun -w n bash -c 'ulimit -l'\n64\n") == Place::Slurm);
    CHECK(placeOf("$ kubectl exec -n ml -it n -- ip -br a\nlo UNKNOWN 127.0.0.1/8\n") == Place::Pod);
    CHECK(!placeOf("$ ulimit -l\n64\n"));
    CHECK(must(importPastes({{"a", longAddresses, {}}}, {}, Place::Slurm)).cluster.nodes[0].seen.in == Place::Slurm);
}

TEST_CASE("routes and rules are read") {
    const Node node =
        nodeOfPaste(longAddresses + "$ ip r\ndefault via 10.0.0.1 dev eno1 proto dhcp\n"
                                    "10.0.0.0/24 dev eno1 scope link\nblackhole 10.9.0.0/26 proto bird\n"
                                    "$ ip route show table 101\ndefault via 10.0.0.2 dev docker0\n"
                                    "$ ip rule\n0:\tfrom all lookup local\n99:\tfrom 10.0.0.5 lookup 101\n"
                                    "32766:\tfrom all lookup main\n");
    REQUIRE(node.routes->size() == 3);
    CHECK(node.routes->back().table == "101");
    CHECK((node.netdev("eno1")->defaultRoute == true && node.netdev("docker0")->defaultRoute == false));
    CHECK(node.routingRules == std::vector{RoutingRule{Prefix::parse("10.0.0.5"), {}, "101"}});

    const Node grepped = nodeOfPaste(longAddresses + "$ ip route | grep default\ndefault via 10.0.0.1 dev eno1\n");
    CHECK((!grepped.routes && grepped.netdev("eno1")->defaultRoute == true));
    CHECK(nodeOfPaste(R"([{"dst":"default","gateway":"10.0.0.1","dev":"eno1"}])").routes->front().to.length == 0);
}

TEST_CASE("routes stay unknown without the main table, whose default route beats IPv6's") {
    const std::string advertised = "$ ip -6 route\ndefault via fe80::1 dev docker0 proto ra\n";
    CHECK(!nodeOfPaste(longAddresses + advertised).routes);
    CHECK(!nodeOfPaste(longAddresses + "$ ip route show table 101\ndefault via 10.0.0.2 dev eno1\n").routes);
    const Node both = nodeOfPaste(longAddresses + advertised + "$ ip route\ndefault via 10.0.0.1 dev eno1\n");
    CHECK(both.routes->size() == 2);
    CHECK((both.netdev("eno1")->defaultRoute == true && both.netdev("docker0")->defaultRoute == false));
}

TEST_CASE("interfaces that jq picked, or that end in half an address, are not all") {
    const std::string json = R"([{"ifname":"lo","flags":["UP"],"addr_info":[]}])";
    CHECK(nodeOfPaste("$ ip -j addr | jq '.[0:1]'\n" + json).netdevsPartial);
    CHECK(!nodeOfPaste("$ ip -j addr | jq -c .\n" + json).netdevsPartial);
    const Node cut = nodeOfPaste(longAddresses.substr(0, longAddresses.find("0.5/24")));
    CHECK((cut.netdevsPartial && addressesOf(cut, "eno1") == "unknown"));
}

TEST_CASE("limits are read with their units") {
    CHECK(nodeOfPaste("$ ulimit -l\nunlimited\n").memlockKib == unlimited);
    CHECK(importText("64\n", "ulimit-l.txt").cluster.nodes.at(0).memlockKib == 64);
    const Node both = nodeOfPaste("$ ulimit -n; ulimit -Sl; ulimit -Hl\n1024\n64\n8192\n");
    CHECK((both.memlockKib == 64 && both.memlockHardKib == 8192));
    CHECK(nodeOfPaste("open files  (-n) 1024\nmax locked memory  (kbytes, -l) 8192\n").memlockKib == 8192);
    CHECK(nodeOfPaste("Max locked memory  65536  unlimited  bytes\n").memlockKib == 64);
    CHECK(nodeOfPaste("Filesystem Size Used Avail Use% Mounted on\nshm 64M 0 64M 0% /dev/shm\n").shmKib == 65536);
    CHECK(nodeOfPaste("tmpfs tmpfs 1,5G 0 1,5G 0% /dev/shm\n").shmKib == 1572864);
    CHECK(!nodeOfPaste("tmpfs 0 0 0 - /dev/shm\n$ ulimit -l\n64\n").shmKib);
    CHECK_THAT(importError("$ ulimit -n\n1024\n"), HasText("nothing here"));
}

TEST_CASE("a filtered lsmod counts only if it would show the peer-memory module") {
    CHECK(nodeOfPaste("$ lsmod | grep peermem\n$ \n").modules == Names{});
    CHECK(nodeOfPaste("nvidia_peermem 16384 0\n").modules == Names{"nvidia_peermem"});
    CHECK(nodeOfPaste("Module Size Used by\nib_core 442368 2 mlx5_ib,ib_uverbs\n").modules == Names{"ib_core"});
    CHECK(!nodeOfPaste("$ lsmod | grep mlx\nmlx5_ib 442368 0\n$ ulimit -l\n64\n").modules);
}

TEST_CASE("short answers are read by their command") {
    const Node node =
        nodeOfPaste("$ hostname\ngpu7.example.org\n$ uname -r\n6.8.0-45-generic\n$ systemd-detect-virt\nkvm\n"
                    "$ ucx_info -v\n# Library version: 1.15.0\n# Library path: /lib/libucs.so.0\n"
                    "$ ls /dev/infiniband\nrdma_cm  uverbs0\n$ sysctl -a\nnet.ipv4.conf.all.arp_ignore = 1\n");
    CHECK((node.hostname == "gpu7.example.org" && node.kernel == "6.8.0-45-generic" && node.virtualMachine == true));
    CHECK(node.library("ucx")->version == "1.15.0");
    CHECK(node.rdmaDeviceFiles == Names{"rdma_cm", "uverbs0"});
    CHECK(node.sysctls.at("net.ipv4.conf.all.arp_ignore") == "1");
}

TEST_CASE("mlnx_qos is given to the interface that its command names") {
    const std::string output =
        "DCBX mode: OS controlled\nPriority trust state: dscp\ndscp2prio mapping:\n"
        "\tprio:3 dscp:31,30,29,28,27,26,25,24,\nCable len: 7\nPFC configuration:\n"
        "\tpriority    0   1   2   3   4   5   6   7\n\tenabled     0   0   0   1   0   0   0   0\n"
        "tc: 0 ratelimit: unlimited, tsa: vendor\n\t priority:  1\n";
    const Imported imported = importText("$ sudo mlnx_qos -i ens1; mlnx_qos -i ens2\n" + output + output);
    CHECK(imported.skipped.empty());
    for (const char* name : {"ens1", "ens2"}) {
        const Qos qos = *imported.cluster.nodes.front().netdev(name)->qos;
        CHECK((qos.trust == "dscp" && qos.pfcPriorities == std::vector{3} && qos.dscpPriority->at(26) == 3));
    }
    CHECK_THAT(importError(output), HasText("does not name its interface"));
    CHECK(importText(output, "mlnx_qos-ens3.txt").cluster.nodes.at(0).netdev("ens3"));
}

TEST_CASE("GPUs from nvidia-smi are joined with those from lspci") {
    const Node node =
        nodeOfPaste("GPU 0: NVIDIA A100-PCIE-40GB (UUID: GPU-1)\nGPU 1: NVIDIA A100-PCIE-40GB (UUID: GPU-2)\n"
                    "\t\x1b[4mGPU0\tGPU1\tmlx5_0\tCPU Affinity\tNUMA Affinity\x1b[0m\n"
                    "GPU0\t X \tNV12\tPIX\t0-15\t0\nGPU1\tNV12\t X \tSYS\t16-31\t1\nmlx5_0\tPIX\tSYS\t X \n"
                    "17:00.0 3D controller: NVIDIA Corporation GA100 [A100 PCIe 40GB] (rev a1)\n"
                    "ca:00.0 3D controller: NVIDIA Corporation GA100 [A100 PCIe 40GB] (rev a1)\n");
    REQUIRE(node.gpus->size() == 2);
    const Gpu& gpu = node.gpus->back();
    CHECK((gpu.pci == "0000:ca:00.0" && gpu.model == "NVIDIA A100-PCIE-40GB" && gpu.sm == 80 && gpu.numaNode == 1));
    CHECK(gpu.nvlinks == std::map<std::string, int>{{"0000:17:00.0", 12}});
    CHECK(gpu.distances.at("mlx5_0") == "SYS");
    CHECK(node.hcasPartial);
}

TEST_CASE("nvidia-smi's own table gives the driver and addresses") {
    const Node node =
        nodeOfPaste("+------+\n| NVIDIA-SMI 550.54.15    Driver Version: 550.54.15    CUDA Version: 12.4 |\n|---+---|\n"
                    "|   0  NVIDIA H100 80GB HBM3    On  |   00000000:1B:00.0 Off |   0 |\n+------+\n");
    CHECK(node.gpuDriver == "550.54.15");
    CHECK((node.gpus->at(0).pci == "0000:1b:00.0" && node.gpus->at(0).sm == 90));
}

TEST_CASE("rocm-smi gives XGMI links and NUMA nodes") {
    const Node node =
        nodeOfPaste("==== Hops between two GPUs ====\n  GPU0 GPU1 GPU2\nGPU0 0 1 3\n"
                    "==== Link Type between two GPUs ====\n  GPU0 GPU1 GPU2\nGPU0 0 XGMI PCIE\nGPU1 XGMI 0 PCIE\n"
                    "GPU2 PCIE PCIE 0\n==== Numa Nodes ====\nGPU[2]\t\t: (Topology) Numa Node: 1\n");
    REQUIRE(node.gpus->size() == 3);
    CHECK(node.gpus->at(0).nvlinks == std::map<std::string, int>{{"GPU1", 1}});
    CHECK((node.gpus->at(2).nvlinks->empty() && node.gpus->at(2).numaNode == 1 && node.gpus->at(2).vendor == "1002"));
}

TEST_CASE("lspci's tree gives each device its path") {
    const Node node = nodeOfPaste(
        "-+-[0000:00]-+-00.0  Intel Corporation Device 09a2\n"
        " |           \\-01.0-[01-04]----00.0-[02-04]--+-00.0-[03]----00.0  NVIDIA Corporation GH100 [H100 PCIe]\n"
        " |                                           \\-01.0-[04]--+-00.0  Mellanox Technologies MT2910 Family "
        "[ConnectX-7]\n"
        " |                                                        \\-00.1  Mellanox Technologies MT2910 Family "
        "[ConnectX-7]\n"
        " \\-[0000:80]---01.0-[81]----00.0  NVIDIA Corporation Device 2331\n"
        "rocep4s0f1 port 1 ==> enp4s0f1np1 (Up)\n");
    CHECK(node.pciDevice("0000:04:00.1")->path == "pci0000:00/0000:00:01.0/0000:01:00.0/0000:02:01.0/0000:04:00.1");
    CHECK(node.pciDevice("0000:81:00.0")->path == "pci0000:80/0000:80:01.0/0000:81:00.0");
    REQUIRE(node.gpus->size() == 2);
    CHECK(distanceBetween(node, node.gpus->front(), node.hcas->front()) == PathType::Pix);
}

TEST_CASE("a filtered lspci gives ACS but neither the tree nor the lack of GPUs") {
    const Node node =
        nodeOfPaste("$ lspci -vvv | grep -E 'PCI bridge|ACSCtl'\n"
                    "17:00.0 PCI bridge: Broadcom / LSI PEX880xx PCIe Gen 4 Switch (rev b0)\n"
                    "\t\tACSCtl:\tSrcValid+ TransBlk- ReqRedir+ CmpltRedir+\n\t\tACSCtl:\tSrcValid- ReqRedir-\n");
    CHECK((node.pci->at(0).path == "0000:17:00.0" && node.pci->at(0).acsRedirects == true && !node.gpus));
}

TEST_CASE("a view of some GPUs, or of PCIe alone, is not taken for the whole") {
    const std::string limit = "$ ulimit -l\n64\n";
    CHECK(nodeOfPaste("$ lspci -s 17:00.0\n17:00.0 3D controller: NVIDIA Corporation Device 2330\n").gpusPartial);
    CHECK(
        !nodeOfPaste("$ lspci | grep -i nvidia\n17:00.0 3D controller: NVIDIA Corporation Device 2330\n").gpusPartial);
    CHECK(nodeOfPaste("$ nvidia-smi -L | head -1\nGPU 0: NVIDIA H200 (UUID: GPU-1)\n").gpusPartial);
    CHECK(nodeOfPaste("$ kubectl exec p -- nvidia-smi -L\nGPU 0: NVIDIA H200 (UUID: GPU-1)\n").gpusPartial);
    CHECK(!nodeOfPaste(limit + "$ nvidia-smi topo -p2p r\n GPU0 GPU1\nGPU0 X OK\nGPU1 OK X\n").gpus);
    const Gpu gpu =
        nodeOfPaste("$ nvidia-smi topo -mp\n [4mGPU0 GPU1 CPU Affinity[0m\nGPU0 X SYS 0-7\nGPU1 SYS X 8-15\n")
            .gpus->at(1);
    CHECK((!gpu.nvlinks && gpu.distances.at("GPU0") == "SYS"));
}

TEST_CASE("a report of the environment names the models of the matrix's GPUs") {
    const Node node =
        nodeOfPaste(std::string(GENERATE("GPU 0,1: NVIDIA H200\n", "GPU 0: NVIDIA H200\nGPU 1: NVIDIA H200\n")) +
                    "Driver: 570\n\tGPU0\tGPU1\nGPU0\t X \tNV18\nGPU1\tNV18\t X \n");
    CHECK((node.gpus->size() == 2 && node.gpus->back().model == "NVIDIA H200"));
}

TEST_CASE("nvidia-smi -q gives the width of a GPU's link, and ends where a matrix starts") {
    const Node node = nodeOfPaste("GPU 00000000:1A:00.0\n    Product Name : NVIDIA B300\n"
                                  "    Link Width\n        Max : 16x\n        Current : 4x\n    Max : 3\n"
                                  "\tGPU0\tmlx5_0\nGPU0\t X \tPIX\nmlx5_0\tPIX\t X \n");
    REQUIRE(node.pciDevice("0000:1a:00.0"));
    CHECK((node.pciDevice("0000:1a:00.0")->linkWidth == 4 && node.pciDevice("0000:1a:00.0")->maxLinkWidth == 16));
    CHECK(node.gpus->front().distances.at("mlx5_0") == "PIX");
}
