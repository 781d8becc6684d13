#include "base/Files.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;
namespace fs = std::filesystem;

TEST_CASE("a small file that is read takes little memory") {
    const test::TemporaryFolder folder;
    CHECK(test::must(readFile(folder.write("paste.txt", std::string(1000, 'x')), mebibyte)).capacity() < 1200);
}

TEST_CASE("a packed file is held to the limit once unpacked, and refused when cut") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("big.gz", std::string(3 * mebibyte, ' '));
    CHECK(readFile(file, 2 * mebibyte).error().message == "is larger than the limit of 2 MiB");
    fs::resize_file(file, fs::file_size(file) / 2);
    CHECK(readFile(file, 4 * mebibyte).error().message == "the gzip data is cut short");
}
