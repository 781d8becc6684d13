#include "model/PciPath.h"
#include "snapshot/Fields.h"
#include "snapshot/Snapshot.h"

#include "base/Json.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <cstring>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace weft::snapshot {
namespace {

using JsonValue = simdjson::ondemand::value;

// Thrown through the nested readers, each of which adds its key to the path.
struct BadValue {
    std::string problem;
    const char* location = nullptr;
    std::string path;
};

const char* locate(JsonValue& value) {
    const char* location = nullptr;
    return value.current_location().get(location) ? nullptr : location;
}

[[noreturn, gnu::noinline]] void refuse(JsonValue& value, const char* kind) {
    throw BadValue{fmt::format("should be {}", kind), locate(value)};
}

template <class T> T expect(simdjson::simdjson_result<T> result, JsonValue& value, const char* kind) {
    if (result.error())
        refuse(value, kind);
    return std::move(result).value_unsafe();
}

// Text without an escape stays in the file's buffer, which spares a copy of most of the file.
std::optional<std::string_view> plainText(const char* start) {
    const char* end = start;
    while (*end != '"' && *end != '\\') // the parser has seen that each string ends
        ++end;
    return *end == '"' ? std::optional(std::string_view(start, end)) : std::nullopt;
}

std::string_view textOf(JsonValue& value, const char* kind) {
    const char* token = value.raw_json_token().data();
    const auto plain = *token == '"' ? plainText(token + 1) : std::nullopt;
    return plain ? *plain : expect(value.get_string(), value, kind);
}

template <class T> T parseText(JsonValue& value, std::optional<T> (*parse)(std::string_view), const char* kind) {
    const std::string_view text = textOf(value, kind);
    const auto parsed = parse(text);
    if (!parsed)
        throw BadValue{fmt::format("should be {}, not {}", kind, quote(text.substr(0, 60))), locate(value)};
    return *parsed;
}

// Snapshots are also written by hand and by scripts, from what the verbs tools print.
std::string_view kernelSpelling(std::string_view text) {
    if (text.empty()) // all that /sys gives of a hidden GID's type
        return nameOf(GidType::Hidden);
    return text == "Unspecified" ? "Unknown" : text == "RoCE v1" ? "IB/RoCE v1" : text;
}

struct ValueReader {
    static void read(JsonValue& value, std::string& into) { into = textOf(value, "text"); }
    static void read(JsonValue& value, bool& into) { into = expect(value.get_bool(), value, "true or false"); }
    static void read(JsonValue& value, double& into) { into = expect(value.get_double(), value, "a number"); }
    static void read(JsonValue& value, std::int64_t& into) {
        into = expect(value.get_int64(), value, "a whole number");
    }
    static void read(JsonValue& value, Address& into) { into = parseText(value, Address::parse, "an address"); }
    static void read(JsonValue& value, Prefix& into) {
        into = parseText(value, Prefix::parse, "an address such as 10.0.0.5/24");
    }

    static void read(JsonValue& value, int& into) {
        const auto number = expect(value.get_int64(), value, "a whole number");
        if (!std::in_range<int>(number))
            throw BadValue{"is too large", locate(value)};
        into = static_cast<int>(number);
    }

    template <class Enum>
        requires std::is_enum_v<Enum>
    static void read(JsonValue& value, Enum& into) {
        const std::string_view text = textOf(value, "text");
        const auto parsed = parseEnum<Enum>(kernelSpelling(text));
        if (!parsed) {
            const auto names = spellings(Enum{});
            throw BadValue{fmt::format("is {}; the choices are {}", quote(text.substr(0, 60)),
                                       quotedList({names.begin(), names.end()})),
                           locate(value)};
        }
        into = *parsed;
    }

    template <class T> void read(JsonValue& value, std::optional<T>& into) {
        if (value.type().value() == simdjson::ondemand::json_type::null)
            return;
        if constexpr (std::same_as<T, std::string>)
            into.emplace(textOf(value, "text"));
        else
            read(value, into.emplace(T{}));
    }

    template <class T> void read(JsonValue& value, std::vector<T>& into) {
        readElements(expect(value.get_array(), value, "a list"), into);
    }

    template <class T> void readElements(simdjson::ondemand::array elements, std::vector<T>& into) {
        // Alike nodes have lists of the same length, which then need neither growing nor shrinking.
        static thread_local std::size_t lastSize = 0;
        into.clear();
        into.reserve(lastSize);
        for (JsonValue element : elements) {
            try {
                read(element, into.emplace_back());
            } catch (BadValue& bad) {
                bad.path.insert(0, fmt::format("[{}]", into.size() - 1));
                throw;
            }
        }
        into.shrink_to_fit();
        lastSize = into.size();
    }

    template <class T> void read(JsonValue& value, std::map<std::string, T>& into) {
        for (simdjson::ondemand::field member : expect(value.get_object(), value, "an object")) {
            T& slot = into[std::string(member.unescaped_key().value())];
            read(member.value(), slot);
        }
    }

    // Each text is read once, and its list shared.
    void read(JsonValue& value, SeenList<PciDevice>&) {
        if (value.type().value() == simdjson::ondemand::json_type::null)
            return;
        auto elements = expect(value.get_array(), value, "a list");
        auto& known = pciByText[elements.raw_json().value()];
        if (!known) {
            std::vector<PciDevice> devices;
            std::ignore = elements.reset().value();
            readElements(elements, devices);
            for (PciDevice& device : devices)
                if (!device.path.starts_with("pci"))
                    device.path = std::string(fromPciRoot(device.path));
            known = std::make_shared<const SeenList<PciDevice>>(std::move(devices));
        }
        pciOfNode = SharedList(known);
    }

