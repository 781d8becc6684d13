#include "probe/ProbeOutput.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <rapidcheck.h>

namespace weft {
namespace {

using test::must;

std::string captureOf(const std::string& sections) {
    return "\n@weft begin 1\n@weft system\n/proc/sys/kernel/hostname:gpu01.example\n@weft present\n/sys/class/net\n"
           "@weft net\n./eth0/ifindex:2\n./eth1/ifindex:3\n./lo/ifindex:1\n" +
           sections + "\n@weft end\n";
}

std::string labelled(std::string_view label, std::string_view text) {
    std::string lines;
    for (const std::string_view line : splitLines(text))
        lines += fmt::format("{}: {}\n", label, line);
    return lines;
}

} // namespace

TEST_CASE("the probe's output is found among noise, and reads the same with CRLF") {
    const Node node = must(readProbeOutput("Welcome\xff" + captureOf("") + "logout\n"));
    CHECK(node.name == "gpu01");
    CHECK(node.netdevs->front().name == "lo");
    CHECK(must(readProbeOutput(replaceAll(captureOf(""), "\n", "\r\n"))) == node);
    CHECK_FALSE(isProbeOutput(probeScript()));
}

TEST_CASE("output that is cut short, or of a later script, is refused with its line") {
    const std::string whole = captureOf("");
    CHECK(readProbeOutput(whole.substr(0, whole.size() - 5), "a.txt").error().text().starts_with("a.txt:2: "));
    CHECK(hasText(readProbeOutput(replaceAll(whole, "begin 1", "begin 2")).error().message, "version `2`"));
}

TEST_CASE("output without a host name still names its node, as a snapshot requires") {
    CHECK(must(readProbeOutput("@weft begin 1\n@weft end\n")).name == "node");
}

TEST_CASE("runs are told apart by the labels of pdsh and srun") {
    const std::string whole = captureOf("");
    const std::size_t middle = whole.find("@weft net");
    const auto nodes = must(readProbeOutputs(labelled("alias", whole.substr(0, middle)) + labelled(" 7", whole) +
                                             labelled("alias", whole.substr(middle))));
    REQUIRE(nodes.size() == 2);
    CHECK(nodes[0].name == "alias");
    CHECK(nodes[1].name == "gpu01");
    CHECK(nodes[0].netdevs == nodes[1].netdevs);
}

TEST_CASE("routes of every table and next hop, and source rules") {
    const Node node = must(readProbeOutput(captureOf(R"(@weft ip
2: eth0    inet 10.0.0.5/24 brd 10.0.0.255 scope global eth0\       valid_lft forever
default via 10.1.0.1 dev eth1 table 101
default via 10.0.0.1 dev eth0 proto dhcp
10.8.0.0/16 proto static \	nexthop via 10.0.0.1 dev eth0 weight 1 \	nexthop via inet6 fe80::1 dev eth1 weight 1
blackhole 10.9.0.0/26 proto bird
local 10.0.0.5 dev eth0 table local proto kernel scope host
default via fe80::1 dev eth1 proto ra metric 1024 pref medium
0:	from all lookup local
100:	from 10.1.0.5 lookup 101
32766:	from all lookup main)")));
    REQUIRE(node.routes->size() == 5);
    CHECK((*node.routes)[0].table == "101");
    CHECK((*node.routes)[3] == Route{*Prefix::parse("10.8.0.0/16"), Address::parse("fe80::1"), "eth1"});
    CHECK(node.netdev("eth0")->defaultRoute == true);
    CHECK(node.netdev("eth1")->defaultRoute == false);
    CHECK(*node.routingRules == std::vector<RoutingRule>{{.from = Prefix::parse("10.1.0.5"), .table = "101"}});
}

TEST_CASE("without ip, an address that no route places is unknown and not absent") {
    const Node node = must(readProbeOutput(captureOf(R"(@weft proc-net
/proc/net/route:eth0	00000000	0101FEA9	0003	0	0	0	00000000	0	0	0
/proc/net/fib_trie:     |-- 10.244.1.7
/proc/net/fib_trie:        /32 host LOCAL)")));
    CHECK_FALSE(node.netdev("eth0")->addresses);
    CHECK(node.unknown.contains("addrs"));
    CHECK(node.routes->front().via == Address::parse("169.254.1.1"));
}

TEST_CASE("a tool that hung or failed leaves its facts unknown, and says why") {
    const std::string gpu = "@weft present\n/sys/bus/pci/devices\n@weft pci\n./0000:1b:00.0/class:0x030200\n"
                            "./0000:1b:00.0/vendor:0x10de\n@weft nvidia-gpus\n";
    Node node = must(readProbeOutput(captureOf(gpu + "@weft status 137")));
    CHECK_FALSE(node.gpus->front().nvlinks);
    CHECK(node.unknown["nvlinks"] == "`nvidia-smi` did not finish in time");
    node = must(readProbeOutput(captureOf(gpu + "No devices were found\n@weft status 6")));
    CHECK(hasText(node.unknown["sm"], "status 6: No devices"));
}

TEST_CASE("a real kernel's Soft-RoCE device, damaged at random, never crashes the reader") {
    const std::string text = test::fileText(test::sourcePath("tests/probe/soft-roce.txt"));
    const Port port = must(readProbeOutput(text)).hca("rxe0")->ports.at(0);
    CHECK(port.rate == 2.5);
    CHECK(port.gidSlots == 1024);
    CHECK(port.gid(1)->value.text() == "10.0.2.15");
    CHECK(rc::check([&](const std::vector<std::pair<std::size_t, char>>& edits) {
        std::string damaged = text;
        for (const auto& [at, character] : edits)
            damaged[at % damaged.size()] = character;
        const auto node = readProbeOutput(damaged);
        RC_ASSERT(node || !node.error().message.empty());
    }));
}

} // namespace weft
