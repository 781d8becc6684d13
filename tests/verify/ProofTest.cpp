#include "verify/Proof.h"

#include "snapshot/Snapshot.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft::verify {
namespace {

// A run on two nodes, an hour after their probe.
struct ProvenPair {
    ProvenPair() {
        for (Node& node : cluster.nodes)
            node.seen.at = "2026-03-02T08:00:00Z";
        run.states = states();
    }
    std::vector<NodeState> states() const { return statesOf({&cluster.nodes.at(0), &cluster.nodes.at(1)}); }
    Proof proof() const { return proofOf(run, states(), {"NCCL_IB_TC=106"}); }
    Node& second() { return cluster.nodes.at(1); }

    Cluster cluster = test::must(loadCluster("demo:roce"));
    Summary run{.startedAt = "2026-03-02T09:00:00Z", .settings = {"NCCL_IB_TC=106"}, .nodes = {"gpu01", "gpu02"}};
};

} // namespace

TEST_CASE("a proof lapses on the node that changed, and says in what") {
    const std::vector<std::pair<const char*, std::function<void(Node&)>>> changes{
        {"RDMA devices", [](Node& node) { node.hcas->at(0).firmware = "28.43.1014"; }},
        {"RDMA devices", [](Node& node) { node.hcas->at(0).guid = "0000:0000:0000:0001"; }},
        {"interfaces", [](Node& node) { node.netdevs->at(1).mtu = 1234; }},
        {"GPUs", [](Node& node) { node.gpus->pop_back(); }},
        {"software", [](Node& node) { node.kernel = "9.9.9"; }}};
    for (const auto& [part, change] : changes) {
        ProvenPair pair;
        change(pair.second());
        const Proof proof = pair.proof();
        CHECK(proof.holdsFor == Names{"gpu01"});
        CHECK_THAT(proof.lapsed.at(0).why, HasText(part));
    }
}

TEST_CASE("traffic, containers and a later probe leave a proof standing") {
    ProvenPair pair;
    pair.second().seen.at = "2026-03-30T08:00:00Z";
    pair.second().hcas->at(0).ports.at(0).counters["port_xmit_discards"] = 7;
    pair.second().netdevs->push_back({.name = "br-1f2e", .kind = NetdevKind::Bridge});
    CHECK(pair.proof().holdsFor == Names{"gpu01", "gpu02"});
}

TEST_CASE("a proof ends after a month, or after a day if it recorded no state") {
    ProvenPair pair;
    pair.second().seen.at = "2026-04-02T10:00:00Z";
    CHECK(pair.proof().lapsed.at(0).why == "the run is 31 days older than the snapshot");
    pair.second().seen.at = "2026-03-04T10:00:00Z";
    CHECK(pair.proof().lapsed.empty());
    pair.run.states.clear();
    CHECK(pair.proof().holdsFor == Names{"gpu01"});
}

TEST_CASE("other settings void a proof on every node") {
    ProvenPair pair;
    pair.run.settings = {"NCCL_IB_TC=41", "NCCL_IB_SL=1"};
    CHECK(pair.proof().otherSettings == Names{"NCCL_IB_SL", "NCCL_IB_TC"});
    CHECK(pair.proof().holdsFor.empty());
}

} // namespace weft::verify
