#include "store/RunFolders.h"

#include <fmt/format.h>

namespace weft {

std::vector<std::filesystem::path> runFoldersIn(const std::filesystem::path& home) {
    std::vector<std::filesystem::path> folders;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(home, ignored))
        if (matchesPattern(entry.path().filename().string(), "[0-9]*-[0-9]*"))
            folders.push_back(entry.path());
    std::ranges::sort(folders);
    return folders;
}

Result<std::string> newRunFolderIn(const std::filesystem::path& home, const SavedCluster* saved) {
    const auto snapshots = saved ? saved->snapshots() : std::vector<StoredSnapshot>();
    std::error_code error;
    // A cluster that has been deleted meanwhile is not made again.
    if (saved ? std::filesystem::create_directory(home, error) : std::filesystem::create_directories(home, error))
        std::filesystem::permissions(home, std::filesystem::perms::owner_all, error);
    // Past the highest, so that the order holds when old ones have been deleted.
    int serial = 0;
    for (const std::filesystem::path& folder : runFoldersIn(home))
        serial = std::max(serial, parseNumber(split(folder.filename().string(), '-').back()).value_or(0));
    while (!error) {
        const auto folder =
            home / fmt::format("{:06}-{:06}", snapshots.empty() ? 0 : snapshots.back().number, ++serial);
        if (std::filesystem::create_directory(folder, error))
            return folder.string();
    }
    return fail("cannot make a folder for the run: " + error.message(), home);
}

int snapshotOfRun(const std::filesystem::path& folder) {
    return parseNumber(split(folder.filename().string(), '-').front()).value_or(0);
}

} // namespace weft
