#include "import/Pasting.h"

using namespace weft;
using namespace weft::test;

namespace {

constexpr std::string_view soundMatrix =
    R"(        GPU0    GPU1    NIC0    NIC1    CPU Affinity    NUMA Affinity   GPU NUMA ID
GPU0     X      NV18    PXB     NODE    0-47,96-143     0               N/A
GPU1    NV18     X      NODE    NODE    48-95,144-191   1               N/A
NIC0    PXB     NODE     X      PIX
NIC1    NODE    NODE    PIX      X

Legend:

  X    = Self
  SYS  = Connection traversing PCIe as well as the SMP link

NIC Legend:

  NIC0: mlx5_0
  NIC1: mlx5_1
)";

std::string wrappedAt(std::size_t width, std::string_view text) {
    std::string wrapped;
    for (std::string_view line : splitLines(text))
        for (; !line.empty(); line.remove_prefix(std::min(width, line.size())))
            wrapped.append(line.substr(0, width)).push_back('\n');
    return wrapped;
}

void checkMended(const std::string& text) {
    const Node sound = nodeOfPaste(std::string(soundMatrix));
    const Imported imported = importText(text);
    CHECK(imported.understood.empty());
    CHECK(imported.skipped.at(0).damaged);
    const Node& node = imported.cluster.nodes.at(0);
    CHECK(namesIn(*node.hcas) == namesIn(*sound.hcas));
    for (std::size_t gpu = 0; gpu < 2; ++gpu) {
        CHECK(node.gpus->at(gpu).distances == sound.gpus->at(gpu).distances);
        CHECK(node.gpus->at(gpu).numaNode.value_or(static_cast<int>(gpu)) == static_cast<int>(gpu));
    }
}

} // namespace

TEST_CASE("a matrix that a terminal wrapped or joined is mended, and reported as damaged") {
    CHECK(importText(std::string(soundMatrix)).skipped.empty());
    checkMended(replaceAll(replaceAll(soundMatrix, "NIC0    NIC1", "NIC0NIC1"), "NODE    NODE", "NODENODE"));
    for (std::size_t width = 30; width < 80; ++width) {
        INFO(width);
        checkMended(wrappedAt(width, soundMatrix));
    }
    const Node named =
        nodeOfPaste("GPU0 mlx5_0mlx5_1 CPU Affinity\nGPU0 X PIXSYS 0-7\nmlx5_0 PIX X SYS\nmlx5_1 SYS SYS X\n");
    CHECK(namesIn(*named.hcas) == Names{"mlx5_0", "mlx5_1"});
}

TEST_CASE("a matrix that cannot be mended gives no facts") {
    CHECK_THAT(importError(replaceAll(soundMatrix, "NODE    NODE    48", "NODEPIX 48")),
               HasText("damaged: some of its"));
    CHECK_THAT(importError("GPU0 GPU1\nGPU0 X NV4\nGPU1 NV4 X\nGPU2 NV4 NV4\n"), HasText("last columns are cut off"));
    const Imported cut = importText("GPU0 GPU1 NIC0\nGPU0 X NV4 PIX\nGPU1 NV4 X");
    CHECK(cut.skipped.at(0).damaged);
    CHECK(!cut.cluster.nodes[0].gpus->at(1).nvlinks);
}

TEST_CASE("an ibstat that gave up has not listed every device") {
    CHECK(nodeOfPaste("CA 'mlx5_0'\nPort 1:\nLink layer: InfiniBand\nibpanic: [14] main: stat of IB device failed\n")
              .hcasPartial);
}

TEST_CASE("remarks between and beside the lines are no output") {
    const std::string list = "ops@n:~$ ls /sys/class/infiniband\n";
    for (const char* output : {"mlx5_0 mlx5_1\n# the two rails\n", "mlx5_0 mlx5_1  # rail0 rail1\n",
                               "# ibstat shows the same\nmlx5_0 <-- slow1\n// next\nmlx5_1\n",
                               "mlx5_0 mlx5_1\n# nproc\nx86_64\n", "mlx5_0 mlx5_1\n```\nSee gpu01 too.\n"}) {
        INFO(output);
        const Node node = nodeOfPaste(list + output);
        CHECK(namesIn(*node.hcas) == Names{"mlx5_0", "mlx5_1"});
        CHECK(!node.hcasPartial);
    }
    CHECK(namesIn(*nodeOfPaste(list + "mlx5_0\nboth are fine\n").hcas) == Names{"mlx5_0"});
    CHECK(nodeOfPaste(list + "mlx5_0\n# (7 more like it)\n").hcasPartial);
    const Node node =
        nodeOfPaste("CA 'mlx5_0'  # first rail\n\tPort 1:\n# after the reboot\n\t\tState: Down   <-- here\n"
                    "\t\tLink layer: InfiniBand\n");
    CHECK(portOf(node, "mlx5_0").state == PortState::Down);
    CHECK(!node.hcasPartial);
}
