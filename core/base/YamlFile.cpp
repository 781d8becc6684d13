#include "base/YamlFile.h"

#include "base/Words.h"

#include <fmt/format.h>

#include <set>

namespace weft {

YamlFile::YamlFile(std::string_view text, std::string name) : m_name(std::move(name)) {
    try {
        m_root = YAML::Load(std::string(text));
    } catch (const YAML::Exception& error) {
        throw Mistake({"not valid YAML: " + printable(error.msg), m_name, error.mark.line + 1});
    }
    if (!m_root.IsMap())
        throw Mistake({"expected YAML keys and values", m_name, 1});
}

Error YamlFile::errorAt(const YAML::Node& node, std::string message) const {
    return {std::move(message), m_name, node.Mark().line + 1};
}

void YamlFile::reject(const YAML::Node& node, std::string message) const {
    throw Mistake(errorAt(node, std::move(message)));
}

void YamlFile::allowKeys(const YAML::Node& map, const Names& keys) const {
    entries(map);
    for (const auto& entry : map) {
        const std::string& key = entry.first.Scalar();
        if (!contains(keys, key))
            reject(entry.first, fmt::format("unknown key {}; here there are {}", quote(key), quotedList(keys, 99)));
    }
}

std::string YamlFile::text(const YAML::Node& scalar) const {
    if (!scalar.IsScalar())
        reject(scalar, scalar.IsMap() ? "expected text; put it in quotes if it starts with `{`" : "expected text");
    if (!isCarriable(scalar.Scalar()))
        reject(scalar, "the text holds a control character, or is not UTF-8");
    return scalar.Scalar();
}

void YamlFile::read(const YAML::Node& map, const char* key, std::string& target) const {
    if (map[key])
        target = text(map[key]);
}

YAML::Node YamlFile::child(const YAML::Node& map, const char* key) const {
    if (!map[key])
        reject(map, fmt::format("{} is missing", quote(key)));
    return map[key];
}

std::string YamlFile::require(const YAML::Node& map, const char* key) const { return text(child(map, key)); }

std::int64_t YamlFile::number(const YAML::Node& scalar) const {
    const auto value = parseNumber<std::int64_t>(text(scalar));
    if (!value)
        reject(scalar, fmt::format("{} is not a whole number", quote(scalar.Scalar())));
    return *value;
}

bool YamlFile::truth(const YAML::Node& scalar) const {
    constexpr std::string_view words[] = {"false", "true"};
    return oneOf(scalar, words) == 1;
}

std::size_t YamlFile::oneOf(const YAML::Node& scalar, std::span<const std::string_view> allowed) const {
    const auto found = std::ranges::find(allowed, text(scalar));
    if (found == allowed.end())
        reject(scalar, fmt::format("{} is not one of {}", quote(scalar.Scalar()),
                                   quotedList(Names(allowed.begin(), allowed.end()), 99)));
    return static_cast<std::size_t>(found - allowed.begin());
}

std::vector<YAML::Node> YamlFile::list(const YAML::Node& sequence) const {
    std::vector<YAML::Node> found;
    if (!sequence || sequence.IsNull())
        return found;
    if (sequence.IsScalar())
        return {sequence};
    if (!sequence.IsSequence())
        reject(sequence, "expected a list");
    for (const YAML::Node& item : sequence)
        found.push_back(item);
    return found;
}

Names YamlFile::texts(const YAML::Node& sequence) const {
    Names found;
    for (const YAML::Node& item : list(sequence))
        found.push_back(text(item));
    return found;
}

std::vector<std::pair<std::string, YAML::Node>> YamlFile::entries(const YAML::Node& map) const {
    std::vector<std::pair<std::string, YAML::Node>> found;
    if (!map)
        return found;
    if (!map.IsMap())
        reject(map, "expected keys and values");
    std::set<std::string> keys;
    for (const auto& entry : map) {
        const std::string key = text(entry.first);
        if (!keys.insert(key).second)
            reject(entry.first, fmt::format("{} is given twice", quote(key)));
        if (entry.second.IsNull())
            reject(entry.first, fmt::format("{} has no value", quote(key)));
        found.emplace_back(key, entry.second);
    }
    return found;
}

} // namespace weft
