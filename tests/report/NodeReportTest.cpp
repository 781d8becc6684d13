#include "report/NodeReport.h"
#include "resolve/Resolver.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

NodeReport reportOnFirst(const Cluster& cluster, const Job& job = {}) {
    return reportNode(surveyFabric(cluster).nodes.front(), resolve(job, cluster.nodes.front()));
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

TEST_CASE("for a job on several nodes without rails, the headline is about TCP") {
    CHECK_THAT(reportOnFirst(test::demo("tcp"), {.nodeCount = 4}).summary, HasText("TCP sockets between nodes"));
}

TEST_CASE("a fusion of NICs that stops NCCL is in the headline") {
    const NodeReport report = reportOnFirst(test::demo("roce"), test::jobWith({"NCCL_NET_FORCE_MERGE=mlx5_0,mlx5_77"}));
    CHECK_THAT(report.summary, HasText("will fail to start"));
    CHECK(report.mark == Table::Mark::Error);
}

} // namespace weft
