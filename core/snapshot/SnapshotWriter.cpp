#include "snapshot/Fields.h"
#include "snapshot/Snapshot.h"

#include "base/Json.h"

#include <fmt/format.h>

namespace weft::snapshot {
namespace {

class ValueWriter {
public:
    std::string text;

    void write(std::string_view value) {
        const auto isPlain = [](char c) { return c >= 0x20 && c < 0x7f && c != '"' && c != '\\'; };
        if (std::ranges::all_of(value, isPlain))
            text.append(1, '"').append(value).append(1, '"');
        else
            text += Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    void write(const std::string& value) { write(std::string_view(value)); }
    void write(const Address& value) { write(value.text()); }
    void write(const Prefix& value) { write(value.text()); }

    template <class T> void write(const std::vector<T>& list) {
        constexpr bool ownLines =
            std::is_same_v<T, Node> || std::is_same_v<T, UnreachableNode> || std::is_same_v<T, Switch>;
        text += '[';
        for (const T& item : list) {
            separate();
            text += ownLines ? "\n" : "";
            write(item);
        }
        text += ownLines ? "\n]" : "]";
    }

    template <class T> void write(const std::map<std::string, T>& map) {
        text += '{';
        for (const auto& [key, value] : map)
            member(key, value);
        text += '}';
    }

    template <class T> void write(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            write(nameOf(value));
        } else if constexpr (std::is_arithmetic_v<T>) {
            text += fmt::to_string(value);
        } else {
            text += '{';
            members(value);
            text += '}';
        }
    }

    template <class Record> void members(const Record& record) {
        fields(record, [this](auto key, const auto& value, auto...) { this->field(key, value); });
    }

    template <class T> void member(std::string_view key, const T& value) {
        separate();
        write(key);
        text += ':';
        write(value);
    }

private:
    void separate() {
        if (text.back() != '{' && text.back() != '[')
            text += ',';
    }

    void field(Required required, const Address& gid) { member(required.key, gid.gidText()); }
    template <class T> void field(Required required, const T& value) { member(required.key, value); }
    template <class T> void field(const char* key, const std::optional<T>& value) {
        if (value)
            member(key, *value);
    }
    template <class T> void field(const char* key, const T& value) {
        constexpr bool alwaysWritten = std::is_same_v<T, int> || requires { value.capacity(); };
        if (alwaysWritten || value != T{})
            member(key, value);
    }
};

} // namespace
} // namespace weft::snapshot

namespace weft {

std::string snapshotText(const Cluster& cluster) {
    snapshot::ValueWriter writer{"{"};
    writer.member("format", snapshot::formatName);
    writer.member("version", snapshot::formatVersion);
    writer.members(cluster);
    return std::move(writer.text) + "}\n";
}

std::string nodeJsonText(const Node& node) {
    snapshot::ValueWriter writer;
    writer.write(node);
    return std::move(writer.text);
}

} // namespace weft
