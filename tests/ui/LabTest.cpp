#include "Driver.h"

#include <QLineEdit>
#include <QSettings>

// test_window.py starts the servers, and runs these among them.
namespace weft::ui {
namespace {

void connectTo(Driver& user, const char* hosts) {
    user.click("connectCard");
    user.type("hosts", qs(hosts));
    user.click("more");
    user.type("config", qEnvironmentVariable("LAB_SSH_CONFIG"));
    user.click("start");
}

} // namespace

TEST_CASE("from Connect to a saved export", "[.lab]") {
    Driver user;
    connectTo(user, "gpu[01-03],dead");
    REQUIRE(user.rows("hostKeys").size() == 1);
    CHECK_THAT(user.rows("hostKeys").front(), HasText("gpu03") && HasText("SHA256:"));
    user.photograph("host-keys");
    user.click("thisTime");
    user.settle();
    const Names rows = user.rows("railMatrix");
    REQUIRE(rows.size() == 2);
    CHECK_THAT(rows[0], HasText("dead | did not answer"));
    CHECK_THAT(rows[1], HasText("3 alike: gpu[01-03] | 400 Gb/s"));
    user.photograph("probed");
    user.click("retryAll");
    user.settle();
    CHECK(user.rows("railMatrix") == rows);

    user.click("planJob");
    user.clickCell("steps", 2, 0);
    user.type("answer-nccl", qs("2.18"));
    user.willChooseFile(qEnvironmentVariable("LAB_OUTPUT").toStdString() + "/job.sbatch");
    user.click("saveExportButton");
    user.settle();
    user.photograph("probed-plan");
    user.willChooseFile(qEnvironmentVariable("LAB_OUTPUT").toStdString() + "/cluster.json");
    user.click("saveSnapshotButton");
    user.settle();
    CHECK_FALSE(user.session().isUnsaved());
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

TEST_CASE("rows fill in while a host hangs, and Cancel keeps them", "[.lab]") {
    Driver user;
    connectTo(user, "gpu01,stuck");
    user.waitUntil([&] { return user.rows("railMatrix").size() == 1; });
    CHECK(user.words("clusterFacts") == "1 of 2 answered");
    user.photograph("probing");
    user.click("cancelProbeButton");
    user.settle();
    CHECK(user.session().node() == "gpu01");
    CHECK_THAT(user.rows("railMatrix").front(), HasText("stuck | did not answer: cancelled"));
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
    REQUIRE(user.rows("railMatrix").size() == 1);
    const AssessmentPtr first = user.session().assessment();
    user.press(Qt::Key_F5);
    CHECK(user.session().assessment() != first);
    CHECK(user.rows("railMatrix").size() == 1);
}

TEST_CASE("the window can go while the probe waits for an answer", "[.lab]") {
    Driver user;
    connectTo(user, "locked");
    CHECK(user.find("secret").isVisible());
}

} // namespace weft::ui
