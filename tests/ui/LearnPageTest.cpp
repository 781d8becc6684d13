#include "Driver.h"

#include "base/Files.h"
#include "learn/ProgressStore.h"
#include "ui/learn/LearnPage.h"

#include <QAbstractButton>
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

void handInLab(Driver& driver, const char* button = "gradeLabButton") {
    driver.click(button);
    driver.settle();
}

} // namespace

TEST_CASE("a lab is investigated, mended and graded on the ordinary pages") {
    Driver driver;
    driver.session().showPage(qs("learn"));
    driver.settle();
    driver.photograph("learn-start");
    startLabIn(driver, "cross-rack-hang");
    CHECK(driver.session().title() == u"lab:cross-rack-hang");
    CHECK_FALSE(driver.session().isUnsaved());
    CHECK_FALSE(driver.shows("labBar"));

    driver.click("labJobButton");
    driver.settle();
    CHECK(driver.session().jobText().nccl == Version{2, 20, 5});
    driver.click("labHintButton");
    CHECK(hasText(driver.words("labBarWords"), "crosses a router"));
    editLabJob(driver, "NCCL_IB_TC", "NCCL_IB_GID_INDEX=1\nexport NCCL_IB_TC");
    handInLab(driver);
    CHECK(hasText(driver.words("labBarWords"), "link-local"));
    driver.photograph("learn-bar");
    driver.click("backToLabButton");
    CHECK(hasText(labStoryIn(driver), "Still there"));
    CHECK_FALSE(hasText(labStoryIn(driver), "What lay behind it"));
    driver.photograph("learn-near-miss");

    driver.click("labJobButton");
    editLabJob(driver, "INDEX=1", "INDEX=3");
    CHECK(hasText(driver.words("labBarWords"), "changed since it was graded"));
    handInLab(driver);
    driver.click("backToLabButton");
    CHECK(hasText(labStoryIn(driver), "What lay behind it"));
    CHECK(driver.words("headline").starts_with("1 of "));
    driver.photograph("learn-passed");
    CHECK(test::must(learn::loadProgress(learn::progressPath())).of("cross-rack-hang") ==
          learn::LabRecord{true, true, 2, 1});
}

TEST_CASE("the next lab starts unasked, and leaving brings the learner's own cluster back") {
    Driver driver("demo:roce");
    startLabIn(driver, "cross-rack-hang");
    driver.click("labJobButton");
    editLabJob(driver, "export NCCL_IB_TC", "export NCCL_IB_GID_INDEX=3\nexport NCCL_IB_TC");
    handInLab(driver);
    startLabIn(driver, "silent-tcp");
    driver.trigger("leaveLab");
    CHECK(driver.session().source() == u"demo:roce");
}

TEST_CASE("an action that upgrades NCCL reaches the Check page, and keeps the learner's edits") {
    Driver driver;
    startLabIn(driver, "cross-rack-hang");
    driver.click("labJobButton");
    editLabJob(driver, "INFO", "WARN");
    driver.click("backToLabButton");
    driver.click("upgrade-nccl");
    driver.settle();
    CHECK(driver.session().jobText().nccl == Version{2, 27, 7});
    CHECK(hasText(driver.session().jobText().text, "WARN"));
    handInLab(driver);
    CHECK(hasText(labStoryIn(driver), "Passed"));
}

TEST_CASE("an action changes the nodes in the window, and other nodes end the lab") {
    Driver driver;
    startLabIn(driver, "acs-after-update");
    CHECK(driver.session().assessment()->verdict->count(Severity::Error) == 1);
    driver.click("acs-off");
    driver.settle();
    CHECK(driver.session().assessment()->verdict->count(Severity::Error) == 0);
    handInLab(driver);
    CHECK(hasText(labStoryIn(driver), "Passed"));

    driver.click("labNodesButton");
    CHECK(driver.shows("labBar"));
    driver.open("demo:roce");
    driver.settle();
    CHECK_FALSE(driver.shows("labBar"));
}

TEST_CASE("a lab is passed by concluding that nothing is broken, and its solution is shown on request") {
    Driver driver;
    startLabIn(driver, "sharp-error-line");
    handInLab(driver);
    CHECK(hasText(labStoryIn(driver), "Not yet"));
    driver.willAnswer(QMessageBox::AcceptRole);
    driver.click("labSolution");
    CHECK(hasText(labStoryIn(driver), "Conclude that nothing is broken"));
    handInLab(driver, "nothingBrokenButton");
    CHECK(hasText(labStoryIn(driver), "Passed: nothing was broken"));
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

TEST_CASE("a lesson is remembered as read, and leads to a lab") {
    Driver driver;
    driver.session().showPage(qs("learn"));
    driver.settle();
    driver.find<QTabBar>("learnTabs").setCurrentIndex(2);
    for (const int row : {0, 2, 3, 4, 1}) {
        driver.clickCell("lessons", row, 0);
        driver.settle();
        driver.photograph(("learn-lesson-" + std::to_string(row)).c_str());
    }
    CHECK(test::must(learn::loadProgress(learn::progressPath())).lessonsRead.size() == 5);
    driver.find<QAbstractButton>("lessonLab").click();
    CHECK(labStoryIn(driver).starts_with("Fine in one rack"));
}

TEST_CASE("the Learn page names a damaged progress file and a teacher's mistake, and overwrites nothing") {
    Driver driver;
    const std::string progress = learn::progressPath();
    std::filesystem::create_directories(std::filesystem::path(progress).parent_path());
    test::must(writeRecord(progress, "{\"format\": "));
    const test::TemporaryFolder labs;
    labs.write("ours.yaml", "title: Ours\nsymptoms: Slow\n");
    dynamic_cast<LearnPage&>(*driver.window().findChild<QWidget*>(qs("learn"))).addLabFolder(qs(labs.path("")));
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
