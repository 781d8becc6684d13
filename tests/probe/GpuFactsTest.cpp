#include "probe/ProbeOutput.h"
#include "snapshot/Snapshot.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <fmt/format.h>

namespace weft {
namespace {

struct BusGpu {
    std::string bus;
    std::string vendor = "10de";
    std::string device = "2941";
    std::string pciClass = "030200";
};

Node probedWith(const std::vector<BusGpu>& gpus, const std::string& sections, const std::string& present = "") {
    std::string text = "@weft begin 1\n@weft present\n/sys/bus/pci/devices\n" + present + "@weft pci\n";
    for (const BusGpu& gpu : gpus)
        text += fmt::format("./0000:{0}:00.0/class:0x{1}\n./0000:{0}:00.0/vendor:0x{2}\n./0000:{0}:00.0/device:0x{3}\n",
                            gpu.bus, gpu.pciClass, gpu.vendor, gpu.device);
    return test::must(readProbeOutput(text + sections + "\n@weft end\n"));
}

// y, n or ? for each GPU.
std::string driverKnows(const Node& node) {
    std::string marks;
    for (const Gpu& gpu : *node.gpus)
        marks += !gpu.knownToDriver ? '?' : *gpu.knownToDriver ? 'y' : 'n';
    return marks;
}

std::map<std::string, bool> servicesGiven(const std::string& processes, const std::string& units) {
    return probedWith({}, "@weft services\nkubelet\nnvidia-fabricmanager\nnvlsm\nsite-agent\n@weft processes\n" +
                              replaceAll(processes, " ", "\n") + "\n@weft units\n" + replaceAll(units, " ", "\n") +
                              "\n@weft status 3")
        .services;
}

constexpr const char* listsFirstGpu = "@weft nvidia-gpus\n0, 00000000:01:00.0, NVIDIA GB200, 10.0\n";

} // namespace

TEST_CASE("a GPU that the driver does not list is lost, unless something hides it") {
    const std::vector<BusGpu> two{{"01"}, {"02"}};
    const std::string list = listsFirstGpu;
    const std::string files = "/dev/nvidia0\n/dev/nvidia1\n";
    const std::string inJob = "@weft identity\nslurm_node:n1\n";
    CHECK(driverKnows(probedWith(two, list)) == "yn");
    CHECK(driverKnows(probedWith(two, list + "@weft usable\n/dev/nvidia0", files)) == "y?");
    CHECK(driverKnows(probedWith(two, list + inJob)) == "y?");
    CHECK(driverKnows(probedWith(two, list + inJob + "@weft usable\n" + files, files)) == "yn");
    CHECK(driverKnows(probedWith(two, list, "/sys/bus/pci/drivers/vfio-pci/0000:02:00.0\n")) == "y?");
    CHECK(driverKnows(probedWith({{"01"}, {"02", "10de", "128b", "030000"}}, list)) == "y?");
    CHECK(driverKnows(probedWith(two, "@weft nvidia-gpus\nNo devices were found\n@weft status 6")) == "nn");
    CHECK(driverKnows(probedWith(two, "@weft nvidia-gpus\n@weft status 137")) == "??");
    CHECK(driverKnows(probedWith(two, "@weft nvidia-gpus\nUnable to determine the device handle for "
                                      "GPU1: 0000:02:00.0: Unknown Error\n@weft status 255")) == "?n");
    const Node pod = probedWith(two, list + "@weft identity\npod:yes");
    CHECK(driverKnows(pod) == "y");
    CHECK(pod.gpusPartial);
}

TEST_CASE("NVLinks up and down, and the fabric that each GPU joined") {
    const Node node = probedWith({{"01"}, {"02"}, {"03"}}, R"(@weft nvidia-gpus
0, 00000000:01:00.0, NVIDIA GB200, 10.0, Completed, Success, 32766, 7B1C0D2E-1111-2222-3333-444455556666
1, 00000000:02:00.0, NVIDIA GB200, 10.0, In Progress, [N/A], [N/A], [N/A]
2, 00000000:03:00.0, NVIDIA GB200, 10.0, N/A, N/A, N/A, N/A
@weft nvlink-status
GPU 0: NVIDIA GB200 (UUID: GPU-0)
	 Link 0: 53.125 GB/s
	 Link 1: <inactive>
	 Link 2: 53.125 GB/s
GPU 1: NVIDIA GB200 (UUID: GPU-1)
NVML: Unable to retrieve Nvlink information as all links are inActive
GPU 2: NVIDIA GB200 (UUID: GPU-2)
	 Link 0: 53.125 GB/s
	 Link 1: something new)");
    const std::vector<Gpu>& gpus = *node.gpus;
    CHECK(gpus[0].fabric ==
          NvlinkFabric{FabricState::Completed, "Success", "7b1c0d2e-1111-2222-3333-444455556666", 32766});
    CHECK(gpus[1].fabric == NvlinkFabric{FabricState::InProgress});
    CHECK(gpus[2].fabric == NvlinkFabric{FabricState::NotSupported});
    CHECK(gpus[0].linksUp == 2);
    CHECK(gpus[0].linksDown == 1);
    CHECK(gpus[1].linksUp == 0);
    CHECK_FALSE(gpus[2].linksUp);
}

TEST_CASE("kfd shows an AMD GPU's direct peers, and which GPU is lost") {
    const std::vector<BusGpu> four{{"01", "1002", "7408", "038000"},
                                   {"02", "1002", "7408", "038000"},
                                   {"03", "1002", "7408", "038000"},
                                   {"04", "1002", "7408", "038000"}};
    const std::string kfd = R"(@weft kfd
./1/properties:location_id 256
./2/properties:location_id 512
./3/properties:location_id 768
./1/io_links/0/properties:type 11
./1/io_links/0/properties:node_to 2
./1/io_links/0/properties:weight 15
./1/io_links/1/properties:type 11
./1/io_links/1/properties:node_to 3
./1/io_links/1/properties:weight 30
@weft kfd-nodes
./1
./2
./3
)";
    const Node node = probedWith(four, kfd);
    CHECK(driverKnows(node) == "yyyn");
    CHECK(node.gpus->front().linksUp == 1);
    const Node confined = probedWith(four, kfd + "./4");
    CHECK(driverKnows(confined) == "yyy?");
    CHECK_FALSE(confined.gpus->front().linksUp);
}

