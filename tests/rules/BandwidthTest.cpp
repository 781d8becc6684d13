#include "rules/Bandwidth.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "support/TestOutputs.h"

using namespace weft;

namespace {

struct GradedRun {
    std::vector<JudgedRun> runs;
    Verdict verdict;

    GradedRun(const std::string& text, const Cluster* cluster) {
        const Fabric fabric = cluster ? surveyFabric(*cluster) : Fabric();
        runs = judgeTestRuns(test::must(test::readTestRuns(text, "out")), &fabric, verdict);
    }
    // "warning bandwidth-low", or the first run's grade when there is no finding.
    std::string outcome() const {
        if (verdict.findings.empty())
            return std::string(nameOf(runs.at(0).grade));
        return std::string(nameOf(verdict.findings.front().severity)) + " " + verdict.findings.front().rule;
    }
};

Names firstHosts(const Cluster& cluster, std::size_t count) {
    Names hosts;
    for (std::size_t i = 0; i < count; ++i)
        hosts.push_back(cluster.nodes.at(i).name);
    return hosts;
}

} // namespace

TEST_CASE("the ceiling follows the rails, the GPUs used and the node count") {
    const Cluster dgx = test::demo("dgx-roce");
    const auto ceiling = [&dgx](std::size_t nodes, int gpus) {
        return GradedRun(test::allReduceOutput({firstHosts(dgx, nodes), gpus, 40}), &dgx).runs.at(0).ceiling.value();
    };
    CHECK(ceiling(4, 8).ring == 400);
    CHECK(ceiling(4, 1).ring == 50);
    CHECK(ceiling(2, 8).tree > 400);
    CHECK(ceiling(2, 1).tree == 50);
    CHECK(ceiling(1, 8).ring == 450);
    CHECK(ceiling(1, 8).link == Ceiling::Link::NvLink);

    const std::string alltoall =
        "# Collective test starting: alltoall_perf\n" + test::allReduceOutput({firstHosts(dgx, 2), 8, 85});
    CHECK(GradedRun(alltoall, &dgx).runs.at(0).ceiling.value().ring == 50.0 * 15 / 8);
}

TEST_CASE("trays of one domain are held to NVLink, and those of two to their rails") {
    const Cluster racks = test::demo("nvl72");
    const auto on = [&racks](const Names& hosts, double peak) {
        return GradedRun(test::allReduceOutput({hosts, 4, peak, "NVIDIA GB200"}), &racks);
    };
    CHECK(on({"tray01", "tray02"}, 830).outcome() == "good");
    CHECK(on({"tray01", "tray02"}, 830).runs.at(0).ceiling.value().ring == 900);
    CHECK(on({"tray01", "tray02"}, 195).outcome() == "warning bandwidth-low");
    CHECK(on({"tray01", "tray19"}, 195).outcome() == "good");
    CHECK(on({"tray01", "tray02", "tray19", "tray20"}, 195).outcome() == "unjudged");
    CHECK(on({"pod-0", "pod-1"}, 195).outcome() == "unjudged");
}

TEST_CASE("a superchip's PCIe link is no ceiling") {
    Cluster racks = test::demo("nvl72");
    for (Gpu& gpu : *racks.nodes[0].gpus)
        gpu.nvlinks.emplace();
    CHECK_FALSE(GradedRun(test::allReduceOutput({{"tray01"}, 4, 60, "NVIDIA GB200"}), &racks).runs.at(0).ceiling);
}

TEST_CASE("the two devices of a Spark share one cable's rate") {
    const Cluster sparks = test::demo("sparks");
    const auto at = [&sparks](double peak) {
        return GradedRun(test::allReduceOutput({firstHosts(sparks, 2), 1, peak, "NVIDIA GB10"}), &sparks);
    };
    CHECK(at(23).outcome() == "good");
    CHECK(hasText(at(12).runs.at(0).reading, "what 1 rail would carry"));
}

