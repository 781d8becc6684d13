#include "Driver.h"
#include "base/Files.h"
#include "tasks/Keep.h"

#include <QAction>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>

#include <filesystem>
#include <fstream>

namespace weft::ui {
namespace {

// Stand-ins for Slurm's commands, whose one job is in the state that the test gives it.
class PlayedSlurm {
public:
    explicit PlayedSlurm(Driver& user) : m_folder(user.folder().path("slurm")), m_path(qgetenv("PATH")) {
        std::filesystem::create_directory(m_folder);
        install("sbatch", "cat >submitted; echo 4711");
        install("scontrol", "echo JobId=4711; cat state; echo StdOut=$PWD/out");
        install("scancel", "echo JobState=CANCELLED >state");
        put("state", "JobState=PENDING Reason=Resources\n");
        qputenv("PATH", QByteArray::fromStdString(m_folder) + ':' + m_path);
    }
    ~PlayedSlurm() { qputenv("PATH", m_path); }

    void put(const std::string& name, const std::string& text) const {
        std::ofstream(m_folder + "/new") << text;
        std::filesystem::rename(m_folder + "/new", m_folder + "/" + name);
    }
    std::string submitted() const { return readFile(m_folder + "/submitted", mebibyte).value_or(""); }

private:
    void install(const std::string& name, const std::string& script) const {
        put(name, "#!/bin/sh\ncd \"${0%/*}\"\n" + script + "\n");
        std::filesystem::permissions(m_folder + "/" + name, std::filesystem::perms::owner_all);
    }

