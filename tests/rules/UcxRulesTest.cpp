#include "base/Json.h"
#include "catalog/UcxVariables.h"
#include "predict/ucx/UcxPredictor.h"
#include "rules/Engine.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

Cluster ucxPair(const std::string& name) {
    const auto read = [&name](const char* folder) {
        return test::nodeFromJson(test::fileText(test::dataPath("oracle/ucx") / folder / (name + ".json")));
    };
    return {.nodes = {read("nodes"), read("twins")}};
}

Job ucxJob(std::string_view settings, std::string_view release, const std::string& command = "solver") {
    const auto words = splitWords(settings);
    Job job = test::jobWith({words.begin(), words.end()});
    job.ucx = Version::parse(release);
    job.invocations = {{command}};
    job.nodeCount = 2;
    return job;
}

std::vector<Finding> findingsOnUcx(const Job& job, const Cluster* cluster) {
    std::vector<Finding> findings = judge(&job, cluster).findings;
    std::erase_if(findings, [](const Finding& finding) {
        return !hasText(finding.message, "UCX") && !finding.rule.starts_with("ucx");
    });
    return findings;
}

std::string verdictOnUcx(const Job& job, const Cluster* cluster) {
    Names said;
    for (const Finding& finding : findingsOnUcx(job, cluster))
        said.push_back(std::string(nameOf(finding.severity)) + " " + finding.rule);
    return join(said, ", ");
}

} // namespace

TEST_CASE("UCX's settings are held to the nodes and to the release") {
    const auto [node, release, settings, expected] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"ib", "1.18", "UCX_IB_GID_INDEX=3", "warning ucx-gid-unusable"},
            {"ib", "1.18", "UCX_IB_GID_INDEX=3 UCX_TLS=rc,sm,self", "error ucx-gid-unusable"},
            {"ib", "1.18", "UCX_IB_GPU_DIRECT_RDMA=true", "warning value-invalid"},
            {"ib", "1.14", "UCX_IB_GPU_DIRECT_RDMA=on", "warning value-invalid"},
            {"ib", "1.15", "UCX_IB_GPU_DIRECT_RDMA=on", ""},
            {"ib", "1.20", "UCX_TLS=rc_verbs,sm,self", "error ucx-tls-invalid"},
            {"ib", "1.15", "UCX_TLS=rc_verbs,tcp", "error ucx-tls-invalid"},
            {"ib", "1.16", "UCX_TLS=rc_verbs,tcp", ""},
            {"ib", "1.20", "UCX_NET_DEVICES=mlx5_0", "error ucx-device-no-match"},
            {"ib", "1.21", "UCX_NET_DEVICES=mlx5_0", ""},
            {"ib", "1.20", "UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1,", ""},
            {"ib", "1.20", "UCX_NET_DEVICES=ib0", "warning ucx-device-no-match"},
            {"ib", "1.20", "UCX_NET_DEVICES=eno1", ""},
            {"ib", "1.16", "UCX_TLS=^tcp UCX_NET_DEVICES=eno1", "error ucx-tls-invalid"},
            {"ib", "1.20", "UCX_RNDV_THRESH=big", "error value-invalid"},
            {"ib", "1.20", "UCX_IB_PKEY=0x12", "warning value-invalid"},
            {"ib", "1.20", "UCX_IB_PKEY=0x8012", "error value-invalid"},
            {"ib-no-address", "1.18", "UCX_TLS=tcp,self UCX_NET_DEVICES=ib0", "error ucx-device-no-match"},
            {"ib-port-down", "1.22", "UCX_NET_DEVICES=mlx5_0", "error ucx-device-no-match"},
            {"ethernet", "1.18", "UCX_TLS=rc,sm,self", "error ucx-tls-invalid"},
            {"ethernet", "1.18", "", ""},
            {"docker", "1.15", "", "error ucx-device-no-match"},
            {"docker", "1.16", "", ""},
            {"roce", "1.20", "UCX_IB_TRAFFIC_CLASS=0x6a", "warning value-invalid"},
            {"roce", "1.16", "UCX_IB_ROCE_SUBNETS=10.50.0.0/15", "warning variable-not-in-version"},
            {"roce", "1.18", "UCX_IB_ROCE_SUBNETS=10.50.0.0/15", ""},
            {"roce", "1.18", "UCX_IB_ROCE_SUBNETS=10.50.0.0/16", "error ucx-gid-unusable"},
            {"roce", "1.20", "UCX_IB_GID_INDEX=1", ""},
            {"roce", "1.25", "UCX_IB_BRAND_NEW=y", ""},
            {"roce", "1.22", "UCX_IB_BRAND_NEW=y", "warning unknown-variable"},
            {"roce-broadcom", "1.20", "UCX_TLS=rc_x,tcp", "warning ucx-tls-invalid"},
            {"roce-uneven", "1.20", "UCX_IB_GID_INDEX=3", "warning ucx-gid-unusable"},
            {"roce-routed", "1.20", "UCX_IB_GID_INDEX=1", "error ucx-gid-unusable"},
            {"roce-routed", "1.18", "UCX_IB_ROCE_LOCAL_SUBNET=y", "warning ucx-no-route"},
            {"roce-routed-v6", "1.20", "", "error ucx-gid-unusable"},
            {"roce-routed-v6", "1.21", "", ""},
            {"roce-routed-default", "1.19", "UCX_TLS=rc,self", "error ucx-no-route"},
            {"roce-routed-default", "1.20", "UCX_TLS=rc,self", ""},
        }));
    INFO(node << " " << release << " " << settings);
    const Cluster cluster = ucxPair(node);
    Job job = ucxJob(settings, release);
    CHECK(verdictOnUcx(job, &cluster) == expected);

    for (const Finding& finding : findingsOnUcx(job, &cluster))
        for (const Change& change : finding.fix ? finding.fix->changes : std::vector<Change>()) {
            job.settings.push_back(
                {change.name, change.kind == Change::Kind::Set ? Operation::Set : Operation::Unset, change.value});
            CHECK(verdictOnUcx(job, &cluster).empty());
        }
}

