#include "Driver.h"

#include "tasks/Export.h"
#include "ui/cluster/TileView.h"
#include "ui/shell/ClusterCommands.h"

#include <QApplication>
#include <QClipboard>
#include <fmt/format.h>

#include <fstream>

#include <QLineEdit>
#include <QSettings>
#include <QTextBrowser>

// test_window.py starts the servers, and runs these among them.
namespace weft::ui {
namespace {

void connectTo(Driver& user, const char* hosts) {
    REQUIRE(qEnvironmentVariableIsSet("LAB_SSH_CONFIG")); // outside the lab, these names could be real hosts
    user.click("connectCard");
    user.type("hosts", qs(hosts));
    user.click("more");
    user.type("config", qEnvironmentVariable("LAB_SSH_CONFIG"));
    user.click("start");
}

void setPort(const std::string& node, const std::string& device, const char* file, const char* text) {
    std::ofstream out(fmt::format("{}/{}/sys/class/infiniband/{}/ports/1/{}",
                                  qEnvironmentVariable("LAB_FOLDER").toStdString(), node, device, file));
    out << text << '\n';
    REQUIRE(out.good());
}

} // namespace

TEST_CASE("the switches are scanned from the Fabric page, and a scan that is refused says so", "[.scan]") {
    Driver user;
    connectTo(user, "n[1-2]");
    user.settle();
    user.turnTo("fabric");
    user.photograph("scan-offered");
    user.click("scanSwitchesButton");
    CHECK_THAT(user.words("connectStatus"), HasText("'n[1-2]'") && HasText("--scan-fabric"));
    user.photograph("scan-form");
    user.click("start");
    user.settle();
    CHECK_THAT(user.words("bannerText"), HasText("A subnet of n[1-2] was not scanned") && HasText("sudo"));
    user.photograph("scan-refused");

    std::ofstream(qEnvironmentVariable("LAB_FOLDER").toStdString() + "/n1/tmp/may-scan") << '\n';
    user.trigger("scanSwitches");
    user.click("start");
    user.settle();
    CHECK(user.shows("fabricPicture"));
    CHECK_THAT(user.words("headlineDetail"), HasText("1 leaf") && !HasText("not scanned"));
    CHECK_FALSE(user.session().held().ways.front().access.scansFabric);
}

TEST_CASE("the whole loop: connect, see two faults, mend one, probe it again, export, quit and come back", "[.loop]") {
    Driver user;
    setPort("gpu02", "mlx5_4", "state", "1: DOWN");
    setPort("gpu03", "mlx5_0", "rate", "200 Gb/sec (4X HDR)");
    connectTo(user, "gpu[01-06]");
    user.settle();
    CHECK(user.session().source() == u"@gpu");
    CHECK(user.words("headline") == "4 of 6 nodes are ready; 1 degraded, 1 broken.");
    user.photograph("loop-cluster");

    user.click("goToRepair");
    REQUIRE(user.rows("workList").size() == 2);
    CHECK_THAT(user.rows("workList")[0], HasText("error | Port down | 1 | gpu02 mlx5_4"));
    CHECK_THAT(user.rows("workList")[1], HasText("warning | Port at another rate | 1 | gpu03 mlx5_0"));

    setPort("gpu02", "mlx5_4", "state", "4: ACTIVE");
    setPort("gpu02", "mlx5_4", "counters/link_downed", "2");
    const auto seenAt = [&user](const char* node) { return user.session().assessment()->cluster.node(node)->seen.at; };
    const auto before = seenAt("gpu01");
    user.click("probeCause");
    user.settle();
    CHECK_THAT(user.words("headline"), HasText("1 mended, 0 new, 1 left"));
    CHECK_THAT(user.rows("workList").back(), HasText("good | Mended: Port down | 1 | gpu02 mlx5_4"));
    CHECK(user.rows("counterGrowth") == Names{" | gpu02 | mlx5_4 | link_downed | 0 to 2"});
    CHECK(seenAt("gpu01") == before);
    user.photograph("loop-repair");

    const std::string job = qEnvironmentVariable("LAB_OUTPUT").toStdString() + "/job.sbatch";
    user.turnTo("plan");
    user.willChooseFile(job);
    user.press(QKeySequence::Save);
    user.window().workspace().openJob(qs(job));
    user.settle();
    user.turnTo("repair");
    user.session().select("gpu03");

    user.restart();
    CHECK(user.session().source() == u"@gpu");
    CHECK_THAT(user.words("headline"), HasText("1 mended, 0 new, 1 left"));
    CHECK(user.session().node() == "gpu03");
    CHECK(user.session().history().size() == 2);
    CHECK(user.session().jobText().text == test::fileText(job));
    REQUIRE(user.session().plan());
    CHECK(sealed(test::must(makeExport(*user.session().plan(), &user.session().assessment()->cluster)).text,
                 Product::Export) == test::fileText(job));

    setPort("gpu03", "mlx5_0", "rate", "400 Gb/sec (4X NDR)");
    user.press(Qt::Key_F5);
    CHECK_THAT(user.words("headlineDetail"), HasText("All 6 nodes are ready."));
    user.turnTo("cluster");
    user.photograph("loop-ready");
}

TEST_CASE("a fault that a probe cannot read stays, until its node is probed afresh", "[.unread]") {
    Driver user;
    const auto setLinkSpeed = [](const char* text) {
        std::ofstream(qEnvironmentVariable("LAB_FOLDER").toStdString() +
                      "/gpu02/sys/class/infiniband/mlx5_0/device/current_link_speed")
            << text << '\n';
    };
    setLinkSpeed("8.0 GT/s PCIe");
    connectTo(user, "gpu[01-02]");
    user.settle();
    setLinkSpeed("Unknown");
    user.press(Qt::Key_F5);
    user.clickTile("gpu02");
    CHECK(user.words("headline") == "1 of 2 nodes is ready; 1 degraded.");
    CHECK(user.find<QTextBrowser>("drawerWhy").toPlainText().contains(u"Not seen again"));
    user.photograph("unread");
    user.willAnswer(QMessageBox::AcceptRole);
    user.trigger("probeAfresh");
    user.settle();
    CHECK(user.words("headline") == "All 2 nodes are ready.");
}

TEST_CASE("an unknown key is asked about, and a host that does not answer has a tile", "[.lab]") {
    Driver user;
    connectTo(user, "gpu[01-03],dead");
    REQUIRE(user.rows("hostKeys").size() == 1);
    CHECK_THAT(user.rows("hostKeys").front(), HasText("gpu03") && HasText("SHA256:"));
    user.photograph("host-keys");
    user.click("thisTime");
    user.settle();
    CHECK(user.words("headline") == "3 of 4 nodes are ready; 1 unreachable.");
    user.clickTile("dead");
    user.photograph("probed");
    user.showRails();
    const Names rows = user.rows("railMatrix");
    REQUIRE(rows.size() == 2);
    CHECK_THAT(rows[0], HasText("dead | did not answer"));
    CHECK_THAT(rows[1], HasText("3 alike: gpu[01-03] | 400 Gb/s"));
    user.trigger("retry");
    CHECK(user.rows("railMatrix") == rows);

    user.clickCell("railMatrix", 1, 1);
    user.click("copyCommand");
    CHECK_THAT(QApplication::clipboard()->text().toStdString(),
               HasText("ssh -F " + qEnvironmentVariable("LAB_SSH_CONFIG").toStdString()));
}

TEST_CASE("a password is asked for, and not kept", "[.lab]") {
    Driver user;
    connectTo(user, "locked");
    CHECK(user.find<QLineEdit>("secret").echoMode() == QLineEdit::Password);
    user.type("secret", qs("open sesame"));
    user.photograph("password");
    user.click("send");
    user.settle();
    CHECK(user.session().node() == "locked");
    QSettings().sync();
    CHECK_THAT(test::fileText(QSettings().fileName().toStdString()), !HasText("sesame"));
    CHECK_THAT(test::fileText(user.session().saved()->folder() / "access.json"),
               HasText("locked") && !HasText("sesame"));
}

TEST_CASE("tiles fill in while a host hangs, quitting asks, and Cancel keeps them", "[.lab]") {
    Driver user;
    connectTo(user, "gpu01,stuck");
    const auto answered = [&user] { return user.window().workspace().commands().latest()->cluster.nodes.size(); };
    user.waitUntil([&] { return answered() == 1; });
    CHECK(user.find<TileView>("tiles").nodes().size() == 2);
    CHECK(user.words("activityText") == "Probing: 1 of 2 answered; waiting for stuck");
    user.photograph("probing");
    user.willAnswer(QMessageBox::RejectRole);
    CHECK_FALSE(user.window().close());
    user.click("cancelProbeButton");
    user.settle();
    CHECK(user.session().node() == "gpu01");
    CHECK(user.session().assessment()->entry("stuck")->silence->reason == "cancelled");

    // What has answered shows at once, and what has not is named after Esc.
    setPort("gpu01", "mlx5_0", "state", "1: DOWN");
    user.window().workspace().commands().probeAgain->trigger();
    user.waitUntil([&] { return user.words("headline").starts_with("0 of 2"); });
    setPort("gpu01", "mlx5_0", "state", "4: ACTIVE");
    user.press(Qt::Key_Escape);
    CHECK_THAT(user.words("bannerText"), HasText("Not read again: stuck"));
}

TEST_CASE("when nothing answers, the window says why and offers Retry", "[.lab]") {
    Driver user;
    connectTo(user, "dead");
    user.settle();
    user.click("cancel");
    user.click("tryAgainButton");
    user.settle();
    CHECK(user.find("brokenPath").accessibleName() == u"you > [dead]");
    user.click("cancel");
    CHECK_THAT(user.words("bannerText"), HasText("dead") && HasText("refused"));
    CHECK(user.shows("connectCard"));
    user.photograph("failed");
}

TEST_CASE("this machine is probed, and probed again", "[.lab]") {
    Driver user;
    user.click("machineCard");
    user.settle();
    REQUIRE(user.session().source() == u"@local");
    const AssessmentPtr first = user.session().assessment();
    user.press(Qt::Key_F5);
    CHECK(user.session().assessment() != first);
    CHECK(user.session().assessment()->roster.size() == 1);
}

TEST_CASE("the window can go while the probe waits for an answer", "[.lab]") {
    Driver user;
    connectTo(user, "locked");
    CHECK(user.find("secret").isVisible());
}

} // namespace weft::ui
