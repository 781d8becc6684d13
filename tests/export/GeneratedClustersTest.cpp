#include "jobfile/JobFile.h"
#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "tasks/Export.h"

#include <fmt/format.h>

#include <numeric>
#include <random>
#include <set>

using namespace weft;

namespace {

using Addresses = std::set<std::string>;

// A demo cluster, varied at random. Which devices are rails, and which nodes were harmed, is known by construction.
class GeneratedCluster {
public:
    explicit GeneratedCluster(unsigned seed) : m_random(seed) {
        static const std::vector<Cluster> bases{test::demo("dgx-roce"), test::demo("roce"), test::demo("infiniband"),
                                                test::demo("oci-roce"), test::demo("amd-roce")};
        cluster = bases[below(bases.size())];
        cluster.synthetic = false;
        cluster.nodes.resize(2 + below(3));
        const double railRate = *cluster.nodes[0].hcas->front().ports[0].rate;
        for (const Hca& hca : *cluster.nodes[0].hcas)
            if (hca.ports[0].rate == railRate)
                rails.insert(*hca.pci);
        for (Node& node : cluster.nodes) {
            vary(node);
            // The first node shows what a whole one has.
            if (&node != cluster.nodes.data() && chance(25))
                harm(node);
        }
    }

    std::size_t below(std::size_t limit) { return m_random() % limit; }
    bool chance(std::size_t percent) { return below(100) < percent; }

    Cluster cluster;
    Addresses rails;
    Names broken;
    Names withOneShiftedTable;

private:
    static void insertAddress(Port& port, const char* address) {
        if (port.linkLayer != LinkLayer::Ethernet || port.gids->size() < 4)
            return;
        const Address value = *Address::parse(address);
        port.gids->insert(port.gids->begin() + 2,
                          {{0, value, GidType::V1, port.netdev}, {0, value, GidType::V2, port.netdev}});
        for (int index = 0; Gid & gid : *port.gids)
            gid.index = index++;
    }

    void vary(Node& node) {
        if (chance(40)) {
            std::vector<std::size_t> numbers(node.hcas->size() + 10);
            std::iota(numbers.begin(), numbers.end(), 0);
            for (Hca& hca : *node.hcas) {
                const auto taken = numbers.begin() + static_cast<std::ptrdiff_t>(below(numbers.size()));
                hca.name = fmt::format("mlx5_{}", *taken);
                numbers.erase(taken);
            }
        }
        if (chance(30)) {
            // Behind a stray IPv4 link-local address, NCCL's own choice is wrong too.
            const char* address = chance(50) ? "fd00::5" : "169.254.1.5";
            for (Hca& hca : *node.hcas)
                insertAddress(hca.ports[0], address);
        }
        if (chance(30))
            node.netdevs->insert(node.netdevs->begin() + 1,
                                 {.name = "docker0", .up = true, .addresses = {{*Prefix::parse("172.17.0.1/16")}}});
    }

    void harm(Node& node) {
        const std::string pci = *std::next(rails.begin(), static_cast<std::ptrdiff_t>(below(rails.size())));
        const auto hca = std::ranges::find(*node.hcas, pci, &Hca::pci);
        Port& port = hca->ports[0];
        const std::size_t kind = below(port.linkLayer == LinkLayer::Ethernet ? 6 : 3);
        (kind == 5 ? withOneShiftedTable : broken).push_back(node.name);
        switch (kind) {
        case 0: port.state = PortState::Down; break;
        case 1: port.state = PortState::Init; break;
        case 2: node.hcas->erase(hca); break;
        case 3: port.gids->resize(2); break;
        case 4: std::erase_if(*port.gids, [](const Gid& gid) { return gid.type == GidType::V2; }); break;
        default: insertAddress(port, "fd00::9");
        }
    }

    std::mt19937 m_random;
};

void checkChoices(const Choices& choices, const Addresses& rails) {
    REQUIRE(choices.network.chosen());
    CHECK(choices.network.value == "IB");
    CHECK(choices.bootstrap.value != "docker0");
    Addresses used;
    for (const PortChoice& choice : choices.ports) {
        used.insert(*choice.hca->pci);
        if (choice.port->linkLayer != LinkLayer::Ethernet)
            continue;
        REQUIRE(choice.gidIndex.chosen());
        const Gid* gid = choice.port->gid(choice.gidIndex.value);
        REQUIRE(gid);
        CHECK(gid->type == GidType::V2);
        CHECK(gid->value.text().starts_with("10."));
    }
    CHECK(used == rails);
}

} // namespace

TEST_CASE("an export is refused with a reason, or uses exactly the rails with routable GIDs on every included node") {
    const Names targets{"env",         "nccl-conf", "slurm",      "docker", "pod",
                        "indexed-job", "mpijob",    "pytorchjob", "jobset", "trainjob"};
    const Names versions{"2.18.5", "2.20.5", "2.21.5", "2.27.7", "2.32.3"};
    constexpr unsigned clusters = 200;
    unsigned written = 0;
    for (unsigned seed = 0; seed < clusters; ++seed) {
        GeneratedCluster made(seed);
        const Plan plan{
            targets[made.below(targets.size())], "", {{"nccl", versions[made.below(versions.size())]}, {"image", "x"}}};
        const Export result = test::must(makeExport(plan, &made.cluster));
        INFO("seed " << seed << "\n" << result.refusal.value_or("") << "\n" << result.text);
        if (result.refusal) {
            CHECK(plan.target == "nccl-conf");
            CHECK_THAT(*result.refusal, HasText("differs between nodes"));
            continue;
        }
        ++written;
        Job job = test::must(readJobs(result.text, result.fileName)).back();
        job.nccl = Version::parse(plan.answers.at("nccl"));
        Names leftOut;
        for (const LeftOut& group : result.leftOut)
            leftOut.insert(leftOut.end(), group.nodes.begin(), group.nodes.end());
        for (const Node& node : made.cluster.nodes) {
            INFO(node.name);
            if (!contains(made.withOneShiftedTable, node.name))
                CHECK(contains(leftOut, node.name) == contains(made.broken, node.name));
            if (job.scheduler != Scheduler::None)
                CHECK(contains(nodesOfJob(job, made.cluster), &node) != contains(leftOut, node.name));
            if (!contains(leftOut, node.name))
                checkChoices(predict(resolve(job, node)), made.rails);
        }
    }
    CHECK(written > clusters * 8 / 10);
}