TEST_CASE("what UCX carries decides whether TCP is a fault") {
    const auto [command, settings, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"all_reduce_perf", "UCX_TLS=tcp", ""},
        {"solver", "UCX_TLS=tcp", ""},
        {"osu_bw", "UCX_TLS=tcp", "warning ucx-off-rails"},
        {"osu_bw", "UCX_TLS=tcp OMPI_MCA_pml=ob1", ""},
        {"vllm", "UCX_TLS=tcp,cuda VLLM_NIXL_SIDE_CHANNEL_PORT=5600", "error ucx-off-rails"},
        {"nixlbench", "UCX_TLS=rc,self", "error ucx-tls-invalid"},
        {"nixlbench", "UCX_IB_GPU_DIRECT_RDMA=no", "warning gdr-off"},
        {"all_reduce_perf", "UCX_IB_GID_INDEX=3", "note ucx-gid-unusable"},
        {"osu_bw", "UCX_IB_GID_INDEX=3", "error ucx-gid-unusable"},
        {"all_reduce_perf", "UCX_TLS=sm,self", "error ucx-tls-invalid"},
    }));
    INFO(command << " " << settings);
    const Cluster cluster = ucxPair("ib");
    CHECK(verdictOnUcx(ucxJob(settings, "1.20", command), &cluster) == expected);
}

TEST_CASE("RDMA over the storage ports is no pass for a job whose data should take the rails") {
    const auto [settings, expected] = GENERATE(table<std::string, std::string>({
        {"UCX_IB_ROCE_LOCAL_SUBNET=y", "error ucx-no-route"},
        {"UCX_NET_DEVICES=mlx5_1:1", "warning ucx-off-rails"},
        {"UCX_NET_DEVICES=mlx5_0:1", ""},
    }));
    const Cluster cluster = demoCluster("dgx-roce").value();
    CHECK(verdictOnUcx(ucxJob(settings, "1.20", "osu_bw"), &cluster) == expected);
    CHECK(verdictOnUcx(ucxJob(settings, "1.20", "all_reduce_perf"), &cluster).empty());
}

