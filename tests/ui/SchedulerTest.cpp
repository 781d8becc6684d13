#include "Driver.h"

#include <QLineEdit>
#include <QProcess>
#include <QRadioButton>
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
        user.waitUntil([&] { return hasText(user.words("clusterFacts"), "queue"); });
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
    CHECK_THAT(user.rows("railMatrix").front(), HasText("n2") && HasText("drain"));
    slurmSays("scontrol update NodeName=n2 State=RESUME");
    waitForQueue(user, "sinfo -h -n n2 -o %T", "idle");
    user.click("retryAll");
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
    user.click("nextStep");
    CHECK(user.find<QRadioButton>("target-pod").isChecked());
}

TEST_CASE("without a Pod, the Nodes are read, and their rails are unknown", "[.kube]") {
    Driver user;
    openConnectTab(user, KubernetesTab);
    user.click("start");
    CHECK(nodeNames(user) == Names{"n1", "n2"});
    CHECK_THAT(user.words("headline"), HasText("unknown"));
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
    CHECK_THAT(user.words("bannerText"), HasText("elsewhere"));
    user.photograph("kube-refused");
    user.trigger("connect");
    user.type("context", qs("lab"));
    user.type("pods", qs("pod-n1,missing"));
    user.click("start");
    CHECK(nodeNames(user) == Names{"pod-n1"});
    user.click("retryAll");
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

} // namespace weft::ui
