#pragma once

#include "base/Text.h"

namespace weft {

// A Kubernetes object that workloads refer to by name: a ConfigMap, a network, a claim's template or a runtime.
struct Definition {
    std::string kind;
    std::string name;
    std::string space; // its namespace, if it names one
};

struct ManifestOutline {
    std::vector<Definition> definitions;
    bool hasWorkload = false;
};

// Empty for a text that is no manifest.
ManifestOutline outlineOf(const std::string& text, const std::string& file);

} // namespace weft
