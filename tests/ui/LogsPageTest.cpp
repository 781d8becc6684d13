#include "Driver.h"
#include "support/TestOutputs.h"

#include <QApplication>
#include <QClipboard>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTabBar>
#include <QTableView>
#include <QTextBlock>
#include <QTextBrowser>
#include <QUrl>

namespace weft::ui {
namespace {

// Four nodes of the demo `roce`, of which the third has no libibverbs.
std::string logWithOddNode(const Cluster& cluster) {
    std::string text;
    for (int rank = 0; rank < 4; ++rank) {
        const bool isOdd = rank == 2;
        const auto say = [&](const std::string& message) {
            text += fmt::format("{}: {}:41:41 [0] {}\n", rank, cluster.nodes[static_cast<std::size_t>(rank)].jobName(),
                                message);
        };
        say("NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1");
        say(fmt::format("NCCL INFO Bootstrap: Using eno1np0:10.0.0.{}<0>", 11 + rank));
        say("NCCL INFO NCCL version 2.27.7+cuda12.9");
        say("NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_1,mlx5_2,mlx5_3");
        say("NCCL INFO NET/Plugin: Could not find: libnccl-net.so.");
        say(isOdd ? "NCCL INFO Failed to open libibverbs.so[.1]"
                  : "NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_1:1/RoCE [2]mlx5_2:1/RoCE [3]mlx5_3:1/RoCE "
                    "[RO]; OOB eno1np0:10.0.0.1<0>");
        say(isOdd ? "NCCL INFO Using network Socket" : "NCCL INFO Using network IB");
        say(fmt::format("NCCL INFO comm 0x1 rank {} nranks 4 cudaDev 0 busId 1b000 commId 0x9 - Init START", rank));
        say("NCCL INFO Using non-device net plugin version 0");
    }
    return text;
}

std::string lineInView(Driver& user) {
    user.settle();
    return user.find<QPlainTextEdit>("logLines").textCursor().block().text().toStdString();
}

std::string causesShown(Driver& user) {
    user.settle();
    return user.find<QTextBrowser>("logCauses").toPlainText().toStdString();
}

void followCauseLink(Driver& user, const char* target) {
    Q_EMIT user.find<QTextBrowser>("logCauses").anchorClicked(QUrl(QString::fromUtf8(target)));
}

} // namespace

TEST_CASE("lines that were not understood are listed, and lead to their place") {
    Driver user("demo:roce");
    const std::string text =
        replaceAll(replaceAll(logWithOddNode(test::demo("roce")), "Socket", "IB"), "START", "COMPLETE");
    user.drop(
        {user.folder().write("slurm-8.out", text + "step 10 loss 2.87\n2: ERROR shard 7 has no quorum\n"
                                                   "3: ERROR shard 9 has no quorum\ncheckpoint upload failed\n")});
    CHECK(hasText(lineInView(user), "shard 7 has no quorum"));
    const auto& parts = user.find<QTableView>("logNotUnderstood");
    CHECK(parts.isVisible());
    CHECK(parts.model()->rowCount() == 2);
    user.photograph("logs-not-understood");
}

TEST_CASE("a dropped log leads with its first cause, and each click leads to lines") {
    Driver user("demo:roce");
    const Cluster cluster = test::demo("roce");
    user.session().showPage(QStringLiteral("logs"));
    user.settle();
    user.photograph("logs-empty");
    user.drop({user.folder().write("slurm-7.out", logWithOddNode(cluster))});

    CHECK(causesShown(user).starts_with("Error: libibverbs could not be loaded"));
    CHECK_FALSE(hasText(causesShown(user), "went over TCP"));
    CHECK(hasText(lineInView(user), "Failed to open libibverbs"));
    user.photograph("logs-cause");
    followCauseLink(user, "fold/0");
    CHECK(hasText(causesShown(user), "went over TCP"));
    followCauseLink(user, "lines/0/0");
    CHECK(hasText(lineInView(user), "Using network Socket"));
    user.photograph("logs-unfolded");

    user.find<QTabBar>("logTabs").setCurrentIndex(1);
    const Names ranks = user.rows("logRanks");
    REQUIRE(ranks.size() == 2);
    CHECK(hasText(ranks.front(), cluster.nodes[2].jobName()));
    user.clickCell("logRanks", 1, 0);
    CHECK(hasText(lineInView(user), cluster.nodes[0].jobName()));
    user.photograph("logs-ranks");

    user.find<QTabBar>("logTabs").setCurrentIndex(2);
    CHECK(hasText(join(user.rows("logPrediction"), "\n"), "network | IB | Socket"));
    user.photograph("logs-prediction");
    applyScheme(Scheme::Dark);
    user.photograph("logs-dark");
    applyScheme(Scheme::Light);
    user.choose("logContext", QStringLiteral("Nothing"));
    user.settle();
    CHECK(user.rows("logPrediction").empty());

    user.find<QTabBar>("logTabs").setCurrentIndex(4);
    user.clickCell("logNormal", 0, 0);
    CHECK(hasText(lineInView(user), "non-device net plugin"));
    user.photograph("logs-normal");
}

TEST_CASE("pasted results are plotted, and a pasted log that says nothing is not called good") {
    Driver user("demo:roce");
    const Cluster cluster = test::demo("roce");
    QApplication::clipboard()->setText(
        qs(test::allReduceOutput({{cluster.nodes[0].jobName(), cluster.nodes[1].jobName()}, 4, 95})));
    user.trigger("pasteLog");
    user.settle();
    CHECK(user.shows("logPlot"));
    CHECK(user.rows("logResults").size() == 1);
    CHECK(user.session().results().pasted.size() == 1);
    user.photograph("logs-bandwidth");
    user.willChooseFile(user.folder().path("plot.svg"));
    user.trigger("savePlot");
    CHECK(hasText(test::fileText(user.folder().path("plot.svg")), "<svg"));

    QApplication::clipboard()->setText(QStringLiteral("step 10 | loss 2.87\n"));
    user.trigger("pasteLog");
    CHECK(hasText(causesShown(user), "shows too little"));
    CHECK(user.session().results().pasted.empty());
    user.trigger("closeLogs");
    CHECK_FALSE(user.shows("logCauses"));
}

TEST_CASE("the table of results fits beside the plot, however long its hosts' names") {
    Driver user;
    Names files;
    for (const std::string pool : {"first", "second"})
        files.push_back(user.folder().write(
            "all-reduce-on-the-" + pool + "-pool.txt",
            test::allReduceOutput(
                {{pool + "-pool-h100-sxm-7f9c6d5b4-abcde", pool + "-pool-h100-sxm-7f9c6d5b4-vwxyz"}, 8, 360})));
    user.drop(files);
    user.photograph("logs-long-names");
    CHECK(user.find<QTableView>("logResults").horizontalScrollBar()->maximum() == 0);
}

TEST_CASE("a growing log is read again, and its diagnosis copied") {
    Driver user;
    user.drop({user.folder().write("job.log", "gpu01:41:41 [0] NCCL INFO Using network IB\n")});
    CHECK(hasText(causesShown(user), "shows too little"));
    user.folder().write("job.log", logWithOddNode(test::demo("roce")));
    user.trigger("reloadLogs");
    user.trigger("copyDiagnosis");
    CHECK(QApplication::clipboard()->text().startsWith(u"First cause: libibverbs could not be loaded"));
}

TEST_CASE("a log that cannot be read leaves the open one in place") {
    Driver user;
    user.session().openLogs({qs(user.folder().write("job.log", logWithOddNode(test::demo("roce"))))});
    user.settle();
    user.session().openLogs({qs(user.folder().path("absent.log"))});
    CHECK(causesShown(user).starts_with("Error: libibverbs could not be loaded"));
}

} // namespace weft::ui
