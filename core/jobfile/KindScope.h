#pragma once

#include "jobfile/Yaml.h"

namespace weft::jobfile {

// Evaluates the paths, conditions and patterns of the table of kinds on one object. resources/kinds.md has their
// grammar.
class KindScope {
public:
    struct Match {
        Yaml node;
        std::string name; // its key, or the name that it has as an item of a list
    };

    // What the table itself supplies counts as written at `anchor`.
    KindScope(YamlStore& store, Place anchor) : m_store(&store), m_anchor(anchor) {}

    void bind(const std::string& name, std::vector<Yaml> nodes) { m_names[name] = std::move(nodes); }
    std::vector<Match> select(std::string_view path) const;
    // Whether it selects anything but `false` or `none`.
    bool holds(std::string_view path) const;
    // By its `if` and `unless`.
    bool admits(Yaml pattern) const;
    // With its placeholders filled in.
    Yaml filled(Yaml pattern) const;
    // A list of patterns, each laid over those before it; or one.
    Yaml layered(Yaml patterns) const;
    std::optional<int> count(Yaml pattern) const;
    Yaml literal(std::string_view text) const { return m_store->scalar(Traced(text, m_anchor)); }

private:
    std::vector<Match> walk(std::vector<Match> matches, std::string_view steps) const;
    std::vector<Match> children(const std::vector<Match>& matches, std::string_view key) const;
    std::vector<Match> filtered(const std::vector<Match>& matches, std::string_view test) const;
    std::vector<Yaml> filledAll(Yaml pattern) const;
    Traced interpolated(std::string_view text) const;

    YamlStore* m_store;
    Place m_anchor;
    std::map<std::string, std::vector<Yaml>, std::less<>> m_names;
};

} // namespace weft::jobfile
