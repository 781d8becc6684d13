#include "learn/LabLinks.h"

#include "learn/Course.h"

namespace weft {

std::vector<LabLink> labsForRule(std::string_view rule) {
    std::multimap<std::ptrdiff_t, LabLink> byPlace;
    for (const learn::LabHeading& lab : learn::labHeadings())
        if (const auto found = std::ranges::find(lab.rules, rule); found != lab.rules.end())
            byPlace.emplace(found - lab.rules.begin(), LabLink{lab.id, lab.title});
    std::vector<LabLink> links;
    for (auto& entry : byPlace)
        links.push_back(std::move(entry.second));
    return links;
}

} // namespace weft
