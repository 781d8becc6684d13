#include "base/Text.h"
#include "base/Decode.h"
#include "model/Address.h"
#include "model/Version.h"
#include "support/Catch.h"

using namespace weft;
using namespace std::string_view_literals;

TEST_CASE("names sort by their numbers") {
    Names names{"mlx5_10", "mlx5_2", "mlx5_bond_0", "mlx5_2", "ibp3"};
    sortUnique(names);
    CHECK(names == Names{"ibp3", "mlx5_2", "mlx5_10", "mlx5_bond_0"});
    CHECK(naturalLess("n01", "n1") != naturalLess("n1", "n01"));
}

TEST_CASE("a paste reads like a clean file") {
    CHECK(cleanPaste("\xef\xbb\xbf\x1b[1;32ma\x1b[0m\xc2\xa0z\r\nb\r\r\n\x1b]0;title\ac\x1b(B\r") == "a z\nb\nc\n");
    CHECK(cleanPaste("\xff\xfe"
                     "a\0\xe9\0\r\0\n\0"sv) == "a\xc3\xa9\n");
}

TEST_CASE("UTF-16 is decoded in either order, also when it is cut within a pair") {
    CHECK(decode(std::string("\xfe\xff\xd8\x3d\xde\x00\0!"sv)) == "\xf0\x9f\x98\x80!");
    CHECK(decode(std::string("\xff\xfe!\0\x3d\xd8"sv)) == "!");
    CHECK(decode("\xef\xbb\xbf\xc2\xa0\r\n") == "\xc2\xa0\r\n");
}

TEST_CASE("foreign text cannot steer a terminal") {
    CHECK(printable("a\x1b[2J\n\xff caf\xc3\xa9") == "a\\x1b[2J\\x0a\\xff caf\xc3\xa9");
    CHECK(quotedList({"a", "b", "c"}) == "`a`, `b` and `c`");
    CHECK(quotedList({"a", "b", "c"}, 1) == "`a` and 2 more");
}

TEST_CASE("a swap of neighbours is one edit") {
    CHECK(editDistance("NCCL_IB_HAC", "NCCL_IB_HCA") == 1);
    CHECK(editDistance("", "abc") == 3);
}

TEST_CASE("versions read in every usual spelling") {
    for (const char* text : {"2.21.5", "v2.21.5-1", "2.21.5+cuda12.4", "(2, 21, 5)", "22105"})
        CHECK(Version::parse(text) == Version{2, 21, 5});
    CHECK(Version::parse("2.18")->atLeast(2, 18, 5));
    CHECK(Version::parse("2.18")->text() == "2.18");
    for (const char* text : {"", "2", "2.x", "latest", "2..1"})
        CHECK_FALSE(Version::parse(text));
}

TEST_CASE("an IPv4 address equals its GID") {
    CHECK(Address::parse("10.20.3.5") == Address::parse("0000:0000:0000:0000:0000:ffff:0a14:0305"));
    CHECK(Prefix::parse("10.20.3.5/22")->network().text() == "10.20.0.0/22");
    CHECK(Prefix::parse("fd02::/16")->contains(*Address::parse("fd02:1::5")));
    CHECK_FALSE(Prefix::parse("::/0")->contains(*Address::parse("10.0.0.1")));
    CHECK_FALSE(Prefix::parse("10.0.0.0/33"));
}
