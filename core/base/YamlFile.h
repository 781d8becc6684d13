#pragma once

#include "base/Error.h"
#include "base/Text.h"

#include <yaml-cpp/yaml.h>

#include <span>
#include <stdexcept>

namespace weft {

// Reads a strict YAML file. A mistake is thrown as Mistake, which `reportingMistakes` turns into an error.
class YamlFile {
public:
    struct Mistake : std::runtime_error {
        explicit Mistake(Error cause) : std::runtime_error(cause.message), error(std::move(cause)) {}
        Error error;
    };

    YamlFile(std::string_view text, std::string name);

    const YAML::Node& root() const { return m_root; }
    Error errorAt(const YAML::Node& node, std::string message) const;
    [[noreturn]] void reject(const YAML::Node& node, std::string message) const;

    void allowKeys(const YAML::Node& map, const Names& keys) const;
    std::string text(const YAML::Node& scalar) const;
    // Leaves `target` alone when the key is missing.
    void read(const YAML::Node& map, const char* key, std::string& target) const;
    // To these two, a missing key is a mistake.
    YAML::Node child(const YAML::Node& map, const char* key) const;
    std::string require(const YAML::Node& map, const char* key) const;
    std::int64_t number(const YAML::Node& scalar) const;
    bool truth(const YAML::Node& scalar) const;
    // The position of the scalar among `allowed`.
    std::size_t oneOf(const YAML::Node& scalar, std::span<const std::string_view> allowed) const;
    bool flag(const YAML::Node& map, const char* key, bool otherwise) const {
        return map[key] ? truth(map[key]) : otherwise;
    }
    // An enum with `spellings`, in lower case.
    template <class Enum> Enum choice(const YAML::Node& scalar) const {
        Names words;
        std::ranges::transform(spellings(Enum{}), std::back_inserter(words), lower);
        return static_cast<Enum>(oneOf(scalar, std::vector<std::string_view>(words.begin(), words.end())));
    }
    // These take a missing node as empty, and `list` takes a scalar as a list of one.
    std::vector<YAML::Node> list(const YAML::Node& sequence) const;
    Names texts(const YAML::Node& sequence) const;
    std::vector<std::pair<std::string, YAML::Node>> entries(const YAML::Node& map) const;

private:
    std::string m_name;
    YAML::Node m_root;
};

template <class Reader> auto reportingMistakes(Reader reader) -> Result<decltype(reader())> {
    try {
        return reader();
    } catch (const YamlFile::Mistake& mistake) {
        return fail(mistake.error);
    }
}

} // namespace weft
