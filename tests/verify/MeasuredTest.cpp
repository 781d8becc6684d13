#include "verify/Measured.h"

#include "support/Catch.h"
#include "support/Fixtures.h"
#include "verify/Proof.h"

namespace weft::verify {
namespace {

Summary runWith(Rung rung, std::vector<Measurement> tests, const Names& blamed = {}) {
    Summary run{.startedAt = "2999-01-01T00:00:00Z", .nodes = {"dgx01", "dgx02", "dgx03", "dgx04"}};
    run.rungs.push_back({.rung = rung, .measurements = std::move(tests)});
    for (const std::string& node : blamed)
        run.exclude.push_back({node, std::string(nameOf(rung)) + ": it did badly"});
    return run;
}

Measurement pairOf(const char* one, const char* other, Standing standing, const char* rail = "mlx5_0") {
    return {.nodes = {one, other}, .rail = rail, .standing = standing};
}

Names nodesThatFailed(const Cluster& cluster) {
    Names names;
    for (const Node& node : cluster.nodes)
        if (!node.measured.failed.empty())
            names.push_back(node.name);
    return names;
}

} // namespace

TEST_CASE("a failure stays with the node that is blamed, until it passes the same test with a partner") {
    Cluster cluster = test::demo("dgx-roce");
    enterRun(cluster, runWith(Rung::Perftest,
                              {pairOf("dgx01", "dgx02", Standing::Failed), pairOf("dgx03", "dgx02", Standing::Failed),
                               pairOf("dgx01", "dgx03", Standing::Passed)},
                              {"dgx02"}));
    CHECK(nodesThatFailed(cluster) == Names{"dgx02"});
    CHECK(cluster.nodes[0].measured.passedAt);
    CHECK_FALSE(cluster.nodes[3].measured.passedAt);

    enterRun(cluster, runWith(Rung::Mtu, {pairOf("dgx01", "dgx02", Standing::Passed)}));
    enterRun(cluster, runWith(Rung::Perftest, {pairOf("dgx01", "dgx02", Standing::Passed, "mlx5_3")}));
    enterRun(cluster, runWith(Rung::Perftest, {pairOf("dgx02", "dgx02", Standing::Passed)}));
    enterRun(cluster, runWith(Rung::Perftest, {pairOf("dgx01", "dgx02", Standing::NotChecked)}));
    Summary older = runWith(Rung::Perftest, {pairOf("dgx01", "dgx02", Standing::Passed)});
    older.startedAt = "2998-01-01T00:00:00Z";
    enterRun(cluster, older);
    CHECK(nodesThatFailed(cluster) == Names{"dgx02"});

    enterRun(cluster, runWith(Rung::Perftest, {pairOf("dgx01", "dgx02", Standing::Passed)}));
    CHECK(nodesThatFailed(cluster).empty());
}

TEST_CASE("where nobody is blamed, a failure counts against all in it that passed nothing as hard") {
    Cluster cluster = test::demo("dgx-roce");
    enterRun(cluster, runWith(Rung::Perftest,
                              {pairOf("dgx01", "dgx02", Standing::Slow), pairOf("dgx01", "dgx03", Standing::Passed)}));
    REQUIRE(nodesThatFailed(cluster) == Names{"dgx02"});
    CHECK(cluster.nodes[1].measured.failed.front().isSlow);
    CHECK_FALSE(cluster.nodes[1].measured.failed.front().isItsOwn);

    enterRun(cluster,
             runWith(Rung::NcclAll, {{.nodes = {"dgx01", "dgx02", "dgx03", "dgx04"}, .standing = Standing::Failed},
                                     pairOf("dgx01", "dgx02", Standing::Passed, ""),
                                     pairOf("dgx03", "dgx04", Standing::Passed, "")}));
    CHECK(nodesThatFailed(cluster).size() == 4);
}

TEST_CASE("a pass is no mark on a node that has changed since") {
    Cluster cluster = test::demo("dgx-roce");
    Summary run = runWith(Rung::Perftest, {pairOf("dgx01", "dgx02", Standing::Passed)});
    run.states = statesOf({cluster.node("dgx01"), cluster.node("dgx02")});
    cluster.nodes[1].hcas->front().firmware = "99.1";
    enterRun(cluster, run);
    CHECK(cluster.nodes[0].measured.passedAt);
    CHECK_FALSE(cluster.nodes[1].measured.passedAt);
}

} // namespace weft::verify
