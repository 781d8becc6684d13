#include "tasks/Keep.h"

#include "report/ClusterReport.h"

namespace weft {

Cluster withSilentNodes(Imported imported) {
    Cluster silent{.synthetic = imported.cluster.synthetic,
                   .redacted = imported.cluster.redacted,
                   .unreachable = std::move(imported.silent)};
    return mergeProbe(std::move(imported.cluster), std::move(silent));
}

Result<Imported> importInto(const SavedCluster& saved, const std::vector<Paste>& pastes, std::optional<Place> seenIn) {
    Imported told;
    return saved
        .addSnapshot([&](Cluster earlier) {
            return importPastes(pastes, std::move(earlier), seenIn).map([&told](Imported imported) {
                told = imported;
                return withSilentNodes(std::move(imported));
            });
        })
        .map([&told] { return std::move(told); });
}

Result<void> adoptInto(const SavedCluster& saved, Cluster cluster) {
    return saved.addSnapshot([&cluster](Cluster earlier) -> Result<Cluster> {
        const bool isAnotherKind = earlier.synthetic != cluster.synthetic || earlier.redacted != cluster.redacted;
        if (isAnotherKind || (earlier.nodes.empty() && earlier.unreachable.empty()))
            return std::move(cluster);
        return mergeProbe(std::move(earlier), std::move(cluster));
    });
}

Result<Plan> openPlan(const std::string& source) {
    if (!isSavedSource(source))
        return loadPlan(source);
    return SavedCluster::existing(source).and_then([](const SavedCluster& saved) -> Result<Plan> {
        Names troubles;
        if (auto plan = saved.plan(troubles))
            return std::move(*plan);
        return troubles.empty() ? fail("has no plan yet", saved.source()) : fail(troubles.front());
    });
}

Result<Written> keepPlan(const Plan& plan, const std::string& destination) {
    if (!isSavedSource(destination))
        return savePlan(plan, destination);
    return SavedCluster::existing(destination).and_then([&plan](const SavedCluster& saved) {
        return saved.keepPlan(plan);
    });
}

RepairState repairState(AssessmentPtr now, const Assessment* earlier, std::string since, RepairNotes notes) {
    RepairState state{.now = std::move(now), .notes = std::move(notes), .since = std::move(since)};
    state.work = makeWorkList(*state.now, earlier, state.notes);
    if (earlier)
        state.grown = grownCounters(earlier->cluster, state.now->cluster);
    return state;
}

Result<RepairState> openRepair(const std::string& source, const std::string& since, Names& troubles) {
    auto now = openCluster(source);
    auto named = since.empty() || !now ? OpenedCluster() : openCluster(since);
    if (!now || !named)
        return fail(now ? named.error() : now.error());
    std::ranges::move(now->troubles, std::back_inserter(troubles));
    auto before = !since.empty()                        ? std::optional(std::move(*named))
                  : now->saved && !hasText(source, "~") ? openLookBefore(*now->saved)
                                                        : std::nullopt;
    const AssessmentPtr earlier = before ? assess(std::move(before->cluster)) : nullptr;
    return repairState(assess(std::move(now->cluster)), earlier.get(),
                       !before              ? ""
                       : before->at.empty() ? oldestSighting(earlier->cluster)
                                            : before->at,
                       now->saved ? now->saved->notes(troubles) : RepairNotes());
}

} // namespace weft
