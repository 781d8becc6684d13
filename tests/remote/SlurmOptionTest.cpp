#include "remote/Slurm.h"
#include "support/Catch.h"

namespace weft::remote {
namespace {

TEST_CASE("a job is cancelled on the cluster that it was asked of, however that was spelt") {
    for (const Names& arguments : {Names{"--clusters=b"}, Names{"--cluster=b"}, Names{"--cluster", "b"}, Names{"-Mb"},
                                   Names{"-M", "a", "--clusters", "b"}})
        CHECK(onClusterOf(arguments, {"scancel", "7"}) == Names{"scancel", "--clusters=b", "7"});
    CHECK(onClusterOf({"--cluster-constraint=b", "--", "--comment=b"}, {"scancel"}) == Names{"scancel"});
    CHECK(slurmOption({"--part=gpu"}, "--partition", "-p") == "gpu");
    CHECK(slurmOption({"--exclusive", "--resv-ports=2"}, "--exclude", "-x").empty());
}

} // namespace
} // namespace weft::remote
