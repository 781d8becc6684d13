#include "import/Pasting.h"
#include "snapshot/Snapshot.h"
#include "support/Seeded.h"

#include <fmt/format.h>

using namespace weft;
using namespace weft::test;

namespace {

std::size_t below(std::size_t bound) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bound)); }

std::vector<Hca> anyDevices() {
    std::vector<Hca> devices(1 + below(4));
    for (std::size_t i = 0; i < devices.size(); ++i) {
        devices[i].name = fmt::format("mlx5_{}", i * 5);
        for (std::size_t count = 1 + below(2); count > 0; --count)
            devices[i].ports.push_back({.number = static_cast<int>(devices[i].ports.size()) + 1,
                                        .state = *rc::gen::element(PortState::Down, PortState::Active),
                                        .linkLayer = *rc::gen::element(LinkLayer::InfiniBand, LinkLayer::Ethernet),
                                        .rate = *rc::gen::element(2.5, 100.0, 400.0)});
    }
    return devices;
}

// The devices as one of the tools that show state, link layer and rate prints them.
std::string printed(const std::vector<Hca>& devices, std::size_t tool) {
    const char* headings[] = {"CA '{}'\n", "hca_id:\t{}\n", ""};
    const char* ports[] = {
        "\tPort {1}:\n\t\tState: {2}\n\t\tRate: {4}\n\t\tLink layer: {3}\n",
        ("\t\tport:\t{1}\n\t\t\tstate:\tPORT_{2} (4)\n\t\t\tlink_layer:\t{3}\n\t\t\tactive_width:\t1X (1)\n"
         "\t\t\tactive_speed:\t{4} Gbps (1)\n"),
        "Infiniband device '{0}' port {1} status:\n\tstate:\t4: {2}\n\trate:\t{4} Gb/sec\n\tlink_layer:\t{3}\n\n"};
    std::string text;
    for (const Hca& hca : devices) {
        text += fmt::format(fmt::runtime(headings[tool]), hca.name);
        for (const Port& port : hca.ports)
            text += fmt::format(fmt::runtime(ports[tool]), hca.name, port.number, nameOf(*port.state),
                                nameOf(*port.linkLayer), *port.rate);
    }
    return text;
}

std::string asPasted(std::string text) {
    if (below(2) == 0)
        text = replaceAll(text, "\t", std::string(1 + below(8), ' '));
    if (below(2) == 0)
        text = replaceAll(text, "\n", "\r\n");
    return *rc::gen::element<std::string>("", "\xef\xbb\xbf", "$ uptime\n up 3 days\n") + text;
}

std::string damaged(const std::string& sample) {
    std::string text = sample;
    const std::size_t edits = 1 + below(12);
    for (std::size_t edit = 0; edit < edits; ++edit) {
        const std::string insert =
            below(2) == 0 ? sample.substr(below(sample.size()), below(60))
                          : *rc::gen::element<std::string>("", "\n", ":", "-1", "99999999999", "\xff", "'");
        text.replace(below(text.size()), below(12), insert);
    }
    return text;
}

} // namespace

TEST_CASE("the tools agree on any set of devices, however it is pasted") {
    CHECK(holds([] {
        const std::vector<Hca> devices = anyDevices();
        const Node node = importText(asPasted(printed(devices, below(3)))).cluster.nodes.at(0);
        RC_ASSERT(namesIn(*node.hcas) == namesIn(devices));
        RC_ASSERT(!node.hcasPartial);
        for (const Hca& hca : devices)
            RC_ASSERT(node.hca(hca.name)->ports == hca.ports);
    }));
}

TEST_CASE("a paste that was cut anywhere gives no false fact") {
    CHECK(holds(
        [] {
            const std::vector<Hca> devices = anyDevices();
            const std::string text = printed(devices, below(3));
            const auto imported = importPastes({{"node-n.txt", text.substr(0, below(text.size())), {}}});
            for (const Hca& hca : imported ? items(imported->cluster.nodes.at(0).hcas) : std::span<const Hca>()) {
                const auto real = std::ranges::find(devices, hca.name, &Hca::name);
                RC_ASSERT(real != devices.end());
                for (const Port& port : hca.ports) {
                    const Port& truth = real->ports.at(static_cast<std::size_t>(port.number) - 1);
                    RC_ASSERT(!port.state || port.state == truth.state);
                    RC_ASSERT(!port.rate || port.rate == truth.rate);
                    RC_ASSERT(!port.linkLayer || port.linkLayer == truth.linkLayer);
                }
            }
        },
        1000));
}

TEST_CASE("any damage to a transcript ends in an error with its file, or a snapshot that reads back") {
    const std::string sample = fileText(sourcePath("tests/import/every-tool.txt"));
    REQUIRE(importText(sample).skipped.empty());
    CHECK(holds(
        [&] {
            const std::string text = damaged(sample);
            const auto imported = importPastes({{"in.txt", text, {}}});
            if (imported)
                RC_ASSERT(readSnapshot(snapshotText(imported->cluster), "out").has_value());
            else
                RC_ASSERT(imported.error().file == "in.txt");
        },
        500));
}