    // Keys that this release does not know are skipped, so that a later one may add some.
    template <class Record>
        requires std::is_class_v<Record>
    [[gnu::noinline]] void read(JsonValue& value, Record& record) {
        const char* start = locate(value);
        std::uint64_t present = 0;
        for (simdjson::ondemand::field member : expect(value.get_object(), value, "an object")) {
            const auto plain = plainText(member.key().raw());
            const std::string_view key = plain ? *plain : member.unescaped_key().value();
            unsigned position = 0;
            try {
                fields(record, [&](auto name, auto& into, auto...) __attribute__((always_inline)) {
                    const std::string_view own = keyOf(name);
                    if (key.size() == own.size() && std::memcmp(key.data(), own.data(), own.size()) == 0) {
                        read(member.value(), into);
                        present |= std::uint64_t{1} << position;
                    }
                    ++position;
                });
            } catch (BadValue& bad) {
                bad.path.insert(0, "." + std::string(key));
                throw;
            }
        }
        fields(record, [&](auto name, auto&, auto...) {
            if (std::is_same_v<decltype(name), Required> && (present & 1U) == 0)
                throw BadValue{fmt::format("has no {}", quote(keyOf(name))), start};
            present >>= 1U;
        });
        if constexpr (std::same_as<Record, Node>)
            record.pci = std::exchange(pciOfNode, {});
    }

    std::unordered_map<std::string_view, std::shared_ptr<const SeenList<PciDevice>>> pciByText;
    SharedList<PciDevice> pciOfNode;
};

// simdjson does not say where broken JSON breaks, so a slower parser is asked.
Error syntaxError(const std::string& text, const std::string& file) {
    if (text.find('\0') != std::string::npos)
        return {"is a binary file, not a Weft snapshot", file};
    try {
        constexpr int deepest = 64;
        const auto discard = [](int depth, Json::parse_event_t event, Json&) {
            if (depth > deepest)
                throw std::length_error("nesting");
            return event != Json::parse_event_t::value;
        };
        std::ignore = Json::parse(text, discard);
    } catch (const Json::parse_error& error) {
        const std::string_view what = error.what();
        const auto cause = what.substr(what.find(" - ") + 3);
        return {error.byte > text.size() ? "the JSON is cut short"
                                         : "broken JSON: " + printable(cause.substr(0, cause.find(';'))),
                file, lineAt(text, std::min(error.byte, text.size()) - 1)};
    } catch (const std::exception&) {
        return {"the JSON is nested too deeply, or holds a number that is too large", file};
    }
    return {"broken JSON", file};
}

Result<void> checkHeader(simdjson::ondemand::document& document, const std::string& file) {
    simdjson::ondemand::object root = document.get_object();
    std::string_view format;
    if (const auto error = root["format"].get(format);
        error && error != simdjson::NO_SUCH_FIELD && error != simdjson::INCORRECT_TYPE)
        throw simdjson::simdjson_error(error);
    if (format != formatName)
        return fail(fmt::format("is not a Weft snapshot: its `format` is not `{}`", formatName), file);
    std::int64_t version = 0;
    if (root["version"].get(version) || version < 1)
        return fail("has no valid `version`", file);
    if (version > formatVersion)
        return fail(fmt::format("is a snapshot of format version {}, and this Weft reads up to version {}; "
                                "open it with a newer Weft",
                                version, formatVersion),
                    file);
    return {};
}

Result<void> tidy(Cluster& cluster, const std::string& file) {
    cluster.redacted = cluster.redacted || cluster.name == "redacted"; // the only mark that the first release left
    std::unordered_set<std::string_view> names;
    for (UnreachableNode& node : cluster.unreachable)
        if (node.last)
            node.last->name = node.name;
    for (Node& node : cluster.nodes) {
        if (node.name.empty())
            return fail("a node has an empty name", file);
        if (!names.insert(node.name).second)
            return fail(fmt::format("two nodes are named {}", quote(node.name)), file);
        if (!node.hcas)
            continue;
        for (Hca& hca : *node.hcas)
            for (Port& port : hca.ports)
                if (port.gids) {
                    std::erase_if(*port.gids, [](const Gid& gid) { return gid.value.isZero(); });
                    std::ranges::sort(*port.gids, {}, &Gid::index);
                }
    }
    return {};
}

} // namespace
} // namespace weft::snapshot

namespace weft {

Result<Cluster> readSnapshot(std::string text, const std::string& file) {
    using namespace snapshot;
    if (trim(text).empty())
        return fail("is empty", file);
    if (!trim(text).starts_with('{'))
        return fail("is not a Weft snapshot, which is a JSON object; `weft import` reads pasted tool output", file);

    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    Cluster cluster;
    simdjson::ondemand::parser parser;
    try {
        simdjson::ondemand::document document = parser.iterate(text.data(), text.size(), text.capacity());
        if (const auto header = checkHeader(document, file); !header)
            return fail(header.error());
        document.rewind();
        JsonValue root = document.get_value();
        ValueReader().read(root, cluster);
        if (!document.current_location().error())
            return fail(syntaxError(text, file));
    } catch (const BadValue& bad) {
        if (!Json::accept(text))
            return fail(syntaxError(text, file));
        const std::string what = bad.path.empty() ? "the snapshot" : quote(bad.path.substr(1));
        return fail(what + " " + bad.problem, file,
                    bad.location ? lineAt(text, static_cast<std::size_t>(bad.location - text.data())) : 0);
    } catch (const simdjson::simdjson_error&) {
        return fail(syntaxError(text, file));
    }
    if (const auto tidied = tidy(cluster, file); !tidied)
        return fail(tidied.error());
    return cluster;
}

} // namespace weft