    std::string m_folder;
    QByteArray m_path;
};

void awaitRunState(Driver& user, const char* words) {
    user.waitUntil([&] { return user.shows("runState") && hasText(user.words("runState"), words); });
}

std::pair<Mark, std::string> stageOnShow(Driver& user, const char* title) {
    const auto found = user.find<QListWidget>("runStages").findItems(qs(title), Qt::MatchExactly);
    REQUIRE(found.size() == 1);
    return {static_cast<Mark>(found.front()->data(Qt::UserRole).toInt()),
            found.front()->data(Qt::AccessibleDescriptionRole).toString().toStdString()};
}

TEST_CASE("a planned job is run, outlives the window, and counts against the node that it blames") {
    Driver user;
    const PlayedSlurm slurm(user);
    const Cluster cluster = openCluster("demo:roce")->cluster;
    const std::string node = cluster.nodes[1].jobName();
    REQUIRE(adoptInto(*SavedCluster::named("lab"), cluster));
    user.open("@lab");
    user.turnTo("plan");
    user.settle();
    user.photograph("runs-plan");
    user.trigger("runPlan");
    CHECK(hasText(user.words("runCommand"), "sbatch"));
    CHECK(slurm.submitted().empty());
    user.photograph("runs-ask");
    user.click("submitJob");
    awaitRunState(user, "the nodes are busy");
    CHECK(hasText(slurm.submitted(), "#SBATCH --nodes=4"));

    CHECK(stageOnShow(user, "Queue").second == "waiting");

    const std::string started = "weft preflight: " + cluster.nodes[0].jobName() + ": ok, no plugin needed\n" +
                                "weft preflight: " + node + ": ok, no plugin needed\n" + node +
                                ":41:41 [0] NCCL INFO Using network IB\n";
    slurm.put("out", started);
    slurm.put("state", "JobState=RUNNING NodeList=" + cluster.nodes[0].jobName() + "," + node + "\n");
    user.restart();
    user.turnTo("logs");
    user.waitUntil([&] { return user.find<QPlainTextEdit>("runTail").toPlainText().contains(qs("Using network")); });
    CHECK(hasText(user.words("activityText"), "Job 4711 runs on"));
    user.waitUntil([&] { return stageOnShow(user, "Preflight").second == "2 of 2 passed"; });
    CHECK(stageOnShow(user, "Queue").first == Mark::Good);
    user.photograph("runs-live");

    slurm.put("out", started + node +
                         ":41:42 [0] net_ib.cc:1 NCCL WARN NET/IB : mlx5_1:1 Got async error event: port error\n"
                         "srun: error: " +
                         node + ": task 4: Exited with exit code 1\n");
    slurm.put("state", "JobState=FAILED ExitCode=1:0\n");
    awaitRunState(user, "First cause: a port went down");
    user.waitUntil([&] { return user.session().assessment()->count(Level::Error) == 1; });
    user.settle();
    CHECK(user.shows("logCauses"));
    CHECK(user.session().activities().empty());
    CHECK(stageOnShow(user, "Network").first == Mark::Error);
    CHECK(stageOnShow(user, "Ranks").first != Mark::Good);
    user.photograph("runs-verdict");
    user.click("sendToRepairButton");
    CHECK(user.shows("repair"));
}

TEST_CASE("a node that a log points to goes to Repair once the user agrees") {
    Driver user;
    const Cluster cluster = openCluster("demo:roce")->cluster;
    REQUIRE(adoptInto(*SavedCluster::named("lab"), cluster));
    user.open("@lab");
    user.session().openLogText({qs("kern.log"), "Jan  5 10:00:00 " + cluster.nodes[2].jobName() +
                                                    " kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=7\n"});
    user.settle();
    CHECK(stageOnShow(user, "Ranks") == std::pair(Mark::Error, "on " + cluster.nodes[2].jobName()));
    CHECK_FALSE(user.shows("fixInCheckButton"));
    user.willAnswer(QMessageBox::RejectRole);
    user.click("sendToRepairButton");
    user.settle();
    CHECK(user.session().assessment()->count(Level::Error) == 0);
    user.willAnswer(QMessageBox::AcceptRole);
    user.click("sendToRepairButton");
    user.settle();
    CHECK(user.session().assessment()->count(Level::Error) == 1);
    CHECK(user.session().node() == cluster.nodes[2].name);
    CHECK(user.shows("repair"));
    user.photograph("runs-repair");
}

TEST_CASE("the fix for a run's first cause is offered on its own job") {
    Driver user("demo:roce");
    const PlayedSlurm slurm(user);
    const std::string head = "#!/bin/bash\n#SBATCH --nodes=2\n";
    user.session().checkText({qs("train.sbatch"), head + "export NCCL_IB_DISABLE=1\nsrun python train.py\n"});
    user.turnTo("check");
    user.settle();
    user.trigger("runJob");
    user.click("submitJob");
    awaitRunState(user, "the nodes are busy");
    user.session().checkText({qs("other.sbatch"), head + "srun true\n"});
    std::string output;
    for (const Node& node : user.session().assessment()->cluster.nodes)
        for (const char* message : {"NCCL_IB_DISABLE set by environment to 1.", "Using network Socket"})
            output += node.jobName() + ":41:41 [0] NCCL INFO " + message + "\n";
    slurm.put("out", output);
    slurm.put("state", "JobState=COMPLETED ExitCode=0:0 NodeList=gpu[01-04]\n");
    awaitRunState(user, "turned RDMA off");
    user.settle();
    CHECK(stageOnShow(user, "Network").second == "TCP");
    CHECK(stageOnShow(user, "Network").first >= Mark::Warning);
    user.photograph("runs-fix");
    user.click("fixInCheckButton");
    user.click("applyFixes");
    const std::string fixed = user.find<QPlainTextEdit>("jobEditor").toPlainText().toStdString();
    CHECK(hasText(fixed, "train.py"));
    CHECK_FALSE(hasText(fixed, "NCCL_IB_DISABLE=1"));
}

TEST_CASE("a checked job is cancelled only when the user says so") {
    Driver user("demo:roce");
    const PlayedSlurm slurm(user);
    user.session().checkText({qs("train.sbatch"), "#!/bin/bash\n#SBATCH --nodes=2\nsrun python train.py\n"});
    user.turnTo("check");
    user.settle();
    user.photograph("runs-check");
    user.trigger("runJob");
    user.click("submitJob");
    awaitRunState(user, "the nodes are busy");
    user.willAnswer(QMessageBox::RejectRole);
    user.trigger("cancelJob");
    CHECK(user.session().activities().size() == 1);
    user.willAnswer(QMessageBox::AcceptRole);
    user.trigger("cancelJob");
    awaitRunState(user, "was cancelled before it started");
}

TEST_CASE("a run is checked for the release that the Check page has chosen") {
    const auto [release, offer] =
        GENERATE(table<const char*, const char*>({{"2.18", "Submit anyway"}, {"2.27", "Submit"}}));
    Driver user("demo:dgx-roce");
    user.session().checkText({qs("train.sbatch"), "#!/bin/bash\n#SBATCH --nodes=2\nsrun python train.py\n"});
    user.turnTo("check");
    user.settle();
    user.choose("checkNccl", qs(release));
    user.settle();
    user.trigger("runJob");
    user.settle();
    CHECK(user.find<QPushButton>("submitJob").text() == qs(offer));
    user.click("cancel");
}

TEST_CASE("a lab offers no run") {
    Driver user;
    user.session().openLab(qs("silent-tcp"));
    user.settle();
    user.click("startLab");
    user.settle();
    for (const char* name : {"runPlan", "runJob"})
        CHECK_FALSE(user.session().parent()->findChild<QAction*>(qs(name))->isVisible());
}

} // namespace
} // namespace weft::ui
