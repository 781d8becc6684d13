#include "snapshot/Fields.h"
#include "snapshot/Snapshot.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "support/Seeded.h"

using namespace weft;

namespace {

// Fills every field that the snapshot has a key for, so a new field is covered without a change here.
struct Filler {
    template <class T> static T any(T least, T bound) { return *rc::gen::resize(100, rc::gen::inRange(least, bound)); }

    void fill(bool& value) { value = any(0, 2) == 1; }
    void fill(int& value) { value = any(1, 256); }
    void fill(std::int64_t& value) { value = any<std::int64_t>(-1, std::int64_t{1} << 62U); }
    void fill(double& value) { value = any(0, 8001) / 10.0; }

    void fill(std::string& value) {
        static const Names pieces{"mlx5_0", " ",  "\"", "\\",  "\n", "\t", "\x01", std::string(1, '\0'),
                                  "é",      "😀", "}",  "null"};
        for (int count = any(1, 4); count > 0; --count)
            value += *rc::gen::elementOf(pieces);
    }

    void fill(Address& value) {
        value = *Address::parse(*rc::gen::element("10.0.0.1", "fe80::1", "fd02:1:2:3:4:5:6:7"));
        value.bytes.back() = static_cast<std::uint8_t>(any(1, 256));
    }

    void fill(Prefix& value) {
        fill(value.address);
        value.length = any(0, value.address.isV4() ? 33 : 129);
    }

    template <class T> void fill(std::optional<T>& value) {
        if (any(0, 3) > 0)
            fill(value.emplace());
    }

    template <class T> void fill(std::vector<T>& list) {
        list.resize(any<std::size_t>(0, 3));
        for (T& item : list)
            fill(item);
    }

    template <class T> void fill(std::map<std::string, T>& map) {
        for (int count = any(0, 3); count > 0; --count) {
            std::string key;
            fill(key);
            fill(map[key]);
        }
    }

    template <class T> void fill(T& value) {
        if constexpr (std::is_enum_v<T>)
            value = static_cast<T>(any<std::size_t>(0, spellings(value).size()));
        else
            snapshot::fields(value, [this](auto, auto& member, auto...) { this->fill(member); });
    }
};

// Names are unique, and GIDs in order, as in any real cluster.
Cluster anyCluster() {
    Cluster cluster;
    Filler().fill(cluster);
    int serial = 0;
    for (UnreachableNode& silent : cluster.unreachable)
        if (silent.last)
            silent.last->name = silent.name;
    for (Node& node : cluster.nodes) {
        node.name += std::to_string(++serial);
        for (Hca& hca : node.hcas ? std::span(*node.hcas) : std::span<Hca>())
            for (Port& port : hca.ports)
                for (Gid& gid : port.gids ? std::span(*port.gids) : std::span<Gid>())
                    gid.index = ++serial;
    }
    return cluster;
}

} // namespace

TEST_CASE("any cluster reads back as it was written") {
    CHECK(test::holds([] {
        const Cluster cluster = anyCluster();
        const Cluster read = test::must(readSnapshot(snapshotText(cluster), "c.json"));
        RC_ASSERT(snapshotText(read) == snapshotText(cluster));
        RC_ASSERT(read == cluster);
    }));
}

TEST_CASE("a snapshot that was cut anywhere is refused") {
    CHECK(test::holds([] {
        const std::string text = snapshotText(anyCluster());
        RC_ASSERT(!readSnapshot(text.substr(0, Filler::any<std::size_t>(0, text.rfind('}'))), "c.json").has_value());
    }));
}

TEST_CASE("a snapshot with one byte changed is refused, or reads as one that can be saved again") {
    CHECK(test::holds([] {
        std::string text = snapshotText(anyCluster());
        text[Filler::any<std::size_t>(0, text.size())] = *rc::gen::elementOf(std::string("\"\\{}[],:0-ex \xff"));
        const auto read = readSnapshot(text, "c.json");
        if (read)
            RC_ASSERT(test::must(readSnapshot(snapshotText(*read), "c.json")) == *read);
        else
            RC_ASSERT(read.error().file == "c.json");
    }));
}
