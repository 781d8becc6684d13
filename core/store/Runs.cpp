#include "store/SavedCluster.h"

#include "base/Files.h"
#include "store/RunFolders.h"
#include "verify/RunFolder.h"

// The verify runs of a saved cluster, each in verify/SNAPSHOT-SERIAL.
namespace weft {
namespace {

// Beside the summary of a run that was made elsewhere: the path of its folder.
constexpr const char* originFile = "origin.txt";

std::string originOfRun(const std::filesystem::path& folder) {
    return readFile(folder / originFile, mebibyte).value_or("");
}

} // namespace

std::vector<StoredRun> SavedCluster::runs(Names& troubles) const {
    std::vector<StoredRun> stored;
    for (const std::filesystem::path& folder : runFoldersIn(m_folder / "verify")) {
        // It is still running, or was killed.
        if (std::error_code ignored; !std::filesystem::exists(folder / verify::summaryFileName, ignored))
            continue;
        auto run = verify::loadRun(folder);
        if (!run) {
            troubles.push_back(printable(run.error().text()) + "; going on without what that run measured");
            continue;
        }
        // The original has the raw output, and for Kubernetes the results that came later.
        if (const std::string origin = originOfRun(folder); !origin.empty())
            if (auto original = verify::loadRun(origin);
                original && original->summary.startedAt == run->summary.startedAt)
                run = std::move(original);
        stored.push_back({snapshotOfRun(folder), std::move(*run)});
    }
    std::ranges::stable_sort(stored, {}, [](const StoredRun& one) { return one.run.summary.startedAt; });
    return stored;
}

Result<std::string> SavedCluster::newRunFolder() const { return newRunFolderIn(m_folder / "verify", this); }

Result<void> SavedCluster::keepRun(const VerifyRun& run) const {
    std::error_code ignored;
    const std::string origin =
        std::filesystem::weakly_canonical(std::filesystem::absolute(run.folder, ignored), ignored);
    if (std::filesystem::equivalent(std::filesystem::path(origin).parent_path(), m_folder / "verify", ignored))
        return {};
    return whileLocked([&] {
        const auto folders = runFoldersIn(m_folder / "verify");
        const auto same = std::ranges::find_if(folders, [&](const std::filesystem::path& folder) {
            const auto kept = originOfRun(folder) == origin ? verify::loadRun(folder) : fail("another run");
            return kept && kept->summary.startedAt == run.summary.startedAt;
        });
        return (same == folders.end() ? newRunFolder() : same->string()).and_then([&](const std::string& folder) {
            return writeRecord(folder + "/" + originFile, origin).and_then([&] {
                return writeRecord(folder + "/" + verify::summaryFileName, summaryJson(run.summary));
            });
        });
    });
}

} // namespace weft
