#include "Driver.h"

#include "base/Files.h"
#include "learn/Causes.h"
#include "snapshot/Snapshot.h"
#include "ui/learn/LearnPage.h"
#include "ui/widgets/Article.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTextBrowser>

#include <filesystem>

namespace weft::ui {
namespace {

std::string labStoryIn(Driver& driver) { return driver.find<QTextBrowser>("labStory").toPlainText().toStdString(); }

void startLabIn(Driver& driver, const char* id) {
    driver.session().openLab(qs(id));
    driver.settle();
    driver.click("startLab");
    driver.settle();
}

void editLabJob(Driver& driver, const char* old, const char* replacement) {
    auto& editor = driver.find<QPlainTextEdit>("jobEditor");
    editor.moveCursor(QTextCursor::Start);
    REQUIRE(editor.find(qs(old)));
    editor.insertPlainText(qs(replacement));
    driver.settle();
}

void runLabAgain(Driver& driver) { driver.trigger("runLab"); }

void nameCauseIn(Driver& driver, bool rightly = true) {
    driver.trigger("labCause");
    const learn::Lab& lab = driver.window().workspace().lab()->lab();
    const auto cause = std::ranges::find(lab.causes, rightly, &learn::Cause::isRight);
    driver.click(("cause-" + learn::letterOf(lab, *cause)).c_str());
    driver.click("nameCause");
    driver.settle();
}

// All that can be read on the page in front.
std::string wordsOnScreen(Driver& driver) {
    QString words;
    for (const QWidget* widget : driver.window().findChildren<QWidget*>()) {
        if (!widget->isVisible())
            continue;
        words += widget->property("text").toString() + widget->property("plainText").toString() + u'\n';
        const auto* view = qobject_cast<const QAbstractItemView*>(widget);
        for (int row = 0; view && row < view->model()->rowCount(); ++row)
            for (int column = 0; column < view->model()->columnCount(); ++column)
                words += view->model()->index(row, column).data().toString() + u'\n';
    }
    return words.toStdString();
}

std::string wordsOnEveryPage(Driver& driver) {
    std::string words;
    for (const QString& page : driver.window().workspace().pageNames()) {
        driver.window().workspace().showPage(page);
        driver.settle();
        words += page == u"learn" ? "" : wordsOnScreen(driver);
    }
    return words;
}

learn::LabRecord recordOfLab(const char* id) { return test::must(learn::loadProgress(learn::progressPath())).of(id); }

} // namespace

TEST_CASE("a lab is looked into, its cause named, and its job mended and run again") {
    Driver driver;
    driver.turnTo("learn");
    driver.photograph("learn-start");
    driver.click("lab-cross-rack-hang");
    driver.click("startLab");
    driver.settle();
    CHECK(driver.session().title() == u"Lab 10");
    CHECK_FALSE(driver.session().isUnsaved());
    driver.photograph("learn-lab");
    CHECK(driver.find<QTabBar>("learnTabs").width() >= driver.find<QTabBar>("learnTabs").tabRect(3).right());

    driver.click("labJobButton");
    driver.settle();
    CHECK(driver.session().jobText().nccl == Version{2, 20, 5});
    driver.click("labHintButton");
    CHECK_THAT(driver.words("labBarWords"), HasText("crosses a router"));
    editLabJob(driver, "NCCL_IB_TC", "NCCL_IB_GID_INDEX=1\nexport NCCL_IB_TC");
    driver.click("labStep4");
    driver.settle();
    CHECK_THAT(driver.words("labBarWords"), HasText("still stalls") && !HasText("link-local"));
    driver.photograph("learn-bar");

    nameCauseIn(driver, false);
    CHECK_THAT(driver.words("causeReply"), HasText("That is not it"));
    CHECK(driver.words("labCost") == "So far: 1 hint and 1 wrong cause.");
    CHECK(driver.session().holdsBack());
    driver.photograph("learn-wrong-cause");
    nameCauseIn(driver);
    runLabAgain(driver);
    CHECK_THAT(labStoryIn(driver), HasText("link-local") && !HasText("What lay behind it"));
    driver.photograph("learn-near-miss");

    driver.click("labJobButton");
    editLabJob(driver, "INDEX=1", "INDEX=3");
    CHECK_FALSE(driver.shows("labBarWords"));
    runLabAgain(driver);
    driver.click("labStep2");
    CHECK_THAT(labStoryIn(driver), HasText("What lay behind it") && HasText("It took 1 hint and 1 wrong cause."));
    driver.photograph("learn-passed");
    CHECK(recordOfLab("cross-rack-hang") ==
          learn::LabRecord{.started = true, .passed = true, .attempts = 3, .hints = 1, .wrongCauses = 1});
    driver.click("leaveLabButton");
    driver.settle();
    CHECK(driver.words("headline").starts_with("1 of "));
    driver.photograph("learn-course");
}

TEST_CASE("no page tells a lab's answer until it is asked for, which counts as a hint") {
    for (const auto& [id, answer] : {std::pair{"silent-tcp", "matches no"},
                                     {"lossless-queue", "DSCP 6"},
                                     {"dead-rail", "is not active"},
                                     {"acs-after-update", "broken"}}) {
        CAPTURE(id);
        Driver driver;
        startLabIn(driver, id);
        CHECK_THAT(wordsOnEveryPage(driver), !HasText(answer) && !HasText("too little") && !HasText("Probing"));
        for (const char* action : {"fixJob", "exportReport", "whatIf"})
            CHECK_FALSE(driver.window().workspace().findChild<QAction*>(qs(action))->isEnabled());
        for (const char* page : {"cluster", "node", "check", "logs", "plan", "repair"}) {
            driver.turnTo(page);
            driver.photograph((std::string("held-") + id + "-" + page).c_str());
        }
        driver.click("labFindingsButton");
        driver.settle();
        CHECK_FALSE(driver.shows("labCover"));
        CHECK_THAT(wordsOnEveryPage(driver), HasText(answer));
        CHECK(recordOfLab(id).hintsCounted() == 1);
    }
}

TEST_CASE("in a lab the Node page shows the lab's job, and the Logs page its log as it was printed") {
    Driver driver;
    startLabIn(driver, "silent-tcp");
    driver.turnTo("node");
    CHECK_THAT(driver.words("headlineDetail"), HasText("NCCL 2.27.7 will use TCP") && HasText("train.sbatch"));
    driver.turnTo("logs");
    CHECK(driver.find<QPlainTextEdit>("labLogLines").toPlainText() == qs(driver.window().workspace().lab()->lab().log));

    // Another change to the nodes lifts nothing.
    driver.session().revise(judgedAgain);
    driver.settle();
    CHECK(driver.session().holdsBack());
}

TEST_CASE("a lab leaves the learner's cluster, job, log and running work as they are") {
    Driver driver("demo:roce");
    Session& own = driver.session();
    const JobText job{qs("mine.sh"), "export NCCL_DEBUG=WARN\n"};
    own.checkText(job);
    own.openLogText({qs("mine.log"), "gpu01:10:20 [0] NCCL INFO Using network IB\n"});
    QAction cancel;
    own.setActivity(&cancel, Activity{qs("Verifying"), 1, 7, &cancel});
    driver.settle();
    const AssessmentPtr nodes = own.assessment();
    const JobPtr planned = own.job(JobSource::Plan);

    startLabIn(driver, "silent-tcp");
    CHECK(&driver.session() != &own);
    CHECK(driver.words("activityText") == "Verifying");
    CHECK(driver.shows("strip:Lab 1"));
    driver.click("labJobButton");
    editLabJob(driver, "mlx5_bond_0", "^=mlx5_1,mlx5_2,mlx5_7,mlx5_8");
    runLabAgain(driver);
    CHECK_THAT(driver.words("labBarWords"), HasText("the symptom is gone"));
    nameCauseIn(driver);
    CHECK_THAT(labStoryIn(driver), HasText("A clean pass") && HasText("Look for this on demo:roce"));
    Q_EMIT driver.find<Article>("labStory").linkChosen(qs("origin/"));
    CHECK(&driver.session() == &own);
    CHECK(driver.shows("jobEditor"));
    driver.click("strip:Lab 1");

    startLabIn(driver, "misspelt-name");
    CHECK_FALSE(driver.shows("strip:Lab 1"));
    driver.click("leaveLabButton");
    driver.settle();
    REQUIRE(&driver.session() == &own);
    CHECK_FALSE(driver.shows("labBar"));
    CHECK(own.assessment() == nodes);
    CHECK(own.jobText() == job);
    CHECK(own.job(JobSource::Plan) == planned);
    CHECK(own.activities().size() == 1);
    driver.turnTo("logs");
    CHECK_THAT(driver.words("logPlace"), HasText("mine.log"));
    own.setActivity(&cancel, std::nullopt);
}

TEST_CASE("a lab comes back after a restart, and after it was left, with its job, actions and causes") {
    Driver driver;
    const std::string file = driver.folder().path("mine.json");
    test::must(saveCluster(test::must(demoCluster("roce")), file));
    driver.open(file);
    startLabIn(driver, "cross-rack-hang");
    driver.click("upgrade-nccl");
    nameCauseIn(driver, false);
    driver.click("labJobButton");
    auto& editor = driver.find<QPlainTextEdit>("jobEditor");
    editor.appendPlainText(qs("# typed just before quitting"));
    const auto isAsLeft = [&driver] {
        REQUIRE(driver.window().workspace().lab());
        CHECK(driver.find<QAbstractButton>("upgrade-nccl").isChecked());
        CHECK(driver.session().jobText().nccl == Version{2, 27, 7});
        CHECK_THAT(driver.session().jobText().text, HasText("just before quitting"));
        CHECK(driver.window().workspace().lab()->sitting().ruledOut.size() == 1);
        CHECK(driver.session().holdsBack());
    };
    driver.restart();
    isAsLeft();
    driver.trigger("leaveLab");
    CHECK(driver.session().source() == qs(file));
    driver.restart();
    CHECK(driver.session().source() == qs(file));
    driver.turnTo("learn");
    CHECK(driver.find<QAbstractButton>("startLab").text() == u"Con&tinue");
    driver.click("startLab");
    driver.settle();
    isAsLeft();

    nameCauseIn(driver);
    driver.willAnswer(QMessageBox::AcceptRole);
    driver.trigger("restartLab");
    CHECK(driver.session().jobText().text == driver.window().workspace().lab()->lab().job);
    CHECK(driver.session().jobText().nccl == Version{2, 20, 5});
    CHECK(driver.session().holdsBack());
}

TEST_CASE("an action changes the lab's nodes, and another cluster opens beside the lab") {
    Driver driver;
    startLabIn(driver, "acs-after-update");
    nameCauseIn(driver);
    CHECK(driver.session().assessment()->verdict->count(Severity::Error) == 1);
    driver.click("acs-off");
    driver.settle();
    CHECK(driver.session().assessment()->verdict->count(Severity::Error) == 0);
    driver.open("demo:roce");
    CHECK_FALSE(driver.shows("labBar"));
    driver.click("strip:Lab 23");
    runLabAgain(driver);
    CHECK_THAT(labStoryIn(driver), HasText("Passed"));
}

TEST_CASE("a lab is passed by concluding that nothing is broken, and its solution is shown on request") {
    Driver driver;
    startLabIn(driver, "sharp-error-line");
    runLabAgain(driver);
    CHECK_THAT(labStoryIn(driver), HasText("Not yet"));
    driver.willAnswer(QMessageBox::AcceptRole);
    driver.click("labSolution");
    CHECK_THAT(labStoryIn(driver), HasText("Conclude that nothing is broken"));
    nameCauseIn(driver);
    runLabAgain(driver);
    CHECK_THAT(labStoryIn(driver), HasText("Passed: nothing was broken") && HasText("a look at the solution"));
}

TEST_CASE("the window's drill is the command line's") {
    Driver driver;
    driver.session().showPage(qs("learn"));
    driver.find<QTabBar>("learnTabs").setCurrentIndex(1);
    driver.find<QLineEdit>("drillSeed").setText(qs("tuesday"));
    for (std::uint64_t number = 1; number <= 5; ++number) {
        const learn::DrillQuestion question = test::must(learn::drillQuestion("tuesday", "", number));
        if (question.options.empty())
            driver.type("drillAnswer", qs("999"));
        else
            for (const std::string& option : question.answer)
                driver.find<QAbstractButton>(("option-" + option).c_str()).click();
        driver.click("drillGo");
        CHECK(driver.words("drillOutcome").starts_with(question.options.empty() ? "No." : "Right"));
        driver.photograph(("learn-drill-" + question.topic).c_str());
        driver.click("drillGo");
    }
    CHECK(hasText(driver.words("drillScore"), "4 of 5 right"));
}

TEST_CASE("the drill on UCX names its release, and takes the predictor's answer") {
    Driver driver;
    driver.session().showPage(qs("learn"));
    driver.find<QTabBar>("learnTabs").setCurrentIndex(1);
    driver.choose("drillTopic", qs("What UCX does"));
    driver.find<QLineEdit>("drillSeed").setText(qs("tuesday"));
    const learn::DrillQuestion question = test::must(learn::drillQuestion("tuesday", "ucx", 1));
    CHECK_THAT(wordsOnScreen(driver), HasText("# UCX 1."));
    driver.find<QAbstractButton>(("option-" + question.answer.front()).c_str()).click();
    driver.click("drillGo");
    CHECK(driver.words("drillOutcome").starts_with("Right"));
    driver.photograph("learn-drill-ucx");
}

TEST_CASE("the labs on UCX show its choices once the cause is named, and are passed") {
    Driver driver;
    for (const auto& [id, line] : {std::pair{"ucx-gid-index", "export UCX_IB_GID_INDEX=3"},
                                   {"ucx-across-racks", "export UCX_IB_ROCE_LOCAL_SUBNET=y"}}) {
        startLabIn(driver, id);
        nameCauseIn(driver);
        driver.click("labJobButton");
        driver.settle();
        CHECK_THAT(wordsOnScreen(driver), HasText("(assumed) there"));
        driver.photograph(("learn-" + std::string(id)).c_str());
        editLabJob(driver, line, "");
        runLabAgain(driver);
        driver.click("labStep2");
        CHECK_THAT(labStoryIn(driver), HasText("A clean pass"));
    }
}

TEST_CASE("the lab on a cache over TCP shows its second fault once the first is gone, and is passed") {
    Driver driver;
    startLabIn(driver, "slow-first-token");
    driver.photograph("learn-cache-lab");
    nameCauseIn(driver);
    driver.click("labJobButton");
    driver.settle();
    editLabJob(driver, R"(- {name: MC_FORCE_TCP, value: "0"})", "");
    CHECK_THAT(wordsOnScreen(driver), HasText("which Mooncake will not find"));
    driver.photograph("learn-cache-job");
    editLabJob(driver, "- {name: MC_TE_FILTERS, value: ibp}", "");
    runLabAgain(driver);
    driver.click("labStep2");
    CHECK_THAT(labStoryIn(driver), HasText("A clean pass"));
}

TEST_CASE("a lesson counts as read once its reader says so or goes on to practise it") {
    Driver driver;
    driver.session().showPage(qs("learn"));
    driver.settle();
    driver.find<QTabBar>("learnTabs").setCurrentIndex(2);
    for (const int row : {0, 2, 3, 4, 1}) {
        driver.clickCell("lessons", row, 0);
        driver.settle();
        driver.photograph(("learn-lesson-" + std::to_string(row)).c_str());
    }
    CHECK(driver.words("headline") == "0 of 5 lessons read.");
    driver.find<QAbstractButton>("lessonLab").click();
    CHECK(labStoryIn(driver).starts_with("Fine in one rack"));
    driver.find<QTabBar>("learnTabs").setCurrentIndex(2);
    driver.clickCell("lessons", 0, 0);
    driver.find<QAbstractButton>("lessonRead").click();
    CHECK(test::must(learn::loadProgress(learn::progressPath())).lessonsRead == Names{"gids", "rails"});
}

TEST_CASE("the Learn page names a damaged progress file and a teacher's mistake, and overwrites nothing") {
    Driver driver;
    const std::string progress = learn::progressPath();
    std::filesystem::create_directories(std::filesystem::path(progress).parent_path());
    test::must(writeRecord(progress, "{\"format\": "));
    const test::TemporaryFolder labs;
    labs.write("ours.yaml", "title: Ours\nsymptoms: Slow\n");
    dynamic_cast<LearnPage&>(*driver.window().findChild<QWidget*>(qs("learn"))).addLabFolder(qs(labs.path("")));
    driver.settle();
    startLabIn(driver, "silent-tcp");
    CHECK(hasText(driver.words("learnProblems"), "progress.json:1: the progress file is damaged"));
    CHECK(hasText(driver.words("learnProblems"), "ours.yaml:2: unknown key"));
    CHECK(test::fileText(progress) == "{\"format\": ");
    driver.photograph("learn-problems");

    driver.willAnswer(QMessageBox::AcceptRole);
    driver.trigger("resetProgress");
    CHECK(test::fileText(progress + ".old") == "{\"format\": ");
    CHECK_FALSE(hasText(driver.words("learnProblems"), "damaged"));
}

} // namespace weft::ui
