#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"
#include "rules/Judging.h"

using namespace weft;
using namespace weft::test;

namespace {

Job macvlanJob(const Names& settings, std::string_view nccl) {
    Job job = roceJob(settings, nccl);
    job.settings.push_back({.name = "NCCL_SOCKET_IFNAME", .value = "eth0"});
    job.container = Container{.runtime = Runtime::Pod, .attachment = Attachment::Secondary, .hasRdmaDevices = true};
    return job;
}

std::string bugsMetBy(const Job& job, const Cluster& cluster) {
    Names bugs;
    for (const Finding& finding : judged(job, cluster).findings)
        if (finding.rule == "nccl-known-bug")
            bugs.push_back(finding.evidence.back());
    return replaceAll(join(bugs, "; "), "known from ", "");
}

} // namespace

TEST_CASE("a value is judged as its release reads it") {
    const auto [setting, nccl, expected] = GENERATE(table<const char*, const char*, const char*>({
        {"NCCL_IB_GID_INDEX=auto", "2.32", "warning value-invalid"},
        {"NCCL_IB_DISABLE=false", "2.32", ""},
        {"NCCL_IB_MERGE_NICS=false", "2.31", ""},
        {"NCCL_IB_MERGE_NICS=false", "2.32", "warning value-invalid"},
        {"NCCL_DEBUG=ATTN", "2.31", "warning value-invalid"},
        {"NCCL_DEBUG=attn", "2.32", ""},
        {"NCCL_RAS_TIMEOUT_FACTOR=0.5", "2.30", "warning value-invalid"},
        {"NCCL_RAS_TIMEOUT_FACTOR=0.5", "2.31", ""},
        {"NCCL_IB_PKEY_VALUE=0x8001", "2.30", "warning variable-not-in-version"},
        {"NCCL_IB_PKEY_VALUE=0x8001", "2.31", ""},
        {"NCCL_IB_RAIL_POLICY=cx9:alt", "2.32", ""},
        {"NCCL_OF_TOMORROW=1", "2.32", "warning unknown-variable"},
        {"NCCL_OF_TOMORROW=1", "2.32.9", ""},
        {"NCCL_MIN_CHANNELS=8", "2.40", "warning unknown-variable"},
    }));
    INFO(setting << " on " << nccl);
    CHECK(join(alarms(judged(jobWith({setting}, nccl))), ", ") == expected);
}

TEST_CASE("a release that is newer than any known is called so, and its names are left unchecked") {
    const Verdict verdict = judged(jobWith({"NCCL_OF_TOMORROW=1"}, "2.40.1"));
    CHECK(verdict.findings.empty());
    CHECK(isUnchecked(verdict, "unknown-variable"));
    CHECK_THAT(join(verdict.assumptions, "\n"), HasText("newer than any release that Weft knows"));
    CHECK(judged(jobWith({}, newestKnownNccl.text())).assumptions.empty());
}

TEST_CASE("from 2.31, an index beyond the GID table loses RDMA") {
    Cluster cluster = demo("roce");
    cluster.nodes[1].hcas->front().ports.front().gidSlots = 3;
    const Verdict verdict = judged(roceJob({"NCCL_IB_GID_INDEX=3"}, "2.31"), cluster);
    CHECK(alarms(verdict) == Names{"error gid-empty"});
    CHECK(contains(findingOf(verdict, "gid-empty").consequences, "socket-fallback"));
}

TEST_CASE("a macvlan Pod is warned of hidden GIDs on just the releases that fail on them") {
    const auto [setting, nccl, expected] = GENERATE(table<const char*, const char*, bool>({
        {"NCCL_DEBUG=WARN", "2.21.5", true},
        {"NCCL_DEBUG=WARN", "2.25.1", true},
        {"NCCL_DEBUG=WARN", "2.26.2", false},
        {"NCCL_IB_ADDR_RANGE=10.20.0.0/16", "2.22.3", true},
        {"NCCL_IB_ADDR_RANGE=10.20.0.77/32", "2.22.3", false},
        {"NCCL_IB_GID_INDEX=7", "2.22.3", false},
    }));
    INFO(setting << " on " << nccl);
    Job job = macvlanJob({setting}, nccl);
    Cluster cluster = demo("roce");
    CHECK(contains(alarms(judged(job, cluster)), "warning gid-hidden-from-pod") == expected);
    CHECK(contains(alarms(judged(job)), "warning gid-hidden-from-pod") == expected);
    for (Node& node : cluster.nodes)
        node.modules->emplace_back("mlx_compat");
    CHECK((alarms(judged(job, cluster)) == Names{"error gid-hidden-from-pod"}) == expected);
    job.container->ownsItsPorts = true;
    CHECK(std::ranges::count(judged(job, cluster).findings, "gid-hidden-from-pod", &Finding::rule) == 0);
}

