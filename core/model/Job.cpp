#include "model/Job.h"

namespace weft {

bool NodeFilter::admits(std::string_view node) const {
    const auto matches = [node](const std::string& pattern) { return matchesPattern(node, pattern); };
    return (only.empty() || std::ranges::any_of(only, matches)) && std::ranges::none_of(except, matches);
}

const Setting* Job::setting(std::string_view wanted) const {
    const auto found =
        std::find_if(settings.rbegin(), settings.rend(), [&](const Setting& s) { return s.name == wanted; });
    return found == settings.rend() ? nullptr : &*found;
}

std::string_view nameOf(Operation operation) {
    constexpr std::string_view names[] = {"set", "unset", "prepend", "append", "source"};
    return names[static_cast<std::size_t>(operation)];
}

std::string_view nameOf(Input::Fate fate) {
    constexpr std::string_view names[] = {"judged", "harmless", "not-understood", "not-given"};
    return names[static_cast<std::size_t>(fate)];
}

} // namespace weft
