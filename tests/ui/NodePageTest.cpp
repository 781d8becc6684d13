#include "Driver.h"
#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "ui/node/TopologyView.h"

#include <QKeySequence>
#include <QTabBar>
#include <QTest>
#include <QTextBrowser>

namespace weft::ui {
namespace {

Names markedGids(Driver& user) {
    Names rows = user.rows("gidTable");
    std::erase_if(rows, [](const std::string& row) { return row.starts_with(" |"); });
    return rows;
}

} // namespace

TEST_CASE("the GID table marks NCCL's entry, for the chosen version and settings") {
    Driver user("demo:dgx-roce");
    user.turnTo("node");
    user.find<QTabBar>("nodeTabs").setCurrentIndex(1);
    user.choose("settingsChoice", qs("None"));
    REQUIRE(markedGids(user).size() == 1);
    CHECK(markedGids(user).front().starts_with("chosen | 3 |"));
    user.choose("nodeNccl", qs("2.18"));
    CHECK(markedGids(user).front().starts_with("warning | 0 |"));
    user.photograph("gids");

    user.session().checkText({qs("job.sh"), "export NCCL_IB_GID_INDEX=3\n"});
    user.settle();
    user.find<QComboBox>("settingsChoice").setCurrentIndex(1);
    user.settle();
    CHECK(markedGids(user).front().starts_with("chosen | 3 |"));
}

TEST_CASE("a node leads with its status, and the arrows go to those that are not ready") {
    Driver user("demo:dgx-faults");
    user.turnTo("node");
    Names visited;
    for (int step = 0; step < 6; ++step) {
        user.click("nextNode");
        user.settle();
        visited.push_back(user.find<QComboBox>("nodeChoice").currentText().toStdString());
        CHECK(user.words("headline").starts_with(replaceAll(visited.back(), ",", " is") + ": "));
        CHECK(user.shows("nodeFaults"));
        CHECK_THAT(topologySvg(user.find<TopologyView>("topology").picture()),
                   HasText(PictureStyle().error) || HasText(PictureStyle().warning));
        user.photograph(("node-" + user.session().node()).c_str());
    }
    CHECK(visited == Names{"dgx06, degraded", "dgx07, broken", "dgx12, broken", "dgx13, degraded", "dgx15, degraded",
                           "dgx03, broken"});
}

TEST_CASE("choosing a GPU lights the path to its NIC, by mouse and by keyboard") {
    Driver user("demo:dgx-roce");
    user.turnTo("node");
    auto& view = user.find<TopologyView>("topology");
    QTest::mouseClick(&view, Qt::LeftButton, {}, view.centreOf(view.picture().boxOfGpu(1)));
    CHECK(view.lit().links == std::set{view.picture().boxOfGpu(1), view.picture().boxOfNic("mlx5_3")});
    CHECK_THAT(user.words("topologyCaption"), HasText("GPU 1 uses mlx5_3: P"));
    user.find<QTabBar>("nodeTabs").setCurrentIndex(2);
    user.photograph("path");
    user.press(Qt::Key_Right);
    CHECK(user.session().nic() == "mlx5_3");
}

TEST_CASE("a tray says how it reaches every other node, also in a what-if") {
    Driver user("demo:nvl72");
    CHECK(user.rows("nvlinkDomains").size() == 2);
    user.turnTo("node");
    auto& tabs = user.find<QTabBar>("nodeTabs");
    tabs.setCurrentIndex(tabs.count() - 2);
    REQUIRE(user.rows("toPeers").size() == 2);
    CHECK_THAT(user.rows("toPeers")[0], HasText("tray[02-18] | NVLink"));
    CHECK_THAT(user.rows("toPeers")[1], HasText("tray[19-36] | network"));
    user.photograph("tray");
    user.press(qs("Ctrl+I"));
    user.type("whatIfVariables", qs("NCCL_CUMEM_ENABLE=0"));
    user.waitUntil([&user] { return user.shows("nodeChanges") && !user.rows("nodeChanges").empty(); });
    CHECK_THAT(user.rows("nodeChanges").at(0), HasText("NVLink | network"));
    user.photograph("tray-what-if");
    user.turnTo("cluster");
    CHECK(user.rows("railMatrix").at(1).ends_with("| network"));
    user.photograph("racks-what-if");
}

TEST_CASE("a column of planes leads to the port that stands out") {
    Driver user;
    user.session().borrow([] { return demoCluster("b300", {.faults = {{"b300-02", "roce_r1:6", "state", "DOWN"}}}); });
    user.settle();
    user.showRails();
    user.clickCell("railMatrix", 0, 3);
    CHECK(user.session().nic() == "roce_r2:3");
    user.clickCell("railMatrix", 0, 2);
    CHECK(user.session().nic() == "roce_r1:6");
    CHECK_FALSE(user.shows("nvlinkDomains"));
    user.photograph("planes");
}

TEST_CASE("a server without rails opens on its GPU pairs") {
    Driver user("demo:pcie");
    user.photograph("pcie-cluster");
    user.turnTo("node");
    CHECK(user.rows("gpuPairs").size() == 4);
    user.clickCell("gpuPairs", 0, 2);
    CHECK(user.find<TopologyView>("topology").lit().links.size() == 2);
    CHECK(user.find<QTextBrowser>("pairReason").toPlainText().contains(u"GPU 0 and GPU 1: peer-to-peer"));
    user.photograph("pairs");
}

TEST_CASE("a role given in the window changes the rails, and is saved") {
    Driver user("demo:dgx-roce");
    user.turnTo("node");
    user.clickCell("nicTable", 0, 0);
    user.trigger("role-storage");
    CHECK_THAT(user.rows("nicTable").front(), HasText("mlx5_0 | storage (set by you)"));
    CHECK(user.session().assessment()->matrix.rails.size() == 7);
    user.willChooseFile(user.folder().path("roles.json"));
    user.press(QKeySequence::Save);
    CHECK(test::must(loadCluster(user.folder().path("roles.json"))).nodes.back().hca("mlx5_0")->role == Role::Storage);
    CHECK_FALSE(user.session().isUnsaved());
}

TEST_CASE("a second role, given before the first has been applied, keeps the first") {
    Driver user("demo:dgx-roce");
    user.turnTo("node");
    for (const char* nic : {"mlx5_0", "mlx5_3"}) {
        user.session().select("dgx01", nic);
        user.window().workspace().findChild<QAction*>(qs("role-storage"))->trigger();
    }
    user.settle();
    CHECK(user.session().assessment()->matrix.rails.size() == 6);
}

} // namespace weft::ui
