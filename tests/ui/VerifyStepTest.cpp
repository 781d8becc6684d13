#include "Planning.h"
#include "snapshot/Snapshot.h"
#include "tasks/Verify.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QListWidget>
#include <QPushButton>
#include <QSettings>
#include <QTabBar>
#include <QTextBrowser>

// test_verify_window.py starts the servers for those tagged [.verify-...].
namespace weft::ui {
namespace {

std::string previewShown(Driver& user) {
    user.settle();
    return user.find("verify").findChild<QTextBrowser*>(qs("verifyPreview"))->toPlainText().toStdString();
}

// "RDMA | slow" for each rung or change.
Names ladderShown(Driver& user) {
    const auto& ladder = user.find<QListWidget>("ladder");
    Names steps;
    for (int i = 0; i < ladder.count(); ++i)
        steps.push_back(
            (ladder.item(i)->text() + qs(" | ") + ladder.item(i)->data(Qt::AccessibleDescriptionRole).toString())
                .toStdString());
    return steps;
}

void waitForRungs(Driver& user, std::size_t count) {
    for (std::size_t rung = 0; rung < count; ++rung)
        user.waitUntil(
            [&] { return !ladderShown(user)[rung].ends_with("| ") && !hasText(ladderShown(user)[rung], "testing"); });
}

void showOptions(Driver& user) { user.find<QTabBar>("verifyTabs").setCurrentIndex(0); }

// RDMA between neighbours on each rail of demo:roce. `slow` is so on mlx5_1.
verify::Summary railsRun(const std::string& startedAt, const std::string& slow) {
    using verify::Standing;
    verify::Summary summary{.startedAt = startedAt, .nodes = {"gpu01", "gpu02", "gpu03", "gpu04"}};
    verify::RungResult rdma{verify::Rung::Perftest, slow.empty() ? Standing::Passed : Standing::Slow, "16 tests"};
    for (const char* rail : {"mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"}) {
        for (std::size_t i = 0; i < summary.nodes.size(); ++i) {
            const Names pair{summary.nodes[i], summary.nodes[(i + 1) % summary.nodes.size()]};
            const bool isSlow = contains(pair, slow) && rail == std::string("mlx5_1");
            rdma.measurements.push_back({pair, rail, false, isSlow ? Standing::Slow : Standing::Passed,
                                         isSlow ? 48 : 192, 200, isSlow ? "48 Gb/s, where like tests reach 192" : ""});
        }
    }
    summary.rungs = {rdma};
    if (!slow.empty())
        summary.exclude = {{slow, "perftest: it is slow", {"mlx5_1"}}};
    return summary;
}

void openRunOf(Driver& user, const verify::Summary& summary) {
    const std::string folder = user.folder().path("run" + summary.startedAt);
    std::filesystem::create_directory(folder);
    test::must(writeRecord(folder + "/" + verify::summaryFileName, summaryJson(summary)));
    user.willChooseFile(folder + "/" + verify::summaryFileName);
    user.trigger("openRun");
}

std::string labValue(const char* name) { return qEnvironmentVariable(name).toStdString(); }

void prepareInLab(Driver& user, const char* way) {
    user.turnTo("verify");
    if (*way)
        user.choose("verifyWay", qs(way));
    user.type("verifyTests", qs(labValue("LAB_TOOLS")));
    if (!user.session().saved())
        user.type("verifyParent", qs(labValue("LAB_OUTPUT")));
    user.settle();
}

void agreeToRun(Driver& user) {
    user.settle();
    user.willAnswer(QMessageBox::AcceptRole);
    user.click("runVerifyButton");
}

void startInLab(Driver& user) {
    prepareInLab(user, "");
    user.click("verifyMore");
    user.type("verifyConfig", qs(labValue("LAB_SSH_CONFIG")));
    user.click("verifyMore");
    user.settle();
    user.photograph("verify-ready");
    agreeToRun(user);
}

} // namespace

TEST_CASE("Verify shows what would run on a demo, and runs nothing") {
    Driver user("demo:dgx-roce");
    user.turnTo("verify");
    user.choose("verifyWay", qs("Through Slurm"));
    CHECK_THAT(previewShown(user), HasText("salloc") && HasText("ib_write_bw -d mlx5_0 -i 1 -x 3"));
    CHECK_THAT(user.words("headlineDetail"), HasText("invented"));
    CHECK_FALSE(user.find<QPushButton>("runVerifyButton").isEnabled());
    CHECK_THAT(previewShown(user), HasText("weft verify --cluster demo:dgx-roce") && HasText("--via slurm"));
    user.photograph("verify-demo");

    user.click("verifyMore");
    for (const char* rung : {"rung-bootstrap", "rung-mtu", "rung-cross-rail", "rung-perftest", "rung-ucx"})
        user.click(rung);
    user.type("verifyLimit", qs("45"));
    user.type("verifyJob", qs("812"));
    CHECK_THAT(previewShown(user), HasText("at most 45 s") && !HasText("ib_write_bw") && !HasText("salloc"));
    CHECK_THAT(previewShown(user),
               HasText("--rung nccl-node,nccl-pairs,nccl-all --timeout 45") && HasText("--jobid 812"));
    user.photograph("verify-options");
    user.click("verifyMore");

    user.choose("verifyKind", qs("Try changes of setting"));
    user.type("verifyChanges", qs("NCCL_MIN_CTAS=16"));
    CHECK_THAT(previewShown(user), HasText("env NCCL_MIN_CTAS=16 all_reduce_perf") && !HasText("ib_write_bw"));
    CHECK_THAT(previewShown(user), HasText("weft tune") && HasText("--try NCCL_MIN_CTAS=16"));
    user.choose("verifyCollective", qs("alltoall"));
    CHECK_THAT(previewShown(user), HasText("alltoall_perf"));
    user.choose("verifyKind", qs("Try SHARP"));
    CHECK_THAT(previewShown(user), HasText("SHARP needs InfiniBand"));
}

TEST_CASE("an earlier run opens on its worst rung") {
    using namespace verify;
    Driver user;
    const Measurement bad{{"n1", "n2"}, "mlx5_1", false, verify::Standing::Failed, 1500, 9000, "<b>small</b>"};
    const Summary summary{.nodes = {"n1", "n2"},
                          .rungs = {{Rung::Bootstrap, verify::Standing::Passed, "1 test"},
                                    {Rung::Mtu,
                                     verify::Standing::Failed,
                                     "0 of 1 test passed",
                                     {"n2: a small MTU; `--rung mtu` tries all the same"},
                                     {bad}}},
                          .exclude = {{"n2", "mtu"}}};
    user.willChooseFile(user.folder().write(summaryFileName, summaryJson(summary)));
    user.trigger("openRun");
    user.settle();
    CHECK_THAT(user.words("verifyRemarks"), HasText("n2: a small MTU") && !HasText("--rung"));
    CHECK(user.words("rungTitle") == "Full-MTU packets");
    CHECK_THAT(user.rows("verifyMeasurements").at(0), HasText("<b>small</b>"));
    user.trigger("copyExcludeList");
    CHECK(QApplication::clipboard()->text().toStdString() == "n2");

    user.open("demo:roce");
    user.turnTo("verify");
    CHECK(user.words("headline") == "Nothing has been measured.");
}

TEST_CASE("a run of other nodes is refused") {
    Driver user("demo:dgx-roce");
    openRunOf(user, railsRun("2026-12-25T10:00:00Z", "gpu03"));
    CHECK_THAT(user.words("bannerText"), HasText("gpu[01-04], and no node of demo:dgx-roce"));
    CHECK(user.words("headline") == "Nothing has been measured.");
    CHECK_FALSE(user.shows("amendPlan"));
    CHECK(user.session().held().runs.empty());
}

TEST_CASE("a slow port is drawn on its node and rail, which the plan stays off until a later test passes") {
    Driver user;
    openAsLab(user, realDemo("roce"));
    openRunOf(user, railsRun("2026-12-25T10:00:00Z", "gpu03"));
    user.restart();
    user.turnTo("verify");
    CHECK(user.words("headline") ==
          "With other settings than the plan has now: gpu03 mlx5_1 is slow: 48.0 of 200 Gb/s.");
    const Names rows = user.rows("verifyGrid");
    CHECK_THAT(rows.at(0), HasText("gpu03 | 192 | 48.0 | 192 | 192"));
    CHECK_THAT(rows.at(2), HasText("gpu02 | 192 | 192 | 192 | 192")); // its partner is not to blame
    CHECK(user.find<QPushButton>("testAgainButton").text() == u"Test gpu03 again…");
    CHECK(user.find("verifyPageButton").accessibleDescription() == u"1");
    user.photograph("verify-slow");
    user.turnTo("plan");
    CHECK_THAT(exportShown(user), HasText("--exclude=gpu03"));

    openRunOf(user, railsRun("2026-12-25T11:00:00Z", ""));
    auto& runs = user.find<QComboBox>("verifyRuns");
    REQUIRE(runs.count() == 2);
    user.choose("verifyRuns", runs.itemText(1));
    CHECK_THAT(user.words("headlineDetail"), HasText("A later test has passed") && !HasText("Stay off"));
    user.turnTo("plan");
    CHECK_THAT(exportShown(user), HasText("--nodelist=gpu[01-04]"));
}

TEST_CASE("Verify reaches the nodes as their probe did, whatever the plan and the last Connect say") {
    Driver user;
    QSettings().setValue("connect/user", qs("mistyped"));
    const SavedCluster saved = test::must(SavedCluster::named("lab"));
    test::must(adoptInto(saved, realDemo("roce")));
    test::must(saved.changeWays(
        [](Ways& ways) { ways = {{{.ssh = {.user = "ops", .jump = "bastion"}}, {"gpu01", "gpu02"}}}; }));
    user.open("@lab");
    user.turnTo("verify");
    REQUIRE(user.session().plan()->target == "slurm");
    CHECK_THAT(previewShown(user),
               HasText("Over SSH") && HasText(" ops") && HasText("bastion") && !HasText("mistyped"));
    user.photograph("verify-empty");
    user.type("verifyUser", qs("root"));
    CHECK_THAT(previewShown(user), HasText(" root") && !HasText(" ops"));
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
    CHECK_THAT(user.words("headline"), HasText("Out of date"));
    CHECK_THAT(user.words("headlineDetail"), HasText("gpu03") && !HasText("gpu01"));
    user.photograph("verify-out-of-date");
}

TEST_CASE("the ladder is climbed from the window, and names the slow node", "[.verify-ssh]") {
    Driver user;
    const SavedCluster saved = openAsLab(user, test::must(loadCluster(labValue("LAB_CLUSTER"))));
    user.turnTo("plan");
    user.click("use-degraded");
    startInLab(user);
    user.click("thisTime"); // once, though the node is logged in to for every round
    waitForRungs(user, 3);
    CHECK_THAT(user.words("activityText"), HasText("Verifying, rung"));
    user.photograph("verify-running");
    waitForRungs(user, 8);
    user.settle();
    CHECK(ladderShown(user)[0] == "Ping | passed");
    CHECK(ladderShown(user)[3] == "RDMA | slow");
    CHECK_THAT(user.words("headline"), HasText("n3 mlx5_1 is slow"));
    CHECK(user.session().held().runs.at(0).folder.starts_with(saved.folder().string()));
    CHECK_FALSE(user.shows("dock"));
    user.photograph("verify-results");
    user.click("amendPlan");
    user.settle();
    CHECK(user.session().plan()->answers.at("leave-out") == "degraded,broken");
    CHECK_FALSE(user.shows("amendPlan"));

    const std::string fault = labValue("LAB_TOOLS") + "/state/slow-n3-mlx5_1";
    std::filesystem::rename(fault, fault + ".mended");
    user.willAnswer(QMessageBox::AcceptRole);
    user.click("testAgainButton");
    user.click("thisTime");
    waitForRungs(user, 8);
    user.settle();
    std::filesystem::rename(fault + ".mended", fault);
    CHECK(user.session().assessment()->entry("n3")->isMeasured());
    user.clickCell("ladder", 6, 0);
    user.photograph("verify-again");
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
    waitForRungs(user, 3);
    user.waitUntil([&] { return std::filesystem::exists(state + "perftest"); });
    user.window().workspace().showPage(qs("cluster"));
    user.willAnswer(QMessageBox::RejectRole);
    user.window().close();
    CHECK(user.shows("activityText"));
    user.click("cancelVerifyButton");
    user.turnTo("verify");
    user.settle();
    std::filesystem::remove(state + "hang");
    const auto summary = test::must(verify::loadSummary(user.session().held().runs.front().folder));
    CHECK(summary.cancelled);
    CHECK_THAT(ladderShown(user)[0], HasText("passed"));
    CHECK_THAT(ladderShown(user)[3], HasText("not checked"));
    user.photograph("verify-cancelled");
}

TEST_CASE("a login that every node refuses is one cause, and no failed test", "[.verify-ssh]") {
    Driver user(labValue("LAB_CLUSTER").c_str());
    user.turnTo("verify");
    user.type("verifyUser", qs("mistyped"));
    startInLab(user);
    user.click("thisTime");
    user.settle();
    user.photograph("verify-refused");
    CHECK(user.words("headline") == "Could not test: no node answered.");
    const std::string detail = user.words("headlineDetail");
    CAPTURE(detail);
    CHECK(detail.starts_with("No answer from n[1-3]: "));
    CHECK(ladderShown(user)[3] == "RDMA | not checked");
    CHECK(user.session().assessment()->count(Level::Error) == 0);
}

TEST_CASE("through Slurm, the ladder is climbed and SHARP is tried", "[.verify-slurm]") {
    Driver user(labValue("LAB_CLUSTER").c_str());
    prepareInLab(user, "Through Slurm");
    agreeToRun(user);
    user.settle();
    CHECK_THAT(ladderShown(user).at(3), HasText("RDMA | passed"));
    CHECK_THAT(ladderShown(user).at(7), HasText("All nodes | passed"));
    user.photograph("verify-slurm");

    showOptions(user);
    user.choose("verifyKind", qs("Try SHARP"));
    user.type("verifyRepeats", qs("3"));
    agreeToRun(user);
    user.settle();
    REQUIRE(ladderShown(user).size() == 1);
    CHECK_THAT(ladderShown(user)[0], HasText("SHARP | adopt it"));
    CHECK_THAT(user.words("verifyRemarks"), HasText("+20.0%"));
    CHECK(user.rows("verifyGrid").size() == 3);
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
    CHECK_THAT(ladderShown(user).at(5), HasText("One node | passed"));

    showOptions(user);
    user.choose("verifyKind", qs("Try the PCIe recipe"));
    user.type("verifyRepeats", qs("3"));
    agreeToRun(user);
    user.settle();
    const Names rows = ladderShown(user);
    REQUIRE(rows.size() == 4);
    CHECK_THAT(rows[0], HasText("NCCL_ALGO=Ring | no clear gain"));
    CHECK_THAT(rows[1], HasText("NCCL_PROTO=Simple | adopt it"));
    CHECK_THAT(rows[2], HasText("NCCL_NTHREADS=64 | slower"));
    user.photograph("verify-pcie");
    CHECK_FALSE(user.session().held().runs.back().summary.experiments.empty());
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
    CHECK(user.words("headline").starts_with("With other settings than the plan has now"));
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
    user.click("runVerifyButton");
    user.settle();
    CHECK_THAT(ladderShown(user).at(3), HasText("RDMA | not checked"));
    user.photograph("verify-jobs");

    user.waitUntil([] { return std::filesystem::exists(labValue("LAB_OUTPUT") + "/jobs-have-run"); });
    user.click("readJobLogs");
    user.settle();
    for (const std::size_t rung : {0U, 1U, 3U, 5U})
        CHECK_THAT(ladderShown(user).at(rung), HasText(" | passed"));
    CHECK_FALSE(user.shows("readJobLogs"));
    user.photograph("verify-jobs-read");
}

} // namespace weft::ui
