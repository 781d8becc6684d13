#include "base/Write.h"
#include "base/Files.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

using namespace weft;
namespace fs = std::filesystem;

namespace {

Names filesIn(const test::TemporaryFolder& folder) {
    Names names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path("")))
        names.push_back(entry.path().filename());
    sortUnique(names);
    return names;
}

template <class Write> Result<Written> withLittleRoom(Write write) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{1024, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    auto written = write();
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    return written;
}

} // namespace

TEST_CASE("a seal holds until any byte changes") {
    for (const auto& [text, product] :
         {std::pair("export A=1\n", Product::Export), std::pair("<svg><g/></svg>\n", Product::Picture)}) {
        const std::string made = sealed(text, product);
        CHECK(intactSeal(made) == product);
        CHECK_FALSE(intactSeal(made + "more\n"));
        for (std::size_t at = 0; at < made.size(); ++at)
            CHECK_FALSE(intactSeal(std::string(made).replace(at, 1, "~")));
    }
    CHECK(sealed("<html></html>\n", Product::Report).ends_with("</html>\n"));
}

TEST_CASE("a file that is not Weft's own is kept, and no copy is ever overwritten") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("job.sh", "mine");
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
    const std::string first = sealed("one", Product::Export);
    CHECK_THAT(test::must(writeFile(file, first)).note, HasText("job.sh.~1~"));
    CHECK(fs::status(file + ".~1~").permissions() == fs::status(file).permissions());
    CHECK(test::must(writeFile(file, sealed("two", Product::Export))).note.empty());

    folder.write("job.sh", first + "edited\n");
    CHECK_THAT(test::must(writeFile(file, first)).note, HasText("job.sh.~2~"));
    CHECK_THAT(test::must(writeFile(file, sealed("<a></a>", Product::Report))).note, HasText("another kind"));
    folder.write("job.sh", "mine");
    CHECK_THAT(test::must(writeFile(file, first)).note, HasText("job.sh.~1~"));

    CHECK(filesIn(folder) == Names{"job.sh", "job.sh.~1~", "job.sh.~2~", "job.sh.~3~"});
    CHECK(test::fileText(file + ".~1~") == "mine");
    CHECK(test::fileText(file + ".~2~") == first + "edited\n");
}

TEST_CASE("an empty file, or the same text again, needs no copy") {
    const test::TemporaryFolder folder;
    for (const char* name : {"names.tsv", "names.tsv.gz"})
        for (const std::string& file : {folder.write(name, ""), folder.path(name)})
            CHECK(test::must(writeFile(file, "text")).note.empty());
    CHECK(filesIn(folder).size() == 2);
}

TEST_CASE("a changed file keeps its owner, group, mode and links") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("job.sh", "old and long");
    fs::permissions(file, fs::perms::owner_all | fs::perms::group_read);
    std::ignore = chown(file.c_str(), 4321, 4322); // only root may
    fs::create_symlink("job.sh", folder.path("link"));
    const bool hasTwin = GENERATE(false, true);
    if (hasTwin)
        fs::create_hard_link(file, folder.path("twin"));
    const auto standing = [&file] {
        struct stat facts = {};
        stat(file.c_str(), &facts);
        return std::tuple(facts.st_uid, facts.st_gid, facts.st_mode, facts.st_nlink);
    };
    const auto before = standing();

    CHECK(test::must(editFiles({{folder.path("link"), "old and long", "new"}})).note.empty());
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK(test::fileText(hasTwin ? folder.path("twin") : file) == "new");
    CHECK(standing() == before);
}

TEST_CASE("a link to a file that is not there yet stays a link") {
    const test::TemporaryFolder folder;
    fs::create_symlink("later.json", folder.path("link"));
    test::must(writeFile(folder.path("link"), "new"));
    CHECK(test::fileText(folder.path("later.json")) == "new");
}

TEST_CASE("a write that fails midway leaves the old files, and nothing else") {
    const test::TemporaryFolder folder;
    const std::string small = folder.write("env.sh", "old");
    const std::string large = folder.write("job.sh", "old");
    const std::string tooLong(4096, 'x');
    CHECK_THAT(withLittleRoom([&] { return writeFile(large, tooLong); }).error().text(),
               HasText("job.sh: cannot write"));
    CHECK_THAT(withLittleRoom([&] { return editFiles({{small, "changed meanwhile", "new"}, {large, "old", tooLong}}); })
                   .error()
                   .text(),
               HasText("job.sh: cannot write"));
    CHECK(test::fileText(small) == "old");
    CHECK(test::fileText(large) == "old");
    CHECK(filesIn(folder) == Names{"env.sh", "job.sh"});
}

TEST_CASE("an edit keeps a file that has changed since it was read, and refuses two texts for one file") {
    const test::TemporaryFolder folder;
    const std::string file = folder.write("job.sh", "newer");
    CHECK_THAT(test::must(editFiles({{file, "old", "fixed"}})).note, HasText("job.sh.~1~"));
    fs::create_symlink(file, folder.path("link"));
    CHECK_THAT(editFiles({{file, "fixed", "a"}, {folder.path("link"), "fixed", "b"}}).error().text(),
               HasText("same file"));
    CHECK(test::fileText(file) == "fixed");
}

TEST_CASE("a descriptor or a pipe is written through") {
    const test::TemporaryFolder folder;
    const std::string log = folder.write("log", "before ");
    const int appending = open(log.c_str(), O_WRONLY | O_APPEND);
    const std::string path = "/dev/fd/" + std::to_string(appending);
    fs::create_symlink(path, folder.path("link"));
    test::must(writeFile(path, "one "));
    test::must(writeFile(folder.path("link"), "two"));
    CHECK_THAT(editFiles({{path, "", "x"}}).error().text(), HasText("not a plain file"));
    close(appending);
    CHECK(test::fileText(log) == "before one two");

    REQUIRE(mkfifo(folder.path("pipe").c_str(), 0600) == 0);
    const int reading = open(folder.path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
    test::must(writeFile(folder.path("pipe"), "abc"));
    std::string got(3, '\0');
    CHECK(read(reading, got.data(), got.size()) == 3);
    close(reading);
    CHECK(got == "abc");
    CHECK(filesIn(folder) == Names{"link", "log", "pipe"});
}
