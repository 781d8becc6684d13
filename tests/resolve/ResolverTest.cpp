#include "resolve/Resolver.h"
#include "resolve/Assumptions.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

std::string valueOn(const Job& job, const Node& node, std::string_view name) {
    const View view = resolve(job, node);
    return view.text(name) ? *view.text(name) : view.isComputed(name) ? "(computed)" : "(unset)";
}

} // namespace

TEST_CASE("the environment beats the user's file, which beats the system's") {
    const Node node{.name = "a",
                    .configFiles = {{{"/home/u/.nccl.conf", "A=user\nB=user\n"},
                                     {"/etc/nccl.conf", "A=etc\nB=etc\nC=etc\n"},
                                     {"/etc/rccl.conf", "D=amd\n"}}}};
    Job job = test::jobWith({"A="});
    CHECK(valueOn(job, node, "A").empty());
    CHECK(valueOn(job, node, "B") == "user");
    CHECK(valueOn(job, node, "C") == "etc");
    CHECK(valueOn(job, node, "D") == "(unset)");
    CHECK(valueOn(test::jobWith({"NCCL_CONF_FILE=/x"}), node, "B") == "etc");
    CHECK(valueOn(test::jobWith({"NCCL_CONF_FILE=/x"}, "2.22"), node, "B") == "user");
    job.container.emplace();
    CHECK(valueOn(job, node, "C") == "(unset)");
}

TEST_CASE("operations apply in order, on the nodes of their branch") {
    const Job job{.settings = {
                      {.name = "P", .value = "old"},
                      {.name = "P", .operation = Operation::Prepend, .value = "new"},
                      {.name = "H", .value = "odd", .nodes = {.only = {"n2"}}},
                      {.name = "H", .value = "usual", .nodes = {.only = {"*"}, .except = {"n2"}}},
                      {.name = "U", .operation = Operation::Unset},
                      {.name = "U", .value = "image", .layer = Layer::Image},
                      {.name = "L", .value = "1", .reach = Reach::NotExported},
                      {.name = "X"},
                  }};
    const Node usual{.name = "n2", .hostname = "n1.lab"};
    CHECK(valueOn(job, usual, "P") == "new:old");
    CHECK(valueOn(job, usual, "H") == "usual");
    CHECK(valueOn(job, {.name = "n2"}, "H") == "odd");
    CHECK(valueOn(job, usual, "U") == "(unset)");
    CHECK(valueOn(job, usual, "L") == "(unset)");
    CHECK(valueOn(job, usual, "X") == "(computed)");
}

TEST_CASE("a host's facts do not describe a Pod, and a Pod's do") {
    Node node = test::demo("roce").nodes[0];
    const Job job{.container = Container{.runtime = Runtime::Pod, .attachment = Attachment::Secondary}};
    CHECK(resolve(job, node).netdevs->back().name == "eth0");
    CHECK_FALSE(resolve(job, node).seesNodeGids);
    node.seen.in = Place::Pod;
    CHECK(resolve(job, node).netdevs == &*node.netdevs);
    CHECK(resolve(job, node).seesNodeLimits);
}

TEST_CASE("a job lands on the nodes it names, or on any that it does not exclude") {
    const Cluster cluster = test::demo("roce");
    CHECK(nodesOfJob({.nodes = {"gpu02", "elsewhere"}}, cluster) == std::vector{&cluster.nodes[1]});
    CHECK(nodesOfJob({.nodes = {"elsewhere"}, .excludedNodes = {"gpu01"}}, cluster).size() == 3);
    CHECK(nodesOfJob({.nodeCount = 3, .nodes = {"gpu02"}}, cluster).size() == 4);
}

TEST_CASE("a node that did not answer counts against a job that may land on it") {
    Cluster cluster = test::demo("roce");
    cluster.unreachable = {{"gpu05", "timed out"}};
    CHECK(unreachableNodesOfJob({.nodeCount = 1, .nodes = {"gpu02"}}, cluster).empty());
    CHECK(unreachableNodesOfJob({.nodeCount = 3, .nodes = {"gpu02"}}, cluster) == Names{"gpu05"});
}
