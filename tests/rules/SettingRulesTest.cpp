#include "jobfile/Reading.h"
#include "rules/Judging.h"

using namespace weft;
using namespace weft::test;

TEST_CASE("each rule's bad example draws it, and its good example does not") {
    for (const RuleText& rule : ruleReference()) {
        CHECK_FALSE(rule.explanation.empty());
        if (rule.bad.empty())
            continue;
        const Cluster cluster = rule.demo.empty() ? Cluster() : demo(rule.demo);
        const auto draws = [&](const std::string& script) {
            const auto jobs = must(readJobs("#!/bin/bash\n" + script + "\n", "job.sh"));
            Verdict verdict = judge(&jobs.front(), rule.demo.empty() ? nullptr : &cluster);
            applySuppressions(jobs, verdict);
            return std::ranges::count(verdict.findings, rule.id, &Finding::rule) > 0;
        };
        INFO(rule.id);
        CHECK(draws(rule.bad));
        CHECK_FALSE(draws(rule.good));
    }
}

TEST_CASE("a faulty value draws its rule on the versions that it hurts") {
    const auto [setting, nccl, expected] = GENERATE(table<const char*, const char*, const char*>({
        {"NCCL_IB_DISABLE=true", "2.21", "warning value-invalid"},
        {"NCCL_BUFFSIZE=4M", "2.21", "warning value-invalid"},
        {"NCCL_IB_TIMEOUT=022", "2.21", "warning value-invalid"},
        {"NCCL_IB_GID_INDEX=auto", "2.21", "warning value-invalid"},
        {"NCCL_NET_GDR_LEVEL=phb", "2.21", "warning value-invalid"},
        {"NCCL_IB_ADDR_FAMILY=inet6", "2.21", "warning value-invalid"},
        {"NCCL_IB_HCA=mlx5_0, mlx5_1", "2.21", "warning value-invalid"},
        {"NCCL_IB_HCA=mlx5_*", "2.21", "warning value-invalid"},
        {"NCCL_IB_HCA=mlx5_0:", "2.27", "warning value-invalid"},
        {"NCCL_IB_HCA=mlx5_0:", "2.30.7", ""},
        {"NCCL_SOCKET_IFNAME=^lo,^docker", "2.21", "warning value-invalid"},
        {"NCCL_IB_ADDR_RANGE=10.0.0.0", "2.22", "error value-invalid"},
        {"NCCL_IB_ADDR_RANGE=10.0.0.0", "2.23", "warning value-invalid"},
        {"NCCL_NET=RoCE", "2.21", "error value-invalid"},
        {"NCCL_NET=", "2.21", "error value-invalid"},
        {"NCCL_NET_PLUGIN=/opt/libnccl-net.so", "2.20", "warning value-invalid"},
        {"NCCL_ALGO=Direct", "2.23", "warning value-invalid"},
        {"NCCL_ALGO=Direct", "2.24", "error value-invalid"},
        {"NCCL_ALGO=allreduce:tree", "2.23", "warning value-invalid"},
        {"NCCL_ALGO=TREE", "2.23", ""},
        {"NCCL_ALGO=TREE", "2.24", "error algorithm-too-narrow"},
        {"NCCL_ALGO=^Ring", "2.24", "error algorithm-too-narrow"},
        {"NCCL_ALGO=ring;allreduce:tree", "2.24", ""},
        {"NCCL_PROTO=^LL", "2.24", "warning protocol-unsafe"},
        {"NCCL_PROTO=^LL,LL128,Simple", "2.24", "error value-invalid"},
        {"NCCL_IB_RETRY_CNT=8", "2.21", "error value-out-of-range"},
        {"NCCL_IB_TIMEOUT=32", "2.21", "error value-out-of-range"},
        {"NCCL_IB_TC=-1", "2.25", "error value-out-of-range"},
        {"NCCL_IB_TC=-1", "2.26", ""},
        {"NCCL_IB_GID_INDEX=-1", "2.20", "error value-out-of-range"},
        {"NCCL_NTHREADS=100", "2.21", "warning value-out-of-range"},
        {"NCCL_P2P_LEVEL=0", "2.21", "warning p2p-disabled"},
        {"NCLL_IB_HCA=mlx5", "2.21", "warning unknown-variable"},
        {"UCX_NET_DEVICE=eth0", "2.21", "warning unknown-variable"},
        {"UCX_TLS=roce", "2.21", "error ucx-tls-invalid"},
        {"UCX_TLS=all,tcp", "2.21", "error ucx-tls-invalid"},
    }));
    INFO(setting << " on " << nccl);
    CHECK(join(alarms(judged(jobWith({setting}, nccl))), ", ") == expected);
}

