#include "rules/Judging.h"
#include "snapshot/Demos.h"

using namespace weft;
using namespace weft::test;

TEST_CASE("the healthy demos are healthy") {
    for (const Demo& entry : demos()) {
        const Cluster cluster = demo(entry.name);
        INFO(entry.name);
        CHECK(alarms(judge(nullptr, &cluster)).empty() == (entry.name != "dgx-faults" && entry.name != "superpod"));
    }
}

TEST_CASE("each planted fault is one finding, on its node") {
    const Cluster cluster = demo("dgx-faults");
    std::map<std::string, Names> found;
    for (const Finding& finding : judge(nullptr, &cluster).findings)
        CHECK(found.emplace(finding.rule, finding.nodes).second);
    CHECK(found == std::map<std::string, Names>{{"hca-port-down", {"dgx03"}},
                                                {"hca-rate-mismatch", {"dgx06"}},
                                                {"mtu-mismatch", {"dgx07"}},
                                                {"gid-not-routable", {"dgx12"}},
                                                {"acs-enabled", {"dgx13"}},
                                                {"pcie-link-degraded", {"dgx15"}}});
}

TEST_CASE("a fault of one node is found, and nothing else") {
    Cluster cluster = demo("roce");
    Node& node = cluster.nodes[2];
    const auto netdev = [&](const char* name) -> Netdev& {
        return *std::ranges::find(*node.netdevs, name, &Netdev::name);
    };
    Names expected;
    SECTION("no fault") {}
    SECTION("a lost card") {
        node.hcas->erase(node.hcas->begin() + 1);
        expected = {"error rail-missing"};
    }
    SECTION("no driver") {
        node.hcas->clear();
        expected = {"error hca-no-match", "error rail-missing"};
    }
    SECTION("two cables swapped") {
        std::swap(netdev("ens1np0").addresses, netdev("ens2np0").addresses);
        expected = {"warning rails-swapped"};
    }
    SECTION("PFC off on one port") {
        netdev("ens1np0").qos->pfcPriorities->clear();
        expected = {"warning qos-differs"};
    }
    SECTION("no GPUDirect") {
        node.modules->clear();
        node.dmabuf = false;
        expected = {"warning gdr-off"};
    }
    SECTION("a missing module alone") { node.modules->clear(); }
    SECTION("a setting in its nccl.conf") {
        node.configFiles->push_back({"/etc/nccl.conf", "NCCL_PROTO=Simple\n"});
        expected = {"error env-differs-across-ranks"};
    }
    SECTION("RDMA off in its nccl.conf") {
        node.configFiles->push_back({"/etc/nccl.conf", "NCCL_IB_DISABLE=1\n"});
        expected = {"error rdma-disabled"};
    }
    SECTION("the management interface down") {
        netdev("eno1np0").up = false;
        expected = {"error bootstrap-unreachable"};
    }
    const Verdict verdict = judged(roceJob(), cluster);
    CHECK(alarms(verdict) == expected);
    for (const Finding& finding : verdict.findings)
        CHECK(finding.nodes == Names{"gpu03"});
}

TEST_CASE("one cause is one finding, with its consequences") {
    const Verdict verdict = judged(roceJob({"NCCL_IB_HCA=ibp"}), demo("roce"));
    CHECK(alarms(verdict) == Names{"error hca-no-match"});
    CHECK(verdict.findings[0].consequences == Names{"socket-fallback"});
    CHECK(verdict.findings[0].nodes.size() == 4);
    CHECK(verdict.findings[0].fix->changes.at(0).value == "=mlx5_0,mlx5_1,mlx5_2,mlx5_3");
}

TEST_CASE("fabric faults are notes for a job on one node, unless they stop it") {
    Job job = roceJob({"NCCL_IB_HCA=ibp"});
    job.nodeCount = 1;
    CHECK(alarms(judged(job, demo("roce"))).empty());
    job.settings.push_back({.name = "NCCL_NET", .value = "IB"});
    CHECK(alarms(judged(job, demo("roce"))) == Names{"error hca-no-match"});
}

TEST_CASE("how bad an unroutable GID is depends on where the peers are") {
    const Job old = jobWith({"NCCL_IB_HCA==mlx5_0", "NCCL_IB_TC=106"}, "2.18");
    const auto severityOn = [&](const Cluster& cluster) {
        return findingOf(judged(old, cluster), "gid-not-routable").severity;
    };
    CHECK(severityOn(demo("dgx-roce")) == Severity::Error);
    Cluster flat = demo("roce");
    CHECK(severityOn(flat) == Severity::Note);
    flat.nodes.resize(1);
    CHECK(severityOn(flat) == Severity::Warning);
    CHECK(findingOf(judged(old, flat), "gid-not-routable").fix->changes.at(0).value == "3");
}

