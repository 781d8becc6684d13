#pragma once

#include "base/Json.h"
#include "import/Scan.h"

namespace weft::paste {

constexpr int deepestJson = 100;

// Refuses what is broken, cut short or nested too deeply. `firstLine` is the line on which `text` starts.
Result<Json> parseJson(std::string_view text, const std::string& file, int firstLine = 1);

// A null value when `object` is no object or lacks the key.
const Json& member(const Json& object, const char* key);
// A string as it is, a number in digits, anything else as nothing.
std::string textOf(const Json& value);
// The elements of an array, and none of anything else.
std::span<const Json> elementsOf(const Json& value);

// The -j forms of the tools, each given an array.
Reading readIpAddressJson(Scan& scan, const Json& interfaces);
Reading readIpRouteJson(Scan& scan, const Json& routes);
Reading readIpRuleJson(Scan& scan, const Json& rules);
Reading readRdmaLinkJson(Scan& scan, const Json& links);

void addKubernetesObjects(const Json& document, KubernetesObjects& objects);

} // namespace weft::paste
