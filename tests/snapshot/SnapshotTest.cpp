#include "snapshot/Snapshot.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

std::string errorIn(const std::string& text) {
    const auto read = readSnapshot(text, "c.json");
    return read ? "no error" : read.error().text();
}

std::string withNodes(const std::string& nodes) {
    return R"({"format":"weft-snapshot","version":1,"nodes":[)" + nodes + "]}";
}

} // namespace

TEST_CASE("every demo survives saving, plain and packed") {
    const test::TemporaryFolder folder;
    for (const Demo& demo : demos()) {
        const Cluster cluster = test::demo(demo.name);
        CHECK(cluster.synthetic);
        for (const char* name : {"c.json", "c.json.gz"}) {
            test::must(saveCluster(cluster, folder.path(name)));
            CHECK(test::must(loadCluster(folder.path(name))) == cluster);
        }
    }
}

TEST_CASE("a key left out is unknown, and an empty list is none") {
    const Node node = test::nodeFromJson(R"({"name":"a","hcas":[],"gpus":null,"added_later":{"x":[1]}})");
    CHECK(node.hcas == std::vector<Hca>());
    CHECK_FALSE(node.gpus);
    CHECK(nodeJsonText(node) == R"({"name":"a","hcas":[]})");
}

TEST_CASE("the verbs tools' spellings are read too") {
    const Node node = test::nodeFromJson(R"({"name":"a","hcas":[{"name":"m","ports":[
        {"state":"Active","link_layer":"Unspecified","gids":[{"index":0,"gid":"fe80::1","type":"RoCE v1"}]}]}]})");
    const Port& port = node.hcas->front().ports.front();
    CHECK(port.state == PortState::Active);
    CHECK(port.linkLayer == LinkLayer::Unspecified);
    CHECK(port.gid(0)->type == GidType::V1);
}

TEST_CASE("a newer format is refused by name, whatever it holds") {
    CHECK_THAT(errorIn(R"({"nodes":7,"version":2,"format":"weft-snapshot"})"),
               HasText("c.json: is a snapshot of format version 2"));
}

TEST_CASE("a bad snapshot is refused with file, line and cause") {
    CHECK(errorIn(withNodes("\n{\"name\":\"a\",\n\"netdevs\":[{\"name\":\"e\",\"mtu\":\"big\"}]}")) ==
          "c.json:3: `nodes[0].netdevs[0].mtu` should be a whole number");
    CHECK(errorIn(withNodes("\n{}")) == "c.json:2: `nodes[0]` has no `name`");
    CHECK(errorIn(withNodes(R"({"name":"a"},{"name":"a"})")) == "c.json: two nodes are named `a`");
    CHECK_THAT(errorIn(withNodes("\n\n{\"name\" \"a\"}")), HasText("c.json:3: broken JSON"));
    CHECK_THAT(errorIn(withNodes("") + "{}"), HasText("broken JSON"));
    CHECK_THAT(errorIn(R"({"kind":"Pod"})"), HasText("not a Weft snapshot"));
    CHECK(errorIn(" \n") == "c.json: is empty");
}

TEST_CASE("a snapshot cut anywhere is refused") {
    const std::string text = withNodes(R"({"name":"a","hcas":[{"name":"m","ports":[{"port":1}]}]},{"name":"b"})");
    for (std::size_t size = 1; size < text.size(); ++size)
        CHECK_THAT(errorIn(text.substr(0, size)), HasText("cut short"));
}

TEST_CASE("a byte-order mark and CRLF change nothing") {
    const test::TemporaryFolder folder;
    const std::string text = "\xef\xbb\xbf" + withNodes("\r\n{\"name\":\"a\"}\r\n") + "\r\n";
    CHECK(test::must(loadCluster(folder.write("c.json", text))).nodes.size() == 1);
}
