#pragma once

#include "model/Cluster.h"

#include <yaml-cpp/yaml.h>

// Builds one node of a demo from its blueprint.
namespace weft {

// Maps searched in order, so that a fault overrides a NIC and a NIC the defaults.
class Overrides {
public:
    explicit Overrides(std::vector<YAML::Node> layers) : m_layers(std::move(layers)) {}

    template <class T> std::optional<T> find(const char* key) const {
        for (const YAML::Node& layer : m_layers)
            if (layer && layer.IsMap() && layer[key])
                return layer[key].as<T>();
        return std::nullopt;
    }
    template <class T> T get(const char* key, const T& fallback) const { return find<T>(key).value_or(fallback); }
    std::string text(const char* key, const char* fallback = "") const { return get<std::string>(key, fallback); }

private:
    std::vector<YAML::Node> m_layers;
};

inline YAML::Node childOf(const YAML::Node& parent, const std::string& key) {
    return parent && parent.IsMap() && parent[key] ? parent[key] : YAML::Node();
}

// `index` counts the demo's hosts from 0.
Node demoNode(const YAML::Node& blueprint, const std::string& name, int index);

} // namespace weft
