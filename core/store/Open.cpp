#include "store/Open.h"

#include "snapshot/Snapshot.h"
#include "store/JobRuns.h"
#include "verify/Measured.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Walks from the newest snapshot to the oldest, past those that cannot be read.
class SnapshotWalk {
public:
    explicit SnapshotWalk(SavedCluster saved)
        : m_saved(std::move(saved)), m_left(m_saved.snapshots()), m_runs(m_saved.runs(m_troubles)),
          m_jobs(bearingsOf(m_saved, m_troubles)) {}

    // Without reading it.
    void skip() {
        if (!m_left.empty())
            dropRunsFrom(m_left.back().number);
        m_left.resize(std::max<std::size_t>(m_left.size(), 1) - 1);
    }

    // When the latest run came after the newest snapshot, drops it and returns its start.
    std::optional<std::string> dropLatestRun() {
        const auto climbs = [](const StoredRun& one) { return !one.run.summary.rungs.empty(); };
        std::erase_if(m_runs, std::not_fn(climbs));
        if (m_runs.empty() || m_left.empty() || m_runs.back().snapshot < m_left.back().number)
            return std::nullopt;
        std::string at = m_runs.back().run.summary.startedAt;
        m_runs.pop_back();
        return at;
    }

    const StoredSnapshot* peek() const { return m_left.empty() ? nullptr : &m_left.back(); }

    std::optional<OpenedCluster> next() {
        for (; !m_left.empty(); m_left.pop_back()) {
            auto cluster = m_saved.read(m_left.back(), m_troubles);
            if (!cluster) {
                m_troubles.push_back(printable(cluster.error().text()) + "; going on with the snapshot before it");
                continue;
            }
            OpenedCluster opened{.cluster = std::move(*cluster),
                                 .saved = m_saved,
                                 .number = m_left.back().number,
                                 .at = m_left.back().at};
            for (const StoredRun& stored : m_runs) {
                verify::enterRun(opened.cluster, stored.run.summary);
                opened.runs.push_back(stored.run);
            }
            enterJobRuns(opened.cluster, m_jobs, opened.number, opened.runs);
            skip();
            return opened;
        }
        return std::nullopt;
    }

    Names troubles() const {
        Names once = m_troubles;
        sortUnique(once);
        return once;
    }

private:
    void dropRunsFrom(int number) {
        std::erase_if(m_runs, [number](const StoredRun& one) { return one.snapshot >= number; });
    }

    SavedCluster m_saved;
    Names m_troubles;
    std::vector<StoredSnapshot> m_left;
    std::vector<StoredRun> m_runs;
    std::vector<StoredBearing> m_jobs;
};

Result<OpenedCluster> openSaved(const SavedCluster& saved, std::size_t back) {
    SnapshotWalk walk(saved);
    for (std::size_t i = 0; i < back && walk.peek(); ++i)
        walk.skip();
    if (!walk.peek())
        return fail("has only " + counted(saved.snapshots().size(), "snapshot"), saved.source());
    // An earlier one is asked for by its place, so no other may stand in for it.
    const int wanted = walk.peek()->number;
    auto opened = walk.next();
    if (!opened || (back > 0 && opened->number != wanted)) {
        Names untold;
        const auto stored = saved.snapshots();
        const auto again = saved.read(*std::ranges::find(stored, wanted, &StoredSnapshot::number), untold);
        return fail(again ? Error{"changed while it was read", saved.source()} : again.error());
    }
    opened->troubles = walk.troubles();
    return std::move(*opened);
}

} // namespace

Result<OpenedCluster> openCluster(const std::string& source) {
    if (!isSavedSource(source))
        return loadCluster(source).map([](Cluster cluster) { return OpenedCluster{.cluster = std::move(cluster)}; });
    const std::size_t tilde = source.find('~');
    const std::string count = tilde == std::string::npos ? "0" : source.substr(tilde + 1);
    const auto back = parseNumber<std::size_t>(count.empty() ? "1" : count);
    if (!back)
        return fail("after `~` comes how many snapshots to go back, as in `@lab~1`", source);
    return SavedCluster::existing(source.substr(0, tilde)).and_then([&back](const SavedCluster& saved) {
        return openSaved(saved, *back);
    });
}

std::optional<OpenedCluster> openLookBefore(const SavedCluster& saved) {
    SnapshotWalk walk(saved);
    const auto runStart = walk.dropLatestRun();
    if (!runStart)
        walk.skip();
    auto opened = walk.next();
    if (opened && runStart)
        opened->at = *runStart;
    return opened;
}

std::vector<Moment> historyOf(const SavedCluster& saved, std::size_t most, Names& troubles,
                              const std::vector<Moment>& known, const std::stop_token& stop) {
    const auto stored = saved.snapshots();
    const auto isSettled = [&known](int number) {
        return !known.empty() && number < known.back().number && number >= known.front().number;
    };
    SnapshotWalk walk(saved);
    std::vector<Moment> moments; // newest first
    AssessmentPtr later;
    while (!stop.stop_requested()) {
        auto opened = walk.next();
        if (!opened)
            break;
        if (later)
            moments.back().grown = grownCounters(opened->cluster, later->cluster);
        if (moments.size() == most || isSettled(opened->number))
            break;
        later = assess(std::move(opened->cluster));
        Moment& moment = moments.emplace_back(Moment{.number = opened->number, .at = opened->at});
        for (const Level level : nodeLevels)
            moment.nodes[level] = later->count(level);
    }
    std::copy_if(known.rbegin(), known.rend(), std::back_inserter(moments),
                 [&](const Moment& old) { return isSettled(old.number); });
    moments.resize(std::min(moments.size(), most));
    std::ranges::reverse(moments);
    for (Moment& moment : moments)
        moment.back = static_cast<std::size_t>(std::ranges::count_if(
            stored, [&moment](const StoredSnapshot& snapshot) { return snapshot.number > moment.number; }));
    std::ranges::move(walk.troubles(), std::back_inserter(troubles));
    return moments;
}

Result<void> keepProbe(const SavedCluster& saved, Probed probed) {
    return saved.addSnapshotAndWays(
        [&](Cluster earlier, Ways& ways) -> Result<Cluster> {
            if (!earlier.hasRealNames())
                return fail("holds a demo or stand-ins; save real nodes under another name", saved.source());
            return std::move(probed).mergedInto(std::move(earlier), ways);
        },
        probed.isAfresh);
}

Result<void> forgetNodes(const SavedCluster& saved, const Names& nodes) {
    return saved.addSnapshotAndWays([&](Cluster cluster, Ways& ways) -> Result<Cluster> {
        const std::size_t before = cluster.nodes.size() + cluster.unreachable.size();
        dropNodes(cluster, nodes);
        if (before - cluster.nodes.size() - cluster.unreachable.size() != nodes.size())
            return fail("does not have all of " + quotedList(nodes), saved.source());
        forgetHosts(ways, nodes);
        return cluster;
    });
}

} // namespace weft