TEST_CASE("a hidden GID steers NCCL, before or after the Pod's own") {
    const auto [hidden, own] = GENERATE(table<int, int>({{2, 5}, {5, 2}}));
    const Node pod = nodeFromJson(fmt::format(
        R"({{"name": "p", "netdevs": [{{"name": "eth0", "up": true, "addrs": ["10.244.0.7/24"]}}],
            "hcas": [{{"name": "mlx5_0", "ports": [{{"state": "ACTIVE", "link_layer": "Ethernet", "gids": [
                {{"index": {}, "gid": "::ffff:10.20.0.1", "type": ""}},
                {{"index": {}, "gid": "::ffff:10.20.0.9", "type": "RoCE v2"}}]}}]}}]}})",
        hidden, own));
    const auto gidUnder = [&](const Names& settings, const char* nccl) {
        const Job job = jobWith(settings, nccl);
        return predict(resolve(job, pod)).ports.at(0).gidIndex;
    };
    CHECK(gidUnder({}, "2.25.1").fails());
    CHECK(gidUnder({"NCCL_IB_ADDR_RANGE=10.20.0.0/24"}, "2.22.3").fails());
    CHECK(gidUnder({"NCCL_IB_ADDR_RANGE=10.20.0.8/29"}, "2.22.3").value == own);
    CHECK(gidUnder({}, "2.26.2").value == own);
}

TEST_CASE("a port whose GID cannot be read takes down the port that it is paired with") {
    Node node = demo("roce").nodes.front();
    Hca& card = node.hcas->front();
    card.ports.push_back(card.ports.front());
    card.ports.back().number = 2;
    card.ports.back().gidSlots = 2;
    const auto firstPortFails = [&](const char* merges) {
        const Job job = jobWith({"NCCL_IB_HCA=mlx5_0", "NCCL_IB_GID_INDEX=3", merges}, "2.22.3");
        return predict(resolve(job, node)).ports.at(0).gidIndex.fails();
    };
    CHECK(firstPortFails("NCCL_IB_MERGE_NICS=1"));
    CHECK_FALSE(firstPortFails("NCCL_IB_MERGE_NICS=0"));
}

TEST_CASE("a known bug is named only where the job on these nodes can meet it") {
    const auto [cluster, setting, nccl, expected] = GENERATE(table<const char*, const char*, const char*, const char*>({
        {"roce", "NCCL_DEBUG=WARN", "2.18.1", "the notes of 2.18.3"},
        {"roce", "NCCL_PROTO=^LL128", "2.18.1", ""},
        {"roce", "NCCL_IB_HCA=mlx5_0", "2.18.1", ""},
        {"roce", "NCCL_DEBUG=WARN", "2.18", ""},
        {"roce", "NCCL_DEBUG=WARN", "2.26.2", "the notes of 2.26.3"},
        {"roce", "NCCL_IB_ECE_ENABLE=0", "2.26.2", ""},
        {"roce", "NCCL_DEBUG=WARN", "2.26.3", ""},
        {"infiniband", "NCCL_IB_HCA=mlx5_0", "2.26.2", ""},
        {"roce", "NCCL_COMM_ID=127.0.0.1:6000", "2.29.3", "NVIDIA/nccl#2047"},
        {"roce", "NCCL_COMM_ID=127.0.0.1:6000", "2.30.3", ""},
        {"roce", "NCCL_COMM_ID=10.0.0.11:6000", "2.29.3", ""}, // the loopback, which is an error of its own
        {"roce", "NCCL_DEBUG=WARN", "2.29.3", ""},
        {"roce", "NCCL_IB_RESILIENCY_PORT_RECOVERY=1", "2.30.7", "NVIDIA/nccl#2157"},
        {"roce", "NCCL_IB_RESILIENCY_PORT_RECOVERY=1", "2.31.2", ""},
        {"roce", "NCCL_DEBUG=WARN", "2.30.7", ""},
    }));
    INFO(setting << " on " << nccl);
    CHECK(bugsMetBy(jobWith({setting}, nccl), demo(cluster)) == expected);
}

TEST_CASE("some bugs take a large job, or nodes that differ") {
    Cluster cluster = demo("roce");
    Job job = roceJob({}, "2.28.3");
    job.nodeCount = 255;
    CHECK(bugsMetBy(job, cluster).empty());
    job.nodeCount = 256;
    CHECK(bugsMetBy(job, cluster) == "the notes of 2.28.9");
    cluster.nodes[2].hcas->front().ports.front().state = PortState::Down;
    CHECK(bugsMetBy(roceJob({}, "2.18.6"), cluster) == "the notes of 2.21.5");
    CHECK(bugsMetBy(roceJob({"NCCL_CROSS_NIC=0"}, "2.18.6"), cluster).empty());
}
