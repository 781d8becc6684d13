#include "tasks/HeldCluster.h"

#include "assess/FactsOnly.h"
#include "assess/UnreadFaults.h"
#include "store/JobRuns.h"
#include "verify/Measured.h"

#include <fmt/format.h>

namespace weft {
namespace {

HeldCluster comparedWith(HeldCluster held, AssessmentPtr earlier, std::string since) {
    held.earlier = std::move(earlier);
    held.repair = repairState(held.repair.now, held.earlier.get(), std::move(since), held.repair.notes);
    return held;
}

HeldCluster comparedWith(HeldCluster held, OpenedCluster earlier) {
    held.earlierNumber = earlier.number;
    return comparedWith(std::move(held), assess(std::move(earlier.cluster)), earlier.at);
}

Cluster factsOfHeld(const HeldCluster& held) { return held.repair.now ? held.repair.now->cluster : Cluster(); }

// `isNewLook` makes what it held before the earlier look.
HeldCluster holding(HeldCluster held, Cluster cluster, bool isNewLook) {
    forEachKnownNode(cluster, [](Node& node) { node.measured = {}; });
    for (const VerifyRun& run : held.runs)
        verify::enterRun(cluster, run.summary);
    if (Names told; held.saved)
        enterJobRuns(cluster, bearingsOf(*held.saved, told), std::numeric_limits<int>::max(), held.runs);
    const auto judged = held.repair.now && !held.repair.now->verdict ? assessFactsOnly : assess;
    const AssessmentPtr before = std::exchange(held.repair.now, judged(std::move(cluster)));
    AssessmentPtr earlier = isNewLook ? before : held.earlier;
    std::string since = isNewLook ? "" : held.repair.since;
    return comparedWith(std::move(held), std::move(earlier), std::move(since));
}

Result<HeldCluster> afterWriting(const HeldCluster& held, const Result<void>& written) {
    return written.and_then([&held] { return holdSource(held.saved->source()); }).map(withEarlierLook);
}

} // namespace

std::string stampOfSource(const std::string& source) {
    if (isSavedSource(source))
        return SavedCluster::existing(source).map(&SavedCluster::stamp).value_or("");
    std::error_code error;
    const auto changed = std::filesystem::last_write_time(source, error).time_since_epoch().count();
    return error ? "" : fmt::format("{} {}", changed, std::filesystem::file_size(source, error));
}

Result<HeldCluster> holdSource(const std::string& source) {
    HeldCluster held{.source = source == "-" ? "" : source, .stamp = stampOfSource(source)};
    return openCluster(source).map([&](OpenedCluster opened) {
        // An earlier snapshot is only looked at.
        held.saved = hasText(source, "~") ? std::nullopt : opened.saved;
        held.runs = std::move(opened.runs);
        held.troubles = std::move(opened.troubles);
        if (held.saved)
            held.ways = held.saved->ways(held.troubles);
        held.repair = repairState(assess(std::move(opened.cluster)), nullptr, "",
                                  held.saved ? held.saved->notes(held.troubles) : RepairNotes());
        return std::move(held);
    });
}

HeldCluster holdCluster(Cluster cluster, bool isUnsaved) {
    return {.repair = repairState(assess(std::move(cluster)), nullptr, "", {}), .isUnsaved = isUnsaved};
}

HeldCluster withEarlierLook(HeldCluster held) {
    auto before = held.saved ? openLookBefore(*held.saved) : std::nullopt;
    return before ? comparedWith(std::move(held), std::move(*before)) : held;
}

Result<HeldCluster> heldAgain(HeldCluster held) {
    if (held.saved)
        return afterWriting(held, {});
    held.stamp = stampOfSource(held.source);
    return openCluster(held.source).map([&held](OpenedCluster opened) {
        return holding(std::move(held), std::move(opened.cluster), true);
    });
}

HeldCluster judgedAgain(HeldCluster held) {
    Cluster cluster = factsOfHeld(held);
    held.earlier = held.earlier ? assess(held.earlier->cluster) : nullptr;
    return holding(std::move(held), std::move(cluster), false);
}

Result<HeldCluster> withSnapshot(HeldCluster held, const ClusterChange& change) {
    if (held.saved)
        return afterWriting(held, held.saved->addSnapshot(change));
    held.isUnsaved = true;
    return change(factsOfHeld(held)).map([&held](Cluster cluster) {
        keepUnreadFaults(factsOfHeld(held), cluster);
        return holding(std::move(held), std::move(cluster), true);
    });
}

Result<HeldCluster> withProbe(HeldCluster held, Probed probed) {
    if (held.saved)
        return afterWriting(held, keepProbe(*held.saved, std::move(probed)));
    const bool isAfresh = probed.isAfresh;
    Cluster merged = std::move(probed).mergedInto(factsOfHeld(held), held.ways);
    if (!isAfresh)
        keepUnreadFaults(factsOfHeld(held), merged);
    held.isUnsaved = true;
    return holding(std::move(held), std::move(merged), true);
}

Result<HeldCluster> withoutNodes(HeldCluster held, const Names& nodes) {
    if (held.saved)
        return afterWriting(held, forgetNodes(*held.saved, nodes));
    forgetHosts(held.ways, nodes);
    return withSnapshot(std::move(held), [&nodes](Cluster cluster) {
        dropNodes(cluster, nodes);
        return cluster;
    });
}

Result<HeldCluster> withRoles(HeldCluster held, const std::function<Result<void>(Cluster&)>& change) {
    if (held.saved)
        return afterWriting(held, held.saved->changeRoles(change));
    Cluster cluster = factsOfHeld(held);
    held.isUnsaved = true;
    return change(cluster).map([&] { return holding(std::move(held), std::move(cluster), false); });
}

Result<HeldCluster> withRun(HeldCluster held, const VerifyRun& run) {
    if (!held.repair.now || !verify::ranOn(run.summary, held.repair.now->cluster))
        return fail("tested none of this cluster's nodes", run.folder);
    if (held.saved)
        return afterWriting(held, held.saved->keepRun(run));
    std::erase_if(held.runs, [&run](const VerifyRun& old) { return old.folder == run.folder; });
    held.runs.push_back(run);
    std::ranges::stable_sort(held.runs, {}, [](const VerifyRun& one) { return one.summary.startedAt; });
    Cluster cluster = factsOfHeld(held);
    return holding(std::move(held), std::move(cluster), true);
}

Result<HeldCluster> withNotes(HeldCluster held, const std::function<void(RepairNotes&)>& change) {
    const bool wasCurrent = held.saved && held.stamp == held.saved->stamp();
    if (const auto written = held.saved ? held.saved->changeNotes(change) : Result<void>(); !written)
        return fail(written.error());
    if (wasCurrent)
        held.stamp = held.saved->stamp();
    change(held.repair.notes);
    held.repair.work = makeWorkList(*held.repair.now, held.earlier.get(), held.repair.notes);
    return held;
}

Result<HeldCluster> withLookBack(HeldCluster held, std::size_t back) {
    if (back == 0)
        return withEarlierLook(std::move(held));
    return openCluster(fmt::format("{}~{}", held.source, back)).map([&held](OpenedCluster opened) {
        return comparedWith(std::move(held), std::move(opened));
    });
}

Result<HeldCluster> keptAs(const HeldCluster& held, const std::string& name) {
    return SavedCluster::named(name).and_then([&held](const SavedCluster& saved) -> Result<HeldCluster> {
        if (saved.exists())
            return fail("a cluster is already saved as " + quote(saved.source()));
        auto written = adoptInto(saved, factsOfHeld(held))
                           .and_then([&] { return saved.changeWays([&held](Ways& ways) { ways = held.ways; }); })
                           .and_then([&] {
                               return saved.changeNotes([&held](RepairNotes& notes) { notes = held.repair.notes; });
                           });
        for (const VerifyRun& run : held.runs)
            written = written.and_then([&] { return saved.keepRun(run); });
        return afterWriting({.saved = saved}, written);
    });
}

} // namespace weft
