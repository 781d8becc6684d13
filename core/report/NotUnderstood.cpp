#include "report/NotUnderstood.h"

#include <fmt/format.h>

#include <span>

namespace weft {

std::vector<Input> notUnderstood(const std::vector<Input>& inputs) {
    constexpr std::size_t mostNamed = 4;
    std::vector<Input> parts;
    std::vector<Names> names;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> indexes;
    for (const Input& input : inputs) {
        if (input.fate != Input::Fate::NotUnderstood)
            continue;
        const auto [known, isNew] = indexes.try_emplace({input.where.file, input.reason}, parts.size());
        if (isNew) {
            parts.push_back(input);
            names.emplace_back();
        } else {
            parts[known->second].count += input.count;
        }
        names[known->second].push_back(input.what);
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
        // The first stays in front, since the place is its own.
        std::erase(names[i], parts[i].what);
        sortUnique(names[i]);
        names[i].insert(names[i].begin(), parts[i].what);
        const bool isPhrase = names[i].size() == 1 && hasText(parts[i].what, " ");
        parts[i].what = isPhrase ? printable(parts[i].what) : quotedList(names[i], mostNamed);
    }
    return parts;
}

std::string partText(const Input& part) {
    if (!part.where)
        return part.what;
    return fmt::format("{} at {}:{}", part.what, printable(part.where.file), part.where.line);
}

std::string notUnderstoodText(const std::vector<Input>& inputs) {
    constexpr std::size_t mostShown = 20;
    const std::vector<Input> parts = notUnderstood(inputs);
    std::string text;
    for (const Input& part : std::span(parts).first(std::min(parts.size(), mostShown)))
        text += fmt::format("not understood: {}: {}\n", partText(part), printable(part.reason));
    if (parts.size() > mostShown)
        text += fmt::format("not understood: {}, which --json has\n", counted(parts.size() - mostShown, "more part"));
    return text;
}

std::string notUnderstoodSummary(const std::vector<Input>& inputs) {
    const std::vector<Input> parts = notUnderstood(inputs);
    if (parts.empty())
        return {};
    return partText(parts.front()) + (parts.size() > 1 ? ", and " + counted(parts.size() - 1, "more part") : "");
}

} // namespace weft