TEST_CASE("an IPv6 fabric needs its address family") {
    const Finding finding = findingOf(judged(jobWith({"NCCL_IB_HCA=ibp"}), demo("coreweave-roce")), "gid-not-routable");
    CHECK(finding.fix->changes == std::vector<Change>{{Change::Kind::Set, "NCCL_IB_ADDR_FAMILY", "AF_INET6"}});
}

TEST_CASE("a fixed index fails where one table has shifted") {
    Cluster cluster = demo("dgx-faults");
    cluster.nodes = {cluster.nodes[8], cluster.nodes[9]};
    const Verdict verdict =
        judged(jobWith({"NCCL_IB_HCA=^=mlx5_1,mlx5_7", "NCCL_IB_GID_INDEX=3", "NCCL_IB_TC=106"}), cluster);
    CHECK(alarms(verdict) == Names{"error gid-differs-across-nodes"});
    CHECK(verdict.findings[0].nodes == Names{"dgx10"});
}

TEST_CASE("a host's facts do not vouch for a Pod") {
    Job job = roceJob({"NCCL_SOCKET_IFNAME=eth0"});
    job.container = Container{
        .runtime = Runtime::Pod, .attachment = Attachment::Secondary, .networks = {"rail"}, .hasRdmaDevices = true};
    CHECK(alarms(judged(job, demo("roce"))).empty());
    CHECK(isUnchecked(judged(job, demo("roce")), "gid-empty"));
    job.settings.push_back({.name = "NCCL_IB_GID_INDEX", .value = "3"});
    CHECK(alarms(judged(job, demo("roce"))) == Names{"warning gid-index-in-pod"});
    job.container->attachment = Attachment::Private;
    CHECK(alarms(judged(job, demo("roce"))) == Names{"error gid-empty"});
}

TEST_CASE("a login's memlock is only a note for a Slurm job") {
    Cluster cluster = demo("roce");
    cluster.nodes[0].memlockKib = cluster.nodes[0].memlockHardKib = 8192;
    Job job = roceJob();
    job.launcher = Launcher::Mpirun;
    CHECK(findingOf(judged(job, cluster), "memlock-low").severity == Severity::Error);
    job.scheduler = Scheduler::Slurm;
    CHECK(findingOf(judged(job, cluster), "memlock-low").severity == Severity::Note);
    cluster.nodes[0].seen.in = Place::Slurm;
    CHECK(findingOf(judged(job, cluster), "memlock-low").severity == Severity::Error);
}

TEST_CASE("Slingshot without a plugin falls back to TCP") {
    Cluster cluster = demo("lumi-slingshot");
    const Job job = jobWith({"NCCL_SOCKET_IFNAME=hsn"});
    CHECK(alarms(judged(job, cluster)).empty());
    cluster.nodes[0].libraries->clear();
    CHECK(findingOf(judged(job, cluster), "plugin-missing").consequences == Names{"socket-fallback"});
    cluster.nodes[0].libraries.reset();
    CHECK(isUnchecked(judged(job, cluster), "plugin-missing"));
    CHECK(alarms(judged(jobWith({"NCCL_SOCKET_IFNAME=hsn", "NCCL_IB_DISABLE=1"}), cluster)).empty());
}

TEST_CASE("what was not seen is unchecked, never passed or faulted") {
    const Verdict verdict = judged(roceJob(), Cluster{.nodes = {{.name = "a"}, {.name = "b"}}});
    CHECK(verdict.findings.empty());
    for (const char* rule : {"hca-no-match", "ifname-no-match", "socket-fallback", "acs-enabled"})
        CHECK(isUnchecked(verdict, rule));
}

TEST_CASE("a setting that a sourced script may supply is not reported missing") {
    Job job = jobWith({"NCCL_SOCKET_IFNAME=eno1"}, "2.27");
    job.settings.push_back({.operation = Operation::Source, .value = "/opt/site/nccl-env.sh"});
    CHECK(alarms(judged(job, demo("infiniband"))).empty());
    CHECK(isUnchecked(judged(job, demo("infiniband")), "hca-mixed-link-layer"));
    job.inputs.push_back({Input::Fate::Harmless, job.settings.back().nameSpan});
    CHECK(alarms(judged(job, demo("infiniband"))) == Names{"error hca-mixed-link-layer"});
}

TEST_CASE("NCCL 2.28.9 crashes without an mlx5 port") {
    Cluster cluster = demo("roce");
    for (Hca& hca : *cluster.nodes[0].hcas)
        hca.driver = "bnxt_en";
    CHECK(alarms(judged(roceJob({}, "2.28.9"), cluster)) == Names{"error start-fails"});
    CHECK(alarms(judged(roceJob({}, "2.29.7"), cluster)).empty());
}

TEST_CASE("a rail that waits for the subnet manager on every node is down, not uncabled") {
    Cluster cluster = demo("coreweave-ib");
    for (Node& node : cluster.nodes) {
        node.pci.reset();
        node.gpus.reset();
        node.hcas->front().ports.front().state = PortState::Init;
    }
    CHECK(alarms(judge(nullptr, &cluster)) == Names{"error hca-port-down"});
    CHECK(alarms(judged(jobWith({"NCCL_IB_HCA=ibp"}), cluster)) == Names{"error hca-port-down"});
}

