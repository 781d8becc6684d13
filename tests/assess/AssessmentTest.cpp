#include "assess/Assessment.h"
#include "fabric/SetRole.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

const RailRow& rowOf(const Assessment& assessment, const std::string& node) {
    return *std::ranges::find_if(assessment.matrix.rows, [&](const RailRow& row) { return contains(row.nodes, node); });
}

} // namespace

TEST_CASE("a fault that no cell shows marks its port and its node, which gets a row of its own") {
    const AssessmentPtr faults = assess(test::demo("dgx-faults"));
    const Status& port = faults->statusOf({"dgx15", "mlx5_3"});
    REQUIRE(port.why.size() == 1);
    CHECK(port.why.front()->rule == "pcie-link-degraded");
    CHECK(port.level == Level::Warning);
    CHECK(faults->statusOf({"dgx15"}) == port);
    CHECK(faults->statusOf({"dgx15", "mlx5_0"}).level == Level::Good);
    CHECK(rowOf(*faults, "dgx15").nodes == Names{"dgx15"});
    CHECK(rowOf(*faults, "dgx15").worst == Standing::Odd);
    CHECK(readColumn(faults->matrix, rowOf(*faults, "dgx15"), 1).reading.standing == Standing::Odd);
    CHECK(faults->matrix.otherFaultyNodes == 2);
}

TEST_CASE("a finding with no port marks only its node") {
    Cluster cluster = test::demo("dgx-roce");
    cluster.nodes[1].gpus->back().knownToDriver = false;
    const AssessmentPtr lost = assess(std::move(cluster));
    CHECK(lost->statusOf({"dgx02"}).level == Level::Error);
    CHECK(lost->faultyPortsOf("dgx02").empty());
    CHECK(lost->matrix.rows.front().nodes == Names{"dgx02"});
    CHECK(lost->statusOf({"dgx01"}).level == Level::Good);
}

TEST_CASE("a cell that differs, with no finding, is marked as harmless and leaves its node ready") {
    const AssessmentPtr faults = assess(test::demo("dgx-faults"));
    CHECK(faults->statusOf({"dgx10"}).level == Level::Good);
    CHECK(readColumn(faults->matrix, rowOf(*faults, "dgx10"), 3).reading == Reading{"GID 5", Standing::Odd, "", true});
    CHECK(faults->statusOf({"dgx07"}).why.size() == 1);
    CHECK(faults->statusOf({"dgx07", "mlx5_0"}).level == Level::Error);
    CHECK(faults->count(Level::Good) == 10);
}

TEST_CASE("a dead port that no finding explains keeps its node from being ready") {
    const Cluster cluster = test::demo("dgx-faults");
    CHECK(Assessment(cluster, Verdict()).statusOf({"dgx03"}).level == Level::Unchecked);
}

TEST_CASE("a node is ready only when the rules have run, and its rails were seen") {
    Cluster cluster = test::demo("dgx-roce");
    CHECK(assess(cluster)->level() == Level::Good);
    CHECK(assessWithoutRules(cluster)->statusOf({"dgx01"}).level == Level::Unchecked);
    CHECK(assessWithoutRules(cluster)->statusOf({"dgx01", "mlx5_0"}).level == Level::Unchecked);

    cluster.unreachable = {{"gone", "refused"}};
    cluster.nodes[2].hcas->front().ports.front().gids.reset();
    cluster.nodes[3].hcas.reset();
    cluster.nodes[0].hcasPartial = true;
    const Assessment partly(cluster, Verdict{.unchecked = {{"some-rule", "not seen", {"dgx02"}}}});
    CHECK(partly.entry("dgx01")->level() == Level::Unchecked);
    CHECK(partly.entry("dgx02")->level() == Level::Good);
    CHECK(partly.entry("dgx02")->isPartlyChecked);
    CHECK(partly.statusOf({"dgx03"}).level == Level::Unchecked);
    CHECK(partly.statusOf({"dgx04"}).level == Level::Unchecked);
    CHECK(partly.statusOf({"gone"}).level == Level::NoAnswer);
    CHECK(partly.statusOf({"never-asked"}).level == Level::Unchecked);
}

TEST_CASE("without its GPUs it is not known whether a node has all its rails") {
    Cluster cluster = test::demo("infiniband");
    cluster.nodes[0].gpus.reset();
    const AssessmentPtr seen = assess(cluster);
    CHECK(seen->roster[0].level() == Level::Unchecked);
    CHECK(seen->roster[1].level() == Level::Good);
}

