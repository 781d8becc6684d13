#include "import/Pasting.h"
#include "snapshot/Snapshot.h"

using namespace std::string_literals;
using namespace weft;
using namespace weft::test;

namespace {

const std::string oneLink = "link mlx5_0/1 state ACTIVE physical_state LINK_UP netdev ens1\n";
const std::string twoInterfaces = "lo UNKNOWN 127.0.0.1/8\nens1 UP 10.0.0.5/24\n";

const std::string kubernetesList = R"({"kind": "List", "items": [
  {"kind": "Node", "metadata": {"name": "g1", "labels": {"backend.coreweave.cloud/speed.current": "2800G",
                                                         "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"}},
   "status": {"allocatable": {"rdma/ib": "64"}, "capacity": {"cpu": "128", "nvidia.com/gpu": "8"}}},
  {"kind": "NetworkAttachmentDefinition",
   "metadata": {"name": "rail0", "namespace": "net", "annotations": {"k8s.v1.cni.cncf.io/resourceName": "rdma/a"}},
   "spec": {"config": "{\"plugins\": [{\"type\": \"macvlan\", \"master\": \"ens1\"}, {\"type\": \"vrf\"}]}"}},
  {"kind": "Pod", "metadata": {"name": "p"}}]}
)";

Names nodesOfPastes(const std::vector<Paste>& pastes) { return namesIn(must(importPastes(pastes)).cluster.nodes); }

} // namespace

TEST_CASE("a prompt names the node") {
    for (const char* prompt :
         {"ops@gpu1:~$ ", "[root@gpu1 tmp]# ", "(base) ml@gpu1:~/my runs$ ", "me@gpu1 ~ % ", "gpu1:~ # ",
          "$ ops@gpu1:~$ ", "\x1b[01;32mops@gpu1\x1b[00m:\x1b[01;34m~\x1b[00m$ ", "me@gpu1:~> ",
          "[12:01:07] me@gpu1 (main) \xe2\x9d\xaf ", "me@login:~$ ssh -p 22 root@gpu1 sudo "}) {
        INFO(prompt);
        const Imported imported = importText(prompt + std::string("rdma link\n") + oneLink, "paste.txt");
        CHECK(imported.nodes == Names{"gpu1"});
        CHECK(imported.skipped.empty());
    }
}

TEST_CASE("node-NAME.txt describes NAME, and no other machine") {
    const Imported imported =
        importText("me@login:~$ ssh a\nme@dgx-7:~$ rdma link\n" + oneLink + "me@other:~$ ip -br a\n" + twoInterfaces,
                   "dir/node-a.txt");
    REQUIRE(imported.nodes == Names{"a"});
    CHECK(imported.cluster.nodes[0].hostname == "dgx-7");
    CHECK(!imported.cluster.nodes[0].netdevs);
    CHECK_THAT(imported.skipped.back().detail, HasText("`other`"));
}

TEST_CASE("pdsh and clush output is dealt out to its hosts") {
    const Imported labelled = importText(
        "g2: CA 'mlx5_0'\ng1: CA 'mlx5_1'\ng2: \tPort 1:\ng1: \t\tState: Down\ng2: \t\tState: Active\n", "all.txt");
    CHECK(portOf(*labelled.cluster.node("g2"), "mlx5_0").state == PortState::Active);
    CHECK(portOf(*labelled.cluster.node("g1"), "mlx5_1").state == PortState::Down);

    const std::string rule = "---------------\n";
    const Imported folded = importText("me@login:~$ clush -b -a 'ulimit -l'\n" + rule + "g[1-2] (2)\n" + rule +
                                           "unlimited\n" + rule + "g3\n" + rule + "64\n",
                                       "all.txt");
    CHECK(folded.nodes == Names{"g1", "g2", "g3"});
    CHECK((folded.cluster.node("g2")->memlockKib == unlimited && folded.cluster.node("g3")->memlockKib == 64));
}

TEST_CASE("files that name no node merge, unless a tool comes twice") {
    CHECK(nodesOfPastes({{"rdma.txt", oneLink, {}}, {"ip.txt", twoInterfaces, {}}}) == Names{"node"});
    CHECK(nodesOfPastes({{"node-a.txt", oneLink, {}}, {"ip.txt", twoInterfaces, {}}}) == Names{"a"});
    CHECK(nodesOfPastes({{"g1.txt", oneLink, {}}, {"g2.txt", oneLink, {}}}) == Names{"g1", "g2"});
    CHECK(nodesOfPastes({{"x", oneLink, "b"}, {"y", oneLink, "b"}}) == Names{"b"});
}

TEST_CASE("a host is matched to its node, but never against a file's name") {
    const std::string onG1 = "me@g1:~$ rdma link\n" + oneLink;
    CHECK(nodesOfPastes({{"node-a.txt", onG1, {}}, {"more.txt", onG1, {}}}) == Names{"a"});
    CHECK(nodesOfPastes({{"node-a.txt", onG1, {}}, {"node-g1.txt", oneLink, {}}}) == Names{"a", "g1"});
    CHECK(nodesOfPastes({{"p", onG1, {}}, {"k", replaceAll(kubernetesList, "g1", "g1.internal"), {}}}) == Names{"g1"});
}

