#pragma once

#include "jobfile/Sources.h"

namespace weft::jobfile {

// A node of YAML or JSON that knows where it was written. Looking up what is not there gives a missing node.
class Yaml {
public:
    struct Data;
    struct Entry;

    Yaml() = default;
    explicit Yaml(const Data* data) : m_data(data) {}

    explicit operator bool() const { return m_data != nullptr; }
    Yaml operator[](std::string_view key) const;
    // Of a sequence.
    const std::vector<Yaml>& items() const;
    // Of a mapping, with those that `<<` merges in.
    const std::vector<Entry>& entries() const;
    Yaml keyOf(std::string_view key) const;
    // Where it starts in its file.
    std::uint32_t offset() const;
    // The same node, as an alias is.
    bool operator==(const Yaml&) const = default;

    // Of a scalar; otherwise empty.
    const std::string& text() const;
    Traced traced() const;
    // As in `!reset`.
    std::string_view tag() const;
    // With its quotes.
    Place place() const;
    // Kubernetes reads YAML 1.1, where 1, 0x10, yes and off are not strings.
    bool isNumberOrBoolean() const;
    bool isTrue() const;
    bool isFalse() const;
    // Whether it is `part`, or was merged from it.
    bool isMadeOf(Yaml part) const;

private:
    const Data* m_data = nullptr;
};

struct Yaml::Entry {
    Yaml key;
    Yaml value;
};

struct Yaml::Data {
    const Source* source = nullptr;
    FileId file = 0;
    std::uint32_t offset = 0;
    bool isPlain = false;
    std::string text;
    std::vector<Yaml> items;
    std::vector<Entry> entries;
    std::size_t expandedSize = 1;
    int height = 0;
    std::string tag;
    const Traced* outer = nullptr; // the string that it was read from or, without a source, its own computed text
    std::vector<Yaml> layers;      // that it was merged from
};

// Owns the nodes of the files that it has read.
class YamlStore {
public:
    // Its documents.
    std::vector<Yaml> read(const Sources& sources, FileId file);
    // The document that a string holds, or a missing node.
    Yaml readInside(Yaml scalar);

    // Nodes that stand in no file.
    Yaml scalar(Traced text);
    Yaml sequence(std::vector<Yaml> items);
    Yaml mapping(std::vector<Yaml::Entry> entries, std::vector<Yaml> layers = {});

private:
    std::deque<Yaml::Data> m_nodes;
    std::deque<Traced> m_texts;
    std::deque<Sources> m_innerSources;
    std::map<Place, Yaml> m_innerDocuments;
};

} // namespace weft::jobfile