TEST_CASE("a node that stops answering keeps its last faults and its rack") {
    Cluster cluster = test::demo("dgx-faults");
    cluster.unreachable = {{"dgx03", "refused", cluster.nodes[2]}};
    cluster.nodes.erase(cluster.nodes.begin() + 2);
    const AssessmentPtr silent = assess(std::move(cluster));
    const RosterEntry& node = *silent->entry("dgx03");
    CHECK(node.level() == Level::NoAnswer);
    REQUIRE(node.status->why.size() == 1);
    CHECK(node.status->why.front()->rule == "hca-port-down");
    CHECK(silent->faultyPortsOf("dgx03").contains("mlx5_4"));
    CHECK(node.rack == silent->entry("dgx01")->rack);
}

TEST_CASE("a node does not become ready when those that it differs from stop answering") {
    Cluster cluster = test::demo("dgx-roce");
    for (Hca& hca : *cluster.nodes[0].hcas)
        hca.firmware = "28.36.1010";
    for (; cluster.nodes.size() > 1; cluster.nodes.pop_back())
        cluster.unreachable.push_back({cluster.nodes.back().name, "refused", cluster.nodes.back()});
    CHECK(assess(cluster)->statusOf({"dgx01"}).level == Level::Unchecked);
}

TEST_CASE("a role on one card does not hide that another is missing") {
    Cluster cluster = test::demo("dgx-roce");
    test::must(setRole(cluster, "mlx5_1", Role::Storage));
    std::erase_if(*cluster.nodes[1].hcas, [](const Hca& hca) { return hca.name == "mlx5_9"; });
    test::must(setRole(cluster, "mlx5_9", Role::Unused, {"dgx03"}));
    const AssessmentPtr lost = assess(std::move(cluster));
    CHECK(lost->statusOf({"dgx02", "mlx5_9"}).level == Level::Error);
    CHECK(lost->statusOf({"dgx03"}).level == Level::Good);
}

TEST_CASE("a node that did not answer comes after errors and before warnings") {
    Cluster cluster = test::demo("dgx-faults");
    cluster.unreachable = {{"gone", "refused"}};
    const AssessmentPtr faults = assess(std::move(cluster));
    CHECK(std::ranges::is_sorted(faults->matrix.rows, std::greater(), &RailRow::level));
    CHECK(faults->matrix.rows.at(3).level == Level::NoAnswer);
}

TEST_CASE("what was measured makes the status, and nodes with other reasons stay apart") {
    Cluster cluster = test::demo("dgx-roce");
    for (Node& node : std::span(cluster.nodes).subspan(1, 2))
        node.measured.failed = {{.test = "perftest", .rail = "mlx5_4", .isSlow = true, .isItsOwn = true}};
    cluster.nodes[3].measured.failed = {{.test = "nccl-node", .isItsOwn = true}};
    const AssessmentPtr measured = assess(std::move(cluster));
    CHECK(measured->statusOf({"dgx01"}).level == Level::Good);
    CHECK(measured->statusOf({"dgx03", "mlx5_4"}).level == Level::Warning);
    CHECK(measured->statusOf({"dgx03"}).why.front()->rule == "measured-slow");
    CHECK(measured->statusOf({"dgx04"}).why.front()->rule == "measured-broken");
    CHECK(rowOf(*measured, "dgx02").nodes == Names{"dgx02", "dgx03"});
    CHECK(rowOf(*measured, "dgx04").level == Level::Error);
}

TEST_CASE("one dead plane leaves the others of its device good") {
    const AssessmentPtr planes =
        assess(test::must(demoCluster("b300", {.faults = {{"b300-02", "roce_r1:6", "state", "DOWN"}}})));
    CHECK(planes->faultyPortsOf("b300-02").size() == 1);
    CHECK(planes->statusOf({"b300-02", "roce_r1:6"}).level == Level::Error);
}

TEST_CASE("a finding that was merged from two nodes leaves their sound ports good") {
    const Cluster cluster = test::must(demoCluster(
        "dgx-roce", {.faults = {{"dgx01", "mlx5_0", "state", "DOWN"}, {"dgx02", "mlx5_3", "state", "DOWN"}}}));
    const Assessment merged(cluster,
                            Verdict{.findings = {{.nodes = {"dgx01", "dgx02"}, .devices = {"mlx5_0", "mlx5_3"}}}});
    CHECK(merged.statusOf({"dgx01", "mlx5_0"}).level == Level::Warning);
    CHECK(merged.statusOf({"dgx01", "mlx5_3"}).level == Level::Good);
}

} // namespace weft
