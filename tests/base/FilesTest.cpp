#include "base/Files.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <sys/resource.h>

#include <csignal>

using namespace weft;
namespace fs = std::filesystem;

TEST_CASE("saving keeps the file's mode and any link to it") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("job.sh", "old");
    fs::permissions(file, fs::perms::owner_all);
    fs::create_symlink(file, folder.path("link"));
    test::must(writeFile(folder.path("link"), "new"));
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK(test::fileText(file) == "new");
    CHECK(fs::status(file).permissions() == fs::perms::owner_all);
}

TEST_CASE("a save that fails midway leaves the old file, and nothing else") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("cluster.json", "old");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{1024, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const auto saved = writeFile(file, std::string(4096, 'x'));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    CHECK_THAT(saved.error().text(), HasText("cluster.json: cannot write"));
    CHECK(test::fileText(file) == "old");
    CHECK(std::distance(fs::directory_iterator(folder.path("")), {}) == 1);
}

TEST_CASE("a packed file is held to the limit once unpacked, and refused when cut") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("big.gz", std::string(3 * mebibyte, ' '));
    CHECK(readFile(file, 2 * mebibyte).error().message == "is larger than the limit of 2 MiB");
    fs::resize_file(file, fs::file_size(file) / 2);
    CHECK(readFile(file, 4 * mebibyte).error().message == "the gzip data is cut short");
}
