#pragma once

#include "jobfile/Yaml.h"

#include <functional>
#include <set>
#include <utility>

namespace weft::jobfile {

// The objects of all manifests that are read together.
class Objects {
public:
    struct Object {
        Yaml yaml;
        Place extent; // up to the next one; as a rule it can be read by itself

        // Other tools, such as SkyPilot, keep a job in YAML that has no kind.
        std::string kind() const { return yaml["kind"] ? yaml["kind"].text() : "task"; }
        std::string title() const { return kind() + "/" + (yaml["kind"] ? yaml["metadata"] : yaml)["name"].text(); }
        Place place() const { return (yaml["kind"] ? yaml["kind"] : yaml.entries().front().key).place(); }
    };

    // Throws Refusal.
    void read(const Sources& sources, FileId file);

    const std::vector<Object>& all() const { return m_all; }
    Yaml find(std::string_view kind, std::string_view name) const;
    Yaml findIf(std::string_view kind, const std::function<bool(Yaml)>& isWanted) const;
    // For what is made of the objects.
    YamlStore& store() const { return m_store; }
    // The extents of what was found since the last call.
    std::set<Place> takeFound() const { return std::exchange(m_found, {}); }

private:
    void add(Yaml document);

    mutable YamlStore m_store;
    std::vector<Object> m_all;
    std::map<std::string, std::size_t> m_byTitle;
    mutable std::set<Place> m_found;
};

} // namespace weft::jobfile
