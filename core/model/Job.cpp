#include "model/Job.h"

namespace weft {

bool NodeFilter::admits(std::string_view node) const {
    const auto matches = [node](const std::string& pattern) { return matchesPattern(node, pattern); };
    return (only.empty() || std::ranges::any_of(only, matches)) && std::ranges::none_of(except, matches);
}

std::optional<Argument> Invocation::option(std::string_view names) const {
    const auto wanted = splitWords(names);
    std::optional<Argument> found;
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        const std::size_t start = word->text.find_first_not_of('-');
        const std::size_t equals = word->text.find('=');
        if (start == 0 || start >= equals ||
            !contains(wanted, replaceAll(word->text.substr(start, equals - start), "_", "-")))
            continue;
        const auto next = std::next(word);
        if (equals != std::string::npos)
            found = {word->text.substr(equals + 1), word->isKnown, word->where};
        else if (next != arguments.end() && !next->text.starts_with('-'))
            found = *next;
        else
            found = {.where = word->where};
    }
    return found;
}

std::optional<Argument> Job::option(std::string_view names) const {
    for (auto invocation = invocations.rbegin(); invocation != invocations.rend(); ++invocation)
        if (auto found = invocation->option(names))
            return found;
    return std::nullopt;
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
