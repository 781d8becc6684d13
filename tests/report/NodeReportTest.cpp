#include "report/NodeReport.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

NodeReport reportOnFirst(const Cluster& cluster, const Job& job = {}) {
    const Assessment noFindings(cluster, Verdict());
    return reportNode(noFindings, noFindings.fabric.nodes.front(), job);
}

} // namespace

TEST_CASE("the headline of a server without rails is about the paths between its GPUs") {
    Cluster cluster = test::demo("pcie");
    CHECK_THAT(reportOnFirst(cluster).summary,
               HasText("will join the GPUs by peer-to-peer for 2 pairs and shared memory for 4 pairs."));
    CHECK(reportOnFirst(cluster).mark == Table::Mark::None);

    for (PciDevice& device : *cluster.nodes.front().pci)
        device.acsRedirects = true;
    CHECK_THAT(reportOnFirst(cluster).summary, HasText("may be slow or hang"));
    CHECK(reportOnFirst(cluster).mark == Table::Mark::Warning);

    cluster.nodes.front().pci.reset();
    CHECK(reportOnFirst(cluster).mark == Table::Mark::Unknown);
}

TEST_CASE("a NIC that a rule faults is not ticked, and says why") {
    const AssessmentPtr faults = assess(test::demo("dgx-faults"));
    const NodeReport report = reportNode(*faults, faults->fabric.of(*faults->cluster.node("dgx07")), {});
    CHECK(report.mark == Table::Mark::Error);
    CHECK(report.nics.rows.at(0).mark == Table::Mark::Error);
    CHECK_THAT(report.nics.rows.at(0).cells.back(), HasText("MTU of 1024"));
    CHECK(report.nics.rows.at(3).mark == Table::Mark::Chosen);
}

TEST_CASE("for a job on several nodes without rails, the headline is about TCP") {
    CHECK_THAT(reportOnFirst(test::demo("tcp"), {.nodeCount = 4}).summary, HasText("TCP sockets between nodes"));
}

TEST_CASE("a fusion of NICs that stops NCCL is in the headline") {
    const NodeReport report = reportOnFirst(test::demo("roce"), test::jobWith({"NCCL_NET_FORCE_MERGE=mlx5_0,mlx5_77"}));
    CHECK_THAT(report.summary, HasText("will fail to start"));
    CHECK(report.mark == Table::Mark::Error);
}

} // namespace weft
