#include "catalog/Families.h"
#include "fabric/Nics.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

// A node as a paste or a flat guest shows it: cards and GPUs, and no PCI tree.
class FlatNode {
public:
    struct Cards {
        int count = 1;
        const char* device = "1021";
        double rate = 400;
        int ports = 1;
        int cabledPorts = 1;
        LinkLayer linkLayer = LinkLayer::InfiniBand;
    };

    explicit FlatNode(int gpus, const char* model = "NVIDIA H100 80GB HBM3") {
        node().gpus.emplace(gpus, Gpu{.model = model});
        node().hcas.emplace();
    }

    FlatNode& with(const Cards& cards) {
        for (int card = 0; card < cards.count; ++card, ++m_bus) {
            for (int function = 0; function < cards.ports; ++function) {
                const bool isUp = function < cards.cabledPorts;
                node().hcas->push_back({.name = fmt::format("mlx5_{}", node().hcas->size()),
                                        .pci = fmt::format("0000:{:02x}:00.{}", m_bus, function),
                                        .vendor = "15b3",
                                        .device = cards.device,
                                        .ports = {{.state = isUp ? PortState::Active : PortState::Down,
                                                   .linkLayer = cards.linkLayer,
                                                   .rate = isUp ? cards.rate : 40}}});
            }
        }
        return *this;
    }

    FlatNode& down(std::initializer_list<std::size_t> numbers) {
        for (const std::size_t number : numbers)
            port(number) = {.state = PortState::Down, .linkLayer = port(number).linkLayer, .rate = 40};
        return *this;
    }

    Node& node() { return m_cluster.nodes[0]; }
    Port& port(std::size_t number) { return node().hcas->at(number).ports[0]; }
    NodeNics nics() const { return surveyFabric(m_cluster).nodes[0]; }
    bool isGuess() const { return std::ranges::any_of(nics().nics, &Nic::isGuess); }

    std::string rails() const {
        Names numbers;
        for (const Nic& nic : nics().nics)
            if (nic.role == Role::Compute)
                numbers.push_back(nic.name.substr(nic.name.find('_') + 1));
        return join(numbers, " ");
    }

private:
    Cluster m_cluster{.nodes = {{.name = "a"}}};
    int m_bus = 0x20;
};

constexpr const char* firstEight = "0 1 2 3 4 5 6 7";
const FlatNode::Cards frontEnd{.device = "101d", .rate = 100, .ports = 2, .linkLayer = LinkLayer::Ethernet};

} // namespace

TEST_CASE("down ports that complete a card for each GPU are dead rails") {
    FlatNode machine(8, GENERATE("NVIDIA H100 80GB HBM3", "A GPU of next year"));
    machine.with({.count = 8}).with(frontEnd);
    SECTION("one") { machine.down({5}); }
    SECTION("half") { machine.down({4, 5, 6, 7}); }
    SECTION("all, while the front end is up") { machine.down({0, 1, 2, 3, 4, 5, 6, 7}); }
    SECTION("two, beside a storage card of the same model") {
        machine.with({.ports = 2, .cabledPorts = 2}).down({1, 2});
    }
    SECTION("one down and one slow") { machine.down({1}).port(2).rate = 100; }
    SECTION("two, when the GPUs were not seen") { machine.down({1, 2}).node().gpus.reset(); }
    CHECK(machine.rails() == firstEight);
}

TEST_CASE("a port that nobody cabled is no dead rail") {
    CHECK(FlatNode(8).with({.count = 8, .ports = 2}).rails() == "0 2 4 6 8 10 12 14");
    CHECK(FlatNode(8).with({.count = 4, .ports = 2}).rails() == "0 2 4 6");
    CHECK(FlatNode(8).with({.count = 10}).down({8, 9}).rails() == firstEight);
    CHECK(FlatNode(2, "NVIDIA RTX 6000 Ada").with({.count = 2}).down({1}).rails() == "0");
    CHECK(FlatNode(2, "NVIDIA RTX 6000 Ada").with({.ports = 2, .cabledPorts = 0}).rails().empty());
}

TEST_CASE("one dead port among sixteen is a dead rail") {
    const FlatNode machine = FlatNode(8).with({.count = 8, .ports = 2, .cabledPorts = 2}).down({9});
    CHECK(machine.nics().rails().size() == 16);
}

TEST_CASE("cards of one model that make one for each GPU are the rails") {
    FlatNode machine(8, "A GPU of next year");
    CHECK(machine.with({.count = 8}).with({.count = 2, .device = "a2dc"}).rails() == firstEight);
    CHECK_FALSE(machine.isGuess());
}

