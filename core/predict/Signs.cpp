#include "predict/Signs.h"

namespace weft {
namespace {

std::vector<Argument> comparableWords(const Invocation& invocation) {
    std::vector<Argument> words{{lower(invocation.program)}};
    for (const Argument& argument : invocation.arguments) {
        const std::string text = lower(argument.text);
        const std::size_t equals = text.find('=');
        if (!text.starts_with('-')) {
            words.push_back({text, argument.isKnown, argument.where});
            continue;
        }
        words.push_back({replaceAll(text.substr(0, equals), "_", "-"), true, argument.where});
        if (equals != std::string::npos)
            words.push_back({text.substr(equals + 1), argument.isKnown, argument.where});
    }
    return words;
}

} // namespace

SignReader::SignReader(const View& view, const std::vector<const Invocation*>& invocations) : m_view(view) {
    for (const Invocation* invocation : invocations)
        m_lines.push_back(comparableWords(*invocation));
}

std::optional<SignReader::Found> SignReader::amongVariables(std::string_view sign) const {
    const std::string_view names = sign.substr(0, sign.find('='));
    const std::string_view values = sign.substr(names.size() + 1);
    for (const auto& [name, variable] : m_view.environment->variables)
        if (matchesPattern(name, names) && (!variable.text || matchesPattern(lower(*variable.text), values)))
            return Found{"it sets " + quote(name), variable.text || values == "*",
                         variable.origin ? variable.origin->valueSpan : Span()};
    return std::nullopt;
}

std::optional<SignReader::Found> SignReader::amongWords(std::string_view sign) const {
    const auto patterns = splitWords(sign);
    std::optional<Found> found;
    for (const auto& line : m_lines) {
        for (std::size_t start = 0; start + patterns.size() <= line.size(); ++start) {
            std::size_t fitting = 0;
            while (fitting < patterns.size() && matchesPattern(line[start + fitting].text, patterns[fitting]))
                ++fitting;
            if (fitting == 0)
                continue;
            // Only the option is named, since a value may hold a secret.
            const std::string reason = (start == 0 ? "it runs " : "it is given ") +
                                       quote(patterns.front().starts_with('*') ? sign : line[start].text);
            if (fitting == patterns.size())
                return Found{reason, true, line[start].where};
            if (sign.starts_with('-') && fitting + 1 == patterns.size() && !line[start + fitting].isKnown)
                found = {reason, false, line[start].where};
        }
    }
    return found;
}

std::optional<SignReader::Found> SignReader::find(const Signs& signs) const {
    std::optional<Found> best;
    for (const std::string& sign : signs) {
        auto found = hasText(sign, "=") ? amongVariables(sign) : amongWords(sign);
        if (found && found->isSure)
            return found;
        if (found)
            best = std::move(found);
    }
    return best;
}

bool SignReader::has(const Signs& signs) const {
    const auto found = find(signs);
    return found && found->isSure;
}

} // namespace weft
