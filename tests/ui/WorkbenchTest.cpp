#include "Driver.h"

#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "ui/repair/Timeline.h"

#include <QApplication>
#include <QClipboard>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTest>
#include <QTextBrowser>

namespace weft::ui {
namespace {

Cluster realNodes(const std::vector<DemoFault>& faults = {}) {
    Cluster cluster = test::must(demoCluster("dgx-roce", {.faults = faults}));
    cluster.synthetic = false;
    cluster.name.reset();
    return cluster;
}

// As the command line would.
void addTo(const char* name, Cluster cluster) {
    test::must(adoptInto(test::must(SavedCluster::named(name)), std::move(cluster)));
}

} // namespace

TEST_CASE("Home lists the saved clusters, and each has a workspace of its own") {
    Driver user;
    addTo("hall-a", realNodes({{"dgx02", "mlx5_4", "state", "DOWN"}}));
    addTo("hall-b", realNodes());
    user.restart();
    CHECK(user.find("saved:@hall-a").accessibleDescription() == u"3 of 4 nodes are ready; 1 broken.");
    user.photograph("home");
    user.click("saved:@hall-a");
    user.settle();
    user.type("nodeFilter", qs("dgx02"));
    user.session().checkText({qs("a.sh"), "export NCCL_IB_TC=162\n"});
    user.turnTo("repair");

    user.click("strip:@hall-b");
    user.settle();
    CHECK(user.words("headline") == "All 4 nodes are ready.");
    CHECK(user.session().filterText().isEmpty());
    CHECK(user.session().jobText().text.empty());

    user.click("strip:@hall-a");
    CHECK(user.rows("workList").size() == 1);
    CHECK_THAT(user.session().jobText().text, HasText("162"));
}

TEST_CASE("the window follows what another program writes, and compares with any earlier probe") {
    Driver user;
    addTo("lab", realNodes({{"dgx02", "mlx5_4", "state", "DOWN"}, {"dgx03", "mlx5_0", "rate", "200"}}));
    addTo("lab", realNodes({{"dgx03", "mlx5_0", "rate", "200"}}));
    user.open("@lab");
    user.turnTo("repair");
    Cluster later = realNodes({{"dgx04", "mlx5_9", "state", "DOWN"}, {"dgx01", "mlx5_3", "link_downed", "4"}});
    later.unreachable = {{"dgx03", "connection refused"}};
    later.nodes.erase(later.nodes.begin() + 2);
    addTo("lab", later);
    user.waitUntil([&user] { return user.session().history().size() == 3; });
    CHECK_THAT(user.words("headline"), HasText("0 mended, 2 new, 1 left"));
    CHECK_THAT(user.rows("workList").back(), HasText("dgx03 mlx5_0 (not seen again)"));
    user.photograph("repair");

    auto& timeline = user.find<Timeline>("timeline");
    QTest::mouseClick(&timeline, Qt::LeftButton, {}, timeline.placeOf(0).center());
    user.settle();
    CHECK_THAT(user.words("headline"), HasText("1 mended, 2 new, 1 left"));

    user.turnTo("cluster");
    user.clickTile("dgx03");
    CHECK(user.find<QTextBrowser>("drawerWhy").toPlainText().contains(u"200 Gb/s"));
    user.photograph("silent-tile");
    user.click("openNodeButton");
    user.settle();
    CHECK_THAT(user.words("headline"), HasText("dgx03 is unreachable") && HasText("200 Gb/s"));
    user.photograph("silent-node");

    user.willAnswer(QMessageBox::AcceptRole);
    user.trigger("forgetNode");
    CHECK(user.session().assessment()->roster.size() == 3);
}

TEST_CASE("a snapshot file that changes is read again, and can be kept among the clusters") {
    Driver user;
    const std::string path = user.folder().path("hall.json");
    test::must(saveCluster(realNodes(), path));
    QSettings().setValue("lastSnapshot", qs(path)); // as the first release left it
    user.restart();
    test::must(saveCluster(realNodes({{"dgx02", "mlx5_4", "state", "DOWN"}}), path, Lineage::Revision));
    user.waitUntil([&user] { return hasText(user.words("headline"), "1 broken"); });

    user.click("keepClusterButton");
    user.type("line", qs("a/b"));
    CHECK_FALSE(user.find("acceptLine").isEnabled());
    user.type("line", qs("hall"));
    user.photograph("keep");
    user.click("acceptLine");
    user.settle();
    CHECK(user.session().source() == u"@hall");

    user.willAnswer(QMessageBox::AcceptRole);
    user.trigger("removeCluster");
    CHECK(SavedCluster::all().empty());
    CHECK(user.shows("connectCard"));
}

TEST_CASE("the work list gives drain commands and a sheet, and keeps what is accepted and noted") {
    Driver user;
    addTo("lab", realNodes({{"dgx02", "mlx5_4", "state", "DOWN"},
                            {"dgx04", "mlx5_0", "state", "DOWN"},
                            {"dgx03", "mlx5_0", "rate", "200"}}));
    user.open("@lab");
    user.clickTile("dgx02");
    user.type("nodeRemark", qs("cable ordered\n"));
    user.settle();
    user.click("goToRepair");
    CHECK_THAT(user.rows("workList").front(), HasText("Port down | 2 | dgx04 mlx5_0, dgx02 mlx5_4"));
    user.clickCell("workList", 1, 0);
    user.click("acceptCause");
    CHECK_FALSE(user.find("acceptLine").isEnabled());
    user.type("line", qs("old cable"));
    user.click("acceptLine");
    user.settle();

    user.restart();
    CHECK_THAT(user.rows("workList").back(), HasText("Accepted: Port at another rate") && HasText("old cable"));
    user.click("drainListButton");
    user.photograph("drain");
    user.click("copyDrain");
    CHECK_THAT(QApplication::clipboard()->text().toStdString(),
               HasText("'NodeName=dgx[02,04]' State=DRAIN") && !HasText("dgx03"));
    user.willChooseFile(user.folder().path("sheet.html"));
    user.click("rackSheetButton");
    CHECK_THAT(test::fileText(user.folder().path("sheet.html")), HasText("mlx5_4") && HasText("cable ordered"));
}

TEST_CASE("advice in the window names no option of the command line") {
    Driver user("demo:dgx-roce");
    user.session().checkText({qs("job.sh"), "#!/bin/bash\n#SBATCH -N2\nsrun ./train\n"});
    user.turnTo("check");
    CHECK_THAT(join(user.rows("findingsList"), "\n"),
               HasText("a probe through Slurm or in a Pod sees them") && !HasText("--"));
}

TEST_CASE("a damaged snapshot is named, and the one before it opens") {
    Driver user;
    addTo("lab", realNodes());
    addTo("lab", realNodes());
    std::filesystem::resize_file(test::must(SavedCluster::existing("lab")).snapshots().back().path, 100);
    user.open("@lab");
    CHECK_THAT(user.words("bannerText"), HasText("000002") && HasText("cut short"));
    CHECK(user.words("headline") == "All 4 nodes are ready.");
}

} // namespace weft::ui