TEST_CASE("the user's word on what UCX carries beats the job's") {
    const Cluster cluster = ucxPair("ib");
    Job job = ucxJob("UCX_TLS=tcp,cuda", "1.20", "all_reduce_perf");
    job.ucxLoad = UcxLoad::GpuMemory;
    CHECK(verdictOnUcx(job, &cluster) == "error ucx-off-rails");
}

TEST_CASE("without a release, a fault of only some is a note that names them") {
    const Cluster cluster = ucxPair("roce-routed-default");
    const auto findings = findingsOnUcx(ucxJob("UCX_TLS=rc,self", ""), &cluster);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].severity == Severity::Note);
    CHECK(findings[0].effect.starts_with("with UCX 1.19: UCX cannot connect"));
    CHECK(verdictOnUcx(ucxJob("UCX_TLS=rc_verbs,self", ""), &cluster) == "error ucx-tls-invalid");
}

TEST_CASE("the release that the probe found counts on the host, and not in a container") {
    Cluster cluster = ucxPair("ib");
    for (Node& node : cluster.nodes)
        node.libraries = {{{.name = "ucx", .version = "1.17.0"}}};
    Job job = ucxJob("UCX_NET_DEVICES=mlx5_0", "");
    CHECK(verdictOnUcx(job, &cluster) == "error ucx-device-no-match");
    job.container = Container{};
    CHECK(verdictOnUcx(job, &cluster) == "note ucx-device-no-match");
}

TEST_CASE("without nodes, what no node could mend is still found") {
    const auto [settings, expected] = GENERATE(table<std::string, std::string>({
        {"UCX_TLS=rc UCX_NET_DEVICES=eth0", "error ucx-tls-invalid"},
        {"UCX_TLS=tcp UCX_NET_DEVICES=mlx5_0:1", "error ucx-tls-invalid"},
        {"UCX_TLS=rc_mlx5,self", "error ucx-tls-invalid"},
        {"UCX_NET_DEVICES=mlx5_*:1", "error ucx-device-no-match"},
        {"UCX_TLS=rc,self UCX_NET_DEVICES=mlx5_0:1", ""},
        {"UCX_TLS=tcp UCX_NET_DEVICES=bond0", ""},
    }));
    INFO(settings);
    CHECK(verdictOnUcx(ucxJob(settings, "1.20"), nullptr) == expected);
}

TEST_CASE("a bridge that is the second interface breaks TCP, unless it is far slower") {
    const auto [speed, outcome] = GENERATE(table<std::optional<double>, Outcome>(
        {{10, Outcome::Fails}, {1, Outcome::Chosen}, {std::nullopt, Outcome::Unknown}}));
    Cluster cluster = ucxPair("docker");
    for (Netdev& netdev : *cluster.nodes[0].netdevs)
        netdev.speed = netdev.name == "docker0" ? speed : 25;
    CHECK(predictUcx(ucxJob("", "1.14"), cluster, cluster.nodes[0]).network.outcome == outcome);
}

TEST_CASE("a card that is newer than the release has only the generic transports") {
    const Cluster cluster = demoCluster("coreweave-roce").value();
    const char* settings = "UCX_TLS=rc_x,self UCX_NET_DEVICES=ibp0p0:1 UCX_IB_GID_INDEX=3";
    CHECK(verdictOnUcx(ucxJob(settings, "1.17"), &cluster) == "error ucx-tls-invalid");
    CHECK(verdictOnUcx(ucxJob(settings, "1.18"), &cluster).empty());
}

TEST_CASE("only the node that loses its ports is blamed") {
    Cluster cluster = ucxPair("roce");
    for (Hca& hca : *cluster.nodes[1].hcas)
        hca.ports[0].gids->resize(2);
    const Job job = ucxJob("UCX_TLS=rc,self UCX_IB_GID_INDEX=3", "1.20");
    CHECK(predictUcx(job, cluster, cluster.nodes[0]).fails());
    const auto findings = findingsOnUcx(job, &cluster);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].nodes == Names{cluster.nodes[1].name});
}

