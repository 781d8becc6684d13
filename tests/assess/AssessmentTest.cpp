#include "assess/Assessment.h"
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

TEST_CASE("an odd cell is a reason only where no rule gives one") {
    const AssessmentPtr faults = assess(test::demo("dgx-faults"));
    REQUIRE(faults->statusOf({"dgx10"}).why.size() == 1);
    CHECK(faults->statusOf({"dgx10"}).why.front()->message == "GID 5, where its rail has GID 3");
    CHECK(faults->statusOf({"dgx07"}).why.size() == 1);
    CHECK(faults->statusOf({"dgx07", "mlx5_0"}).level == Level::Error);
}

TEST_CASE("a node is good only when the rules have run on it, with all their input") {
    Cluster cluster = test::demo("dgx-roce");
    CHECK(assess(cluster)->level() == Level::Good);
    CHECK(assessWithoutRules(cluster)->statusOf({"dgx01"}).level == Level::Unchecked);
    CHECK(assessWithoutRules(cluster)->statusOf({"dgx01", "mlx5_0"}).level == Level::Unchecked);

    cluster.unreachable = {{"gone", "refused"}};
    const Assessment partly(cluster, Verdict{.unchecked = {{"some-rule", "not seen", {"dgx02"}}}});
    CHECK(rowOf(partly, "dgx02").nodes == Names{"dgx02"});
    CHECK(partly.statusOf({"dgx02"}).level == Level::Unchecked);
    CHECK(partly.statusOf({"gone"}).level == Level::NoAnswer);
    CHECK(partly.statusOf({"never-asked"}).level == Level::Unchecked);
}

TEST_CASE("a node that did not answer comes after errors and before warnings") {
    Cluster cluster = test::demo("dgx-faults");
    cluster.unreachable = {{"gone", "refused"}};
    const AssessmentPtr faults = assess(std::move(cluster));
    CHECK(std::ranges::is_sorted(faults->matrix.rows, std::greater(), &RailRow::level));
    CHECK(faults->matrix.rows.at(3).level == Level::NoAnswer);
}

TEST_CASE("measurements count as findings, notes do not, and nodes with other reasons stay apart") {
    const Cluster cluster = test::demo("dgx-roce");
    const Assessment measured(cluster, Verdict{.findings = {{.severity = Severity::Note, .nodes = {"dgx01"}}}},
                              {{.message = "slow", .nodes = {"dgx02", "dgx03"}, .devices = {"mlx5_4"}},
                               {.message = "hot", .nodes = {"dgx04"}}});
    CHECK(measured.statusOf({"dgx01"}).level == Level::Good);
    CHECK(measured.statusOf({"dgx03", "mlx5_4"}).level == Level::Warning);
    CHECK(rowOf(measured, "dgx02").nodes == Names{"dgx02", "dgx03"});
    CHECK(rowOf(measured, "dgx04").nodes == Names{"dgx04"});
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
    CHECK(merged.statusOf({"dgx01", "mlx5_0"}).level == Level::Error);
    CHECK(merged.statusOf({"dgx01", "mlx5_3"}).level == Level::Good);
}

} // namespace weft