TEST_CASE("a Docker container needs the host's network, and more than a mount of the devices") {
    Job job = jobWith({"NCCL_IB_HCA=ibp"});
    job.nodeCount = 4;
    job.container = Container{.attachment = Attachment::Private, .hasRdmaDevices = true};
    CHECK(alarms(judged(job, demo("coreweave-ib"))) == Names{"error ifname-virtual"});
    job.container = Container{};
    CHECK(isUnchecked(judged(job, demo("coreweave-ib")), "rdma-resource-missing"));
    job.container->mounts = {"/dev/infiniband"};
    CHECK(alarms(judged(job, demo("coreweave-ib"))) == Names{"warning rdma-resource-missing"});
}

TEST_CASE("a plugin on the node does not vouch for one of another name") {
    CHECK(alarms(judged(jobWith({"NCCL_NET_PLUGIN=ofii"}), demo("aws-efa"))) == Names{"warning plugin-missing"});
    CHECK(alarms(judged(jobWith({"NCCL_NET_PLUGIN=ofi"}), demo("aws-efa"))).empty());
}

TEST_CASE("nodes that cannot find each other are reported") {
    Cluster cluster = demo("tcp");
    Node& node = cluster.nodes[1];
    SECTION("on another network") {
        node.netdevs->insert(node.netdevs->begin(), {"bmc0", true, 1500, {{*Prefix::parse("10.9.0.2/24")}}, false});
        CHECK(alarms(judged(jobWith({}), cluster)) == Names{"warning bootstrap-unreachable"});
    }
    SECTION("with no address at all") {
        for (Netdev& netdev : *node.netdevs)
            netdev.addresses->clear();
        CHECK(findingOf(judge(nullptr, &cluster), "bootstrap-unreachable").nodes == Names{node.name});
    }
    SECTION("at the same address") {
        node.netdevs = cluster.nodes[0].netdevs;
        node.seen.via = "ssh";
        CHECK(alarms(judge(nullptr, &cluster)) == Names{"warning address-duplicate"});
    }
}

TEST_CASE("a job cannot have more GPUs than a node has") {
    const Job job{.scheduler = Scheduler::Slurm, .gpusPerNode = 8};
    CHECK(alarms(judged(job, demo("tcp"))) == Names{"warning gpu-missing"});
    const Job pod{.container = Container{.runtime = Runtime::Pod, .resources = {{"nvidia.com/gpu", "8"}}}};
    CHECK(alarms(judged(pod, demo("tcp"))) == Names{"warning gpu-missing"});
}

TEST_CASE("two nodes with one rail address are reported") {
    Cluster cluster = demo("roce");
    Node& node = cluster.nodes[1];
    const std::string rail = node.netdevOf(node.hcas->at(0).ports.at(0))->name;
    std::ranges::find(*node.netdevs, rail, &Netdev::name)->addresses = cluster.nodes[0].netdev(rail)->addresses;
    CHECK(findingOf(judge(nullptr, &cluster), "address-duplicate").devices == Names{node.hcas->at(0).name});
}

TEST_CASE("a plugin must be on all nodes or none, unless no rank would use it") {
    Cluster cluster = demo("roce");
    cluster.nodes[0].libraries = std::vector{LibraryFile{.name = "plugin", .path = "/usr/lib/libnccl-net.so"}};
    CHECK(findingOf(judged(roceJob(), cluster), "plugin-mismatch").nodes.size() == cluster.nodes.size() - 1);
    CHECK(alarms(judged(roceJob({"NCCL_NET_PLUGIN=none"}), cluster)).empty());
    cluster.nodes[1].configFiles = std::vector{ConfigFile{"/etc/nccl.conf", "NCCL_NET_PLUGIN=none\n"}};
    CHECK(alarms(judged(roceJob({"NCCL_NET=IB"}), cluster)).empty());
}

TEST_CASE("without the DSCP map, a traffic class is unchecked") {
    Cluster cluster = demo("roce");
    CHECK_FALSE(isUnchecked(judged(roceJob(), cluster), "traffic-class-without-pfc"));
    for (Netdev& netdev : *cluster.nodes[0].netdevs)
        if (netdev.qos)
            netdev.qos->dscpPriority.reset();
    CHECK(isUnchecked(judged(roceJob(), cluster), "traffic-class-without-pfc"));
}

TEST_CASE("a value that one node computes is not said to differ") {
    Job job = roceJob({"NCCL_BUFFSIZE=4194304"});
    job.settings.push_back({.name = "NCCL_BUFFSIZE", .value = "8388608", .nodes = {.only = {"gpu01"}}});
    job.settings.push_back({.name = "NCCL_BUFFSIZE", .nodes = {.only = {"gpu02"}}});
    CHECK(findingOf(judged(job, demo("roce")), "env-differs-across-ranks").nodes == Names{"gpu01"});
}
