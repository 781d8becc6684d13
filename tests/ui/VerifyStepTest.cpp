#include "Driver.h"
#include "tasks/Verify.h"

#include <QApplication>
#include <QClipboard>
#include <QPushButton>
#include <QTextBrowser>

// test_verify_window.py starts the servers for those tagged [.verify-...].
namespace weft::ui {
namespace {

std::string previewShown(Driver& user) {
    user.settle();
    return user.find<QTextBrowser>("verifyPreview").toPlainText().toStdString();
}

std::string labValue(const char* name) { return qEnvironmentVariable(name).toStdString(); }

void prepareInLab(Driver& user, const char* way) {
    user.trigger("verifyPlan");
    user.choose("verifyWay", qs(way));
    user.type("verifyTests", qs(labValue("LAB_TOOLS")));
    user.type("verifyParent", qs(labValue("LAB_OUTPUT")));
    user.settle();
}

void agreeToRun(Driver& user) {
    user.settle();
    user.willAnswer(QMessageBox::AcceptRole);
    user.click("runVerify");
}

void startInLab(Driver& user) {
    prepareInLab(user, "Over SSH");
    user.type("verifyConfig", qs(labValue("LAB_SSH_CONFIG")));
    user.settle();
    user.photograph("verify-ready");
    agreeToRun(user);
}

} // namespace

TEST_CASE("the last step shows what would run on a demo, and runs nothing") {
    Driver user("demo:dgx-roce");
    user.trigger("verifyPlan");
    CHECK_THAT(previewShown(user),
               HasText("salloc") && HasText("ib_write_bw -d mlx5_0 -i 1 -x 3") && HasText("invented"));
    CHECK_FALSE(user.find<QPushButton>("runVerify").isEnabled());
    CHECK_THAT(user.words("verifyCommand"), HasText("weft verify --cluster demo:dgx-roce") && HasText("--via slurm"));
    user.photograph("verify-demo");

    user.click("verifyMore");
    for (const char* rung : {"rung-bootstrap", "rung-mtu", "rung-cross-rail", "rung-perftest", "rung-ucx"})
        user.click(rung);
    user.type("verifyLimit", qs("45"));
    user.type("verifyJob", qs("812"));
    CHECK_THAT(previewShown(user), HasText("at most 45 s") && !HasText("ib_write_bw") && !HasText("salloc"));
    CHECK_THAT(user.words("verifyCommand"),
               HasText("--rung nccl-node,nccl-pairs,nccl-all --timeout 45") && HasText("--jobid 812"));
    user.photograph("verify-options");
    user.click("verifyMore");

    user.choose("verifyKind", qs("Try changes of setting"));
    user.type("verifyChanges", qs("NCCL_MIN_CTAS=16"));
    CHECK_THAT(previewShown(user), HasText("env NCCL_MIN_CTAS=16 all_reduce_perf") && !HasText("ib_write_bw"));
    CHECK_THAT(user.words("verifyCommand"), HasText("weft tune") && HasText("--try NCCL_MIN_CTAS=16"));
    user.choose("verifyCollective", qs("alltoall"));
    CHECK_THAT(previewShown(user), HasText("alltoall_perf"));
    user.choose("verifyKind", qs("Try SHARP"));
    CHECK_THAT(previewShown(user), HasText("SHARP needs InfiniBand"));
    user.click("previousStep");
    CHECK(user.shows("exportText"));
}

TEST_CASE("an earlier run opens on its worst rung") {
    using namespace verify;
    Driver user;
    const Measurement bad{{"n1", "n2"}, "mlx5_1", false, verify::Standing::Failed, 1500, 9000, "<b>small</b>"};
    const Summary summary{
        .nodes = {"n1", "n2"},
        .rungs = {{Rung::Bootstrap, verify::Standing::Passed, "1 test"},
                  {Rung::Mtu, verify::Standing::Failed, "0 of 1 test passed", {"n2: a small MTU"}, {bad}}},
        .exclude = {{"n2", "mtu"}}};
    user.willChooseFile(user.folder().write(summaryFileName, summaryJson(summary)));
    user.trigger("openRun");
    user.settle();
    CHECK(user.words("verifyRemarks") == "n2: a small MTU");
    CHECK_THAT(user.rows("verifyMeasurements").at(0), HasText("1500 bytes") && HasText("<b>small</b>"));
    user.click("copyExcludeList");
    CHECK(QApplication::clipboard()->text().toStdString() == "n2");
    CHECK_FALSE(user.session().held().runs.empty());

    user.open("demo:roce");
    user.settle();
    CHECK(user.session().held().runs.empty());
    CHECK_FALSE(user.shows("verifyResults"));
}

TEST_CASE("a run on nodes that have changed since is out of date") {
    using namespace verify;
    Driver user("demo:roce");
    const Cluster& cluster = user.session().assessment()->cluster;
    const auto present = test::must(previewVerify({}, cluster));
    Summary summary{.settings = present.fabricSettings,
                    .nodes = {"gpu01", "gpu02", "gpu03", "gpu04"},
                    .states = present.states,
                    .rungs = {{Rung::NcclAll, verify::Standing::Passed, "1 test"}}};
    summary.states.at(2).rdma = "other";
    user.willChooseFile(user.folder().write(summaryFileName, summaryJson(summary)));
    user.trigger("openRun");
    user.settle();
    previewShown(user);
    CHECK_THAT(user.words("verifyHeadline"), HasText("Out of date") && HasText("gpu03") && !HasText("gpu01"));
    user.photograph("verify-out-of-date");
}

TEST_CASE("the ladder is climbed from the window, and names the slow node", "[.verify-ssh]") {
    Driver user(labValue("LAB_CLUSTER").c_str());
    startInLab(user);
    user.click("thisTime"); // once, though the node is logged in to for every round
    const auto hasRows = [&user](std::size_t count) { return user.rows("verifyResults").size() >= count; };
    for (std::size_t count = 1; count <= 8; ++count) {
        user.waitUntil([&] { return hasRows(count); });
        if (count == 3)
            user.photograph("verify-running");
    }
    user.settle();
    const Names rows = user.rows("verifyResults");
    CHECK_THAT(rows[0], HasText("Bootstrap addresses | passed"));
    CHECK_THAT(rows[3], HasText("RDMA on each rail | slow"));
    CHECK_THAT(user.words("excludeList"), HasText("n3"));
    user.photograph("verify-results");
    user.click("amendPlan");
    user.settle();
    CHECK(user.session().plan()->answers.at("nodelist") == "n[1-2]");
    CHECK_FALSE(user.shows("amendPlan"));
    user.clickCell("verifyResults", 6, 0);
    QStringList opened;
    QObject::connect(&user.session(), &Session::logsWanted, [&opened](const QStringList& paths) { opened = paths; });
    user.click("openTestLog");
    CHECK_THAT(test::fileText(opened.value(0).toStdString()), HasText("NCCL INFO"));
}

TEST_CASE("Cancel ends a test that hangs, and keeps what was measured", "[.verify-ssh]") {
    const std::string state = labValue("LAB_TOOLS") + "/state/";
    test::must(writeRecord(state + "hang", ""));
    std::filesystem::remove(state + "perftest");
    Driver user(labValue("LAB_CLUSTER").c_str());
    startInLab(user);
    user.click("thisTime");
    for (std::size_t count = 1; count <= 3; ++count)
        user.waitUntil([&] { return user.rows("verifyResults").size() >= count; });
    user.waitUntil([&] { return std::filesystem::exists(state + "perftest"); });
    user.click("cancelVerify");
    user.settle();
    std::filesystem::remove(state + "hang");
    const auto summary = test::must(verify::loadSummary(user.session().held().runs.front().folder));
    CHECK(summary.cancelled);
    CHECK_THAT(user.rows("verifyResults")[0], HasText("passed"));
    CHECK_THAT(user.rows("verifyResults")[3], HasText("not checked"));
    user.photograph("verify-cancelled");
}

TEST_CASE("through Slurm, the ladder is climbed and SHARP is tried", "[.verify-slurm]") {
    Driver user(labValue("LAB_CLUSTER").c_str());
    prepareInLab(user, "Through Slurm");
    agreeToRun(user);
    user.settle();
    CHECK_THAT(user.rows("verifyResults").at(3), HasText("RDMA on each rail | passed"));
    CHECK_THAT(user.rows("verifyResults").at(7), HasText("nccl-tests on all | passed"));
    user.photograph("verify-slurm");

    user.choose("verifyKind", qs("Try SHARP"));
    user.type("verifyRepeats", qs("3"));
    agreeToRun(user);
    user.settle();
    REQUIRE(user.rows("verifyResults").size() == 1);
    CHECK_THAT(user.rows("verifyResults")[0], HasText("SHARP | adopt it") && HasText("+20.0%"));
    CHECK(user.rows("verifyMeasurements").size() == 6);
    user.photograph("verify-sharp");
    user.click("amendPlan");
    user.settle();
    CHECK(user.session().plan()->answers.at("sharp") == "yes");
}

TEST_CASE("on this machine, the PCIe recipe is tried, and a run opens on the Logs page", "[.verify-local]") {
    Driver user(labValue("LAB_CLUSTER").c_str());
    prepareInLab(user, "On this machine");
    agreeToRun(user);
    user.settle();
    CHECK_THAT(user.rows("verifyResults").at(5), HasText("nccl-tests on one node | passed"));

    user.choose("verifyKind", qs("Try the PCIe recipe"));
    user.type("verifyRepeats", qs("3"));
    agreeToRun(user);
    user.settle();
    const Names rows = user.rows("verifyResults");
    REQUIRE(rows.size() == 4);
    CHECK_THAT(rows[0], HasText("NCCL_ALGO=Ring | no clear gain"));
    CHECK_THAT(rows[1], HasText("NCCL_PROTO=Simple | adopt it"));
    CHECK_THAT(rows[2], HasText("NCCL_NTHREADS=64 | slower"));
    user.photograph("verify-pcie");
    CHECK(user.session().held().runs.back().summary.experiments.size() > 0);
    user.click("amendPlan");
    user.settle();
    CHECK(user.session().plan()->answers.at("set") == "NCCL_PROTO=Simple");
    user.photograph("verify-adopted");
    user.click("openTestLog");
    user.settle();
    CHECK(user.session().results().files.size() == 1);
    user.photograph("verify-pcie-log");

    user.willChooseFile(user.session().held().runs.front().folder + "/summary.json");
    user.trigger("openRun");
    user.settle();
    const auto* headline = user.find("verifyHeadline").findChild<QWidget*>(qs("headline"));
    CHECK(static_cast<const Label*>(headline)->words().startsWith(u"With other settings than the plan has now"));
    user.photograph("verify-outdated");
}

TEST_CASE("for Kubernetes, jobs are written, and judged once they have logs", "[.verify-kube]") {
    Driver user(labValue("LAB_CLUSTER").c_str());
    const Plan plan{"pod", "roce", {{"image", "example/tests:1"}, {"attachment", "host"}}};
    test::must(savePlan(plan, user.folder().path("plan.yaml")));
    user.drop({user.folder().path("plan.yaml")});
    prepareInLab(user, "As Kubernetes jobs");
    user.click("verifyMore");
    for (const char* rung : {"rung-cross-rail", "rung-nccl-pairs", "rung-nccl-all"})
        user.click(rung);
    user.click("verifyMore");
    user.settle();
    user.click("runVerify");
    user.settle();
    CHECK_THAT(user.rows("verifyResults").at(3), HasText("RDMA on each rail | not checked"));
    user.photograph("verify-jobs");

    user.waitUntil([] { return std::filesystem::exists(labValue("LAB_OUTPUT") + "/jobs-have-run"); });
    user.click("readJobLogs");
    user.settle();
    for (const std::size_t rung : {0U, 1U, 3U, 5U})
        CHECK_THAT(user.rows("verifyResults").at(rung), HasText(" | passed"));
    CHECK_FALSE(user.shows("readJobLogs"));
    user.photograph("verify-jobs-read");
}

} // namespace weft::ui
