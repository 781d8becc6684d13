#include "Driver.h"
#include "snapshot/Snapshot.h"
#include "ui/cluster/TileView.h"

#include <QScrollBar>

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QKeySequence>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QRegularExpression>
#include <QTabBar>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>
#include <QTextDocumentFragment>
#include <QThread>

namespace weft::ui {

TEST_CASE("the first screen leads to a demo, a profile and Connect") {
    Driver user;
    user.photograph("welcome");
    CHECK(user.shows("machineCard"));
    CHECK(user.shows("openCard"));
    user.click("planCard");
    CHECK_THAT(user.words("headline"), HasText("not checked against any node"));
    user.press(QKeySequence::Back);
    user.clickCell("sources", 0, 0);
    CHECK_THAT(user.words("clusterFacts"), HasText("synthetic"));
    CHECK(user.words("headline") == "10 of 16 nodes are ready; 3 degraded, 3 broken.");
    user.trigger("closeCluster");
    user.click("connectCard");
    CHECK_FALSE(user.find("start").isEnabled());
    user.type("hosts", qs("gpu[01-"));
    CHECK_FALSE(user.find("start").isEnabled());
    user.type("hosts", qs("gpu[01-04]"));
    CHECK(user.find("start").isEnabled());
    CHECK_THAT(user.words("connectStatus"), HasText("weft probe"));
    user.photograph("connect");
    user.find<QTabBar>("ways").setCurrentIndex(1);
    user.click("more");
    user.type("partition", qs("gpus"));
    CHECK_THAT(user.words("connectStatus"), HasText("--via slurm") && HasText("gpus"));
    CHECK_FALSE(user.shows("jump"));
    user.type("login", qs("head"));
    user.type("jump", qs("gate"));
    CHECK_THAT(user.words("connectStatus"), HasText("--login head") && HasText("gate"));
    user.photograph("connect-slurm");
}

TEST_CASE("the matrix shows odd nodes first, unfolds alike ones and says what a filter hides") {
    Driver user("demo:dgx-faults");
    user.showRails();
    user.click("byRack");
    REQUIRE(user.rows("railMatrix").size() == 8);
    CHECK_THAT(user.rows("railMatrix").front(), HasText("dgx03") && HasText("down"));
    CHECK(user.words("drawerTitle") == "dgx03 `mlx5_4`");
    user.clickCell("railMatrix", 4, 0);
    CHECK(user.words("drawerTitle") == "dgx13");
    CHECK(user.find<QTextBrowser>("drawerWhy").toPlainText().contains(u"ACS"));
    user.photograph("rails");
    user.clickCell("railMatrix", 7, 0);
    CHECK(user.words("drawerState") == "Ready");
    CHECK(user.rows("railMatrix").size() == 17);
    user.type("nodeFilter", qs("dgx[06,16]"));
    CHECK(user.rows("railMatrix").size() == 2);
    CHECK(user.words("hiddenNodes") == "The filter hides 14 nodes.");
    user.choose("railFact", qs("MTU"));
    user.clickCell("railMatrix", 0, 1);
    user.press(QKeySequence::Copy);
    CHECK(QApplication::clipboard()->text().startsWith(u"dgx06\tMTU 4096\t"));
}

TEST_CASE("the matrix is grouped by rack, and a filter drops the racks that it empties") {
    Driver user("demo:dgx-faults");
    user.showRails();
    const auto headings = [&user] {
        return std::ranges::count_if(user.rows("railMatrix"), [](const auto& row) { return hasText(row, " nodes)"); });
    };
    CHECK(headings() == std::ssize(user.session().assessment()->matrix.racks));
    CHECK(headings() > 1);
    CHECK(user.words("drawerTitle") == "dgx03 `mlx5_4`");
    user.photograph("racks");
    user.type("nodeFilter", qs("dgx12"));
    CHECK(headings() == 1);
    CHECK(user.rows("railMatrix").size() == 2);
}

TEST_CASE("a dragged column keeps its width for the next cluster, until its edge is double-clicked") {
    Driver user("demo:dgx-faults");
    user.showRails();
    QHeaderView& header = *user.find<QTableView>("railMatrix").horizontalHeader();
    const int before = header.sectionSize(0);
    QTest::mousePress(header.viewport(), Qt::LeftButton, {}, {before - 1, 5});
    QTest::mouseMove(header.viewport(), {before + 69, 5});
    QTest::mouseRelease(header.viewport(), Qt::LeftButton, {}, {before + 69, 5});
    user.open("demo:roce");
    user.settle();
    user.showRails();
    QHeaderView& next = *user.find<QTableView>("railMatrix").horizontalHeader();
    CHECK(next.sectionSize(0) == before + 70);
    QTest::mouseDClick(next.viewport(), Qt::LeftButton, {}, {before + 69, 5});
    CHECK(next.sectionSize(0) != before + 70);
}

TEST_CASE("the tiles are coloured by what nodes differ in, with a legend") {
    Driver user;
    Cluster cluster = test::demo("dgx-faults");
    for (Node& node : cluster.nodes)
        node.gpuDriver = node.name < "dgx12" ? "570.86.15" : node.name < "dgx15" ? "550.54.14" : "580.65.06";
    cluster.nodes[1].gpuDriver.reset();
    cluster.nodes[2].drainedInSlurm = true;
    user.session().adopt([cluster] { return cluster; });
    user.settle();
    user.clickTile("dgx03");
    CHECK(user.words("drawerState") == "Broken, and drained");
    CHECK_FALSE(user.shows("groupLegend"));
    user.photograph("drained");
    user.choose("colourBy", qs("GPU driver"));
    CHECK(user.find("groupLegend").accessibleDescription() ==
          u"570.86.15: 10 nodes; 550.54.14: 3 nodes; 580.65.06: 2 nodes; not seen: 1 node");
    user.photograph("colour-by");
    user.showRails();
    CHECK_FALSE(user.shows("groupLegend"));
}

TEST_CASE("a tile leads to its reasons and its node, and one filter serves all pages") {
    Driver user("demo:dgx-faults");
    user.photograph("tiles");
    user.clickTile("dgx07");
    CHECK(user.words("drawerState") == "Broken");
    user.press(Qt::Key_Left);
    CHECK(user.find<QTextBrowser>("drawerWhy").toPlainText().contains(u"200 Gb/s"));
    user.press(Qt::Key_Return);
    CHECK_THAT(user.words("headline"), HasText("dgx06 is degraded"));

    user.click("count-broken");
    CHECK(user.find<TileView>("tiles").nodes().size() == 3);
    CHECK(user.words("hiddenNodes") == "The filter hides 13 nodes.");
    user.turnTo("repair");
    CHECK(user.rows("workList").size() == 3);
    user.type("nodeFilter", qs("status:borken"));
    CHECK_THAT(user.words("hiddenNodes"), HasText("not `borken`"));
    CHECK(user.rows("workList").size() == 6);
    user.photograph("wrong-filter");
    user.press(Qt::Key_F1);
    CHECK(user.find<QTextBrowser>("explanation").toPlainText().contains(u"rule"));
    user.photograph("explain");
}

TEST_CASE("the tiles of any number of nodes up to 4,096 fit one screen, and none covers another") {
    const QSize room(860, 520);
    for (const int nodes : {1, 6, 64, 500, 4096}) {
        for (const int perRack : {4, 18, 4096}) {
            std::vector<int> racks(static_cast<std::size_t>(nodes / perRack), perRack);
            if (nodes % perRack > 0)
                racks.push_back(nodes % perRack);
            const TileLayout layout = layOutTiles(racks, racks.size() > 1, room, 60, 14);
            CAPTURE(nodes, perRack);
            QRegion covered;
            int overlaps = 0;
            for (const QRect& tile : layout.tiles) {
                overlaps += covered.intersects(tile) ? 1 : 0;
                covered += tile;
            }
            CHECK(std::ssize(layout.tiles) == nodes);
            CHECK(overlaps == 0);
            CHECK(QRect({}, room).contains(covered.boundingRect()));
        }
    }
}

TEST_CASE("the names stay in sight while the rails scroll, and a cloud's machine is not sent to the rack") {
    Driver user;
    user.session().borrow([] {
        Cluster cluster = test::demo("aws-efa");
        cluster.nodes[1].hcas->at(27).ports.front().state = PortState::Down;
        return cluster;
    });
    user.settle();
    user.showRails();
    auto& view = user.find<QTableView>("railMatrix");
    view.scrollTo(view.currentIndex());
    REQUIRE(view.horizontalScrollBar()->value() > 0);
    CHECK(view.indexAt({5, view.visualRect(view.currentIndex()).center().y()}).data() == qs(user.session().node()));
    const QString why = user.find<QTextBrowser>("drawerWhy").toPlainText();
    CHECK((why.contains(u"instance") && !why.contains(u"cable")));
    user.photograph("frozen-names");
}

TEST_CASE("a finding links to the lab that teaches it") {
    Driver user("demo:dgx-faults");
    user.turnTo("repair");
    user.press(Qt::Key_F8);
    auto& detail = user.find<QTextBrowser>("findingDetail");
    const QString target = QRegularExpression(qs("href=\"(lab[^\"]+)")).match(detail.toHtml()).captured(1);
    Q_EMIT detail.anchorClicked(QUrl(target));
    user.settle();
    CHECK(user.shows("learn"));
    user.photograph("lab-from-finding");
}

TEST_CASE("nodes that did not answer are a row, and names stay text") {
    Driver user;
    Cluster cluster = test::demo("roce");
    cluster.synthetic = false;
    cluster.unreachable = {{"<b>gone</b>", "<i>refused</i>"}};
    const std::string path = user.folder().path("c.json");
    test::must(saveCluster(cluster, path));
    user.drop({path});
    CHECK_THAT(user.words("headline"), HasText("1 unreachable"));
    user.clickTile("<b>gone</b>");
    CHECK(QTextDocumentFragment::fromHtml(user.find<QLabel>("drawerTitle").text()).toPlainText() == u"<b>gone</b>");
    user.photograph("unreachable");
    user.click("probeNodeButton");
    CHECK(user.find<QLineEdit>("hosts").text() == u"<b>gone</b>");
}

TEST_CASE("a file that cannot be opened is named, and what is open stays") {
    Driver user("demo:roce");
    user.willChooseFile(user.folder().write("new.json", R"({"format": "weft-snapshot", "version": 99, "nodes": []})"));
    user.press(QKeySequence::Open);
    CHECK_THAT(user.words("bannerText"), HasText("new.json") && HasText("99"));
    CHECK(user.session().source() == u"demo:roce");
}

TEST_CASE("pasted tool output becomes a node, which is not lost unasked") {
    Driver user;
    QApplication::clipboard()->setText(
        qs("me@gpu7:~$ ibdev2netdev\nmlx5_0 port 1 ==> eth2 (Up)\nme@gpu7:~$ uptime\nup\n"));
    user.press(QKeySequence::Paste);
    CHECK_THAT(join(user.rows("importNotes"), "\n"), HasText("ibdev2netdev") && HasText("skipped"));
    user.photograph("import");
    user.click("import");
    user.settle();
    REQUIRE(user.session().node() == "gpu7");
    user.photograph("imported");
    user.turnTo("node");
    user.photograph("imported-node");

    user.willAnswer(QMessageBox::RejectRole);
    CHECK_FALSE(user.window().close());
    user.willAnswer(QMessageBox::AcceptRole);
    user.willChooseFile(user.folder().path("kept.json"));
    user.window().close();
    user.waitUntil([&] { return !user.window().isVisible(); });
    CHECK(test::must(loadCluster(user.folder().path("kept.json"))).node("gpu7")->hca("mlx5_0"));
}

TEST_CASE("a log that is pasted on any page opens on the Logs page") {
    Driver user;
    QApplication::clipboard()->setText(qs("gpu01:71:71 [0] NCCL INFO NET/IB : No device found.\n"
                                          "gpu01:71:71 [0] NCCL INFO Using network Socket\n"));
    user.press(QKeySequence::Paste);
    CHECK(user.shows("logs"));
}

TEST_CASE("two snapshots are compared") {
    Driver user("demo:dgx-faults");
    Cluster earlier = test::demo("dgx-faults");
    earlier.nodes.front().hcas->front().ports.front().rate = 100;
    test::must(saveCluster(earlier, user.folder().path("earlier.json")));
    user.willChooseFile(user.folder().path("earlier.json"));
    user.trigger("compare");
    REQUIRE(user.rows("changes").size() == 1);
    CHECK_THAT(user.rows("changes").front(), HasText("dgx01") && HasText("100") && HasText("400"));
    user.photograph("compare");
}

TEST_CASE("nodes are compared with each other, in the dialog and on the Node page") {
    Driver user("demo:dgx-faults");
    user.trigger("comparePeers");
    user.photograph("peers");
    user.type("changeFilter", qs("dgx06"));
    REQUIRE(user.rows("changes") == Names{" | dgx06 | mlx5_9 rate | 400 Gb/s | 200 Gb/s"});
    user.clickCell("changes", 0, 0);
    user.click("close");
    user.settle();
    user.window().workspace().showPage(qs("node"));
    user.find<QTabBar>("nodeTabs").setCurrentIndex(7);
    user.settle();
    CHECK(user.rows("differences") == Names{" | mlx5_9 rate | 200 Gb/s | 400 Gb/s"});
}

TEST_CASE("the theme changes at once, and is remembered") {
    Driver user("demo:dgx-faults");
    user.trigger("darkTheme");
    CHECK(savedScheme() == Scheme::Dark);
    CHECK(user.find<QLabel>("headline").text().contains(u"#e4e7eb"));
    user.photograph("switched");
}

TEST_CASE("only the newest call of a worker is delivered") {
    Driver user;
    Worker worker(&user.window());
    std::vector<int> delivered;
    const auto keep = [&delivered](int value) { delivered.push_back(value); };
    worker.run(
        [](const std::stop_token& stop) {
            while (!stop.stop_requested())
                QThread::msleep(1);
            return 1;
        },
        keep);
    worker.run([] { return 2; }, keep);
    worker.run([] { return QThread::currentThread() == QApplication::instance()->thread() ? -3 : 3; }, keep);
    user.settle();
    CHECK(delivered == std::vector{3});
}

} // namespace weft::ui
