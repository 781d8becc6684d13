#include "snapshot/Redactor.h"
#include "remote/Exchange.h"
#include "support/Catch.h"

using namespace weft;

TEST_CASE("a redacted snapshot keeps the bare cause of each transport's failures") {
    const auto reasonShown = [](std::string_view reason) {
        return redacted({.unreachable = {{"gpu01", std::string(reason)}}}).unreachable.at(0).reason;
    };
    for (const auto reason :
         {remote::endlessOutputReason, remote::changedKeyReason, remote::closedEarlyReason, remote::cutReason})
        CHECK_THAT(reasonShown(reason), HasText("the rest is redacted"));
    CHECK(reasonShown("the name `gpu01.example` cannot be resolved") == "cannot be resolved (the rest is redacted)");
}

TEST_CASE("NVLink clusters get stand-ins that keep racks apart") {
    const std::string rack = "7b1c0d2e-1111-2222-3333-444455556666";
    const std::string none = "00000000-0000-0000-0000-000000000000";
    Node node{.name = "tray1", .gpus = std::vector<Gpu>(), .labels = {{"nvidia.com/gpu.clique", rack + ".7"}}};
    for (const std::string& uuid : {rack, rack, "8" + rack.substr(1), none})
        node.gpus->push_back({.fabric = NvlinkFabric{.cluster = uuid}});
    StandIns standIns;
    const Node shown = redacted({.nodes = {node}}, standIns).nodes.at(0);
    const auto clusterOf = [&](std::size_t gpu) { return *shown.gpus->at(gpu).fabric->cluster; };
    CHECK(clusterOf(0) != rack);
    CHECK(clusterOf(0) == clusterOf(1));
    CHECK(clusterOf(0) != clusterOf(2));
    CHECK(clusterOf(3) == none);
    CHECK(shown.labels.at("nvidia.com/gpu.clique") == clusterOf(0) + ".7");
    CHECK(standIns.text("in " + rack) == "in " + clusterOf(0));
}
