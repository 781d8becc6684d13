#include "predict/nccl/NodeLinks.h"
#include "resolve/Resolver.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

// Two trays of one rack.
struct Trays {
    Cluster cluster = test::must(demoCluster("nvl72", {.hosts = {"a", "b"}}));
    Node& a = cluster.nodes[0];
    Node& b = cluster.nodes[1];

    Choice<NodeLink> link(const Job& job = {}) const {
        return linkBetween(predictNvlinkUse(resolve(job, a), membershipOf(a)), "a",
                           predictNvlinkUse(resolve(job, b), membershipOf(b)), "b");
    }
    std::string_view under(const Names& settings, std::string_view nccl = {}) const {
        return wordFor(link(test::jobWith(settings, nccl)));
    }
    void changeFabricOfB(const std::function<void(NvlinkFabric&)>& change) {
        for (Gpu& gpu : *b.gpus)
            change(gpu.fabric.value());
    }
};

} // namespace

TEST_CASE("settings and the version decide whether two trays use NVLink") {
    const Trays trays;
    CHECK(trays.under({}) == "NVLink");
    CHECK(trays.under({"NCCL_MNNVL_ENABLE=1", "NCCL_CUMEM_ENABLE=1"}) == "NVLink");
    CHECK(trays.under({"NCCL_CUMEM_ENABLE=-2"}) == "NVLink");
    for (const char* off : {"NCCL_MNNVL_ENABLE=0", "NCCL_CUMEM_ENABLE=0", "NCCL_CUMEM_ENABLE=-1", "NCCL_P2P_DISABLE=1",
                            "NCCL_P2P_LEVEL=LOC"})
        CHECK(trays.under({off}) == "network");
    CHECK(trays.under({"NCCL_CUMEM_ENABLE=true"}, "2.31") == "network");
    CHECK(trays.under({"NCCL_CUMEM_ENABLE=true"}, "2.32") == "NVLink");
    CHECK(trays.under({}, "2.19.4") == "network");
    CHECK(trays.under({"NCCL_MNNVL_ENABLE=0"}, "2.20.5") == "NVLink");
    CHECK(trays.under({"NCCL_MNNVL=0"}, "2.20.5") == "network");
    CHECK(trays.under({"NCCL_MNNVL_ENABLE=1", "NCCL_CUMEM_ENABLE=0"}, "2.24.3") == "fails");
    CHECK(trays.under({"NCCL_MNNVL_ENABLE=1", "NCCL_CUMEM_ENABLE=0"}, "2.25.1") == "network");
    CHECK(trays.under({"NCCL_MNNVL_CLIQUE_ID=-2"}) == "unknown");
}

TEST_CASE("NVLink needs both the cluster UUID and the clique to be equal") {
    Trays trays;
    trays.changeFabricOfB([](NvlinkFabric& fabric) { fabric.cluster = upper(fabric.cluster.value()); });
    CHECK(trays.under({}) == "NVLink");
    trays.changeFabricOfB([](NvlinkFabric& fabric) { fabric.clique = 7; });
    CHECK(trays.under({}) == "network");
    CHECK(trays.under({"NCCL_MNNVL_CROSS_CLIQUE=1"}, "2.29.7") == "network");
    CHECK(trays.under({"NCCL_MNNVL_CROSS_CLIQUE=1"}, "2.30.3") == "NVLink");
    trays.changeFabricOfB([](NvlinkFabric& fabric) { fabric.cluster = "1-2"; });
    CHECK(trays.under({"NCCL_MNNVL_CROSS_CLIQUE=1"}) == "network");
}

TEST_CASE("one GPU outside the fabric sends a job over the network, even without IMEX") {
    Trays trays;
    trays.b.gpus->back().fabric = NvlinkFabric{.state = FabricState::InProgress};
    trays.a.imexChannels.emplace();
    CHECK(trays.under({}) == "network");
    CHECK(trays.link().reason.starts_with("on b, GPU 3 has not joined"));
}

TEST_CASE("without IMEX a job fails, unless a scheduler may supply it") {
    Trays trays;
    SECTION("no channel") { trays.b.imexChannels.emplace(); }
    SECTION("no daemon") { trays.b.services["nvidia-imex"] = false; }
    CHECK(trays.under({}) == "fails");
    CHECK(trays.under({"NCCL_MNNVL_ENABLE=0"}) == "network");
    const Job batch{.scheduler = Scheduler::Slurm};
    CHECK(wordFor(trays.link(batch)) == "unknown");
    trays.b.seen.in = Place::Slurm;
    CHECK(wordFor(trays.link(batch)) == "fails");
}

TEST_CASE("what was not seen of a tray leaves its link unknown") {
    Trays trays;
    SECTION("one GPU's fabric") { trays.b.gpus->back().fabric.reset(); }
    SECTION("the clique") {
        trays.changeFabricOfB([](NvlinkFabric& fabric) { fabric.clique.reset(); });
    }
    SECTION("the GPUs") { trays.b.gpus.reset(); }
    SECTION("the channels") { trays.b.imexChannels.reset(); }
    SECTION("the daemon") { trays.b.services.clear(); }
    CHECK(trays.under({}) == "unknown");
    CHECK(trays.under({"NCCL_CUMEM_ENABLE=0"}) == "network");
}

TEST_CASE("the host's IMEX channel is not a container's") {
    const Trays trays;
    Job job = test::jobWith({"NVIDIA_IMEX_CHANNELS=0"});
    job.container = Container{.runtime = Runtime::Pyxis};
    CHECK(wordFor(trays.link(job)) == "NVLink");
    job.settings.clear();
    CHECK(wordFor(trays.link(job)) == "unknown");
}

TEST_CASE("boards whose NVLink stays inside have no domain") {
    for (const char* name : {"dgx-roce", "b300", "sparks", "amd-roce"}) {
        Cluster cluster = test::demo(name);
        CHECK(findNvlinkDomains(surveyFabric(cluster)).isEmpty());
        for (Gpu& gpu : *cluster.nodes[0].gpus)
            gpu.fabric.reset();
        CHECK(membershipOf(cluster.nodes[0]).kind == Membership::Kind::OwnNode);
    }
}

TEST_CASE("a Kubernetes label stands in for a fabric that was not seen") {
    Trays trays;
    trays.b.labels[cliqueLabel] = trays.a.gpus->front().fabric->cluster.value() + ".32766";
    trays.b.gpus.reset();
    const NvlinkDomains found = findNvlinkDomains(surveyFabric(trays.cluster));
    REQUIRE(found.domains.size() == 1);
    CHECK(found.domains[0].names() == Names{"a", "b"});
}

} // namespace weft
