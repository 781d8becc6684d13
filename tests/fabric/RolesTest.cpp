#include "fabric/Interfaces.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

const Names dgxRails{"mlx5_0", "mlx5_3", "mlx5_4", "mlx5_5", "mlx5_6", "mlx5_9", "mlx5_10", "mlx5_11"};

Names railsOfNode(const Cluster& cluster, std::size_t index) {
    const Fabric fabric = surveyFabric(cluster);
    Names names;
    for (const Nic* nic : fabric.nodes.at(index).rails())
        names.push_back(nic->label);
    return names;
}

Cluster oneDgx() {
    Cluster cluster = test::demo("dgx-roce");
    cluster.nodes.resize(1);
    return cluster;
}

} // namespace

TEST_CASE("a DGX's rails are the cards beside its GPUs, with or without the PCI tree") {
    Cluster cluster = oneDgx();
    Node& node = cluster.nodes[0];
    if (GENERATE(false, true))
        node.pci.reset();
    SECTION("as built") {}
    SECTION("with storage cards as fast as the rails, and fully cabled") {
        for (Hca& hca : *node.hcas) {
            hca.ports[0].rate = 400;
            hca.ports[0].state = PortState::Active;
        }
    }
    SECTION("with one rail down") { node.hcas->at(3).ports[0].state = PortState::Down; }
    SECTION("with one rail at the storage cards' rate") { node.hcas->at(3).ports[0].rate = 200; }
    CHECK(railsOfNode(cluster, 0) == dgxRails);
}

TEST_CASE("rails slower than the storage cards are still the rails") {
    Cluster cluster = oneDgx();
    for (Hca& hca : *cluster.nodes[0].hcas)
        hca.ports[0].rate = contains(dgxRails, hca.name) ? 100 : 400;
    CHECK(railsOfNode(cluster, 0) == dgxRails);
}

TEST_CASE("a rail keeps its number when a lost card shifts the names") {
    Cluster cluster = test::demo("dgx-roce");
    auto& hcas = *cluster.nodes[1].hcas;
    hcas.erase(hcas.begin());
    for (std::size_t i = 0; i < hcas.size(); ++i)
        hcas[i].name = fmt::format("mlx5_{}", i);
    const Fabric fabric = surveyFabric(cluster);
    CHECK(fabric.rails == dgxRails);
    CHECK(fabric.nodes[1].expectedRails == 8);
    CHECK(fabric.nodes[1].rails().front()->name == "mlx5_2");
    CHECK(fabric.nodes[1].rails().front()->rail == 1);
}

TEST_CASE("without PCI addresses, a storage port under another name is still no rail") {
    Cluster cluster = test::demo("infiniband");
    for (Node& node : cluster.nodes)
        for (Hca& hca : *node.hcas)
            hca.pci.reset();
    std::swap(cluster.nodes[1].hcas->at(0).name, cluster.nodes[1].hcas->at(1).name);
    CHECK(railsOfNode(cluster, 0).front() == "mlx5_0");
    CHECK(railsOfNode(cluster, 1).front() == "mlx5_1");
}

TEST_CASE("the user's word on a role wins") {
    Cluster cluster = oneDgx();
    cluster.nodes[0].hcas->at(0).role = Role::Storage;
    cluster.nodes[0].hcas->at(1).role = Role::Compute;
    CHECK(railsOfNode(cluster, 0).front() == "mlx5_1");
}

TEST_CASE("a B200's NVSwitch management ports are no rails, even without their VPD") {
    const Cluster cluster = test::demo("dgx-b200");
    CHECK(railsOfNode(cluster, 0) ==
          Names{"mlx5_4", "mlx5_7", "mlx5_8", "mlx5_9", "mlx5_10", "mlx5_13", "mlx5_14", "mlx5_15"});
    CHECK(surveyFabric(cluster).nodes[0].nics.front().role == Role::SwitchManagement);
}

TEST_CASE("the front end is no rail, and Slingshot interfaces are") {
    CHECK(railsOfNode(test::demo("roce"), 0) == Names{"mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"});
    CHECK(railsOfNode(test::demo("lumi-slingshot"), 0) == Names{"hsn0", "hsn1", "hsn2", "hsn3"});
}

TEST_CASE("the management interface is neither a bridge nor a rail") {
    const Cluster cluster{.nodes = {test::nodeFromJson(R"({"name":"a","netdevs":[
        {"name":"docker0","addrs":["172.17.0.1/16"]}, {"name":"usb0","addrs":["169.254.3.1/24"]},
        {"name":"eth2","addrs":["10.20.0.1/24"]}, {"name":"eno1","up":false,"addrs":["10.1.0.1/24"]},
        {"name":"eno2","addrs":["10.0.0.1/24"]}],
        "hcas":[{"name":"mlx5_0","ports":[{"state":"ACTIVE","link_layer":"Ethernet","netdev":"eth2"}]}]})")}};
    CHECK(managementInterface(surveyFabric(cluster).nodes[0])->name == "eno2");
}
