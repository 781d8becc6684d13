#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "model/Job.h"

#include <filesystem>

namespace weft::test {

std::filesystem::path sourcePath(std::string_view relative);
inline std::filesystem::path dataPath(std::string_view relative) { return sourcePath("tests/data") / relative; }

// A path in the folder `shared` beside the checkout. Without that folder it records a skip and the test returns.
std::optional<std::filesystem::path> sharedPath(std::string_view relative);
bool anySkipped();

// The value, or an exception that shows the error.
template <class T> T must(Result<T> result) {
    if (!result)
        throw std::runtime_error(result.error().text());
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

std::string fileText(const std::filesystem::path& path);
Cluster demo(std::string_view name);
// One node in the snapshot's JSON.
Node nodeFromJson(const std::string& json);
// A job of NAME=VALUE settings that reach every rank.
Job jobWith(const Names& assignments, std::string_view nccl = {});

class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string path(std::string_view name) const { return m_path / name; }
    // Returns its path.
    std::string write(std::string_view name, std::string_view text) const;

private:
    std::filesystem::path m_path;
};

} // namespace weft::test
