#include "Driver.h"
#include "ui/widgets/CodeEditor.h"

#include <QComboBox>
#include <QKeySequence>
#include <QMessageBox>
#include <QTest>
#include <QTextBrowser>
#include <QTextEdit>

namespace weft::ui {
namespace {

Names underlined(Driver& user) {
    user.settle();
    Names spans;
    for (const QTextEdit::ExtraSelection& span : user.find<CodeEditor>("jobEditor").extraSelections())
        if (span.cursor.hasSelection())
            spans.push_back(span.cursor.selectedText().toStdString());
    return spans;
}

std::string findingsShown(Driver& user) {
    user.settle();
    return join(user.rows("findingsList"), "\n");
}

} // namespace

TEST_CASE("findings appear on their lines as the user types, beside NCCL's choices") {
    Driver user("demo:dgx-roce");
    user.turnTo("check");
    user.photograph("check-empty");
    user.type("jobEditor", qs("export NCCL_IB_DISABLE=1\n"));
    CHECK_FALSE(underlined(user).empty());
    CHECK(user.find<QTextBrowser>("ncclChoices").toPlainText().contains(u"NET/Socket"));
    user.type("jobEditor", qs("export NCCL_IB_DISABLE=0\n"));
    user.settle();
    CHECK(user.find<QTextBrowser>("ncclChoices").toPlainText().contains(u"NET/IB"));
    CHECK_THAT(findingsShown(user), !HasText("not routable") && !HasText("link-local"));
    user.choose("checkNccl", qs("2.18"));
    CHECK(user.find<QTextBrowser>("ncclChoices").toPlainText().contains(u"index 0"));
    CHECK_THAT(user.words("headline"), HasText("error"));
}

TEST_CASE("UCX's choices follow its release, and its findings what it carries") {
    Driver user("demo:infiniband");
    user.turnTo("check");
    user.type("jobEditor", qs("export UCX_NET_DEVICES=mlx5_0,eno1\n"));
    user.settle();
    const auto choices = [&user] { return user.find<QTextBrowser>("ncclChoices").toPlainText().toStdString(); };
    CHECK_THAT(choices(), HasText("(assumed)") && HasText("mlx5_0:1"));
    user.choose("checkUcx", qs("1.18"));
    user.choose("ucxCarries", qs("GPU memory"));
    CHECK_THAT(choices(), HasText("UCX 1.18") && HasText("only from UCX 1.21"));
    CHECK_THAT(user.words("headline"), HasText("error"));
    user.photograph("check-ucx");
    user.turnTo("node");
    user.find<QComboBox>("settingsChoice").setCurrentIndex(1);
    user.settle();
    CHECK_THAT(user.rows("nicTable").front(), HasText("not opened"));
    user.photograph("node-ucx");
}

TEST_CASE("without a cluster, what could not be checked is listed") {
    Driver user;
    user.click("checkCard");
    user.type("jobEditor", qs("export NCCL_IB_HCA==mlx5_0\n"));
    CHECK_THAT(findingsShown(user), HasText("not checked"));
    const std::string alone = findingsShown(user);
    user.choose("against", qs("coreweave-ib"));
    CHECK(findingsShown(user) != alone);
    user.photograph("check-alone");
}

TEST_CASE("a server's traffic stands above what the libraries choose") {
    Driver user("demo:infiniband");
    user.turnTo("check");
    user.type("jobEditor", qs("#!/bin/bash\nvllm serve model -tp 8\n"));
    CHECK_THAT(findingsShown(user), !HasText("mlx5_1"));
    CHECK(user.find<QTextBrowser>("ncclChoices").toPlainText().contains(u"collectives over NCCL within a node"));
}

TEST_CASE("what was not understood is listed and marked, and the job is not called good") {
    Driver user("demo:infiniband");
    user.turnTo("check");
    user.type("jobEditor",
              qs("#!/bin/bash\nsome-tool submit --runtime-env-json '{\"env_vars\": {\"NCCL_NET\": \"Socket\"}}' \\\n"
                 "    -- python3 train.py\n"));
    CHECK_THAT(findingsShown(user), HasText("not understood: ") && HasText("NCCL_NET") && HasText("line 2"));
    CHECK(contains(underlined(user), "NCCL_NET"));
    CHECK_THAT(user.words("headline"), HasText("not understood") && !HasText("No findings"));
    user.photograph("check-not-understood");
}

TEST_CASE("a fix is previewed, and changes only its span of the file") {
    const std::string start = GENERATE(as<std::string>(), "# café\nA='é\xC2\xA0'; export ",
                                       "\xEF\xBB\xBF"
                                       "export ");
    const std::string end = "=INFO # keep\n";
    Driver user;
    const std::string path = user.folder().write("job.sh", start + "NCCL_DEBGU" + end);
    user.drop({path});
    CHECK(contains(underlined(user), "NCCL_DEBGU"));
    user.click("fixJobButton");
    CHECK(user.find<QTextBrowser>("fixDiff").toPlainText().contains(u"NCCL_DEBUG=INFO # keep"));
    user.photograph("fix");
    user.click("applyFixes");
    CHECK_FALSE(contains(underlined(user), "NCCL_DEBGU"));
    CHECK_THAT(test::fileText(path), HasText("NCCL_DEBGU"));
    user.press(QKeySequence::Save);
    CHECK(test::fileText(path) == start + "NCCL_DEBUG" + end);
}

TEST_CASE("CRLF line ends survive an edit, and a file changed elsewhere is not overwritten unasked") {
    Driver user;
    const std::string path = user.folder().write("job.env", "NCCL_DEBUG=WARN\r\n");
    user.drop({path});
    QTest::keyClicks(&user.find("jobEditor"), qs("#"));
    user.folder().write("job.env", "theirs\n");
    user.willAnswer(QMessageBox::RejectRole);
    user.press(QKeySequence::Save);
    CHECK(test::fileText(path) == "theirs\n");
    user.willAnswer(QMessageBox::AcceptRole);
    user.press(QKeySequence::Save);
    CHECK(test::fileText(path) == "#NCCL_DEBUG=WARN\r\n");
}

TEST_CASE("F1 explains the variable under the cursor") {
    Driver user;
    user.click("checkCard");
    user.type("jobEditor", qs("export NCCL_IB_TC=106"));
    user.press(Qt::Key_F1);
    CHECK(user.find<QTextBrowser>("explanation").toPlainText().startsWith(u"NCCL_IB_TC"));
    user.photograph("explain-variable");
}

TEST_CASE("a broken manifest and a binary file are refused with their cause") {
    Driver user;
    user.drop({user.folder().write("pod.yaml", "apiVersion: v1\nkind: Pod\nspec: [\n")});
    CHECK(user.words("headline") == "The job cannot be read.");
    user.drop({user.folder().write("a.out", std::string("\177ELF\0\0", 6))});
    CHECK_THAT(user.words("bannerText"), HasText("a.out"));
}

} // namespace weft::ui
