#include "report/Comparison.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

Cluster seenAt(Place place, const char* time) {
    Cluster cluster = test::demo("dgx-roce");
    for (Node& node : cluster.nodes)
        node.seen = {place, time};
    return cluster;
}

} // namespace

TEST_CASE("a counter that grew is seen whichever snapshot is open") {
    Cluster earlier = seenAt(Place::Host, "2026-01-01T10:00:00Z");
    Cluster later = seenAt(Place::Host, "2026-01-02T10:00:00Z");
    earlier.nodes[0].hcas->front().ports.front().counters["symbol_error"] = 1;
    later.nodes[0].hcas->front().ports.front().counters["symbol_error"] = 90;
    for (const SideBySide& comparison :
         {compareSnapshots({&earlier, "a"}, {&later, "b"}), compareSnapshots({&later, "b"}, {&earlier, "a"})}) {
        REQUIRE(comparison.table.rows.size() == 1);
        CHECK(comparison.table.rows[0].cells == Names{"dgx01", "mlx5_0 symbol_error", "1", "90"});
    }
}

TEST_CASE("the host stands left of the job, and hosts outside the job are no difference") {
    Cluster hosts = seenAt(Place::Host, "2026-01-02T10:00:00Z");
    Cluster step = seenAt(Place::Slurm, "2026-01-01T10:00:00Z");
    step.nodes.resize(2);
    for (Node& node : hosts.nodes)
        node.memlockKib = unlimited;
    for (Node& node : step.nodes)
        node.memlockKib = 64;
    const SideBySide comparison = compareSnapshots({&step, "job"}, {&hosts, "hosts"});
    CHECK(comparison.table.columns[2].title == "On the host");
    CHECK(comparison.table.columns[3].title == "In a Slurm step");
    REQUIRE(comparison.table.rows.size() == 1);
    CHECK(comparison.table.rows[0].cells == Names{"dgx[01-02]", "memlock limit", "unlimited", "64 KiB"});
    CHECK_THAT(comparison.basis, HasText("2 nodes are outside"));
}

TEST_CASE("a node that did not answer keeps a comparison from being all good") {
    Cluster cluster = test::demo("dgx-roce");
    CHECK(test::must(compareWithPeers(cluster)).mark == Table::Mark::Good);
    cluster.unreachable = {{"dgx05", "refused"}};
    CHECK(test::must(compareWithPeers(cluster)).mark == Table::Mark::Unknown);
}

} // namespace weft
