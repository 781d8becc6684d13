#include "Driver.h"

#include <QAction>
#include <QCheckBox>
#include <QLineEdit>
#include <QListWidget>
#include <QProcess>
#include <QTabBar>

// test_window.py starts Slurm, Kubernetes or a bastion, and runs these beside them.
namespace weft::ui {
namespace {

enum ConnectTab { SshTab, SlurmTab, KubernetesTab };

void openConnectTab(Driver& user, ConnectTab tab) {
    user.trigger("connect");
    user.find<QTabBar>("ways").setCurrentIndex(tab);
}

QString slurmSays(const char* command) {
    QProcess process;
    process.startCommand(qs(command));
    REQUIRE(process.waitForFinished());
    REQUIRE(process.exitCode() == 0);
    return QString::fromUtf8(process.readAllStandardOutput()).trimmed();
}

void waitForQueue(Driver& user, const char* query, const char* names) {
    user.waitUntil([&] { return slurmSays(query) == qs(names); });
}

Names nodeNames(Driver& user) {
    Names names;
    user.settle();
    REQUIRE(user.session().assessment());
    for (const Node& node : user.session().assessment()->cluster.nodes)
        names.push_back(node.name);
    return names;
}

} // namespace

TEST_CASE("Slurm is asked only after the request has been shown", "[.slurm]") {
    Driver user;
    const QString before = slurmSays("squeue -h -t all -o %i");
    openConnectTab(user, SlurmTab);
    user.type("partition", qs("gpu"));
    user.click("more");
    user.type("time", qs("3"));
    user.photograph("slurm-connect");
    user.click("start");
    CHECK_THAT(user.words("request"), HasText("srun") && HasText("--partition=gpu --time=3"));
    user.photograph("slurm-allocation");
    user.click("cancel");
    user.settle();
    user.photograph("slurm-declined");
    CHECK_THAT(user.words("bannerText"), HasText("cancelled"));
    CHECK_FALSE(user.session().assessment());
    CHECK(slurmSays("squeue -h -t all -o %i") == before);

    user.trigger("connect");
    CHECK(user.find<QLineEdit>("partition").text() == u"gpu");
    user.click("start");
    user.click("submit");
    CHECK(nodeNames(user) == Names{"n1", "n2"});
    CHECK(user.session().assessment()->cluster.nodes.front().seen.in == Place::Slurm);
    user.photograph("slurm-probed");
}

TEST_CASE("Slurm's partitions are offered once it is asked", "[.slurm]") {
    Driver user;
    user.trigger("connect");
    const auto& found = user.find<QListWidget>("found");
    CHECK(found.findItems(qs("gpu"), Qt::MatchExactly).isEmpty());
    user.click("askToList");
    user.settle();
    user.clickCell("found", 0, 0);
    CHECK_THAT(user.words("connectStatus"), HasText("--via slurm --partition gpu -o @gpu"));
    user.photograph("slurm-found");
    user.clickCell("found", 1, 0);
    CHECK_THAT(user.words("connectStatus"), HasText("probe 'n[1-2]' -o @gpu"));
}

TEST_CASE("the wait in the queue is shown, and Cancel leaves the queue", "[.slurm]") {
    Driver user;
    waitForQueue(user, "squeue -h -o %j", "");
    slurmSays("sbatch -J other -N2 --exclusive -o /dev/null --wrap \"sleep 300\"");
    waitForQueue(user, "squeue -h -t RUNNING -o %j", "other");
    const auto queueUp = [&user] {
        openConnectTab(user, SlurmTab);
        user.type("hosts", qs("n[1-2]"));
        user.click("start");
        user.click("submit");
        user.waitUntil([&] { return hasText(user.words("activityText"), "queue"); });
    };
    queueUp();
    user.photograph("slurm-queue");
    user.click("cancelProbeButton");
    user.settle();
    CHECK_THAT(user.words("bannerText"), HasText("cancelled"));
    waitForQueue(user, "squeue -h -o %j", "other");

    queueUp();
    slurmSays("scancel --name other");
    CHECK(nodeNames(user) == Names{"n1", "n2"});
}

TEST_CASE("a drained node is a row, and Retry takes it once it is back", "[.slurm]") {
    Driver user;
    slurmSays("scontrol update NodeName=n2 State=DRAIN Reason=test");
    openConnectTab(user, SlurmTab);
    user.type("hosts", qs("n[1-2]"));
    user.click("start");
    user.click("submit");
    CHECK(nodeNames(user) == Names{"n1"});
    user.showRails();
    CHECK_THAT(user.rows("railMatrix").front(), HasText("n2") && HasText("drain"));
    slurmSays("scontrol update NodeName=n2 State=RESUME");
    waitForQueue(user, "sinfo -h -n n2 -o %T", "idle");
    user.window().workspace().findChild<QAction*>(qs("retry"))->trigger();
    CHECK_THAT(user.words("request"), HasText("n2") && !HasText("n1"));
    user.click("submit");
    CHECK(nodeNames(user) == Names{"n1", "n2"});
    CHECK(user.session().assessment()->cluster.unreachable.empty());
}

TEST_CASE("a job's view is set beside the host's", "[.slurm]") {
    Driver user;
    user.session().open(qEnvironmentVariable("LAB_HOSTS"));
    user.settle();
    const AssessmentPtr hosts = user.session().assessment();
    user.trigger("compareWithJob");
    CHECK(user.find<QLineEdit>("hosts").text() == u"n1");
    user.photograph("job-view-connect");
    user.click("start");
    user.click("submit");
    user.settle();
    CHECK_THAT(join(user.rows("changes"), "\n"), HasText("n1 | memlock limit | 64 KiB | "));
    CHECK(user.session().assessment() == hosts);
    user.photograph("job-view");
    user.willChooseFile(user.folder().path("step.json"));
    user.click("saveView");
    CHECK_THAT(test::fileText(user.folder().path("step.json")), HasText("\"slurm\""));
}

TEST_CASE("Pods are probed by label, and the plan is a manifest", "[.kube]") {
    Driver user;
    openConnectTab(user, KubernetesTab);
    user.type("selector", qs("app=lab"));
    user.photograph("kube-connect");
    user.click("start");
    CHECK(nodeNames(user) == Names{"pod-n1", "pod-n2"});
    user.photograph("kube-probed");
    user.click("planJob");
    user.settle();
    user.photograph("kube-plan");
    CHECK(user.session().plan().value().target == "pod");
}

TEST_CASE("the context is offered, and its namespaces once the server is asked", "[.kube]") {
    Driver user;
    user.click("found:lab");
    user.click("askToList");
    user.settle();
    user.clickCell("found", 0, 0);
    CHECK_THAT(user.words("connectStatus"), HasText("--context lab --namespace default -o @lab"));
    user.photograph("kube-found");
    user.type("selector", qs("app=lab"));
    user.click("start");
    CHECK(nodeNames(user) == Names{"pod-n1", "pod-n2"});
}

TEST_CASE("without a Pod, the Nodes are read, and their rails are unknown", "[.kube]") {
    Driver user;
    openConnectTab(user, KubernetesTab);
    user.click("start");
    CHECK(nodeNames(user) == Names{"n1", "n2"});
    CHECK_THAT(user.words("headline"), HasText("unknown"));
    user.showRails();
    CHECK_THAT(user.rows("railMatrix").front(), HasText("| unknown"));
    user.photograph("kube-nodes");
    user.turnTo("node");
    user.photograph("kube-nodes-node");
    user.turnTo("plan");
    user.photograph("kube-nodes-plan");
}

TEST_CASE("what kubectl refuses is shown, and a missing Pod is a row", "[.kube]") {
    Driver user;
    openConnectTab(user, KubernetesTab);
    user.type("context", qs("elsewhere"));
    user.click("start");
    user.settle();
    CHECK(user.find("brokenPath").accessibleName() == u"you > [Kubernetes]");
    CHECK_THAT(user.words("brokenCause"), HasText("elsewhere"));
    user.photograph("kube-refused");
    user.type("context", qs("lab"));
    user.type("pods", qs("pod-n1,missing"));
    user.click("start");
    CHECK(nodeNames(user) == Names{"pod-n1"});
    user.trigger("retry");
    user.showRails();
    CHECK(nodeNames(user) == Names{"pod-n1"});
    CHECK_THAT(user.rows("railMatrix").front(), HasText("missing") && HasText("no such Pod"));
}

TEST_CASE("a bastion's one-time password is asked for once, and again when it is wrong", "[.bastion]") {
    Driver user;
    openConnectTab(user, SshTab);
    user.type("hosts", qs("gpu[01-03]"));
    user.click("more");
    user.type("config", qEnvironmentVariable("LAB_SSH_CONFIG"));
    user.click("start");
    CHECK_THAT(user.words("secretPrompt"), HasText("weft@") && HasText("Password"));
    user.type("secret", qs("000000"));
    user.photograph("one-time-password");
    user.click("send");
    CHECK_THAT(user.words("secretPrompt"), HasText("refused"));
    user.type("secret", qs("314159"));
    user.photograph("one-time-password-again");
    user.click("send");
    CHECK(nodeNames(user) == Names{"gpu01", "gpu02", "gpu03"});
    user.photograph("bastion-probed");
}

TEST_CASE("a Connect that fails shows the hop that broke, and is nobody's login", "[.hops]") {
    Driver user;
    const auto tryIt = [&user] {
        user.click("start");
        user.settle();
        return user.shows("brokenPath") ? user.find("brokenPath").accessibleName().toStdString() : "";
    };
    openConnectTab(user, SshTab);
    user.type("hosts", qs("gpu[01-02]"));
    user.click("more");
    user.type("config", qEnvironmentVariable("LAB_SSH_CONFIG"));
    user.type("jump", qs("denied@bastion"));
    CHECK(tryIt() == "you > [denied@bastion] > gpu01");
    CHECK_THAT(user.words("brokenCause"), HasText("Permission denied"));
    user.photograph("broke-at-bastion");
    user.type("jump", {});
    user.type("user", qs("denied"));
    CHECK(tryIt() == "you > bastion > [gpu01]");
    user.photograph("broke-at-host");
    user.type("user", qs("weft"));
    CHECK(tryIt().empty());
    CHECK(nodeNames(user) == Names{"gpu01", "gpu02"});

    const Ways ways = user.session().held().ways;
    user.trigger("connect");
    user.type("hosts", qs("gpu01"));
    user.type("user", qs("denied"));
    user.find<QCheckBox>("add").setChecked(true);
    CHECK(tryIt() == "you > bastion > [gpu01]");
    user.click("cancel");
    CHECK(nodeNames(user) == Names{"gpu01", "gpu02"});
    CHECK(user.session().held().ways == ways);
    user.trigger("connect");
    CHECK(user.find<QLineEdit>("user").text() == u"weft");
    user.click("cancel");

    user.open("demo:roce");
    user.trigger("connect");
    CHECK(user.find<QLineEdit>("user").text().isEmpty());
}

TEST_CASE("an unknown key is asked about while a silent host is still awaited", "[.hops]") {
    Driver user;
    openConnectTab(user, SshTab);
    user.type("hosts", qs("mute,gpu03"));
    user.click("more");
    user.type("config", qEnvironmentVariable("LAB_SSH_CONFIG"));
    user.type("timeout", qs("600"));
    user.click("start");
    user.click("thisTime");
    user.waitUntil([&] { return hasText(user.words("activityText"), "1 of 2 answered; waiting for mute"); });
    user.click("cancelProbeButton");
    CHECK(nodeNames(user) == Names{"gpu03"});
}

} // namespace weft::ui
