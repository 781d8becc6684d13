#include "tasks/Export.h"

#include "base/Words.h"
#include "export/PodTemplate.h"
#include "export/ReadBack.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "tasks/PlanPreview.h"

#include <fmt/format.h>

using namespace weft;

namespace {

Question questionOf(const Plan& plan, const Cluster& cluster, std::string_view id) {
    const auto questions = test::must(makeExport(plan, &cluster)).questions;
    const auto found = std::ranges::find(questions, id, &Question::id);
    REQUIRE(found != questions.end());
    return *found;
}

} // namespace

TEST_CASE("profiles and exports agree on the targets") {
    CHECK(std::ranges::equal(allTargets(), targetIds(), {}, &Target::id));
}

TEST_CASE("each setting of an export knows its line and its reason") {
    const Cluster cluster = test::demo("coreweave-roce");
    for (const char* target : {"env", "slurm", "pod", "mpijob"}) {
        const Export result = test::must(makeExport({target, "", {{"image", "x"}}}, &cluster));
        const Setting* setting = result.job.setting("NCCL_IB_TC");
        REQUIRE(setting);
        CHECK_THAT(setting->reason, HasText("traffic class"));
        CHECK(hasText(splitLines(result.text).at(static_cast<std::size_t>(setting->nameSpan.line - 1)), "NCCL_IB_TC"));
    }
}

TEST_CASE("a text that does not give a node its value fails the read-back") {
    const Node node{.name = "odd"};
    Draft draft{"export NCCL_IB_HCA=a\n", {{.name = "NCCL_IB_HCA", .values = {{{"odd"}, "b"}, {{}, "a"}}}}, "env.sh"};
    CHECK(readBack(draft, {}).has_value());
    CHECK_THAT(readBack(draft, {&node}).error().message, HasText("on odd, NCCL_IB_HCA is `a` instead of `b`"));
    draft.text = "export NCCL_IB_HCA=$(cat list)\n";
    CHECK_THAT(readBack(draft, {}).error().message, HasText("is unknown"));
}

TEST_CASE("the questions come back even when an answer is missing or unusable") {
    const Cluster cluster = test::demo("roce");
    const Plan plan{"pod", "", {{"traffic-class", "300"}}};
    CHECK(test::must(makeExport(plan, &cluster)).text.empty());
    CHECK(questionOf(plan, cluster, "image").problem == "it needs an answer");
    CHECK_THAT(questionOf(plan, cluster, "traffic-class").problem, HasText("from 0 to 255"));
}

TEST_CASE("an answer does not change what was pre-filled") {
    const Cluster cluster = test::demo("roce");
    const Question hcas = questionOf({"env", "", {{"hcas", "=mlx5_0"}}}, cluster, "hcas");
    CHECK(hcas.answer == "=mlx5_0");
    CHECK(hcas.prefilled == "=mlx5_0,mlx5_1,mlx5_2,mlx5_3");
    CHECK(questionOf({"env", "", {{"interface", "x1"}}}, cluster, "interface").prefilled == "eno1np0");
}

TEST_CASE("the traffic class follows the rails' own configuration") {
    Cluster cluster = test::demo("coreweave-roce");
    const auto offered = [&] { return questionOf({"env"}, cluster, "traffic-class").prefilled; };
    const auto eachNetdev = [&](auto change) {
        for (Node& node : cluster.nodes)
            std::ranges::for_each(*node.netdevs, change);
    };
    CHECK(offered() == "96");
    eachNetdev([](Netdev& netdev) {
        if (netdev.qos)
            netdev.qos->pfcPriorities = {5};
    });
    CHECK(offered() == "162");
    eachNetdev([](Netdev& netdev) { netdev.qos.reset(); });
    CHECK(offered() == "96");
    for (Node& node : cluster.nodes)
        for (Hca& hca : *node.hcas)
            hca.ports[0].trafficClass = 136;
    CHECK(offered() == "136");
}

TEST_CASE("ports that manage the NVSwitches stay out of the list") {
    Cluster cluster = test::demo("infiniband");
    for (Node& node : cluster.nodes) {
        Hca manager = node.hcas->front();
        manager.name = "mlx5_12";
        manager.pci = "0000:05:00.0";
        manager.managesNvSwitch = true;
        node.hcas->push_back(manager);
    }
    CHECK(questionOf({"env"}, cluster, "hcas").answer == "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11");
}

