#include "store/SavedCluster.h"

#include "assess/UnreadFaults.h"
#include "base/Digest.h"
#include "snapshot/Snapshot.h"
#include "store/JobRuns.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <unistd.h>

#include <ranges>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longestClusterName = 64;
// Above this a snapshot is packed, since each probe of one node adds a whole one.
constexpr std::size_t largestPlainSnapshot = 4 * mebibyte;

bool isClusterName(std::string_view name) {
    static const RE2 plain(R"([A-Za-z0-9][\w.-]*)");
    return name.size() <= longestClusterName && RE2::FullMatch(std::string(name), plain);
}

Result<void> checkSameKind(const Cluster& earlier, const Cluster& later, const std::string& source) {
    if ((earlier.nodes.empty() && earlier.unreachable.empty()) ||
        (earlier.synthetic == later.synthetic && earlier.redacted == later.redacted))
        return {};
    return fail("real nodes, a demo's and stand-ins do not mix; save these under another name", source);
}

} // namespace

Result<SavedCluster> SavedCluster::named(std::string_view name) {
    name.remove_prefix(isSavedSource(name) ? 1 : 0);
    if (!isClusterName(name))
        return fail(fmt::format("{} cannot name a saved cluster: it takes up to {} letters, digits, `.`, `_` and `-`, "
                                "and starts with a letter or a digit",
                                quote(name), longestClusterName));
    const std::string parent = dataFolder("clusters");
    if (parent.empty())
        return fail("saved clusters need a home folder, or XDG_DATA_HOME");
    std::error_code ignored;
    return SavedCluster(std::string(name), fs::absolute(parent, ignored) / name);
}

Result<SavedCluster> SavedCluster::existing(std::string_view name) {
    return named(name).and_then([](SavedCluster saved) -> Result<SavedCluster> {
        if (saved.exists())
            return saved;
        Names others;
        for (const SavedCluster& other : all())
            others.push_back(other.source());
        return fail(fmt::format("no cluster is saved as {}{}", quote(saved.source()),
                                others.empty() ? "" : "; there are " + quotedList(others)));
    });
}

std::vector<SavedCluster> SavedCluster::all() {
    std::vector<SavedCluster> clusters;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(dataFolder("clusters"), ignored))
        if (auto saved = named(entry.path().filename().string()); saved && saved->exists())
            clusters.push_back(std::move(*saved));
    std::ranges::sort(clusters, naturalLess, &SavedCluster::name);
    return clusters;
}

std::string SavedCluster::freeName(std::string_view like) {
    static const RE2 stemOfName(R"((?:[^@]*@)?([A-Za-z][A-Za-z_-]{0,30}[A-Za-z]))");
    std::string stem = "cluster";
    re2::StringPiece text(like.data(), like.size());
    RE2::Consume(&text, stemOfName, &stem);
    std::string name = stem;
    for (int number = 2; existing(name); ++number)
        name = fmt::format("{}-{}", stem, number);
    return name;
}

bool SavedCluster::exists() const {
    std::error_code ignored;
    return fs::is_directory(m_folder / "snapshots", ignored);
}

std::string SavedCluster::stamp() const {
    std::error_code ignored;
    std::vector<fs::path> files{m_folder / "roles.json", m_folder / "access.json", m_folder / "notes.json"};
    for (const StoredSnapshot& snapshot : snapshots())
        files.emplace_back(snapshot.path);
    for (const fs::directory_entry& run : fs::directory_iterator(m_folder / "verify", ignored))
        files.push_back(run.path() / verify::summaryFileName);
    for (const fs::path& job : jobFoldersOf(this))
        files.push_back(job / run::bearingFileName);
    std::ranges::sort(files);
    std::string marks;
    for (const fs::path& file : files)
        if (fs::exists(file, ignored))
            marks += fmt::format("{} {} {}\n", file.string(), fs::file_size(file, ignored),
                                 fs::last_write_time(file, ignored).time_since_epoch().count());
    return digest(marks);
}

Result<void> SavedCluster::remove() const {
    return whileLocked([this]() -> Result<void> {
        std::error_code error;
        fs::remove_all(m_folder, error);
        return error ? fail("cannot remove: " + error.message(), m_folder) : Result<void>();
    });
}