TEST_CASE("ordinary values draw no alarm") {
    const char* setting = GENERATE("NCCL_DEBUG=warn", "NCCL_DEBUG=", "NCCL_IB_DISABLE=false", "NCCL_BUFFSIZE=0x400000",
                                   "NCCL_NET_GDR_LEVEL=5", "NCCL_P2P_LEVEL=NVL", "NCCL_NET=AWS Libfabric",
                                   "NCCL_IB_TC=41", "NCCL_SOCKET_IFNAME=^=lo,docker0", "NCCL_TESTS_DIR=/opt", "DEBUG=1",
                                   "CCL_LOG_LEVEL=info", "UCC_TLS=ucp", "HCCL_SOCKET_IFNAME=eth0",
                                   "TORCH_NCCL_BLOCKING_WAIT=true", "UCX_TLS=^gdr_copy", "UCX_TLS=rc_x,ud:aux,\\posix");
    INFO(setting);
    CHECK(alarms(judged(jobWith({setting}))).empty());
}

TEST_CASE("a value is shown as NCCL will parse it, with what was meant") {
    const Finding finding = findingOf(judged(jobWith({"NCCL_BUFFSIZE=4M"})), "value-invalid");
    CHECK_THAT(finding.message, HasText("reads as 4"));
    CHECK(finding.fix->changes.at(0).value == "4194304");
}

TEST_CASE("an overridden setting is not judged") {
    CHECK(alarms(judged(jobWith({"NCCL_IB_RETRY_CNT=10", "NCCL_IB_RETRY_CNT=7"}))).empty());
}

TEST_CASE("without nodes, the rules that need them are unchecked") {
    const Verdict verdict = judged(jobWith({"NCCL_IB_HCA=nothing"}));
    CHECK(verdict.findings.empty());
    CHECK(isUnchecked(verdict, "hca-no-match"));
}

TEST_CASE("settings that were not read are unchecked") {
    const auto isUnread = [](const std::string& text, const std::string& file = "job.sh") {
        return isUnchecked(judged(jobIn(text, file)), "value-invalid");
    };
    CHECK(isUnread("export NCCL_CONF_FILE=/site/nccl.conf\nsrun ./a"));
    CHECK(isUnread("echo NCCL_IB_DISABLE=1 > ~/.nccl.conf\nsrun ./a"));
    CHECK(isUnread("f=/etc/nccl.conf\necho NCCL_IB_DISABLE=1 | sudo tee -a $f\nsrun ./a"));
    CHECK(isUnread("cp site /etc/nccl.conf\nsrun ./a"));
    CHECK(isUnread("sed -i s/0/1/ /etc/nccl.conf\nsrun ./a"));
    CHECK(isUnread("docker run -v /site:/etc/nccl.conf img:1 ./a"));
    CHECK(isUnread("FROM a\nRUN <<E\necho NCCL_IB_DISABLE=1 >/etc/nccl.conf\nE\n", "Dockerfile"));
    CHECK(isUnread("{kind: Pod, spec: {initContainers: [{command: [cp, a, /c/nccl.conf]}], containers: [{name: a}]}}",
                   "a.yaml"));

    CHECK_FALSE(isUnread("echo 'see ~/.nccl.conf' >&2\ngrep IB /etc/nccl.conf >log\nsrun ./a"));
    CHECK_FALSE(isUnread("echo 'usage : -n N'\nmpirun -np 8 ./a"));
}

