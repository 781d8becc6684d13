#include "snapshot/Succession.h"
#include "support/Catch.h"

using namespace weft;

namespace {

Cluster clusterWithRole(std::optional<Role> role) {
    return {.nodes = {{.name = "gpu01",
                       .seen = {.at = "2026-01-01T00:00:00Z"},
                       .netdevs = std::vector{Netdev{.name = "eth0"}, Netdev{.name = "veth1"}},
                       .hcas = std::vector{Hca{.name = "mlx5_0", .pci = "0000:18:00.0", .role = role}},
                       .kernel = "5.15"}}};
}

} // namespace

TEST_CASE("a snapshot knows more for a node, a fact, a card, a role, real names or a later date") {
    const Cluster earlier = clusterWithRole(Role::Storage);
    const auto lostBy = [&earlier](const auto& change, Lineage lineage = Lineage::Unknown) {
        Cluster later = earlier;
        change(later, later.nodes.front());
        return whatIsLost(earlier, later, lineage);
    };
    for (const Lineage lineage : {Lineage::Unknown, Lineage::Revision}) {
        CHECK(lostBy([](Cluster&, Node& node) { node.cpuCount = 8; }, lineage).empty());
        CHECK_THAT(lostBy([](Cluster&, Node& node) { node.name = "gpu02"; }, lineage), HasText("gpu01"));
        CHECK_THAT(lostBy([](Cluster&, Node& node) { node.kernel.reset(); }, lineage), HasText("kernel"));
        CHECK_THAT(lostBy([](Cluster&, Node& node) { node.hcas->clear(); }, lineage), HasText("hcas"));
        CHECK_THAT(lostBy([](Cluster& all, Node&) { all.redacted = true; }, lineage), HasText("real names"));
        CHECK_THAT(lostBy([](Cluster&, Node& node) { node.seen.at = "2025"; }, lineage), HasText("newer"));
    }
    const auto moveOn = [](Cluster&, Node& node) {
        node.kernel = "6.8";
        node.netdevs->pop_back();
    };
    CHECK_FALSE(lostBy(moveOn).empty());
    CHECK(lostBy(moveOn, Lineage::Revision).empty());
    CHECK(lostBy([&](Cluster& all, Node& node) {
              moveOn(all, node);
              node.seen.at = "2027";
          }).empty());
    CHECK_THAT(whatIsLost(earlier, clusterWithRole({}), Lineage::Unknown), HasText("role"));
}

TEST_CASE("a role follows its card through a new name and an outage, but not from a demo") {
    Cluster silent{.unreachable = {{"gpu01", "timed out"}}};
    carryOver(clusterWithRole(Role::Storage), silent);
    Cluster back = clusterWithRole({});
    back.nodes[0].hcas->front().name = "ibp24s0";
    carryOver(silent, back);
    CHECK(back.nodes[0].hcas->front().role == Role::Storage);

    Cluster demo = clusterWithRole(Role::Storage);
    demo.synthetic = true;
    Cluster real = clusterWithRole({});
    carryOver(demo, real);
    CHECK(real == clusterWithRole({}));
}
