#include "assess/UnreadFaults.h"
#include "assess/WorkList.h"
#include "rules/Engine.h"
#include "snapshot/Fields.h"
#include "snapshot/UnreadFacts.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

// Calls `visit` with the key of each fact that a look may lack, and with the fact. A new field needs no change here.
template <class T> void forEachFact(T& value, const auto& visit) {
    if constexpr (requires { value.has_value(); }) {
        if (value)
            forEachFact(*value, visit);
    } else if constexpr (requires { value.emplace_back(); }) {
        for (auto& item : value)
            forEachFact(item, visit);
    } else if constexpr (std::is_aggregate_v<T> && !std::is_same_v<T, Address> && !std::is_same_v<T, Prefix>) {
        snapshot::fields(value, [&]<class Member>(auto key, Member& member, auto...) {
            if constexpr (requires { member.has_value(); } || requires { typename Member::mapped_type; })
                visit(snapshot::keyOf(key), member);
            forEachFact(member, visit);
        });
    }
}

Cluster withoutFact(Cluster cluster, std::string_view unread) {
    for (Node& node : cluster.nodes)
        forEachFact(node, [unread]<class Fact>(std::string_view key, Fact& fact) {
            if (key == unread)
                fact = Fact();
        });
    return cluster;
}

Cluster threeNodesOf(const char* demo) {
    Cluster cluster = test::demo(demo);
    cluster.nodes.resize(3);
    return cluster;
}

// On the last node.
bool showsFault(const Cluster& cluster, const std::string& rule) {
    return std::ranges::any_of(judge(nullptr, &cluster).findings, [&](const Finding& finding) {
        return finding.severity != Severity::Note && (finding.rule == rule || contains(finding.consequences, rule)) &&
               contains(finding.nodes, cluster.nodes.back().name);
    });
}

Cluster lookAfter(const Cluster& earlier, Cluster later) {
    keepUnreadFaults(earlier, later);
    return later;
}

Port& firstPort(Node& node) { return node.hcas->front().ports.front(); }

Netdev& netdevOfRail(Node& node, const char* device) {
    return *std::ranges::find(*node.netdevs, *node.hca(device)->ports.front().netdev, &Netdev::name);
}

PciDevice& firstCard(Node& node) { return *std::ranges::find(*node.pci, *node.hcas->front().pci, &PciDevice::address); }

void turnAcsOn(Node& node) {
    for (PciDevice& device : *node.pci)
        if (device.acsRedirects)
            device.acsRedirects = true;
}

struct PlantedFault {
    const char* rule;
    const char* shownBy; // one of the facts that it needs
    void (*plant)(Node&);
    const char* demo = "dgx-roce";
};

// clang-format off
constexpr PlantedFault plantedFaults[] = {
    {"hca-port-down", "state", [](Node& node) { firstPort(node).state = PortState::Down; }},
    {"hca-rate-mismatch", "rate", [](Node& node) { firstPort(node).rate = 200; }},
    {"hca-mixed-link-layer", "link_layer", [](Node& node) { firstPort(node).linkLayer = LinkLayer::InfiniBand; }},
    {"mtu-mismatch", "active_mtu", [](Node& node) { firstPort(node).activeMtu = 1024; }},
    {"rail-missing", "hcas", [](Node& node) { node.hcas->erase(node.hcas->begin()); }},
    {"gid-not-routable", "gids", [](Node& node) { firstPort(node).gids->resize(2); }},
    {"rails-swapped", "addrs", [](Node& node) { std::swap(netdevOfRail(node, "mlx5_0").addresses, netdevOfRail(node, "mlx5_3").addresses); }, "roce"},
    {"subnet-overlap", "addrs", [](Node& node) { netdevOfRail(node, "mlx5_3").addresses = netdevOfRail(node, "mlx5_0").addresses; }},
    {"qos-differs", "qos", [](Node& node) { netdevOfRail(node, "mlx5_0").qos->pfcPriorities = {{4}}; }},
    {"firmware-mismatch", "fw", [](Node& node) { node.hcas->front().firmware = "28.36.1010"; }},
    {"pcie-link-degraded", "pci", [](Node& node) { firstCard(node).linkWidth = 4; }},
    {"pcie-link-degraded", "current_link_speed", [](Node& node) { firstCard(node).linkSpeed = "8.0 GT/s PCIe"; }},
    {"acs-enabled", "acs_redirects", turnAcsOn},
    {"gdr-off", "modules", [](Node& node) { node.modules = {{"nvidia"}}; node.dmabuf = false; }},
    {"gpu-missing", "known_to_driver", [](Node& node) { node.gpus->back().knownToDriver = false; }},
    {"gpu-missing", "gpus", [](Node& node) { node.gpus->resize(4); }},
    {"nvlink-missing", "gpus", [](Node& node) { node.gpus->back().linksUp = 12; node.gpus->back().nvlinks->begin()->second = 12; }},
    {"nvlink-fabric-not-joined", "fabric", [](Node& node) { node.gpus->back().fabric->state = FabricState::InProgress; }},
    {"service-not-running", "services", [](Node& node) { node.services["nvidia-fabricmanager"] = false; }},
    {"memlock-low", "memlock_kib", [](Node& node) { node.seen.in = Place::Slurm; node.memlockKib = node.memlockHardKib = 8192; }},
    {"verbs-library-missing", "libraries", [](Node& node) { node.seen = {.in = Place::Container, .via = "ssh"}; }},
    {"imex-channel-missing", "imex_channels", [](Node& node) { node.imexChannels->clear(); }, "nvl72"},
    {"setting-harms-machine", "config_files", [](Node& node) { node.configFiles = {{{"/etc/nccl.conf", "NCCL_MNNVL_ENABLE=0\n"}}}; }, "nvl72"}};
