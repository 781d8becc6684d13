#include "report/TopologySvg.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

TopologyLayout layoutOf(const Node& node) {
    const AssessmentPtr alone = assess({.nodes = {node}});
    return layOutTopology(topologyTree(*alone, alone->fabric.nodes.front()));
}

bool encloses(const Rectangle& outer, const Rectangle& inner) {
    return inner.x >= outer.x && inner.y >= outer.y && inner.right() <= outer.right() &&
           inner.bottom() <= outer.bottom();
}

bool overlap(const Rectangle& a, const Rectangle& b) {
    return a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom();
}

void checkSound(const Node& node) {
    CAPTURE(node.name);
    const TopologyLayout layout = layoutOf(node);
    for (std::size_t gpu = 0; gpu < items(node.gpus).size(); ++gpu)
        CHECK(layout.boxOfGpu(static_cast<int>(gpu)) >= 0);
    for (const Hca& hca : items(node.hcas))
        CHECK(std::ranges::any_of(hca.ports, [&](const Port& port) {
            return std::max(layout.boxOfNic(hca.name), layout.boxOfNic(hca.name + ":" + std::to_string(port.number))) >=
                   0;
        }));
    for (const TopologyBox& box : layout.boxes) {
        CHECK(std::ranges::count_if(layout.frames, [&](const auto& frame) { return encloses(frame, box.place); }) ==
              (box.item.isOutlet() ? 0 : 1));
        CHECK(std::ranges::count_if(layout.boxes, [&](const auto& other) { return overlap(other.place, box.place); }) ==
              1);
        CHECK(encloses({0, 0, layout.width, layout.height}, box.place));
    }
}

const TopologyBox& boxAt(const TopologyLayout& layout, int box) {
    return layout.boxes.at(static_cast<std::size_t>(box));
}

Names titlesOf(const TopologyLayout& layout, const std::set<int>& boxes) {
    Names titles;
    for (const int box : boxes)
        titles.push_back(layout.boxes[static_cast<std::size_t>(box)].item.title);
    return titles;
}

} // namespace

TEST_CASE("every device of every demo has a box of its own, with or without a PCI tree") {
    for (const Demo& demo : demos()) {
        Node node = test::demo(demo.name).nodes.front();
        checkSound(node);
        node.pci.reset();
        checkSound(node);
    }
}

TEST_CASE("every device of the oracle's nodes has a box of its own") {
    for (const char* folder : {"oracle/nodes", "oracle/topo/nodes"})
        for (const auto& file : std::filesystem::directory_iterator(test::dataPath(folder)))
            checkSound(test::nodeFromJson(test::fileText(file)));
}

TEST_CASE("a path turns at the nearest thing that both ends share") {
    const TopologyLayout layout = layoutOf(test::demo("dgx-roce").nodes.front());
    TopologyPath near;
    near.add(layout, layout.boxOfGpu(0), layout.boxOfNic("mlx5_0"));
    CHECK(titlesOf(layout, near.boxes) == Names{"PCIe switch", "GPU 0", "mlx5_0"});
    CHECK(titlesOf(layout, near.links) == Names{"GPU 0", "mlx5_0"});
    TopologyPath far;
    far.add(layout, layout.boxOfGpu(7), layout.boxOfNic("mlx5_0"));
    CHECK(titlesOf(layout, far.boxes) ==
          Names{"CPU, NUMA node 0", "PCIe switch", "mlx5_0", "CPU, NUMA node 1", "PCIe switch", "GPU 7"});
}

TEST_CASE("a narrow link is marked") {
    const TopologyLayout layout = layoutOf(*test::demo("dgx-faults").node("dgx15"));
    const TopologyItem& nic = layout.boxes[static_cast<std::size_t>(layout.boxOfNic("mlx5_3"))].item;
    CHECK(nic.linkNarrow);
    CHECK(nic.fault == Table::Mark::Warning);
    CHECK(nic.link == "x8 of 16");
}

