#include "base/HostRange.h"
#include "support/Catch.h"

using namespace weft;

TEST_CASE("host ranges expand in the order given") {
    CHECK(*expandHosts("gpu[08-10,3],login gpu09") == Names{"gpu08", "gpu09", "gpu10", "gpu3", "login"});
    CHECK(*expandHosts("r[1-2]n[1-2].lab") == Names{"r1n1.lab", "r1n2.lab", "r2n1.lab", "r2n2.lab"});
}

TEST_CASE("a bad or huge range is refused with its cause") {
    CHECK_THAT(expandHosts("gpu[4-1]").error().message, HasText("backwards"));
    CHECK_THAT(expandHosts("gpu[1-4").error().message, HasText("brackets"));
    CHECK_THAT(expandHosts("gpu[a-b]").error().message, HasText("not a number"));
    CHECK_THAT(expandHosts("g[0-4294967295]").error().message, HasText("more than 100000"));
    CHECK_THAT(expandHosts("a[1-999]b[1-999]").error().message, HasText("more than 100000"));
}

TEST_CASE("folding is undone by expanding") {
    CHECK(foldHosts({"gpu03", "gpu01", "gpu02", "gpu07", "login"}) == "gpu[01-03,07],login");
    Names names{"n9", "n10", "n09", "n010", "7", "8", "a1b", "a2b", "x12345678901234"};
    Names back = *expandHosts(foldHosts(names));
    sortUnique(names);
    sortUnique(back);
    CHECK(back == names);
}