TEST_CASE("a fact that was not seen leaves UCX's choice unknown, and the rule unchecked") {
    Cluster cluster = ucxPair("roce-routed");
    Job job = ucxJob("UCX_TLS=rc,self", "1.20");
    const int unseen = GENERATE(0, 1, 2, 3, 4);
    for (Node& node : cluster.nodes) {
        if (unseen == 0)
            node.hcas.reset();
        if (unseen == 1)
            node.routes.reset();
        for (std::size_t i = 0; unseen == 2 && i < node.hcas->size(); ++i)
            (*node.hcas)[i].ports[0].gids.reset();
    }
    if (unseen == 3)
        job.settings.push_back({.name = "UCX_NET_DEVICES"});
    if (unseen == 4)
        job.container = Container{.attachment = Attachment::Secondary};
    CHECK(predictUcx(job, cluster, cluster.nodes[0]).network.outcome == Outcome::Unknown);
    CHECK(findingsOnUcx(job, &cluster).empty());
    CHECK(std::ranges::count(judge(&job, &cluster).unchecked, "ucx-device-no-match", &Unchecked::rule) == 1);
}

TEST_CASE("UCX opens 16 cards from 1.19, and before that does not start on too many") {
    Cluster cluster = ucxPair("ib");
    for (Node& node : cluster.nodes) {
        node.hcas->resize(26, node.hcas->front());
        for (int number = 10; Hca & hca : *node.hcas) {
            hca.name = "mlx5_" + std::to_string(number);
            hca.role = Role::Compute;
            hca.pci = "0000:" + std::to_string(number++) + ":00.0";
        }
    }
    const auto on = [&cluster](const Job& job) { return predictUcx(job, cluster, cluster.nodes[0]); };
    CHECK(on(ucxJob("", "1.18")).start.fails());
    CHECK(on(ucxJob("UCX_TLS=rc_x", "1.18")).ports.size() == 26);
    CHECK(on(ucxJob("", "1.19")).ports.size() == 16);
    CHECK(verdictOnUcx(ucxJob("", "1.19", "osu_bw"), &cluster) == "warning ucx-device-no-match");
    CHECK(verdictOnUcx(ucxJob("", "1.19", "all_reduce_perf"), &cluster).empty());
}

TEST_CASE("a port to the node's own NVSwitches takes UCX to no peer") {
    const auto [demo, release, settings, expected] =
        GENERATE(table<const char*, std::string, std::string, std::string>({
            {"b300", "1.17", "UCX_TLS=dc,self", "error ucx-tls-invalid"},
            {"b300", "1.18", "UCX_TLS=dc,self UCX_NET_DEVICES=roce_r0:3,mezz_0:1", ""},
            {"b300", "1.20", "UCX_TLS=rc_x,self", ""},
            {"dgx-b200", "1.18", "", ""},
            {"dgx-b200", "1.18", "UCX_NET_DEVICES=mlx5_0:1", "error ucx-device-no-match"},
            {"dgx-b200", "1.18", "UCX_NET_DEVICES=mlx5_0:1,eno3", "error ucx-device-no-match"},
            {"dgx-b200", "1.18", "UCX_TLS=tcp,self", ""},
        }));
    CAPTURE(demo, release, settings);
    const Cluster cluster = test::demo(demo);
    const Job job = ucxJob(settings, release);
    CHECK(verdictOnUcx(job, &cluster) == expected);
    const UcxChoices choices = predictUcx(job, cluster, cluster.nodes[0]);
    CHECK(hasText(choices.network.reason, "own NVSwitches") == !expected.empty());
    for (const UcxPort& port : choices.ports)
        CHECK(port.reaches == (port.port->linkLayer == LinkLayer::Ethernet && choices.usesRdma()));
}

TEST_CASE("every release takes its own defaults, and one between two known ones what either takes") {
    std::size_t tried = 0;
    for (const Variable& variable : ucxCatalog())
        for (const Version release : knownUcxReleases())
            if (const UcxVariable* read = findUcxVariable(variable.name, release);
                read && !read->defaultValue.empty()) {
                INFO(variable.name << "=" << read->defaultValue << " in " << release.text());
                CHECK(read->accepts(read->defaultValue, release));
                ++tried;
            }
    CHECK(tried > 5000);
    CHECK(findUcxVariable("UCX_IB_ROCE_SUBNETS", {1, 21}));
    CHECK_FALSE(findUcxVariable("UCX_IB_ROCE_SUBNETS", {1, 17}));
}
