#include "snapshot/Fields.h"
#include "snapshot/Redactor.h"
#include "snapshot/Snapshot.h"
#include "support/Catch.h"
#include "support/Seeded.h"

#include <set>

using namespace weft;
using snapshot::Text;

namespace {

// Gives every list and map one entry, and every text and key what `textFor` says. A new field needs no change here.
struct Planter {
    std::function<std::string(const std::string& place, Text kind)> textFor;

    template <class T>
    void plant(T& value, const std::string& place, Text kind = Text::Hidden, Text keyKind = Text::Hidden) {
        if constexpr (std::is_same_v<T, std::string>)
            value = textFor(place, kind);
        else if constexpr (std::is_same_v<T, Address>)
            value = *Address::parse("198.51.100.77");
        else if constexpr (std::is_same_v<T, Prefix>)
            value = *Prefix::parse("198.51.100.77/24");
        else if constexpr (requires { value.has_value(); })
            plant(value.emplace(), place, kind, keyKind);
        else if constexpr (requires { typename T::mapped_type; })
            plant(value[textFor(place + " key", keyKind)], place, kind);
        else if constexpr (requires { value.emplace_back(); })
            plant(value.emplace_back(), place, kind);
        else if constexpr (std::is_class_v<T>)
            snapshot::fields(value, [&](auto key, auto& member, auto... kinds) {
                plant(member, place + "." + std::string(snapshot::keyOf(key)), kinds...);
            });
    }
};

std::string redactedWith(const Planter& planter) {
    Cluster cluster;
    Planter(planter).plant(cluster, "");
    cluster.nodes.push_back({.name = "kestrel-gpu01", .hostname = "osprey.corp.example"});
    return snapshotText(redacted(cluster));
}

// As texts come: alone, or in a path, a name, a key, a setting or a sentence.
std::string amidText(const std::string& marker) {
    static const Names frames{"@",     "/lustre/@/lib/libnccl.so.2",  "@.example/@", "site-@", "@=@\n# @\n@", "~@/x",
                              "a @ b", "NCCL_TOPO_FILE=/@/@.xml # @", "5.15.0-@",    "@/rack"};
    return replaceAll(*rc::gen::elementOf(frames), "@", marker);
}

} // namespace

TEST_CASE("a marker in any text that is not called harmless does not survive redaction") {
    CHECK(test::holds([] {
        const std::string text = redactedWith({[](const std::string&, Text kind) {
            return kind == Text::Harmless   ? "mlx5_0"
                   : kind == Text::Resource ? "zqmarkerqz.example/rdma"
                                            : amidText("zqmarkerqz");
        }});
        RC_ASSERT(!hasText(text, "marker"));
        RC_ASSERT(!hasText(text, "mrkr"));
        RC_ASSERT(!hasText(text, "198.51.100") && !hasText(text, "c633:644d"));
    }));
}

TEST_CASE("a host's name survives redaction in no text at all") {
    CHECK(test::holds([] {
        const std::string host = *rc::gen::element("kestrel-gpu01", "KESTREL-GPU01", "osprey");
        const std::string text = lower(redactedWith({[&](const std::string&, Text) { return amidText(host); }}));
        RC_ASSERT(!hasText(text, "kestrel") && !hasText(text, "osprey"));
    }));
}

TEST_CASE("what is called harmless stays, and a field without a decision is hidden") {
    std::set<std::string> harmless;
    const std::string text = redactedWith({[&](const std::string& place, Text kind) {
        return kind == Text::Harmless ? *harmless.insert("kept" + place).first : "other";
    }});
    CHECK(harmless.contains("kept.nodes.hcas.fw"));
    for (const std::string& value : harmless)
        CHECK_THAT(text, HasText('"' + value + '"'));
    CHECK(Text() == Text::Hidden);
}
