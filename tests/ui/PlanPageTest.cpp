#include "Driver.h"
#include "snapshot/Demos.h"
#include "tasks/Export.h"

#include <QApplication>
#include <QClipboard>
#include <QKeySequence>
#include <QPlainTextEdit>
#include <QRadioButton>

namespace weft::ui {
namespace {

std::string exportShown(Driver& user) {
    user.settle();
    return user.find<QPlainTextEdit>("exportText").toPlainText().toStdString();
}

} // namespace

TEST_CASE("the export follows each answer, and a saved plan gives the same bytes") {
    Driver user("demo:dgx-roce");
    user.click("planJob");
    CHECK(user.find<QRadioButton>("profile-dgx-roce").isChecked());
    CHECK_THAT(exportShown(user), HasText("#SBATCH") && !HasText("NCCL_IB_GID_INDEX="));
    user.click("nextStep");
    user.photograph("plan-target");
    user.click("nextStep");
    user.type("answer-nccl", qs("2.18"));
    CHECK_THAT(exportShown(user), HasText("NCCL_IB_GID_INDEX=3"));
    CHECK(user.find("answer-nccl").hasFocus());
    user.photograph("plan-fabric");
    for (const char* step : {"plan-job", "plan-placement", "plan-tuning", "plan-finish"}) {
        user.click("nextStep");
        user.photograph(step);
    }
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
    user.clickCell("steps", 2, 0);
    user.type("answer-nccl", qs("2.19"));
    user.click("copyExportButton");
    user.settle();
    CHECK(exportShown(user) == QApplication::clipboard()->text().toStdString());
    CHECK_THAT(exportShown(user), HasText("2.19"));
}

TEST_CASE("a missing answer blocks the export, and Save leads to it") {
    Driver user("demo:coreweave-ib");
    user.click("planJob");
    user.click("nextStep");
    user.click("target-pod");
    CHECK(exportShown(user).empty());
    user.click("saveExportButton");
    CHECK(user.shows("problem-image"));
    CHECK(user.find("answer-image").hasFocus());
    user.photograph("plan-blocked");
    user.type("answer-image", qs("example.test/train:1"));
    CHECK_THAT(exportShown(user), HasText("kind: Pod") && HasText("example.test/train:1"));
    user.photograph("plan-pod");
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
