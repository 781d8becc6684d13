#include "assess/Assessment.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

RailMatrix matrixOf(const Cluster& cluster) { return assess(cluster)->matrix; }

// "dgx03 mlx5_4 down", for each cell that stands out.
Names oddCells(const RailMatrix& matrix) {
    Names found;
    for (const RailRow& row : matrix.rows)
        for (std::size_t rail = 0; rail < row.cells.size(); ++rail)
            if (const RailCell& cell = row.cells[rail]; cell.standsOut())
                found.push_back(row.label + " " + matrix.rails[rail] + " " + cell.at(cell.headline()).text);
    return found;
}

Cluster firstNodesOf(std::string_view demo, std::size_t count) {
    Cluster cluster = test::demo(demo);
    cluster.nodes.resize(count);
    return cluster;
}

} // namespace

TEST_CASE("a healthy cluster folds into one row") {
    for (const char* name : {"dgx-roce", "infiniband", "lumi-slingshot", "nvl72", "b300", "sparks"}) {
        const Cluster cluster = test::demo(name);
        const RailMatrix matrix = matrixOf(cluster);
        CAPTURE(name);
        REQUIRE(matrix.rows.size() == 1);
        CHECK(matrix.rows[0].nodes.size() == cluster.nodes.size());
        CHECK(matrix.oddPorts == 0);
        CHECK(matrix.unseenPorts == 0);
    }
}

TEST_CASE("each planted fault is one odd cell, the worst first") {
    const RailMatrix matrix = matrixOf(test::demo("dgx-faults"));
    CHECK(oddCells(matrix) == Names{"dgx03 mlx5_4 down", "dgx07 mlx5_0 MTU 1024", "dgx12 mlx5_10 no address",
                                    "dgx06 mlx5_9 200 Gb/s", "dgx10 mlx5_5 GID 5"});
    CHECK(matrix.oddPorts == 5);
    CHECK(matrix.rows.back().nodes.size() == 9);
}

TEST_CASE("a device's planes share a column, which shows the one that stands out") {
    const RailMatrix matrix =
        matrixOf(test::must(demoCluster("b300", {.faults = {{"b300-02", "roce_r1:6", "state", "DOWN"}}})));
    REQUIRE(matrix.columns.size() == 8);
    CHECK(readColumn(matrix, matrix.rows[0], 0).reading.text == "4 x 200 Gb/s");
    const ColumnReading odd = readColumn(matrix, matrix.rows[0], 1);
    CHECK(odd.reading == Reading{"port 6: down", Standing::Broken});
    CHECK(matrix.rails[odd.rail] == "roce_r1:6");
}

TEST_CASE("a port without an address is broken only where other rails have one") {
    Cluster cluster = firstNodesOf("roce", 2);
    const auto dropAddresses = [](Node& node) {
        for (Hca& hca : *node.hcas)
            hca.ports[0].gids->resize(2);
    };
    dropAddresses(cluster.nodes[0]);
    CHECK(matrixOf(cluster).oddPorts == matrixOf(cluster).rails.size());
    dropAddresses(cluster.nodes[1]);
    CHECK(matrixOf(cluster).oddPorts == 0);
    CHECK(matrixOf(cluster).usual[0].at(RailFact::Gid).text == "link-local");
}

TEST_CASE("of two nodes that disagree, the slower is the odd one") {
    Cluster cluster = firstNodesOf("dgx-roce", 2);
    cluster.nodes[0].hcas->front().ports[0].rate = 100;
    CHECK(oddCells(matrixOf(cluster)) == Names{cluster.nodes[0].name + " mlx5_0 100 Gb/s"});
}

TEST_CASE("a missing NIC, an unseen one and a dead host all differ") {
    Cluster cluster = firstNodesOf("dgx-roce", 4);
    cluster.nodes[0].hcas->erase(cluster.nodes[0].hcas->begin());
    cluster.nodes[1] = Node{.name = "unseen"};
    cluster.unreachable = {{"gone2", "refused"}, {"gone1", "refused"}};
    const RailMatrix matrix = matrixOf(cluster);
    REQUIRE(matrix.rows.size() == 4);
    CHECK(matrix.rows[0].cells[0].at(RailFact::State).standing == Standing::Absent);
    CHECK(matrix.rows[1].label == "gone[1-2]");
    CHECK(matrix.rows[1].unreachable == "refused");
    CHECK(matrix.rows[2].cells[0].at(RailFact::State).standing == Standing::Unknown);
    CHECK(matrix.oddPorts == 1);
    CHECK(matrix.unseenPorts == matrix.rails.size());
}

TEST_CASE("rails are not absent from a node that shows only its PCI bus") {
    Cluster cluster = firstNodesOf("dgx-roce", 2);
    cluster.nodes[0].hcas.reset();
    const RailMatrix matrix = matrixOf(cluster);
    CHECK(matrix.oddPorts == 0);
    CHECK(matrix.unseenPorts == matrix.rails.size());
}

TEST_CASE("a GID table that was cut short does not prove that the port has no address") {
    Cluster cluster = firstNodesOf("dgx-roce", 2);
    Port& port = cluster.nodes[0].hcas->front().ports[0];
    port.gids->resize(2);
    port.gidsPartial = true;
    const RailMatrix matrix = matrixOf(cluster);
    CHECK(matrix.oddPorts == 0);
    CHECK(matrix.unseenPorts == 1);
}

} // namespace weft
