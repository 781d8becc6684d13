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
    // With its quotes.
    Place place() const;
    // Kubernetes reads YAML 1.1, where 1, 0x10, yes and off are not strings.
    bool isNumberOrBoolean() const;
    bool isTrue() const;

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
};

// Owns the nodes of the files that it has read.
class YamlStore {
public:
    // Its documents.
    std::vector<Yaml> read(const Sources& sources, FileId file);

private:
    std::deque<Yaml::Data> m_nodes;
};

} // namespace weft::jobfile