TEST_CASE("a processor's graphics are no compute GPU, and an MI300A is one") {
    CHECK(probedWith({{"01", "1002", "164e", "030000"}}, "").gpus->empty());
    CHECK(probedWith({{"01", "1002", "abcd", "030000"}, {"02"}}, "").gpus->size() == 1);
    CHECK(probedWith({{"01", "1002", "74a0", "120000"}}, "").gpus->size() == 1);
}

TEST_CASE("a service is stopped only where nothing can hide it") {
    using Runs = std::map<std::string, bool>;
    CHECK(servicesGiven("kthreadd nv-fabricmanage k3s-agent", "inactive inactive inactive active") ==
          Runs{{"kubelet", true}, {"nvidia-fabricmanager", true}, {"nvlsm", false}, {"site-agent", true}});
    CHECK(servicesGiven("", "inactive failed inactive activating") ==
          Runs{{"kubelet", false}, {"nvidia-fabricmanager", false}});
    CHECK(servicesGiven("", "active inactive inactive inactive") == Runs{{"kubelet", true}});
    CHECK(servicesGiven("", "").empty());
    CHECK(hasText(probeScript(), "nv-fabricmanage "));
}

TEST_CASE("the driver's peer mapping is on, off, or not seen") {
    const std::string keys = "@weft system\n/proc/driver/nvidia/params:RegistryDwords: ";
    CHECK(probedWith({{"18"}}, keys + "\"RmOther=2;PeerMappingOverride=1;\"").peerMapping == true);
    CHECK(probedWith({{"18"}}, keys + "\"PeerMappingOverride=0x1\"").peerMapping == true);
    CHECK(probedWith({{"18"}}, keys + "\"PeerMappingOverride=0\"").peerMapping == false);
    CHECK(probedWith({{"18"}}, keys + "\"\"").peerMapping == false);
    CHECK_FALSE(probedWith({{"18"}}, "").peerMapping);
}

TEST_CASE("IMEX channels are listed, none, or not seen") {
    CHECK(probedWith({}, "@weft imex-channels\n/dev/nvidia-caps-imex-channels/channel0").imexChannels ==
          Names{"channel0"});
    CHECK(probedWith({}, "@weft imex-channels").imexChannels == Names{});
    CHECK_FALSE(probedWith({}, "").imexChannels);
}

TEST_CASE("what comes before the PCI root in a Hyper-V path is no bridge") {
    const std::string path = "LNXSYSTM:00/LNXSYBUS:00/ACPI0004:00/VMBUS:00/5e1f0a00-0001/pci0000:01/0000:01:00.0";
    Node node = probedWith({{"01"}}, "@weft links\nl 1 /sys/bus/pci/devices/0000:01:00.0 -> ../../../devices/" + path);
    CHECK(node.pci->front().path == "pci0000:01/0000:01:00.0");
    node.pci->front().path = path;
    const Cluster stored = test::must(readSnapshot(snapshotText({.nodes = {node}}), "old.json"));
    CHECK(stored.nodes[0].pci->front().path == "pci0000:01/0000:01:00.0");
}

} // namespace weft