// clang-format on

struct TwoLooks {
    explicit TwoLooks(const PlantedFault& fault) : rule(fault.rule), sound(threeNodesOf(fault.demo)), faulty(sound) {
        fault.plant(faulty.nodes.back());
        if (faulty.nodes.back().seen.in == Place::Slurm)
            sound.nodes.back().seen.in = Place::Slurm;
    }

    // Whether the fault would vanish without that fact. If so, it must stay until it is seen to be mended.
    bool outlastsLossOf(std::string_view key) const {
        CAPTURE(rule, key);
        const Cluster less = withoutFact(faulty, key);
        if (showsFault(less, rule))
            return false;
        const Cluster kept = lookAfter(faulty, less);
        CHECK(showsFault(kept, rule));
        CHECK(kept.nodes.back().kept.faults.contains(rule));
        CHECK(lookAfter(kept, sound).nodes.back().kept == Kept());
        return true;
    }

    std::string rule;
    Cluster sound;
    Cluster faulty;
};

} // namespace

TEST_CASE("no kind of fault goes with a look that lacks its fact, and each goes with one that shows it mended") {
    for (const PlantedFault& fault : plantedFaults) {
        CAPTURE(fault.rule);
        CHECK(TwoLooks(fault).outlastsLossOf(fault.shownBy));
    }
}

// Too slow for every change.
TEST_CASE("the same holds for every fact that a snapshot has", "[.every-fact]") {
    for (const PlantedFault& fault : plantedFaults) {
        TwoLooks looks(fault);
        CAPTURE(fault.rule);
        REQUIRE(showsFault(looks.faulty, fault.rule));
        FactKeys keys;
        forEachFact(looks.faulty.nodes.back(), [&keys](std::string_view key, const auto&) { keys.insert(key); });
        keys.erase("via"); // a route without one has none
        CHECK(std::ranges::count_if(keys, [&looks](std::string_view key) { return looks.outlastsLossOf(key); }) > 0);
    }
}

TEST_CASE("only what a fault needs is kept, and only on its node") {
    const Cluster sound = threeNodesOf("dgx-roce");
    Cluster faulty = sound;
    turnAcsOn(faulty.nodes.back());
    firstPort(faulty.nodes.back()).rate = 200;
    const Cluster less = withoutFact(withoutFact(sound, "acs_redirects"), "services");
    const AssessmentPtr now = assess(lookAfter(faulty, less));
    CHECK(now->cluster.nodes.front() == less.nodes.front());
    CHECK(now->cluster.nodes.back().kept.facts == Names{"acs_redirects"});
    const WorkList work = makeWorkList(*now, assess(faulty).get());
    REQUIRE(work.open.size() == 1);
    CHECK(work.open.front().lead().isUnconfirmed);
    CHECK(work.mended.at(0).lead().rule == "hca-rate-mismatch");
}

TEST_CASE("a fault that another fact shows as mended goes") {
    const Cluster sound = threeNodesOf("dgx-roce");
    Cluster faulty = sound;
    firstPort(faulty.nodes.back()).activeMtu = 1024;
    netdevOfRail(faulty.nodes.back(), "mlx5_0").mtu = 1500;
    CHECK(assess(lookAfter(faulty, withoutFact(sound, "active_mtu")))->level() == Level::Good);
}

TEST_CASE("a look at only some parts mends only those") {
    const Cluster sound = threeNodesOf("dgx-roce");
    Cluster faulty = sound;
    turnAcsOn(faulty.nodes.back());
    faulty.nodes.back().gpus->back().knownToDriver = false;
    Cluster some = sound;
    some.nodes.back().pci->resize(sound.nodes.back().pci->size() / 2);
    some.nodes.back().gpus->pop_back();
    some.nodes.back().gpusPartial = true;
    const Cluster kept = lookAfter(faulty, some);
    CHECK(showsFault(kept, "acs-enabled"));
    CHECK(showsFault(kept, "gpu-missing"));
}

TEST_CASE("a login's limits do not mend a job's") {
    Cluster inJob = threeNodesOf("dgx-roce");
    inJob.nodes.back().seen.in = Place::Slurm;
    Cluster low = inJob;
    low.nodes.back().memlockKib = 8192;
    const Cluster kept = lookAfter(low, threeNodesOf("dgx-roce"));
    CHECK(showsFault(kept, "memlock-low"));
    CHECK(assess(lookAfter(kept, inJob))->level() == Level::Good);
}

TEST_CASE("peers that keep a fact only to be compared with do not become ready by it") {
    Cluster faulty = threeNodesOf("dgx-roce");
    faulty.nodes.back().hcas->erase(faulty.nodes.back().hcas->begin());
    const AssessmentPtr now = assess(lookAfter(faulty, withoutFact(faulty, "hcas")));
    CHECK(now->statusOf({"dgx03"}).isFaulty());
    CHECK(now->statusOf({"dgx01"}).level == Level::Unchecked);
}

} // namespace weft
