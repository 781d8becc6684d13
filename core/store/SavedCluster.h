#pragma once

#include "assess/WorkList.h"
#include "collect/Ways.h"
#include "profile/Plan.h"
#include "verify/Request.h"

#include <filesystem>

// A cluster that Weft keeps, as @NAME: a folder of plain files, which docs/saved-clusters.md lists.
// Each file is replaced whole, and whoever changes one first takes the folder's lock. A file that cannot be read costs
// only itself: a reader adds a line to `troubles` and goes on, and a writer keeps a copy of it.
namespace weft {

constexpr char savedPrefix = '@';

struct StoredSnapshot {
    int number = 0; // from 1
    std::string at; // when it was added
    std::string path;
};

struct StoredRun {
    int snapshot = 0; // the number of the newest at the time
    VerifyRun run;
};

// Where the user was in the window, as names and paths.
using Desk = std::map<std::string, Names>;

class SavedCluster {
public:
    // With or without the @. It need not exist yet.
    static Result<SavedCluster> named(std::string_view name);
    static Result<SavedCluster> existing(std::string_view name);
    // In natural order.
    static std::vector<SavedCluster> all();
    // A name that is allowed and not taken, from a host's or a file's.
    static std::string freeName(std::string_view like);

    const std::string& name() const { return m_name; }
    std::string source() const { return savedPrefix + m_name; }
    const std::filesystem::path& folder() const { return m_folder; }
    bool exists() const;
    // Differs once anything that bears on the nodes' status, the ways or the notes has changed.
    std::string stamp() const;
    Result<void> remove() const;

    // Oldest first.
    std::vector<StoredSnapshot> snapshots() const;
    // With the roles.
    Result<Cluster> read(const StoredSnapshot& snapshot, Names& troubles) const;
    // Adds what `change` makes of the newest snapshot, or of an empty cluster, with the faults that it did not read.
    Result<void> addSnapshot(const std::function<Result<Cluster>(Cluster)>& change) const;
    // The same, changing the ways under the same lock. With `isAfresh`, the changed nodes keep no earlier fault.
    Result<void> addSnapshotAndWays(const std::function<Result<Cluster>(Cluster, Ways&)>& change,
                                    bool isAfresh = false) const;
    // Keeps the roles that `change` leaves on the newest snapshot, and adds none.
    Result<void> changeRoles(const std::function<Result<void>(Cluster&)>& change) const;

    Ways ways(Names& troubles) const;
    Result<void> changeWays(const std::function<void(Ways&)>& change) const;

    RepairNotes notes(Names& troubles) const;
    Result<void> changeNotes(const std::function<void(RepairNotes&)>& change) const;

    std::optional<Plan> plan(Names& troubles) const;
    // What may be a secret is left out, and the note says so.
    Result<Written> keepPlan(Plan plan) const;

    // Oldest first.
    std::vector<StoredRun> runs(Names& troubles) const;
    // An empty one, for a run to fill.
    Result<std::string> newRunFolder() const;
    // Of a run that has its folder elsewhere, it keeps the summary.
    Result<void> keepRun(const VerifyRun& run) const;

    Desk desk() const;
    Result<void> keepDesk(const Desk& desk) const;

    bool operator==(const SavedCluster&) const = default;

private:
    SavedCluster(std::string name, std::filesystem::path folder)
        : m_name(std::move(name)), m_folder(std::move(folder)) {}

    Result<void> whileLocked(const std::function<Result<void>()>& work) const;
    // Both need the lock.
    Result<void> writeSnapshot(const std::function<Result<Cluster>(Cluster)>& change, bool isAfresh) const;
    Result<void> writeWays(const std::function<void(Ways&)>& change) const;
    // The newest that can be read; empty if there is none.
    Cluster newestOrEmpty() const;
    void applyRoles(Cluster& cluster, Names& troubles) const;
    // Moves them from the nodes into their own file.
    Result<void> takeRoles(Cluster& cluster) const;

    std::string m_name;
    std::filesystem::path m_folder;
};

inline bool isSavedSource(std::string_view source) { return source.starts_with(savedPrefix); }

} // namespace weft
