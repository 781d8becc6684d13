#include "rules/Checks.h"

#include "predict/nccl/NameList.h"
#include "predict/nccl/Plugin.h"

#include <fmt/format.h>

// Whether NCCL_IB_HCA selects what its author meant.
namespace weft {
namespace {

constexpr const char* hcaVariable = "NCCL_IB_HCA";

bool hcaListMatters(const Rank& rank) {
    const std::string* text = rank.view.text(hcaVariable);
    return text && !text->empty() && !turnsRdmaOff(rank.view);
}

bool entryMatchesOn(const NameList& list, const NameList::Entry& entry, const Rank& rank) {
    return std::ranges::any_of(*rank.view.hcas, [&](const Hca& hca) {
        const auto hasPort = [&](const Port& port) { return list.matches(entry, hca.name, port.number); };
        return list.matches(entry, hca.name) && (hca.ports.empty() || std::ranges::any_of(hca.ports, hasPort));
    });
}

Names deviceNamesOn(const Rank& rank) {
    Names names;
    for (const Hca& hca : *rank.view.hcas)
        names.push_back(hca.name);
    return names;
}

std::string devicesSeenOn(const Rank& rank, const NameList& list) {
    for (const Nic& nic : rank.nics->nics)
        for (const NameList::Entry& entry : list.entries)
            if (nic.hca && nic.netdev && nic.netdev->name == entry.name)
                return fmt::format("{} is an IP interface; its RDMA device is {}", quote(entry.name), quote(nic.name));
    Names names = deviceNamesOn(rank);
    sortUnique(names);
    return names.empty() ? "there is no RDMA device" : "the devices are " + quotedList(names, 12);
}

bool selectsNothing(const Rank& rank) {
    const Choices& choices = rank.choices;
    return choices.ports.empty() && choices.idlePorts.empty() && choices.portDoubt.empty() &&
           std::ranges::none_of(choices.skipped, &SkippedPort::listed);
}

void reportStrayEntries(const PredictedJob& predicted, const View& settings, const std::optional<Fix>& fix,
                        Reporter& reporter) {
    NameList list = hcaListOf(settings);
    const auto ranks = predicted.ranks();
    const auto mayExist = [&](const NameList::Entry& entry) {
        return std::ranges::any_of(ranks, [&](const Rank& rank) {
            return !rank.view.hcas || rank.node().hcasPartial || entryMatchesOn(list, entry, rank);
        });
    };
    Names strays;
    for (const NameList::Entry& entry : list.entries)
        if (!mayExist(entry))
            strays.push_back(entry.text);
    for (const Rank& rank : strays.empty() ? std::span<const Rank>() : ranks)
        if (rank.view.environment == settings.environment && hcaListMatters(rank) && !selectsNothing(rank))
            reporter.add(
                {.message = fmt::format("`NCCL_IB_HCA` names {}, which no node has", quotedList(strays)),
                 .where = spanOf(rank.view, hcaVariable),
                 .effect = list.excludes ? "nothing is excluded by that name" : "NCCL skips such entries in silence",
                 .fix = fix},
                rank, devicesSeenOn(rank, list));
}

void checkHcaNoMatch(const PredictedJob& predicted, Reporter& reporter) {
    Lazy fix([&] { return fixToRails(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        if (!rank.choices.portDoubt.empty() && !turnsRdmaOff(rank.view) && rank.view.variable(hcaVariable))
            reporter.unchecked(rank.choices.portDoubt, &rank);
        if (!hcaListMatters(rank) || !selectsNothing(rank))
            continue;
        Finding finding{.message = "`NCCL_IB_HCA` matches no RDMA device", .where = spanOf(rank.view, hcaVariable)};
        if (needsLibfabric(rank.node())) {
            finding.severity = Severity::Note;
            finding.effect = "none: Slingshot and EFA are reached through libfabric, which does not read it";
        } else {
            finding.fix = fix() ? fix() : fixByRemoving(hcaVariable);
            finding = withLossOfRdma(std::move(finding), predicted, rank);
        }
        reporter.add(std::move(finding), rank, devicesSeenOn(rank, hcaListOf(rank.view)));
    }
    for (const View& settings : predicted.environments())
        reportStrayEntries(predicted, settings, fix(), reporter);
}

std::optional<Fix> fixToWholeNames(const PredictedJob& predicted, const Rank& rank, NameList list) {
    const std::string& text = *rank.view.text(hcaVariable);
    list.exact = true;
    const auto isWholeName = [&](const NameList::Entry& entry) { return rank.node().hca(entry.name) != nullptr; };
    const auto isTakenRightly = [&](const Nic& nic) {
        return !nic.port || nic.isUp() == false || !nic.besideGpu || nic.role != Role::Compute ||
               list.admits(nic.name, nic.port->number);
    };
    if (!std::ranges::all_of(list.entries, isWholeName) || !std::ranges::all_of(rank.nics->nics, isTakenRightly))
        return fixToRails(predicted);
    return fixBySetting("match whole names", hcaVariable, list.excludes ? "^=" + text.substr(1) : "=" + text);
}

void checkHcaPrefixOvermatch(const PredictedJob& predicted, Reporter& reporter) {
    std::map<const Environment*, std::optional<Fix>> fixes;
    for (const Rank& rank : predicted.ranks()) {
        const std::string* text = rank.view.text(hcaVariable);
        if (!hcaListMatters(rank) || !rank.view.hcas || hasText(text->substr(0, 2), "="))
            continue;
        const NameList list = hcaListOf(rank.view);
        const Names extra = matchedOnlyByPrefix(list, deviceNamesOn(rank));
        if (extra.empty())
            continue;
        const auto isLiveExtra = [&](const Nic& nic) { return contains(extra, nic.name) && nic.isUp() != false; };
        const bool anyIsUp = std::ranges::any_of(rank.nics->nics, isLiveExtra);
        const auto [fix, isNew] = fixes.try_emplace(rank.view.environment.get());
        if (isNew)
            fix->second = fixToWholeNames(predicted, rank, list);
        reporter.add({.severity = anyIsUp ? Severity::Warning : Severity::Note,
                      .message = fmt::format("`NCCL_IB_HCA` also {} {}", list.excludes ? "excludes" : "matches",
                                             quotedList(extra)),
                      .where = spanOf(rank.view, hcaVariable),
                      .devices = extra,
                      .evidence = {"without a leading `=`, each name is a prefix"},
                      .effect = !anyIsUp        ? "none while those ports stay down"
                                : list.excludes ? "ports that the list did not name go unused"
                                                : "traffic may cross ports that the list did not name",
                      .fix = fix->second},
                     rank);
    }
}

bool railsAreCertain(const Rank& rank) {
    const auto rails = rank.nics->rails();
    const auto isCertain = [](const Nic* nic) { return nic->besideGpu || (nic->hca && nic->hca->role); };
    return std::ranges::all_of(rails, isCertain) || rails.size() == items(rank.node().gpus).size();
}

void checkNotARail(const PredictedJob& predicted, Reporter& reporter) {
    Lazy fix([&] { return fixToRails(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        Names strays;
        std::string seen;
        for (const PortChoice& choice : rank.choices.ports) {
            const Nic& nic = rank.nicOf(*choice.port);
            if (mayBeUnclaimed(rank, nic))
                reporter.unchecked("NCCL would also take the NICs beside the rails, if the Pod's claim brought them",
                                   &rank);
            if (nic.role == Role::Compute || mayBeUnclaimed(rank, nic))
                continue;
            strays.push_back(nic.name);
            seen = fmt::format("{} is {}: {}", quote(nic.label), nameOf(nic.role), nic.why);
        }
        if (!strays.empty())
            reporter.add({.severity = railsAreCertain(rank) ? Severity::Warning : Severity::Note,
                          .message = fmt::format("NCCL will use {}, which {} no compute rail", quotedList(strays),
                                                 strays.size() == 1 ? "is" : "are on"),
                          .where = spanOf(rank.view, hcaVariable),
                          .devices = strays,
                          .effect = "collectives may cross the storage or management network, and slow down or hang",
                          .fix = fix()},
                         rank, seen);
    }
}

void checkRailUnused(const PredictedJob& predicted, Reporter& reporter) {
    Lazy fix([&] { return fixToRails(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        Names unused;
        for (const SkippedPort& skipped : rank.choices.skipped)
            if ((skipped.why == Skip::NotListed || skipped.why == Skip::OverLimit) &&
                rank.nicOf(*skipped.port).role == Role::Compute)
                unused.push_back(skipped.hca->name);
        if (unused.empty() || rank.choices.ports.empty())
            continue;
        const bool usesFewGpus = predicted.job().gpusPerNode &&
                                 predicted.job().gpusPerNode <= std::ssize(rank.choices.ports) &&
                                 predicted.job().gpusPerNode < std::ssize(items(rank.node().gpus));
        reporter.add({.severity = railsAreCertain(rank) && !usesFewGpus ? Severity::Warning : Severity::Note,
                      .message = fmt::format("NCCL will leave the compute {} {} unused",
                                             unused.size() == 1 ? "rail" : "rails", quotedList(unused)),
                      .where = spanOf(rank.view, hcaVariable),
                      .devices = unused,
                      .effect = "the GPUs beside them send through a more distant NIC, and the node's bandwidth drops",
                      .fix = fix()},
                     rank);
    }
}

} // namespace

Names matchedOnlyByPrefix(const NameList& list, const Names& devices) {
    Names extra;
    for (const std::string& device : devices) {
        bool byAccident = false;
        bool onPurpose = false;
        for (const NameList::Entry& entry : list.entries)
            if (list.matches(entry, device))
                (entry.name != device && contains(devices, entry.name) ? byAccident : onPurpose) = true;
        if (byAccident && !onPurpose)
            extra.push_back(device);
    }
    return extra;
}

const Rule rules::hcaNoMatch{
    .text = {"hca-no-match", "NCCL_IB_HCA selects no device on a node, or names one that no node has",
             "The list matches the names of verbs devices, as `ibv_devinfo` prints them, never those of IP interfaces. "
             "NCCL does not report an entry that matches nothing. With no device left it uses TCP, and that is no "
             "error either.",
             "export NCCL_IB_HCA=ens1np0", "export NCCL_IB_HCA='=mlx5_0,mlx5_1,mlx5_2,mlx5_3'", "roce"},
    .onJob = {checkHcaNoMatch, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Ports, logs::checkIdleEntries, fixToRails},
    .leadsTo = {&hcaRailUnused, &socketFallback, &startFails},
    .harm = Harm::Survivable};

const Rule rules::hcaPrefixOvermatch{
    .text = {"hca-prefix-overmatch", "A device's whole name also matches others, as a prefix",
             "Unless the list starts with `=`, every entry is a prefix, and `:1` does not change that. So `mlx5_1` "
             "also takes `mlx5_10` and `mlx5_11`, and `^mlx5_1` also excludes them.",
             "export NCCL_IB_HCA=^mlx5_1,mlx5_7", "export NCCL_IB_HCA=^=mlx5_1,mlx5_7", "dgx-roce"},
    .onJob = {checkHcaPrefixOvermatch, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Ports, logs::checkOvermatch, fixToRails},
    .leadsTo = {Lead(&hcaMixedLinkLayer, maySharePort), Lead(&hcaRateMismatch, maySharePort),
                Lead(&hcaNotARail, maySharePort), Lead(&hcaRailUnused, maySharePort), &mtuMismatch, &gidEmpty,
                &gidNotRoutable, &completionError, &qpConnectFailed, &bandwidthLow, &bandwidthTcpSpeed,
                &bandwidthNoP2p}};

const Rule rules::hcaNotARail{
    .text =
        {"hca-not-a-rail", "NCCL will use a storage or front-end port",
         "NCCL takes every active port that the list admits, whatever it is cabled to. Weft derives each port's role "
         "from its place in the PCI tree, its rate and its link layer; if it has one wrong, set the role yourself."},
    .onJob = {checkNotARail, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl},
    .leadsTo = {&completionError, &qpConnectFailed}};

const Rule rules::hcaRailUnused{
    .text = {"hca-rail-unused", "NCCL_IB_HCA leaves out a compute rail",
             "The numbers in `mlx5_N` differ between server models. On a DGX H100 the rails are 0, 3, 4, 5, 6, 9, 10 "
             "and 11, so the often-copied list of 0 to 7 misses some.",
             "export NCCL_IB_HCA='=mlx5_0,mlx5_1'", "export NCCL_IB_HCA='=mlx5_0,mlx5_1,mlx5_2,mlx5_3'", "roce"},
    .onJob = {checkRailUnused, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl}};

} // namespace weft