// The lock ends with its holder. It is on a file that is open for writing, as NFS needs.
Result<void> SavedCluster::whileLocked(const std::function<Result<void>()>& work) const {
    std::error_code error;
    if (fs::create_directories(m_folder, error))
        fs::permissions(m_folder, fs::perms::owner_all, error);
    if (error)
        return fail("cannot make the folder: " + error.message(), m_folder);
    const int descriptor = ::open((m_folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int locked = descriptor < 0 ? -1 : ::flock(descriptor, LOCK_EX);
    while (descriptor >= 0 && locked != 0 && errno == EINTR)
        locked = ::flock(descriptor, LOCK_EX);
    auto done = locked == 0 ? work() : fail("cannot lock: " + std::generic_category().message(errno), m_folder);
    if (descriptor >= 0)
        ::close(descriptor);
    return done;
}

std::vector<StoredSnapshot> SavedCluster::snapshots() const {
    static const RE2 fileName(R"((\d{1,9})-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z\.json(?:\.gz)?)");
    std::vector<StoredSnapshot> found;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(m_folder / "snapshots", ignored)) {
        StoredSnapshot snapshot{.path = entry.path()};
        std::string at = entry.path().filename();
        if (RE2::FullMatch(at, fileName, &snapshot.number) && RE2::Replace(&at, fileName, R"(\2-\3-\4T\5:\6:\7Z)")) {
            snapshot.at = at;
            found.push_back(std::move(snapshot));
        }
    }
    std::ranges::sort(found, {}, &StoredSnapshot::number);
    return found;
}

Result<Cluster> SavedCluster::read(const StoredSnapshot& snapshot, Names& troubles) const {
    auto cluster = loadCluster(snapshot.path);
    if (cluster)
        applyRoles(*cluster, troubles);
    return cluster;
}

Cluster SavedCluster::newestOrEmpty() const {
    Names untold;
    const auto stored = snapshots();
    for (const StoredSnapshot& snapshot : std::views::reverse(stored))
        if (auto cluster = read(snapshot, untold))
            return std::move(*cluster);
    return {};
}

Result<void> SavedCluster::writeSnapshot(const std::function<Result<Cluster>(Cluster)>& change, bool isAfresh) const {
    const Cluster earlier = newestOrEmpty();
    auto later = change(earlier);
    if (auto usable = later.and_then([&](const Cluster& made) { return checkSameKind(earlier, made, source()); });
        !usable)
        return usable;
    if (!isAfresh)
        keepUnreadFaults(earlier, *later);
    if (auto taken = takeRoles(*later); !taken)
        return taken;
    const std::string text = snapshotText(withoutSecretsOfFiles(std::move(*later)));
    const auto stored = snapshots();
    std::error_code ignored;
    fs::create_directory(m_folder / "snapshots", ignored);
    return writeRecord(m_folder / fmt::format("snapshots/{:06}-{:%Y%m%dT%H%M%SZ}.json{}",
                                              stored.empty() ? 1 : stored.back().number + 1,
                                              fmt::gmtime(std::time(nullptr)),
                                              text.size() > largestPlainSnapshot ? ".gz" : ""),
                       text);
}

Result<void> SavedCluster::addSnapshot(const std::function<Result<Cluster>(Cluster)>& change) const {
    return whileLocked([&] { return writeSnapshot(change, false); });
}

Result<void> SavedCluster::addSnapshotAndWays(const std::function<Result<Cluster>(Cluster, Ways&)>& change,
                                              bool isAfresh) const {
    return whileLocked([&] {
        Names untold;
        Ways changed = ways(untold);
        return writeSnapshot([&](Cluster earlier) { return change(std::move(earlier), changed); }, isAfresh)
            .and_then([&] { return writeWays([&changed](Ways& kept) { kept = changed; }); });
    });
}

Result<void> SavedCluster::changeWays(const std::function<void(Ways&)>& change) const {
    return whileLocked([&] { return writeWays(change); });
}

Result<void> SavedCluster::changeRoles(const std::function<Result<void>(Cluster&)>& change) const {
    return whileLocked([&] {
        Cluster cluster = newestOrEmpty();
        return change(cluster).and_then([&] { return takeRoles(cluster); });
    });
}

} // namespace weft