TEST_CASE("without a PCI tree, nvidia-smi's matrix puts a NIC beside its GPU") {
    const TopologyLayout layout = layoutOf(test::nodeFromJson(R"({"name": "n",
        "gpus": [{"numa_node": 0, "distances": {"mlx5_0": "SYS", "mlx5_1": "PIX"}}],
        "hcas": [{"name": "mlx5_0", "ports": [{"port": 1}]}, {"name": "mlx5_1", "ports": [{"port": 1}]}]})"));
    const auto parentOf = [&](int box) { return layout.boxes[static_cast<std::size_t>(box)].parent; };
    CHECK(parentOf(layout.boxOfNic("mlx5_1")) == parentOf(layout.boxOfGpu(0)));
    CHECK(parentOf(layout.boxOfNic("mlx5_0")) != parentOf(layout.boxOfGpu(0)));
    CHECK_THAT(topologySvg(layout), HasText("stroke-dasharray"));
}

TEST_CASE("a tray's NICs hang from its CPUs, and its GPUs lead to the switch trays") {
    Node tray = test::demo("nvl72").nodes.front();
    TopologyLayout layout = layoutOf(tray);
    CHECK(boxAt(layout, boxAt(layout, layout.boxOfNic("mlx5_0")).parent).item.kind == TopologyItem::Kind::Cpu);
    for (int gpu = 0; gpu < 4; ++gpu) {
        const TopologyBox& box = boxAt(layout, layout.boxOfGpu(gpu));
        CHECK(box.item.link == "C2C");
        CHECK_FALSE(box.item.linkNarrow);
        CHECK(boxAt(layout, box.outlet).item.title == "NVLink switch trays");
    }
    // The link above the card's own bridge is the card's.
    std::ranges::find(*tray.pci, "0000:01:00.0", &PciDevice::address)->linkWidth = 8;
    tray.gpus->front().linksDown = 2;
    tray.gpus->back().fabric = NvlinkFabric{.state = FabricState::NotStarted};
    layout = layoutOf(tray);
    CHECK(boxAt(layout, layout.boxOfNic("mlx5_0")).item.link == "x8 of 16");
    CHECK(boxAt(layout, layout.boxOfGpu(0)).item.details.back() == "NVLink: 2 down");
    CHECK(layout.boxes.back().item.fault == Table::Mark::Error);
}

TEST_CASE("the planes of a card are one box, and so are the ports that manage NVSwitches") {
    const Cluster cluster = test::must(demoCluster("b300", {.faults = {{"b300-01", "roce_r1:6", "state", "DOWN"}}}));
    const TopologyLayout layout = layoutOf(cluster.nodes.front());
    CHECK(boxAt(layout, layout.boxOfNic("roce_r0:12")).item.details == Names{"4 x 200 Gb/s", "rails 0-3"});
    CHECK(boxAt(layout, layout.boxOfNic("roce_r1:3")).item.details.front() == "1 of 4 down");
    CHECK(boxAt(layout, layout.boxOfNic("mezz_2")).item.title == "mezz_[0-3]");
    CHECK(layout.boxOfNic("roce_r0:1") == -1);
}

TEST_CASE("each socket of a Spark joins two devices, with or without their addresses") {
    Node spark = test::demo("sparks").nodes.front();
    for (Hca& hca : GENERATE(true, false) ? std::span(*spark.hcas) : std::span<Hca>())
        hca.pci.reset();
    const TopologyLayout layout = layoutOf(spark);
    const auto socketOf = [&](const char* nic) {
        return boxAt(layout, boxAt(layout, layout.boxOfNic(nic)).outlet).item;
    };
    for (const char* nic : {"rocep1s0f1", "roceP2p1s0f1"})
        CHECK(socketOf(nic).title + ": " + socketOf(nic).details.at(0) == "Cable socket 1: 200 Gb/s");
    CHECK(socketOf("roceP2p1s0f0").title == "Cable socket 0");
}

TEST_CASE("a node of which nothing was seen says so") {
    CHECK_THAT(topologySvg(layoutOf(Node{.name = "n"})), HasText("No GPU or RDMA device was seen"));
}

} // namespace weft