TEST_CASE("a paste adds to a known node and leaves the others alone") {
    const Cluster before = demo("roce");
    const Node& first = before.nodes.front();
    const std::string device = first.hcas->front().name;
    Cluster after =
        must(importPastes({{"p", "link " + device + "/1 state DOWN physical_state DISABLED\n", first.name}}, before))
            .cluster;
    Port& port = after.nodes.front().hcas->front().ports.front();
    CHECK(port.state == PortState::Down);
    port = first.hcas->front().ports.front();
    std::ranges::sort(*after.nodes.front().pci, {}, [&](const PciDevice& d) { return first.pciDevice(d.address()); });
    CHECK(snapshotText(after) == snapshotText(before));
}

TEST_CASE("what a new whole list lacks is gone from a known node") {
    const auto firstAfter = [](const std::string& text) {
        return must(importPastes({{"p", text, "gpu01"}}, demo("roce"))).cluster.nodes.front();
    };
    CHECK(namesIn(*firstAfter("$ rdma link\n" + oneLink).hcas) == Names{"mlx5_0"});
    CHECK(firstAfter("$ rdma link\n" + oneLink).hca("mlx5_0")->firmware);
    CHECK(firstAfter("$ ibv_devinfo\nNo IB devices found\n").hcas->empty());
    CHECK(firstAfter("$ rdma link | head -1\n" + oneLink).hcas->size() == 5);
    CHECK(namesIn(*firstAfter("$ ip -br a\n" + twoInterfaces).netdevs) == Names{"lo", "ens1"});
    CHECK(firstAfter("$ ip -br a show up\n" + twoInterfaces).netdev("ens2np0"));
}

TEST_CASE("a snapshot among the files is added to") {
    const Cluster cluster = must(importPastes({{"old.json", snapshotText(importText(oneLink).cluster), {}},
                                               {"node-n.txt", twoInterfaces, {}}}))
                                .cluster;
    REQUIRE(cluster.nodes.size() == 1);
    CHECK((cluster.nodes[0].hcas && cluster.nodes[0].netdevs));
}

TEST_CASE("kubectl's JSON gives nodes and network attachments") {
    const Cluster cluster = must(importPastes({{"node-g1.txt", oneLink, {}}, {"k.json", kubernetesList, {}}})).cluster;
    REQUIRE(cluster.nodes.size() == 1);
    const Node& node = cluster.nodes.front();
    CHECK((node.hcas && node.schedulerName == "g1" && node.cpuCount == 128 && node.allocatable->at("rdma/ib") == "64"));
    CHECK(node.labels.at("backend.coreweave.cloud/speed.current") == "2800G");
    CHECK((node.gpus->size() == 8 && node.gpus->front().model == "NVIDIA H100 80GB HBM3"));
    CHECK(cluster.networkAttachments == std::vector{NetworkAttachment{"rail0", "net", "macvlan", "ens1", "rdma/a"}});
    CHECK(importText("me@laptop:~$ kubectl get nodes -o json\n" + kubernetesList, "p.txt").nodes == Names{"g1"});
}

TEST_CASE("pastes as people save them read like clean ones") {
    const std::string clean = "$ rdma link\n" + oneLink + "$ ip -br a\n" + twoInterfaces;
    const Node expected = nodeOfPaste(clean);
    CHECK(nodeOfPaste("\xef\xbb\xbf" + replaceAll(clean, "\n", "  \r\n\r\n")) == expected);
    CHECK(nodeOfPaste("```console\n    " + replaceAll(clean, "\n", "\n    ") + "```\n") == expected);
    CHECK(nodeOfPaste("> " + replaceAll(clean, "\n", "\n> ")) == expected);
    for (const char* mark : {"> ", ">", "> > ", ">> "})
        CHECK(nodeOfPaste("Hello,\n\nOn Monday, the rack's technician wrote:\n" +
                          (mark + replaceAll(clean, "\n", "\n"s + mark)) + "\n\nThanks\n") == expected);
    for (const char* prompt : {"# ", "+ ", "hostA$ ", "sh-5.1# "})
        CHECK(importText(replaceAll(clean, "$ ", prompt)).skipped.empty());
}

TEST_CASE("every stretch is understood or skipped, with its line") {
    const Imported imported = importText("$ uptime\n up 3 days\n$ rdma link\n" + oneLink + "noise\nmore noise\n");
    REQUIRE((imported.understood.size() == 1 && imported.skipped.size() == 2));
    CHECK((imported.understood[0].line == 4 && imported.skipped[0].what == "uptime" && imported.skipped[1].line == 5));
    CHECK_THAT(importSummary(imported), HasText("add `ip addr`"));
}

TEST_CASE("bad input is refused with its file and cause") {
    CHECK(importError(std::string("ok\n\0\1", 5)) == "in.txt:2: is binary, not a paste of text");
    CHECK_THAT(importError(""), HasText("in.txt: holds nothing"));
    CHECK(importError(kubernetesList.substr(0, 200)) == "in.txt:3: the JSON is cut short");
    CHECK(importError("{\"kind\": List}\n") == "in.txt:1: the JSON is malformed");
    CHECK_THAT(importError("{\"a\":" + std::string(100'000, '[')), HasText("nested more than 100"));
    CHECK_THAT(importError("<system>\n<cpu>\n<pci busid="), HasText("in.txt:3: the XML is cut short"));
    std::string deep = "<system><cpu>";
    for (const char* tag : {"<pci busid=\"0000:01:00.0\">", "</pci>"})
        for (int i = 0; i < 50; ++i)
            deep += tag;
    CHECK_THAT(importError(deep + "</cpu></system>"), HasText("nested more than 32"));
    CHECK_THAT(importError(std::string(2'000'001, '\n')), HasText("more than 2000000 lines"));
    CHECK_THAT(importError(std::string(largestPaste + 1, 'x')), HasText("larger than 64 MiB"));
}
