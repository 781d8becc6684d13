#include "catalog/Families.h"
#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "predict/nccl/NameList.h"

#include <fmt/format.h>

// Whether the ports in use are up, and alike.
namespace weft {
namespace {

// Then what NCCL would take says nothing, and the rails count.
bool onlyOthersUseFabric(const PredictedJob& predicted) {
    return predicted.othersUseFabric() && !predicted.traffic().mayCrossNodes(Library::Nccl);
}

// The verbs ports that NCCL takes, or the rails that libfabric or another library would.
template <class Visit> void forEachNicInUse(const PredictedJob& predicted, const Rank& rank, Visit visit) {
    const bool takesRails = onlyOthersUseFabric(predicted);
    for (const PortChoice& choice : takesRails ? std::span<const PortChoice>() : rank.choices.ports)
        if (const Nic& nic = rank.nicOf(*choice.port); !mayBeUnclaimed(rank, nic))
            visit(nic);
    for (const Nic& nic : rank.nics->nics)
        if ((takesRails || nic.technology >= Technology::Slingshot) && nic.role == Role::Compute && nic.isUp() == true)
            visit(nic);
}

std::string stateOf(const Nic& nic) {
    if (!nic.port)
        return "its interface is down";
    const std::string state = fmt::format("state {}", nameOf(*nic.port->state));
    if (nic.port->state == PortState::Init && nic.technology == Technology::InfiniBand)
        return state + ": the link is up, but no subnet manager has configured it";
    return nic.port->physicalState ? state + ", physical state " + printable(*nic.port->physicalState) : state;
}

bool isNamedInFull(const Rank& rank, const SkippedPort& down) {
    const NameList list = hcaListOf(rank.view);
    const auto isActive = [](const Port& port) { return port.state == PortState::Active; };
    return !list.excludes && std::ranges::any_of(list.entries, [&](const NameList::Entry& entry) {
        return entry.name == down.hca->name &&
               (entry.port == down.port->number || std::ranges::none_of(down.hca->ports, isActive));
    });
}

Finding portDownFinding(const Rank& rank, const Nic& nic, Severity severity) {
    const bool isRail = nic.role == Role::Compute;
    return {
        .severity = severity,
        .message = fmt::format("{} {} is not active", isRail ? "the rail" : "the port", quote(nic.label)),
        .devices = {nic.name},
        .effect =
            isRail
                ? "it is skipped in silence; the job will be slower, and may hang where rails do not reach each other"
                : "NCCL skips it in silence",
        .fix = isRail ? handsOnFix(rank, "check its cable and switch port, or leave the node out; a port that is not "
                                         "meant to be used can be given the role `unused`")
                      : Fix{"leave it out of `NCCL_IB_HCA`"},
    };
}

void checkPortDown(const PredictedJob& predicted, Reporter& reporter) {
    std::set<std::pair<std::string_view, int>> upSomewhere;
    std::set<int> railsUpSomewhere;
    for (const Rank& rank : predicted.ranks()) {
        forEachNicInUse(predicted, rank, [&](const Nic& nic) {
            upSomewhere.emplace(nic.name, nic.port ? nic.port->number : 0);
            railsUpSomewhere.insert(nic.rail);
        });
    }
    for (const Rank& rank : predicted.ranks()) {
        if (!wantsRdma(predicted, rank.view))
            continue;
        if (!rank.choices.portDoubt.empty())
            reporter.unchecked(rank.choices.portDoubt, &rank);
        for (const Nic& nic : rank.nics->nics)
            if (!nic.port && nic.isUp() == false && nic.role == Role::Compute)
                reporter.add(portDownFinding(rank, nic, Severity::Error), rank, stateOf(nic));
        for (const SkippedPort& down : rank.choices.skipped) {
            const Nic& nic = rank.nicOf(*down.port);
            const bool isRail = nic.role == Role::Compute;
            if (down.why != Skip::NotActive || !(onlyOthersUseFabric(predicted) ? isRail : down.listed))
                continue;
            const bool isSpareSocket =
                nic.role == Role::Unused && rank.nics->family && rank.nics->family->rails.perSocket > 1;
            const bool isMissed = (upSomewhere.contains({nic.name, nic.port->number}) && !isSpareSocket) ||
                                  (isRail && railsUpSomewhere.contains(nic.rail)) || isNamedInFull(rank, down) ||
                                  (isRail && nic.port->state != PortState::Down);
            if (!isMissed && !isRail)
                continue;
            const bool hasNoLiveRail = rank.choices.ports.empty() && rank.choices.idlePorts.empty();
            Finding finding = portDownFinding(rank, nic,
                                              isMissed && isRail           ? Severity::Error
                                              : isMissed || !hasNoLiveRail ? Severity::Warning
                                                                           : Severity::Note);
            if (!isRail)
                finding.where = spanOf(rank.view, "NCCL_IB_HCA");
            if (hasNoLiveRail && nic.technology != Technology::Efa)
                finding = withLossOfRdma(std::move(finding), predicted, rank);
            reporter.add(std::move(finding), rank, stateOf(nic));
        }
    }
}

// Reports, for each rank, the NICs in use whose `fact` is not the usual one. The usual one is the rails', if any
// is in use; ports of another link layer are left to the rule about link layers.
template <class Fact, class Describe>
void reportOddNics(const PredictedJob& predicted, Reporter& reporter, Fact fact, const char* unseen,
                   Describe describe) {
    using Value = typename std::invoke_result_t<Fact, const Nic&>::value_type;
    Tally<Value> all;
    std::optional<Tally<Value>> ofRails;
    for (const Rank& rank : predicted.ranks()) {
        forEachNicInUse(predicted, rank, [&](const Nic& nic) {
            const auto value = fact(nic);
            if (value)
                all.add(*value);
            if (value && nic.role == Role::Compute)
                (ofRails ? *ofRails : ofRails.emplace()).add(*value);
            if (!value && nic.technology == predicted.fabric().technology)
                reporter.unchecked(unseen, &rank);
        });
    }
    if (!all.isMixed())
        return;
    const Value usual = ofRails ? ofRails->usual() : all.usual();
    Lazy fix([&] { return fixToRails(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        std::map<std::pair<Value, bool>, Names> odd;
        forEachNicInUse(predicted, rank, [&](const Nic& nic) {
            if (const auto value = fact(nic); value && *value != usual)
                odd[{*value, nic.role == Role::Compute}].push_back(nic.name);
        });
        for (auto& [kind, names] : odd) {
            sortUnique(names);
            Finding finding = describe(rank, names, kind.first, usual);
            finding.devices = names;
            if (!kind.second) {
                finding.where = spanOf(rank.view, "NCCL_IB_HCA");
                finding.fix = fix();
            }
            reporter.add(std::move(finding), rank);
        }
    }
}

const char* isOrAre(const Names& names) { return names.size() == 1 ? "is" : "are"; }

// A topology file puts a rail beside each GPU, where the node's own PCI tree may not.
bool noGpuIsGiven(const Rank& rank, const Names& names) {
    const auto isRail = [&](const Nic& nic) { return nic.role == Role::Compute && contains(names, nic.name); };
    const std::string* file = rank.view.text("NCCL_TOPO_FILE");
    return file && !file->empty() && std::ranges::none_of(rank.nics->nics, isRail);
}

void checkMixedLinkLayer(const PredictedJob& predicted, Reporter& reporter) {
    const auto linkLayer = [](const Nic& nic) {
        return nic.technology == Technology::Unknown ? std::nullopt : std::optional(nic.technology);
    };
    reportOddNics(
        predicted, reporter, linkLayer, "the link layers were not seen; `ibv_devinfo` shows them",
        [](const Rank& rank, const Names& names, Technology odd, Technology usual) {
            const bool isIdle = noGpuIsGiven(rank, names);
            return Finding{
                .severity = isIdle ? Severity::Warning : Severity::Error,
                .message = fmt::format("{} {} {}, while the other ports in use are {}", quotedList(names),
                                       isOrAre(names), nameOf(odd), nameOf(usual)),
                .effect = isIdle
                              ? "none while the topology file gives each GPU a nearer rail; otherwise connections fail"
                              : "a connection that pairs one of each will fail",
                .fix = Fix{"set the port to the rails' link layer, or leave the node out"},
            };
        });
}

void checkRateMismatch(const PredictedJob& predicted, Reporter& reporter) {
    const auto rate = [&](const Nic& nic) {
        return nic.technology == predicted.fabric().technology ? nic.rate() : std::nullopt;
    };
    reportOddNics(predicted, reporter, rate, "the link rates were not seen; `ibstat` shows them",
                  [](const Rank& rank, const Names& names, double odd, double usual) {
                      return Finding{
                          .message = fmt::format("{} {} at {} Gb/s, while the other ports in use are at {}",
                                                 quotedList(names), isOrAre(names), odd, usual),
                          .effect = "a ring runs at the speed of its slowest link",
                          .fix = handsOnFix(rank, "check the cable and the switch port's speed, or leave the node out"),
                      };
                  });
}

void checkMtuMismatch(const PredictedJob& predicted, Reporter& reporter) {
    const auto mtu = [&](const Nic& nic) {
        return nic.technology == predicted.fabric().technology ? nic.rdmaMtu() : std::nullopt;
    };
    const auto& nccl = predicted.job().nccl;
    const bool mayFail = !onlyOthersUseFabric(predicted) && (!nccl || nccl->has(takesPeersMtu));
    if (predicted.fabric().technology == Technology::Efa)
        return;
    reportOddNics(
        predicted, reporter, mtu, "the active MTUs were not seen; `ibv_devinfo` shows them",
        [mayFail](const Rank&, const Names& names, int odd, int usual) {
            return Finding{
                .severity = mayFail ? Severity::Error : Severity::Warning,
                .message = fmt::format("{} {} at an RDMA MTU of {}, while the other ports in use are at {}",
                                       quotedList(names), isOrAre(names), odd, usual),
                .effect = mayFail ? "on NCCL 2.20 to 2.27 the first large transfer fails; others use the smaller MTU"
                                  : "connections use the smaller MTU, and are slower",
                .fix = Fix{"give every rail's interface the same MTU"},
            };
        });
}

// The node is alone, or its peers lack the same.
void reportFewerThanWhole(const Rank& rank, std::ptrdiff_t present, Reporter& reporter) {
    const Node& node = rank.node();
    const NodeNics& nics = *rank.nics;
    const int whole = std::max(nics.wholeRails, nics.onBus.rails);
    if (present >= whole || node.hcasPartial || node.seen.in == Place::Pod || node.seen.in == Place::Container)
        return;
    const bool byFamily = nics.family && !nics.family->rails.counts.empty();
    reporter.add(
        {.message =
             nics.onBus.rails > 0
                 ? "the PCI bus has RDMA cards for which there is no device"
                 : fmt::format("there are {} rails, while {} {}", present,
                               byFamily ? "its family " + quote(nics.family->id) + " has" : "the GPUs call for", whole),
         .effect = present == 0 ? "no job can use RDMA there"
                                : "some GPUs share a more distant NIC, and the job will be slower",
         .fix = Fix{"look for the card in `lspci`, its driver in `dmesg`, and its port in `ibstat`"}},
        rank);
}

void checkRailMissing(const PredictedJob& predicted, Reporter& reporter) {
    const int railCount = static_cast<int>(predicted.fabric().rails.size());
    std::size_t fullNodes = 0;
    for (const Rank& rank : predicted.ranks())
        fullNodes += rank.nics->expectedRails == railCount ? 1 : 0;
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        const auto present = std::ranges::count(rank.nics->nics, Role::Compute, &Nic::role);
        // A node with GPUs and no NIC at all belongs to no build, and is held to the others.
        const bool lostAll = rank.nics->nics.empty() && !items(node.gpus).empty() && fullNodes > 0;
        const int expected = lostAll ? railCount : rank.nics->expectedRails;
        const bool mayBeLent = node.rdmaNamespaceMode == "exclusive" && node.seen.in == Place::Host;
        const bool isOverridden =
            std::ranges::any_of(items(node.hcas), [](const Hca& hca) { return hca.role.has_value(); });
        const auto givenAway = std::ranges::count_if(rank.nics->nics, [&](const Nic& nic) {
            return nic.hca && nic.hca->role && nic.role != Role::Compute &&
                   contains(predicted.fabric().rails, nic.label);
        });
        if (std::ranges::any_of(rank.nics->nics, &Nic::isGuess))
            reporter.unchecked(
                "which of the equal ports are the rails was not seen; `nvidia-smi topo -m` shows it, and "
                "giving them roles (`weft role`) settles it",
                &rank);
        if (!node.hcas || !rank.choices.portDoubt.empty() || turnsRdmaOff(rank.view))
            continue;
        if (present + givenAway >= expected) {
            if (!mayBeLent && !isOverridden)
                reportFewerThanWhole(rank, present, reporter);
            continue;
        }
        reporter.add(
            {.severity = mayBeLent ? Severity::Note : Severity::Error,
             .message = fmt::format("only {} of the {} rails that the other nodes have are present", present, expected),
             .effect = mayBeLent
                           ? "in exclusive mode, a device that a Pod holds vanishes from the host"
                           : "the job will be slower or hang, and the names of the later devices may have shifted",
             .fix = Fix{"look for the card in `lspci` and `dmesg`, or leave the node out"}},
            rank);
    }
}

} // namespace

const Rule rules::hcaPortDown{
    .text = {"hca-port-down", "A port that the job selects is not active",
             "NCCL skips a port that is not active, and says nothing. It counts when it is a rail, when the list names "
             "it in full, or when it is up on other nodes; uncabled ports that a prefix covers do not. State INIT on "
             "InfiniBand points to the subnet manager.",
             "export NCCL_IB_HCA='=mlx5_0,mlx5_2'", "export NCCL_IB_HCA='=mlx5_0,mlx5_3'", "dgx-roce"},
    .onJob = {checkPortDown, Needs::Nodes, Scope::OnFabric},
    .leadsTo = {&socketFallback, &startFails, &completionError, &qpConnectFailed, &bandwidthLow, &bandwidthTcpSpeed,
                &bandwidthNoP2p}};

const Rule rules::hcaMixedLinkLayer{
    .text = {"hca-mixed-link-layer", "The ports in use include both InfiniBand and RoCE",
             "NCCL takes both kinds together, and fails only later, when a connection pairs one of each. The usual "
             "cause is an Ethernet storage port on an InfiniBand cluster, with NCCL_IB_HCA unset.",
             "export NCCL_IB_HCA=mlx5", "export NCCL_IB_HCA=^=mlx5_1,mlx5_7", "infiniband"},
    .onJob = {checkMixedLinkLayer, Needs::Nodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Ports, logs::checkLinkLayers, fixToRails},
    .leadsTo = {Lead(&hcaNotARail, sharePort), Lead(&gidNotRoutable, sharePort), Lead(&gidEmpty, sharePort),
                &completionError, &qpConnectFailed}};

const Rule rules::hcaRateMismatch{
    .text = {"hca-rate-mismatch", "The ports in use run at different rates",
             "Either the list takes in a slower storage port, or a rail has come up below its speed. One slow link "
             "holds back every ring that crosses it.",
             "export NCCL_IB_HCA=mlx5", "export NCCL_IB_HCA=^mlx5_4", "roce"},
    .onJob = {checkRateMismatch, Needs::Nodes, Scope::OnFabric},
    .onLog = {Stage::Ports, logs::checkRates},
    .leadsTo = {Lead(&hcaNotARail, sharePort), &bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

const Rule rules::mtuMismatch{
    .text = {"mtu-mismatch", "The ports in use have different active MTUs",
             "RoCE uses the largest of 256, 512, 1024, 2048 and 4096 bytes that fits the interface's MTU, so 1500 "
             "gives 1024 and 9000 gives 4096. The switches must pass it too, which no node can show."},
    .onJob = {checkMtuMismatch, Needs::Nodes, Scope::OnFabric},
    .onLog = {Stage::Ports, logs::checkMtus},
    .leadsTo = {&completionError}};

const Rule rules::railMissing{
    .text = {"rail-missing", "A node lacks a rail that the others have, or that its family or its GPUs call for",
             "A card has dropped off the bus, or its driver did not start. The numbers in `mlx5_N` are given out in "
             "order, so the same name may now be a different port."},
    .onJob = {checkRailMissing, Needs::Nodes, Scope::OnFabric},
    .onLog = {Stage::Ports, logs::checkMissingPorts},
    .leadsTo = {&socketFallback, &startFails, &completionError, &qpConnectFailed, &bandwidthLow, &bandwidthTcpSpeed,
                &bandwidthNoP2p}};

} // namespace weft
