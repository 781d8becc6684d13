#pragma once

#include "fabric/CounterGrowth.h"
#include "store/SavedCluster.h"

// A cluster by the name that a user gives it, now and as it was.
namespace weft {

struct OpenedCluster {
    Cluster cluster; // with what its runs measured
    std::optional<SavedCluster> saved;
    std::vector<VerifyRun> runs; // oldest first
    int number = 0;              // of the saved cluster's snapshot
    std::string at;              // when the snapshot was added, or for a look before a run, when that started
    Names troubles;              // files that could not be read, which the user must be told of
};

// A snapshot file, "-", demo:NAME, @NAME, or @NAME~N for N snapshots before the newest.
Result<OpenedCluster> openCluster(const std::string& source);
// As it was before its latest probe or verify run. Nothing when it has had only one probe.
std::optional<OpenedCluster> openLookBefore(const SavedCluster& saved);

// One snapshot, with what had been measured by the time of the next.
struct Moment {
    int number = 0;
    std::size_t back = 0; // as in @NAME~N
    std::string at;
    std::map<Level, std::size_t> nodes;
    std::vector<CounterGrowth> grown; // since the one before
};

constexpr std::size_t usualHistoryLength = 20;

// The last `most`, oldest first. `known` is an earlier result, of which all but the last still holds.
std::vector<Moment> historyOf(const SavedCluster& saved, std::size_t most, Names& troubles,
                              const std::vector<Moment>& known = {}, const std::stop_token& stop = {});

// Adds a probe's nodes to the newest snapshot, and remembers how they were reached.
Result<void> keepProbe(const SavedCluster& saved, Probed probed);
// Adds a snapshot without them, and no longer probes them. The earlier snapshots keep them.
Result<void> forgetNodes(const SavedCluster& saved, const Names& nodes);

} // namespace weft
