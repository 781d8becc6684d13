#include "import/Pasting.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

using namespace weft;

namespace {

std::string gpuListOf(int count) {
    std::string text = "ops@n:~$ nvidia-smi -L\n";
    for (int gpu = 0; gpu < count; ++gpu)
        text += fmt::format("GPU {0}: NVIDIA H100 80GB HBM3 (UUID: GPU-{0})\n", gpu);
    return text + "ops@n:~$ \n";
}

std::string portListOf(const std::vector<std::pair<int, int>>& ports) {
    std::string text = "ops@n:~$ rdma link\n";
    for (const auto& [device, port] : ports)
        text += fmt::format("link mlx5_{0}/{1} state ACTIVE physical_state LINK_UP netdev ens{0}p{1}\n", device, port);
    return text + "ops@n:~$ \n";
}

Node afterPastes(const Names& texts, Cluster base = {}) {
    std::vector<Paste> pastes;
    for (const std::string& text : texts)
        pastes.push_back({"paste", text});
    return test::must(importPastes(pastes, std::move(base))).cluster.nodes.at(0);
}

Cluster probedWithGpus(int count) {
    Node node{.name = "n", .seen = {.in = Place::Host}, .gpus = std::vector<Gpu>()};
    for (int gpu = 0; gpu < count; ++gpu)
        node.gpus->push_back({.pci = fmt::format("0000:1{}:00.0", gpu),
                              .vendor = "10de",
                              .model = "NVIDIA H100 80GB HBM3",
                              .knownToDriver = true});
    return {.nodes = {node}};
}

std::ptrdiff_t workingGpusOf(const Node& node) {
    return std::ranges::count(items(node.gpus), true, &Gpu::knownToDriver);
}

} // namespace

TEST_CASE("a later list of GPUs replaces an earlier one, wherever that stands") {
    CHECK(afterPastes({gpuListOf(7)}, test::importText(gpuListOf(8)).cluster).gpus->size() == 7);
    CHECK(afterPastes({gpuListOf(8), gpuListOf(7)}).gpus->size() == 7);
    CHECK(afterPastes({gpuListOf(8) + gpuListOf(7)}).gpus->size() == 7);
    CHECK(afterPastes({gpuListOf(7), gpuListOf(8)}).gpus->size() == 8);
}

TEST_CASE("a GPU that the driver no longer lists is lost, until it lists it again") {
    const Node ailing = afterPastes({gpuListOf(7)}, probedWithGpus(8));
    CHECK(ailing.gpus->size() == 8);
    CHECK(workingGpusOf(ailing) == 7);
    CHECK(workingGpusOf(afterPastes({gpuListOf(7)}, {.nodes = {ailing}})) == 7);
    CHECK(workingGpusOf(afterPastes({gpuListOf(8)}, {.nodes = {ailing}})) == 8);
}

TEST_CASE("a GPU that a later lspci lacks is gone") {
    const Node node = afterPastes({"ops@n:~$ lspci | grep -i nvidia\n"
                                   "11:00.0 3D controller: NVIDIA Corporation GH100 [H100 SXM5 80GB] (rev a1)\n"
                                   "ops@n:~$ \n"},
                                  probedWithGpus(2));
    REQUIRE(node.gpus->size() == 1);
    CHECK(node.gpus->front().pci == "0000:11:00.0");
}

TEST_CASE("a list of some GPUs, or of a job's, takes none away") {
    for (const char* command : {"nvidia-smi -L | head -n 2", "srun nvidia-smi -L"})
        CHECK(workingGpusOf(afterPastes({replaceAll(gpuListOf(2), "nvidia-smi -L", command)}, probedWithGpus(8))) == 8);
}

TEST_CASE("a device or a port that a later whole list lacks is gone") {
    const std::string all = portListOf({{0, 1}, {0, 2}, {1, 1}});
    for (const Node& node : {afterPastes({portListOf({{0, 1}})}, test::importText(all).cluster),
                             afterPastes({all, portListOf({{0, 1}})})}) {
        REQUIRE(test::namesIn(*node.hcas) == Names{"mlx5_0"});
        CHECK(node.hcas->front().ports.size() == 1);
    }
    const Node node = afterPastes({"ops@n:~$ ibdev2netdev\nmlx5_1 port 1 ==> ens1p1 (Up)\nops@n:~$ \n"},
                                  test::importText(all).cluster);
    CHECK(test::namesIn(*node.hcas) == Names{"mlx5_1"});
}

TEST_CASE("of two snapshots of a node the newer stays, with the roles of both") {
    const Cluster older{.nodes = {{.name = "n",
                                   .seen = {.at = "2026-01-01T00:00:00Z"},
                                   .hcas = std::vector{Hca{.name = "mlx5_0", .role = Role::Storage}},
                                   .kernel = "old"}}};
    const Cluster newer{.nodes = {{.name = "n",
                                   .seen = {.at = "2026-02-01T00:00:00Z"},
                                   .hcas = std::vector{Hca{.name = "mlx5_0"}},
                                   .kernel = "new"}}};
    for (const Node& node : {afterPastes({snapshotText(older), snapshotText(newer)}),
                             afterPastes({snapshotText(newer), snapshotText(older)})}) {
        CHECK(node.kernel == "new");
        CHECK(node.hcas->front().role == Role::Storage);
    }
}

TEST_CASE("a later Node object takes away labels and GPUs that an earlier one gave") {
    const auto object = [](const char* label, int gpus) {
        return fmt::format(R"({{"kind": "Node", "metadata": {{"name": "n", "labels": {{"{}": "x"}}}},)"
                           R"("status": {{"allocatable": {{"nvidia.com/gpu": "{}"}}}}}})",
                           label, gpus);
    };
    const Node node = afterPastes({object("new", 7)}, test::importText(object("old", 8)).cluster);
    CHECK(node.gpus->size() == 7);
    CHECK(node.labels == std::map<std::string, std::string>{{"new", "x"}});
}
