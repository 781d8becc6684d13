#include "Planning.h"
#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "tasks/Export.h"
#include "ui/widgets/CodeEditor.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QFileDialog>
#include <QKeySequence>
#include <QListWidget>
#include <QProcess>
#include <QRadioButton>
#include <QTextBlock>
#include <QTextBrowser>

namespace weft::ui {
namespace {

// What the command line prints.
std::string runWeft(const QStringList& arguments) {
    QProcess weft;
    weft.start(QApplication::applicationDirPath() + qs("/weft"), arguments);
    REQUIRE(weft.waitForFinished(90'000));
    INFO(weft.readAllStandardError().toStdString());
    REQUIRE(weft.exitCode() == 0);
    return weft.readAllStandardOutput().toStdString();
}

class ClickCounter final : public QObject {
public:
    ClickCounter() { qApp->installEventFilter(this); }
    int clicks = 0;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        const bool acceptsFile = event->type() == QEvent::Show && qobject_cast<QFileDialog*>(watched);
        clicks += acceptsFile || (event->type() == QEvent::MouseButtonPress && watched->isWidgetType()) ? 1 : 0;
        return false;
    }
};

void setRateOfFirstRail(Node& node, double rate) { node.hcas->front().ports.front().rate = rate; }

Cluster withoutTrafficClass() {
    Cluster cluster = realDemo("roce");
    for (Node& node : cluster.nodes) {
        for (Netdev& netdev : *node.netdevs)
            netdev.qos.reset();
        for (Hca& hca : *node.hcas)
            hca.ports.front().trafficClass.reset();
    }
    return cluster;
}

} // namespace

TEST_CASE("what UCX carries and its release are asked with the job, and change the export") {
    Driver user("demo:coreweave-roce");
    turnToStep(user, 1);
    user.type("answer-image", qs("example/trainer:1"));
    user.click("moreWhat");
    user.choose("answer-ucx", qs("GPU memory, as under NIXL"));
    CHECK_THAT(exportShown(user), HasText("UCX_IB_GPU_DIRECT_RDMA") && HasText("name: UCX_IB_ROCE_SUBNETS"));
    user.type("answer-ucx-version", qs("1.22"));
    CHECK_THAT(exportShown(user), HasText("UCX_IB_GPU_DIRECT_RDMA") && !HasText("name: UCX_IB_ROCE_SUBNETS"));
    user.photograph("plan-ucx");
}

TEST_CASE("on a healthy cluster, five clicks lead through every step to a saved job") {
    Driver user;
    const ClickCounter counter;
    openAsLab(user, realDemo("dgx-roce"));
    for (const char* name : {"planJob", "nextStep", "nextStep"})
        user.click(name);
    CHECK(user.find<QListWidget>("steps").count() == 3);
    user.willChooseFile(user.folder().path("job.sbatch"));
    user.click("saveExportButton");
    user.settle();
    CHECK(counter.clicks == 5);
    const std::string job = test::fileText(user.folder().path("job.sbatch"));
    CHECK_THAT(job, HasText("#SBATCH --nodelist=dgx["));
    CHECK(job == runWeft({qs("export"), qs("--cluster"), qs("@lab")}));
}

TEST_CASE("the export follows each answer, and a saved plan gives the same bytes") {
    Driver user("demo:dgx-roce");
    user.click("planJob");
    CHECK_THAT(exportShown(user), HasText("#SBATCH") && !HasText("NCCL_IB_GID_INDEX="));
    user.photograph("plan-where");
    user.click("nextStep");
    user.type("answer-nccl", qs("2.18"));
    CHECK_THAT(exportShown(user), HasText("NCCL_IB_GID_INDEX=3"));
    CHECK(user.find("answer-nccl").hasFocus());
    user.photograph("plan-what");
    user.click("nextStep");
    CHECK_THAT(user.words("value-profile"), HasText("DGX"));
    user.click("showExportCommand");
    user.settle();
    user.photograph("plan-review");
    CHECK_THAT(user.words("exportCommand"), HasText("weft export slurm") && HasText("--nccl 2.18"));

    user.willChooseFile(user.folder().path("job.sbatch"));
    user.press(QKeySequence::Save);
    user.willChooseFile(user.folder().path("plan.yaml"));
    user.click("savePlanButton");
    const Cluster cluster = test::demo("dgx-roce");
    const std::string again =
        test::must(makeExport(test::must(loadPlan(user.folder().path("plan.yaml"))), &cluster)).text;
    CHECK(test::fileText(user.folder().path("job.sbatch")) == sealed(again, Product::Export));

    user.trigger("newPlan");
    CHECK(exportShown(user) != again);
    user.drop({user.folder().path("plan.yaml")});
    CHECK(exportShown(user) == again);
}

TEST_CASE("copying straight after a keystroke gives the new export") {
    Driver user("demo:dgx-roce");
    user.click("planJob");
    user.click("nextStep");
    user.type("answer-nccl", qs("2.19"));
    CHECK(user.words("headline") == "Checking…");
    user.click("copyExportButton");
    user.settle();
    CHECK(exportShown(user) == QApplication::clipboard()->text().toStdString());
    CHECK_THAT(exportShown(user), HasText("2.19"));
}

TEST_CASE("a missing answer blocks the export, and Save leads to it") {
    Driver user("demo:coreweave-ib");
    user.click("planJob");
    user.choose("answer-target", qs("Kubernetes Pod"));
    CHECK(exportShown(user).empty());
    user.click("saveExportButton");
    CHECK(user.shows("problem-image"));
    CHECK(user.find("answer-image").hasFocus());
    user.photograph("plan-blocked");
    user.type("answer-image", qs("example.test/train:1"));
    CHECK_THAT(exportShown(user), HasText("kind: Pod") && HasText("example.test/train:1"));
    user.photograph("plan-pod");
}

TEST_CASE("a server's command gives the nodes, and under Slurm offers a prefill and a decode server") {
    Driver user("demo:dgx-roce");
    user.click("planJob");
    user.click("nextStep");
    user.type("answer-command", qs("vllm serve example/model -tp 8 -pp 2"));
    CHECK_THAT(exportShown(user), HasText("#SBATCH --nodes=2") && HasText("--headless"));
    user.click("answer-prefill-decode");
    CHECK_THAT(exportShown(user), HasText("#SBATCH --nodes=4") && HasText("kv_consumer"));
    user.photograph("plan-servers");
    user.type("answer-image", qs("example.test/serve:1"));
    user.click("previousStep");
    user.choose("answer-target", qs("Prefill and decode servers"));
    CHECK_THAT(exportShown(user), HasText("kind: LeaderWorkerSet") && HasText("name: serve-decode"));
    user.photograph("plan-prefill-decode");
}

TEST_CASE("an unusable answer leaves the last good file, which cannot be saved") {
    Driver user("demo:roce");
    turnToStep(user, 1);
    const std::string good = exportShown(user);
    user.type("answer-name", qs("Not A Name"));
    CHECK(exportShown(user) == good);
    CHECK_FALSE(user.find("exportText").isEnabled());
    CHECK_THAT(user.words("questionHint"), HasText("will not do"));
    user.photograph("plan-unusable");
    user.click("saveExportButton"); // a dialog would be a surprise
    CHECK(user.shows("problem-name"));
}

TEST_CASE("what is saved is of the nodes as they are when the dialog closes") {
    Driver user;
    Cluster cluster = realDemo("roce");
    openAsLab(user, cluster);
    user.turnTo("plan");
    setRateOfFirstRail(cluster.nodes[2], 100);
    QTimer::singleShot(0, [&] {
        user.session().revise([cluster](HeldCluster held) {
            return withSnapshot(std::move(held), [&](const Cluster&) { return cluster; });
        });
    });
    user.willChooseFile(user.folder().path("job.sbatch"));
    user.trigger("saveExport");
    user.waitUntil([&] { return std::filesystem::exists(user.folder().path("job.sbatch")); });
    CHECK_THAT(test::fileText(user.folder().path("job.sbatch")), HasText("--exclude=gpu03"));
}

TEST_CASE("a fresh plan stays off degraded nodes by a rule, so that a mended one returns") {
    Driver user;
    Cluster cluster = realDemo("roce");
    setRateOfFirstRail(cluster.nodes[2], 100);
    const SavedCluster saved = openAsLab(user, cluster);
    user.turnTo("plan");
    CHECK_THAT(exportShown(user), HasText("--nodes=3") && HasText("Left out: gpu03 (degraded: "));
    user.click("use-degraded");
    CHECK_THAT(exportShown(user), HasText("--nodes=4") && HasText("Kept despite a fault: gpu03"));
    CHECK_THAT(user.words("headline"), HasText("1 with a fault"));
    user.click("use-degraded");
    CHECK_THAT(exportShown(user), HasText("--exclude=gpu03"));

    test::must(adoptInto(saved, realDemo("roce")));
    user.waitUntil([&] { return user.session().assessment()->level() == Level::Good; });
    CHECK_THAT(exportShown(user), HasText("--nodelist=gpu[01-04]"));
    CHECK_FALSE(user.find<QCheckBox>("use-degraded").isChecked());
}

TEST_CASE("settings from another page go into the plan, in place of its own") {
    Driver user("demo:roce");
    user.session().addToPlan({"NCCL_MIN_CTAS=8", "NCCL_P2P_DISABLE=1"});
    user.session().addToPlan({"NCCL_MIN_CTAS=16"});
    user.turnTo("plan");
    CHECK_THAT(exportShown(user),
               HasText("NCCL_MIN_CTAS=16") && HasText("NCCL_P2P_DISABLE=1") && !HasText("NCCL_MIN_CTAS=8"));
}

TEST_CASE("a plan stays with its cluster") {
    Driver user("demo:dgx-faults");
    user.turnTo("plan");
    user.photograph("plan-faults");
    user.type("answer-nodes", qs("12"));
    user.type("answer-account", qs("physics"));
    CHECK_THAT(exportShown(user), HasText("--account=physics"));
    for (const bool isInPlace : {true, false}) {
        isInPlace ? user.session().open(qs("demo:roce")) : user.open("demo:infiniband");
        user.settle();
        user.turnTo("plan");
        CHECK_THAT(exportShown(user), !HasText("physics") && !HasText("--nodes=12"));
    }
}

TEST_CASE("a saved cluster's plan saves itself, and follows the command line") {
    Driver user;
    openAsLab(user, realDemo("roce"));
    turnToStep(user, 1);
    user.type("answer-command", qs("train.py --lr 3e-4"));
    user.restart(); // at once, and with no question
    user.turnTo("plan");
    CHECK_THAT(exportShown(user), HasText("train.py --lr 3e-4"));

    const std::string job = runWeft(
        {qs("export"), qs("--cluster"), qs("@lab"), qs("--account"), qs("physics"), qs("--save-plan"), qs("@lab")});
    user.waitUntil([&] { return user.session().plan()->answers.contains("account"); });
    CHECK(sealed(exportShown(user), Product::Export) == job);
}

TEST_CASE("a warning about half a command goes once the whole is kept") {
    Driver user;
    openAsLab(user, realDemo("roce"));
    turnToStep(user, 1);
    user.type("answer-command", qs("train.py --lr 3e"));
    user.waitUntil([&user] { return user.shows("banner"); });
    user.type("answer-command", qs("train.py --lr 3e-4"));
    user.waitUntil([&user] { return !user.shows("banner"); });
    Names troubles;
    CHECK(user.session().saved()->plan(troubles)->answers.at("command") == "train.py --lr 3e-4");
}

TEST_CASE("what may be a secret is not kept, which is said once, and asked about at the end") {
    Driver user;
    const SavedCluster saved = openAsLab(user, realDemo("roce"));
    int notes = 0;
    QObject::connect(&user.session(), &Session::told,
                     [&notes](Mark, const QString& text) { notes += text.contains(u"secret") ? 1 : 0; });
    turnToStep(user, 2);
    user.click("moreReview");
    for (const char* value : {"1", "2"}) {
        user.type("answer-set", qs("HF_TOKEN=made-up NCCL_MIN_CTAS=") + qs(value));
        user.waitUntil([&] {
            Names troubles;
            return saved.plan(troubles).value_or(Plan()).answers["set"] == std::string("NCCL_MIN_CTAS=") + value;
        });
    }
    CHECK(notes == 1);
    user.willAnswer(QMessageBox::DestructiveRole);
    user.restart();
}

TEST_CASE("an open question comes first and marks its step; typing shows its line and moves nothing") {
    Driver user;
    openAsLab(user, withoutTrafficClass());
    user.turnTo("plan");
    const QListWidgetItem* review = user.find<QListWidget>("steps").item(2);
    CHECK(review->data(Qt::AccessibleDescriptionRole).toString() == u"1 open");
    CHECK(user.find("planPageButton").accessibleDescription() == u"1");
    turnToStep(user, 2);
    user.photograph("plan-open");
    const auto top = [&user](const char* name) { return user.find(name).mapTo(&user.window(), QPoint()).y(); };
    const std::array before{top("answer-traffic-class"), top("change-profile"), top("moreReview")};
    CHECK(std::ranges::is_sorted(before));

    user.type("answer-traffic-class", qs("162"));
    user.settle();
    CHECK(before == std::array{top("answer-traffic-class"), top("change-profile"), top("moreReview")});
    const auto& text = user.find<CodeEditor>("exportText");
    CHECK_THAT(text.textCursor().block().text().toStdString(), HasText("NCCL_IB_TC=162"));
    CHECK(text.viewport()->rect().contains(text.cursorRect().center()));
    CHECK(review->data(Qt::AccessibleDescriptionRole).toString().isEmpty());
    user.photograph("plan-answered");

    user.willChooseFile(user.folder().path("job.sbatch"));
    user.press(QKeySequence(qs("Ctrl+E")));
    CHECK_THAT(test::fileText(user.folder().path("job.sbatch")), HasText("NCCL_IB_TC=162"));
}

TEST_CASE("in a narrow window the profiles keep their whole names, and those that do not fit are folded") {
    Driver user("demo:gcp-roce");
    user.window().resize(1024, 768);
    turnToStep(user, 2);
    user.click("change-profile");
    user.settle();
    CHECK(user.find<QRadioButton>("profile-gcp-roce").isChecked());
    CHECK_FALSE(user.shows("profile-infiniband"));
    user.click("otherProfiles");
    user.settle();
    user.photograph("plan-narrow");
    const QWidget& steps = user.find("steps");
    for (const QLabel* title : user.find("plan").findChildren<QLabel*>(qs("choiceTitle"))) {
        CHECK(title->heightForWidth(title->width()) <= title->height());
        CHECK(title->mapTo(steps.parentWidget(), title->rect().topRight()).x() < steps.width());
    }
}

TEST_CASE("the equivalent commands name the file that the snapshot has") {
    Driver user;
    const std::string path = user.folder().path("b.json");
    test::must(saveCluster(realDemo("roce"), path));
    user.open(path);
    user.session().revise(
        [](HeldCluster held) { return withSnapshot(std::move(held), [](Cluster same) { return same; }); });
    user.settle();
    REQUIRE(user.session().isUnsaved());
    turnToStep(user, 2);
    user.click("showExportCommand");
    CHECK_THAT(user.words("exportCommand"), HasText("--cluster " + path));
    user.turnTo("verify");
    CHECK_THAT(user.find("verify").findChild<QTextBrowser*>(qs("verifyPreview"))->toPlainText().toStdString(),
               HasText("--cluster " + path));
}

TEST_CASE("the scheduler is asked only on request, and given the export") {
    Driver user("demo:roce");
    const std::string standIn =
        user.folder().write("sbatch", "#!/bin/sh\ncat >\"$0.input\"\necho \"no partition: $*\" >&2\nexit 1\n");
    std::filesystem::permissions(standIn, std::filesystem::perms::owner_all);
    const QByteArray path = qgetenv("PATH");
    const auto restore = qScopeGuard([&path] { qputenv("PATH", path); });
    qputenv("PATH", QByteArray::fromStdString(user.folder().path("")) + ":" + path);
    user.trigger("askScheduler");
    CHECK_FALSE(std::filesystem::exists(standIn + ".input"));
    user.click("askSchedulerButton");
    user.settle();
    CHECK_THAT(user.words("schedulerReply"), HasText("Not accepted") && HasText("no partition: --test-only"));
    CHECK(test::fileText(standIn + ".input") == exportShown(user));
}

TEST_CASE("every page of every demo can be shown") {
    Driver user;
    for (const Demo& demo : demos()) {
        CAPTURE(demo.name);
        user.session().open(qs(demoPrefix) + qs(demo.name));
        user.settle();
        for (const QString& page : user.window().workspace().pageNames()) {
            user.window().workspace().showPage(page);
            CHECK_FALSE(user.words("headline").empty());
            CHECK(user.window().minimumSizeHint().boundedTo({1280, 700}) == user.window().minimumSizeHint());
        }
    }
}

} // namespace weft::ui
