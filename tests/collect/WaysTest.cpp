#include "collect/Ways.h"

#include "support/Catch.h"

namespace weft {
namespace {

NodeAccess asUser(const std::string& user, Names hosts = {}) {
    return {.hosts = std::move(hosts), .ssh = {.user = user}};
}

} // namespace

TEST_CASE("each host is probed again in the way that last reached it") {
    Ways ways;
    rememberWay(ways, asUser("ann", {"a", "b", "c"}), {"a", "b"}, {"c"});
    rememberWay(ways, asUser("root", {"c"}), {"c"}, {});
    rememberWay(ways, asUser("typo", {"a"}), {}, {"a"});
    CHECK(probesFor(ways) == std::vector{asUser("ann", {"a", "b"}), asUser("root", {"c"})});
    CHECK(probesFor(ways, Names{"c", "new"}) == std::vector{asUser("ann", {"new"}), asUser("root", {"c"})});
    CHECK(probesFor(widened(ways, {"a", "pasted"})).front() == asUser("ann", {"a", "b", "pasted"}));
    CHECK(accessTo(ways, "c")->ssh.user == "root");
    CHECK(accessTo(ways)->ssh.user == "ann");
}

TEST_CASE("an option that is given replaces only itself") {
    Ways ways;
    rememberWay(ways, asUser("ann", {"a"}), {"a"}, {});
    NodeAccess both = asUser("ann", {"a"});
    both.sudo = true;
    CHECK(probesFor(ways, {.sudo = true}, false) == std::vector{both});
    CHECK(probesFor(ways, {.via = Via::Local}, true) == std::vector{NodeAccess{.via = Via::Local}});
}

TEST_CASE("a partition or a selector is asked again for all, and left out for some") {
    for (const NodeAccess& finder : {NodeAccess{.slurm = {.partition = "gpu"}},
                                     NodeAccess{.via = Via::Kubectl, .kube = {.selector = "app=train"}}}) {
        Ways ways;
        rememberWay(ways, finder, {"a", "b"}, {});
        const NodeAccess one = probesFor(ways, Names{"b"}).at(0);
        CHECK(one == NodeAccess{.via = finder.via, .hosts = {"b"}});
        rememberWay(ways, one, {"b"}, {});
        CHECK(probesFor(ways) == std::vector{finder});

        Probed again{.cluster = {.nodes = {{.name = "b"}, {.name = "c"}}}, .parts = {{finder, {"b", "c"}}}};
        const Cluster merged = std::move(again).mergedInto({.nodes = {{.name = "a"}, {.name = "b"}}}, ways);
        CHECK((merged.nodes.size() == 2 && !merged.node("a")));
        CHECK(ways.at(0).hosts == Names{"b", "c"});
    }
}

} // namespace weft