TEST_CASE("a node whose way to the others is down is left out, not moved to the storage network") {
    Cluster cluster = test::demo("dgx-roce");
    Netdev& inBand = cluster.nodes[1].netdevs->at(1);
    inBand.up = inBand.defaultRoute = false;
    const Export result = test::must(makeExport({"slurm"}, &cluster));
    REQUIRE(result.leftOut.size() == 1);
    CHECK(result.leftOut[0].nodes == Names{"dgx02"});
}

TEST_CASE("a thousand alike nodes give a short export") {
    Cluster cluster = test::demo("roce");
    cluster.synthetic = false;
    cluster.nodes.resize(1000, Node(cluster.nodes[0]));
    for (int number = 0; Node & node : cluster.nodes)
        node.hostname = node.name = fmt::format("gpu{:04}", number++);
    const Export result = test::must(makeExport({"slurm"}, &cluster));
    CHECK_THAT(result.text, HasText("#SBATCH --nodes=1000\n#SBATCH --nodelist=gpu[0000-0999]\n"));
    CHECK(result.text.size() < 12000);
}

TEST_CASE("a script that the kernel would not pass to bash is refused") {
    Cluster cluster = test::demo("tcp");
    cluster.nodes.resize(1200, Node(cluster.nodes[0]));
    for (int number = 0; Node & node : cluster.nodes) {
        node.netdevs->at(1).name = fmt::format("ens{}", number % 4);
        node.hostname = node.name = fmt::format("{:n>60}", number++);
    }
    CHECK_THAT(test::must(makeExport({"slurm"}, &cluster)).refusal.value_or(""), HasText("too many nodes differ"));
}

TEST_CASE("a profile as a job excludes no node and keeps each node's values") {
    Cluster cluster = test::demo("roce");
    cluster.nodes[1].hcas->front().name = "mlx5_9";
    const Job job = test::must(profileJob("roce", &cluster, Version{2, 18}));
    CHECK(job.setting("NCCL_IB_GID_INDEX")->value == "3");
    CHECK(std::ranges::count(job.settings, "NCCL_IB_HCA", &Setting::name) == 2);
    CHECK(job.excludedNodes.empty());
    CHECK_FALSE(profileJob("none", nullptr, {}).has_value());
}

TEST_CASE("the equivalent command holds every answer") {
    const Plan plan{"slurm",
                    "roce",
                    {{"nodes", "4"},
                     {"debug", "yes"},
                     {"set", "A='1 2' B="},
                     {"preflight", "no"},
                     {"command", "train.py 'a b'"},
                     {"time", ""}}};
    CHECK(readWords(exportCommand(plan, "my cluster.json")) ==
          Names{"weft",      "export",         "slurm",    "--cluster", "my cluster.json",
                "--profile", "roce",           "--answer", "debug=yes", "--nodes",
                "4",         "--no-preflight", "--set",    "A=1 2",     "--set",
                "B=",        "--answer",       "time=",    "--",        "train.py",
                "a b"});
}

TEST_CASE("what is remembered of the nodes never changes an export, and a draft has its text") {
    const std::pair<const char*, const char*> changes[] = {
        {"name", "a"},       {"command", "train.py"}, {"nccl", "2.18"},          {"nodelist", "dgx[01-08]"},
        {"interface", "lo"}, {"interface", ""},       {"leave-out", "degraded"}, {"gpus-per-node", "16"},
        {"hcas", "=mlx5_0"}, {"nodelist", ""},        {"gpus-per-node", "4"},    {"addresses", "link-local"}};
    const PlanGround ground{assess(test::demo("dgx-faults"))};
    Plan plan{"slurm"};
    for (const auto& [id, answer] : changes) {
        CAPTURE(id, answer);
        plan.answers[id] = answer;
        const std::string text = test::must(makeExport(plan, &ground.health->cluster)).text;
        const PlanPreview preview = test::must(previewPlan(plan, ground));
        CHECK(preview.made.text == text);
        CHECK(draftAnswers(plan.answers, preview, ground).text == text);
    }
}

TEST_CASE("only what Kubernetes would expand is escaped") {
    CHECK(unexpanded("$HOME ${A} $(hostname -s)") == "$HOME ${A} $(hostname -s)");
    CHECK(unexpanded("$(NAME) $$ $(echo $$)") == "$$(NAME) $$$ $$(echo $$$)");
}
