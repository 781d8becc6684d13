#include "predict/nccl/NodeLinks.h"

#include "catalog/Releases.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/GpuLinks.h"

#include <fmt/format.h>

namespace weft {
namespace {

using LinkChoice = Choice<NodeLink>;

LinkChoice overNetwork(std::string why) { return {Outcome::Chosen, NodeLink::Network, std::move(why)}; }
LinkChoice linkUnknown(std::string why) { return {Outcome::Unknown, {}, std::move(why)}; }

const char* mnnvlSwitch(const View& view) {
    return !view.nccl.has(namesSwitchMnnvlEnable) ? "NCCL_MNNVL" : "NCCL_MNNVL_ENABLE";
}

// An older NCCL stops when it is told to use NVLink between nodes and cannot.
LinkChoice withoutMnnvl(const View& view, const std::string& why) {
    if (!view.nccl.has(fallsBackFromForcedMnnvl) && view.integer(mnnvlSwitch(view)) == 1)
        return {Outcome::Fails,
                {},
                fmt::format("{}, and before NCCL {} `{}=1` insists", why, fallsBackFromForcedMnnvl.sinceText(),
                            mnnvlSwitch(view))};
    return overNetwork(why);
}

std::optional<LinkChoice> settledBySettings(const View& view) {
    if (!view.nccl.has(hasMultiNodeNvlink))
        return overNetwork("NCCL has NVLink between nodes only from " + hasMultiNodeNvlink.sinceText());
    if (view.integer(mnnvlSwitch(view)) == 0)
        return overNetwork(fmt::format("`{}=0` turns NVLink between nodes off", mnnvlSwitch(view)));
    if (const auto cuMem = view.integer("NCCL_CUMEM_ENABLE"); cuMem && *cuMem <= 0 && *cuMem != -2)
        return withoutMnnvl(view, "`NCCL_CUMEM_ENABLE` turns off the allocator that NVLink between nodes needs");
    if (peerLevelSet(view) == PathType::Loc)
        return overNetwork("peer-to-peer is turned off, and NVLink between nodes with it");
    if (const auto why = whyComputed(view, {mnnvlSwitch(view), "NCCL_CUMEM_ENABLE", "NCCL_P2P_DISABLE",
                                            "NCCL_P2P_LEVEL", "NCCL_MNNVL_CLIQUE_ID", "NCCL_MNNVL_CROSS_CLIQUE"}))
        return linkUnknown(*why);
    if (view.nccl.has(readsMnnvlUuid) && view.variable("NCCL_MNNVL_UUID") && view.integer("NCCL_MNNVL_UUID") != -1)
        return linkUnknown("`NCCL_MNNVL_UUID` replaces the UUID that tells the domains apart");
    if (view.nccl.has(derivesCliqueFromRack) && view.integer("NCCL_MNNVL_CLIQUE_ID") == -2)
        return linkUnknown("`NCCL_MNNVL_CLIQUE_ID=-2` goes by the racks' serial numbers, which were not seen");
    return std::nullopt;
}

// Kubernetes, and Slurm where it is set up so, start IMEX and make a channel for each job.
LinkChoice imexLacks(const View& view, const std::string& what) {
    const Node& node = *view.node;
    const bool isScheduled = view.job->scheduler != Scheduler::None || node.allocatable || node.schedulerName ||
                             node.labels.contains(cliqueLabel);
    const bool isInside = node.seen.in == Place::Pod || node.seen.in == Place::Container;
    if (isInside || (isScheduled && node.seen.in != Place::Slurm))
        return linkUnknown(what + " where it was probed; NCCL fails to start unless the job is given that");
    return {Outcome::Fails, {}, what + ", which NVLink between nodes needs"};
}

LinkChoice throughImex(const View& view) {
    const Node& node = *view.node;
    const auto& container = view.job->container;
    if (container && container->hasImexChannel == true)
        return {Outcome::Chosen, NodeLink::NvLink, "they share an NVLink domain, and a ComputeDomain gives them IMEX"};
    // Apptainer shows the host's /dev. The others pass in only what they are asked for.
    if (container && !view.seesNodeFiles && container->runtime != Runtime::Apptainer &&
        !view.variable("NVIDIA_IMEX_CHANNELS"))
        return linkUnknown(container->runtime == Runtime::Pod
                               ? "a Pod gets its IMEX channel from a ComputeDomain, which was not seen"
                               : "nothing shows that the container gets an IMEX channel; `NVIDIA_IMEX_CHANNELS=0` "
                                 "passes one in");
    const auto daemon = node.services.find("nvidia-imex");
    if (daemon != node.services.end() && !daemon->second)
        return imexLacks(view, "`nvidia-imex` is not running");
    if (!node.imexChannels)
        return linkUnknown("the IMEX channels were not seen; `ls /dev/nvidia-caps-imex-channels` shows them");
    if (node.imexChannels->empty())
        return imexLacks(view, "there is no IMEX channel");
    if (daemon == node.services.end())
        return linkUnknown("whether IMEX runs was not seen; `systemctl is-active nvidia-imex` tells");
    return {Outcome::Chosen, NodeLink::NvLink,
            !view.nccl.has(allowsSeveralNvlinkDomains)
                ? "they share an NVLink domain, provided that the whole job is in it"
                : "they share an NVLink domain, provided that IMEX lists them as peers"};
}

LinkChoice linkWithinDomain(const View& view, const Membership& membership) {
    if (membership.kind == Membership::Kind::OwnNode)
        return overNetwork(membership.why);
    if (auto settled = settledBySettings(view))
        return std::move(*settled);
    if (membership.kind == Membership::Kind::NotJoined)
        return withoutMnnvl(view, membership.why + ", so a job that includes it has NVLink between none of its nodes");
    return membership.hasJoined() ? throughImex(view) : linkUnknown(membership.why);
}

// Nothing when NCCL takes the two for one clique.
std::optional<LinkChoice> settledByDomains(const NvlinkUse& first, const NvlinkUse& second) {
    const DomainId& a = first.membership.domain;
    const DomainId& b = second.membership.domain;
    if (a.cluster != b.cluster)
        return overNetwork("they are in different NVLink domains");
    if (first.crossesCliques && second.crossesCliques)
        return std::nullopt;
    if (first.forcedClique.value_or(a.clique) != second.forcedClique.value_or(b.clique))
        return overNetwork(a == b ? "`NCCL_MNNVL_CLIQUE_ID` divides their NVLink domain"
                                  : "they are in different partitions of one NVLink fabric");
    if (a != b)
        return linkUnknown("`NCCL_MNNVL_CLIQUE_ID` joins two partitions, which the switches may keep apart");
    return std::nullopt;
}

} // namespace

std::span<const std::string_view> spellings(NodeLink) {
    static constexpr std::string_view names[] = {"network", "NVLink"};
    return names;
}

std::string_view wordFor(const Choice<NodeLink>& link) {
    return link.chosen() ? nameOf(link.value) : link.fails() ? "fails" : "unknown";
}

NvlinkUse predictNvlinkUse(const View& view, Membership membership) {
    NvlinkUse use{.membership = std::move(membership)};
    use.link = linkWithinDomain(view, use.membership);
    if (const auto clique = view.integer("NCCL_MNNVL_CLIQUE_ID"); view.nccl.has(readsCliqueId) && clique != -1)
        use.forcedClique = clique;
    use.crossesCliques = view.nccl.has(canCrossCliques) && view.integer("NCCL_MNNVL_CROSS_CLIQUE").value_or(0) != 0;
    return use;
}

Choice<NodeLink> linkBetween(const NvlinkUse& first, std::string_view firstName, const NvlinkUse& second,
                             std::string_view secondName) {
    const auto eitherThat = [&](auto holds) -> std::optional<LinkChoice> {
        const bool isFirst = holds(first);
        if (!isFirst && !holds(second))
            return std::nullopt;
        LinkChoice link = (isFirst ? first : second).link;
        link.reason = first.link.reason == second.link.reason
                          ? "on both, " + link.reason
                          : fmt::format("on {}, {}", printable(isFirst ? firstName : secondName), link.reason);
        return link;
    };
    const bool bothJoined = first.membership.hasJoined() && second.membership.hasJoined();
    // NCCL tries IMEX only when every GPU has joined, and then also between nodes of different domains.
    if (auto link = eitherThat(
            [&](const NvlinkUse& use) { return use.link.fails() && (bothJoined || !use.membership.hasJoined()); }))
        return *link;
    if (first.membership.kind == Membership::Kind::OwnNode && second.membership.kind == Membership::Kind::OwnNode)
        return overNetwork("neither has NVLink to other nodes");
    if (auto link =
            eitherThat([](const NvlinkUse& use) { return use.link.chosen() && use.link.value == NodeLink::Network; }))
        return *link;
    if (auto link = eitherThat([](const NvlinkUse& use) { return !use.membership.hasJoined(); }))
        return *link;
    if (auto link = settledByDomains(first, second))
        return *link;
    return eitherThat([](const NvlinkUse& use) { return !use.link.chosen(); }).value_or(first.link);
}

} // namespace weft