TEST_CASE("a job departs from a profile in effect, not in spelling") {
    const Job profile =
        jobWith({"NCCL_SOCKET_IFNAME=hsn0,hsn1,hsn2,hsn3", "NCCL_NET_GDR_LEVEL=PHB", "NCCL_CROSS_NIC=2"});
    const Cluster lumi = demo("lumi-slingshot");
    const Cluster* cluster = GENERATE(false, true) ? &lumi : nullptr;
    Verdict same;
    judgeAgainst(jobWith({"NCCL_SOCKET_IFNAME=hsn", "NCCL_NET_GDR_LEVEL=3"}), profile, "p", cluster, same);
    CHECK(same.findings.empty());
    Verdict other;
    judgeAgainst(jobWith({"NCCL_SOCKET_IFNAME=nmn", "NCCL_NET_GDR_LEVEL=2"}), profile, "p", cluster, other);
    CHECK(alarms(other) == Names(2, "warning profile-departure"));
}

TEST_CASE("what a comment says excuses nothing") {
    const auto alarmsOf = [](const std::string& script) {
        return alarms(judged(jobIn(script + "\nsrun python t.py")));
    };
    CHECK(alarmsOf("#!/bin/sh\n#SBATCH -N2\n# ${MASTER_ADDR:-gpu01}\nexport MASTER_ADDR=localhost") ==
          Names{"warning rendezvous-loopback"});
    CHECK(alarmsOf("# from all_reduce_perf\nexport NCCL_ALGO=Tree") == Names{"error algorithm-too-narrow"});
}

TEST_CASE("/dev/shm is judged by what the ranks of a node take") {
    const auto verdictOn = [](const std::string& options, const std::string& ranks, const char* nccl = "2.30.7") {
        Job job = jobIn("docker run " + options + " img:1 torchrun --nproc-per-node " + ranks + " t.py");
        job.nccl = Version::parse(nccl);
        const Verdict verdict = judged(job);
        return isUnchecked(verdict, "shm-too-small") ? "unchecked" : join(alarms(verdict), ", ");
    };
    const std::string tooSmall = "warning shm-too-small";
    CHECK(verdictOn("--shm-size=65m", "8", "2.21.5") == tooSmall);
    CHECK(verdictOn("--shm-size=64m", "2", "2.21.5") == tooSmall);
    CHECK(verdictOn("--shm-size=256m", "8", "2.21.5").empty());
    CHECK(verdictOn("--shm-size=256m", "8") == tooSmall);
    CHECK(verdictOn("--shm-size=256m", "4").empty());
    CHECK(verdictOn("--shm-size=512m", "8").empty());
    CHECK(verdictOn("--shm-size=1g", "72").empty());
    CHECK(verdictOn("", "1").empty());
    CHECK(verdictOn("--shm-size=32m --ipc host", "8").empty());
    CHECK(verdictOn("--shm-size=256m", "gpu") == "unchecked");
    CHECK(verdictOn("--shm-size=$SIZE", "8") == "unchecked");

    const Job everyGpu = jobIn("docker run --shm-size=256m img:1 torchrun --nproc-per-node gpu t.py");
    CHECK_THAT(findingOf(judged(everyGpu, demo("infiniband")), "shm-too-small").evidence.at(0), HasText("8 ranks"));
}

TEST_CASE("a container's limit on locked memory is judged with its capabilities") {
    const auto alarmsWith = [](const std::string& options) {
        return alarms(judged(jobIn("docker run --ipc host --device /dev/infiniband " + options + " img:1 ./a")));
    };
    CHECK(alarmsWith("--ulimit memlock=68719476736").empty());
    CHECK(alarmsWith("--ulimit memlock=8388608 --cap-add IPC_LOCK").empty());
    CHECK(alarmsWith("--ulimit memlock=8388608 --cap-add IPC_LOCK --user 1000") == Names{"error memlock-low"});
}