TEST_CASE("rails that the facts leave open are marked as a guess, until the user settles them") {
    FlatNode machine(8);
    SECTION("more equal ports than GPUs") { machine.with({.count = 10}); }
    SECTION("two equal fabrics") { machine.with({.count = 8}).with({.count = 8, .linkLayer = LinkLayer::Ethernet}); }
    CHECK(machine.isGuess());
    machine.node().hcas->back().role = Role::Storage;
    CHECK_FALSE(machine.isGuess());
}

TEST_CASE("the maker's list settles equal ports") {
    FlatNode machine(8, "NVIDIA H200");
    machine.with({.count = 12, .linkLayer = LinkLayer::Ethernet}).node().dmi["chassis_asset_tag"] = "OracleCloud.com";
    CHECK(machine.rails() == "0 3 4 5 6 9 10 11");
    CHECK_FALSE(machine.isGuess());
}

TEST_CASE("a guest's virtual functions beat the NVSwitch management card") {
    FlatNode machine(8, "NVIDIA B200");
    machine.with({.count = 8, .device = "101e"});
    for (Hca& hca : *machine.node().hcas)
        hca.virtualFunction = true;
    machine.with({.rate = 100, .ports = 4, .cabledPorts = 4});
    CHECK(machine.rails() == firstEight);
    CHECK(machine.nics().nics.back().role == Role::SwitchManagement);
    CHECK(FlatNode(8, "NVIDIA B200").with({.rate = 100, .ports = 4, .cabledPorts = 4}).rails().empty());
}

TEST_CASE("a management sub-device is no rail") {
    FlatNode machine(4, "NVIDIA GB300");
    machine.with({.count = 4, .device = "1023", .rate = 800});
    Hca planes = machine.node().hcas->front();
    planes.name = "smi0";
    planes.ports.resize(4, planes.ports.front());
    for (int number = 0; Port & port : planes.ports)
        port.number = ++number;
    machine.node().hcas->insert(machine.node().hcas->begin(), planes);
    CHECK(machine.rails() == "0 1 2 3");
}

TEST_CASE("a Spark's other socket is unused, and half of a cabled socket is a dead rail") {
    Cluster cluster = test::demo("sparks");
    cluster.nodes.resize(1);
    const auto live = surveyFabric(cluster).nodes[0].rails().front()->name;
    std::ranges::find(*cluster.nodes[0].hcas, live, &Hca::name)->ports[0].state = PortState::Down;
    CHECK(surveyFabric(cluster).rails.size() == 2);
    for (Hca& hca : *cluster.nodes[0].hcas)
        hca.ports[0].state = PortState::Down;
    CHECK(surveyFabric(cluster).rails.empty());
}

TEST_CASE("the PCI bus alone shows the fabric") {
    const auto [demo, technology, rails] = GENERATE(table<const char*, Technology, int>(
        {{"nvl72", Technology::InfiniBand, 4}, {"dgx-roce", Technology::Roce, 8}, {"aws-efa", Technology::Efa, 32}}));
    Cluster cluster = test::demo(demo);
    cluster.nodes.resize(1);
    cluster.nodes[0].hcas.reset();
    const Fabric fabric = surveyFabric(cluster);
    CHECK(fabric.technology == technology);
    CHECK(fabric.nodes[0].onBus.rails == rails);
}

TEST_CASE(
    "the management card is known by its shape where the GPUs were not seen, and never stands in for dead rails") {
    FlatNode machine(8);
    machine.node().gpus.reset();
    machine.with({.count = 7, .device = "1023", .cabledPorts = 0}).with({.rate = 100, .ports = 4, .cabledPorts = 4});
    CHECK(machine.rails() == "0 1 2 3 4 5 6");
    CHECK(machine.nics().nics.back().role == Role::SwitchManagement);
}

TEST_CASE("cards that share a bond are the front end") {
    FlatNode machine(8);
    machine.with({.count = 10, .linkLayer = LinkLayer::Ethernet}).node().netdevs = {{{.name = "bond0"}}};
    machine.port(8).netdev = machine.port(9).netdev = "bond0";
    CHECK(machine.rails() == firstEight);
    CHECK_FALSE(machine.isGuess());
}

TEST_CASE("a name that the kernel gave tells the link layer, and a site's own does not") {
    const auto [name, technology] = GENERATE(table<const char*, Technology>({{"ibp26s0", Technology::InfiniBand},
                                                                             {"ibP2p3s0", Technology::InfiniBand},
                                                                             {"mlx5_bond_3", Technology::Roce},
                                                                             {"rocep1s0f0", Technology::Roce},
                                                                             {"ibp0p1", Technology::Unknown},
                                                                             {"mlx5_0", Technology::Unknown}}));
    const Cluster cluster{.nodes = {{.hcas = {{{.name = name, .ports = {Port()}}}}}}};
    CHECK(surveyFabric(cluster).technology == technology);
}
