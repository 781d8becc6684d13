#include "jobfile/Reading.h"
#include "rules/Judging.h"

using namespace weft;
using namespace weft::test;

namespace {

Verdict judgedScript(const std::string& lines, const Cluster& cluster) {
    const std::string head = "#!/bin/bash\n#SBATCH --nodes=2\nexport NCCL_IB_TC=106\n";
    return judged(must(readJobs(head + lines + "\nsrun python train.py\n", "job.sh")).front(), cluster);
}

bool leadsBackTo(const Rule& start, const Rule& rule, int depth) {
    return std::ranges::any_of(rule.leadsTo, [&](const Lead& lead) {
        return lead.effect != &rule &&
               (lead.effect == &start || depth == 0 || leadsBackTo(start, *lead.effect, depth - 1));
    });
}

} // namespace

TEST_CASE("each rule is listed once, and leads only to listed rules and never back") {
    for (const Rule* rule : allRules()) {
        INFO(rule->id());
        CHECK(findRule(rule->id()) == rule);
        CHECK(std::ranges::count(allRules(), rule) == 1);
        CHECK_FALSE(leadsBackTo(*rule, *rule, 10));
        for (const Lead& lead : rule->leadsTo)
            CHECK(findRule(lead.effect->id()) == lead.effect);
    }
}

TEST_CASE("a small MTU follows from the prefix that took its port, and only from that") {
    Cluster cluster = demo("roce");
    for (Node& node : cluster.nodes)
        std::ranges::find(*node.hcas, "mlx5_4", &Hca::name)->name = "mlx5_10";
    const std::string lines = "export NCCL_SOCKET_IFNAME=eno1\nexport NCCL_IB_HCA=mlx5_0,mlx5_1,mlx5_2,mlx5_3";
    const Verdict verdict = judgedScript(lines, cluster);
    CHECK(alarms(verdict) == Names{"error hca-prefix-overmatch"});
    CHECK(contains(findingOf(verdict, "hca-prefix-overmatch").consequences, "mtu-mismatch"));

    cluster.nodes[1].hcas->front().ports.front().activeMtu = 512;
    CHECK(findingOf(judgedScript(lines, cluster), "mtu-mismatch").devices == Names{"mlx5_0"});
}

TEST_CASE("a malformed value explains nothing about another variable on its line") {
    const Verdict verdict =
        judgedScript("export NCCL_BUFFSIZE=4M NCCL_SOCKET_IFNAME=eth9 NCCL_IB_HCA=^mlx5_4", demo("roce"));
    CHECK(alarms(verdict) == Names{"error ifname-no-match", "warning value-invalid"});
    CHECK(findingOf(verdict, "value-invalid").variable == "NCCL_BUFFSIZE");
}

TEST_CASE("a failed start is reported only where no error explains it") {
    const Cluster cluster = demo("tcp");
    CHECK(alarms(judgedScript("export NCCL_NET=IB NCCL_SOCKET_IFNAME=ens5", cluster)) == Names{"error start-fails"});
    CHECK(alarms(judgedScript("export NCCL_SOCKET_IFNAME=eth9", cluster)) == Names{"error ifname-no-match"});
}

TEST_CASE("a malformed list of devices does not explain a slow rail") {
    Cluster cluster = demo("roce");
    cluster.nodes[1].hcas->front().ports.front().rate = 100;
    const Verdict verdict =
        judgedScript("export NCCL_SOCKET_IFNAME=eno1\nexport NCCL_IB_HCA=^=mlx5_4,^=mlx5_9", cluster);
    CHECK(alarms(verdict) == Names{"warning hca-rate-mismatch", "warning value-invalid"});
}