TEST_CASE("a figure says what it suggests") {
    const Cluster dgx = test::demo("dgx-roce");
    const auto onRails = [&dgx](double peak) {
        return GradedRun(test::allReduceOutput({firstHosts(dgx, 4), 8, peak}), &dgx);
    };
    CHECK(onRails(360).outcome() == "good");
    CHECK(onRails(300).outcome() == "note bandwidth-low");
    CHECK(onRails(180).outcome() == "warning bandwidth-low");
    CHECK(hasText(onRails(180).runs.at(0).reading, "what 4 rails would carry"));
    CHECK(onRails(3).outcome() == "error bandwidth-tcp-speed");
    CHECK(GradedRun(test::allReduceOutput({firstHosts(dgx, 1), 8, 15}), &dgx).outcome() == "warning bandwidth-no-p2p");

    const Cluster pcie = test::demo("pcie");
    const auto onPcie = [&pcie](double peak, const char* model) {
        return GradedRun(test::allReduceOutput({firstHosts(pcie, 1), 2, peak, model, 28}), &pcie).outcome();
    };
    CHECK(onPcie(40, "NVIDIA L40S") == "good");
    CHECK(onPcie(8, "NVIDIA L40S") == "warning bandwidth-no-p2p");
    CHECK(onPcie(8, "NVIDIA GeForce RTX 5090") == "note bandwidth-no-p2p");
}

TEST_CASE("a rail that is down does not lower the ceiling, and is named") {
    Cluster dgx = test::demo("dgx-roce");
    dgx.nodes.at(1).hcas->at(0).ports.at(0).state = PortState::Down;
    const GradedRun measured(test::allReduceOutput({firstHosts(dgx, 4), 8, 200}), &dgx);
    CHECK(measured.runs.at(0).ceiling.value().ring == 400);
    CHECK(hasText(measured.verdict.findings.at(0).evidence.at(0), "is down"));
}

TEST_CASE("small sizes and unknown links are not judged") {
    const Cluster dgx = test::demo("dgx-roce");
    const GradedRun small(test::allReduceOutput({firstHosts(dgx, 4), 8, 360, "NVIDIA H200", 22}), &dgx);
    CHECK(small.outcome() == "unjudged");
    CHECK(small.verdict.unchecked.size() == 1);
    CHECK(GradedRun(test::allReduceOutput({{"a"}, 8, 230, "A100-SXM4-40GB"}), &dgx).outcome() == "unjudged");
    CHECK(GradedRun(test::allReduceOutput({{"a"}, 8, 460}), &dgx).outcome() == "good");
    CHECK(GradedRun(test::allReduceOutput({{"a", "b"}, 8, 44}), nullptr).outcome() == "unjudged");
    CHECK(GradedRun(test::allReduceOutput({{"a", "b"}, 8, 3}), nullptr).outcome() == "warning bandwidth-tcp-speed");
    CHECK(GradedRun(test::allReduceOutput({{"a", "b"}, 1, 3, "L4"}), nullptr).outcome() == "note bandwidth-tcp-speed");
}

TEST_CASE("a test that is wrong or ends early is not good, however fast") {
    const Cluster dgx = test::demo("dgx-roce");
    const std::string fast = test::allReduceOutput({firstHosts(dgx, 2), 8, 460});
    CHECK(GradedRun(replaceAll(fast, ": 0 OK", ": 2 FAILED"), &dgx).outcome() == "error test-data-wrong");
    CHECK(GradedRun(replaceAll(fast, ": 1.5", ": 1.5 FAILED"), &dgx).outcome() == "error test-failed");
    CHECK(GradedRun(fast.substr(0, fast.find("  2147483648")), &dgx).outcome() == "warning test-incomplete");
    CHECK(GradedRun(fast.substr(0, fast.find("        1024 ")), &dgx).outcome() == "warning test-incomplete");
}

TEST_CASE("only runs of one shape are compared") {
    const std::string fast = test::allReduceOutput({{"a", "b"}, 8, 460});
    CHECK(GradedRun(fast + test::allReduceOutput({{"c", "d"}, 8, 300}), nullptr).outcome() ==
          "warning bandwidth-uneven");
    CHECK(GradedRun(fast + test::allReduceOutput({{"c", "d", "e"}, 8, 300}), nullptr).outcome() == "unjudged");
}

TEST_CASE("a figure that collapses, or that the links cannot carry, is not good") {
    const Cluster dgx = test::demo("dgx-roce");
    auto runs = test::must(test::readTestRuns(test::allReduceOutput({firstHosts(dgx, 4), 8, 360}), "out"));
    runs.at(0).rows.back().timings.back().busBandwidth = 3;
    Verdict verdict;
    const Fabric fabric = surveyFabric(dgx);
    CHECK(judgeTestRuns(runs, &fabric, verdict).at(0).grade == JudgedRun::Grade::Poor);
    CHECK(verdict.findings.at(0).rule == "bandwidth-erratic");
    CHECK(GradedRun(test::allReduceOutput({firstHosts(dgx, 4), 8, 1400}), &dgx).outcome() == "unjudged");
}
