#include "support/Fixtures.h"

#include "base/Write.h"
#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

#include <random>

namespace weft::test {
namespace {

bool skipped = false;

} // namespace

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(WEFT_SOURCE_DIR) / relative;
}

std::optional<std::filesystem::path> sharedPath(std::string_view relative) {
    const auto shared = sourcePath("../shared");
    if (std::filesystem::is_directory(shared))
        return shared / relative;
    fmt::print("SKIPPED: needs ../shared/{}\n", relative);
    skipped = true;
    return std::nullopt;
}

bool anySkipped() { return skipped; }

std::string fileText(const std::filesystem::path& path) { return must(readFile(path, largestSnapshot)); }

Cluster demo(std::string_view name) { return must(demoCluster(name)); }

Node nodeFromJson(const std::string& json) {
    return must(readSnapshot(R"({"format":"weft-snapshot","version":1,"nodes":[)" + json + "]}", "node")).nodes.at(0);
}

Job jobWith(const Names& assignments, std::string_view nccl) {
    Job job{.nccl = Version::parse(nccl)};
    for (const std::string& assignment : assignments) {
        const auto equals = assignment.find('=');
        job.settings.push_back({.name = assignment.substr(0, equals), .value = assignment.substr(equals + 1)});
    }
    return job;
}

TemporaryFolder::TemporaryFolder()
    : m_path(std::filesystem::temp_directory_path() / fmt::format("weft-test-{:08x}", std::random_device()())) {
    std::filesystem::create_directory(m_path);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view text) const {
    std::filesystem::create_directories((m_path / name).parent_path());
    must(writeRecord(path(name), text));
    return path(name);
}

} // namespace weft::test
