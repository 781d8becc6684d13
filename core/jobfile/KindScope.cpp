#include "jobfile/KindScope.h"

#include "jobfile/Arithmetic.h"
#include "jobfile/YamlMerge.h"

#include <set>

namespace weft::jobfile {
namespace {

using Matches = std::vector<KindScope::Match>;

// The first of `wanted` that stands outside brackets and quotes, or the end.
std::size_t findOutermost(std::string_view text, std::string_view wanted) {
    int depth = 0;
    bool isQuoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (depth == 0 && !isQuoted && wanted.find(c) != std::string_view::npos)
            return at;
        isQuoted = isQuoted != (c == '\'');
        depth += c == '[' ? 1 : c == ']' ? -1 : 0;
    }
    return text.size();
}

std::vector<Yaml> oneOrMany(Yaml node) { return node.text().empty() ? node.items() : std::vector{node}; }

KindScope::Match asItem(Yaml item) { return {item, (item["name"] ? item["name"] : item["groupName"]).text()}; }

bool isPlaceholder(std::string_view text) {
    return text.starts_with('<') && !text.starts_with("<?") && text.find('>') + 1 == text.size();
}

} // namespace

Matches KindScope::children(const Matches& matches, std::string_view key) const {
    Matches found;
    for (const Match& match : matches) {
        const Yaml node = match.node.text().empty() ? match.node : m_store->readInside(match.node);
        if (key == "*") {
            for (const auto& [name, value] : node.entries())
                found.push_back({value, name.text()});
        } else if (const Yaml child = node[key.starts_with('\'') ? key.substr(1, key.size() - 2) : key]) {
            found.push_back({child});
        }
    }
    return found;
}

Matches KindScope::filtered(const Matches& matches, std::string_view test) const {
    Matches candidates;
    for (const Match& match : matches) {
        std::ranges::transform(match.node.items(), std::back_inserter(candidates), asItem);
        if (!test.empty() && !match.node.entries().empty())
            candidates.push_back(match);
    }
    if (test.empty())
        return candidates;
    if (test == "0")
        return {candidates.begin(), candidates.begin() + (candidates.empty() ? 0 : 1)};
    const std::size_t sign = findOutermost(test, "=~");
    const bool isNegated = sign > 0 && test[sign - 1] == '!';
    const std::string_view path = test.substr(0, sign - (isNegated ? 1 : 0));
    const std::string steps = (path.empty() || path.starts_with('.') ? "" : ".") + std::string(path);
    const std::string_view operand = test.substr(sign + 1);
    std::set<std::string_view> values;
    for (const Match& value : test[sign] == '=' ? select(operand) : Matches())
        values.insert(value.node.text());
    const auto passes = [&](const Match& own) {
        return test[sign] == '~' ? hasText(own.node.text(), operand) : values.contains(own.node.text());
    };
    std::erase_if(candidates,
                  [&](const Match& one) { return std::ranges::any_of(walk({one}, steps), passes) == isNegated; });
    return candidates;
}

Matches KindScope::walk(Matches matches, std::string_view steps) const {
    while (!steps.empty() && !matches.empty()) {
        const bool isFilter = steps.front() == '[';
        steps.remove_prefix(1);
        const std::string_view step = steps.substr(0, findOutermost(steps, isFilter ? "]" : ".["));
        matches = isFilter ? filtered(matches, step) : children(matches, step);
        steps.remove_prefix(std::min(steps.size(), step.size() + (isFilter ? 1 : 0)));
    }
    return matches;
}

Matches KindScope::select(std::string_view path) const {
    const std::string_view first = path.substr(0, findOutermost(path, "|"));
    const std::string_view root = first.substr(0, findOutermost(first, ".["));
    const auto bound = m_names.find(root);
    if (bound == m_names.end())
        return {{literal(first)}};
    Matches matches;
    for (const Yaml node : bound->second)
        if (node)
            matches.push_back({node});
    matches = walk(std::move(matches), first.substr(root.size()));
    return matches.empty() && first.size() < path.size() ? select(path.substr(first.size() + 1)) : matches;
}

bool KindScope::holds(std::string_view path) const {
    return std::ranges::any_of(select(path),
                               [](const Match& match) { return !match.node.isFalse() && match.node.text() != "none"; });
}

bool KindScope::admits(Yaml pattern) const {
    const auto isMet = [&](Yaml path) { return holds(path.text()); };
    return std::ranges::all_of(oneOrMany(pattern["if"]), isMet) &&
           std::ranges::none_of(oneOrMany(pattern["unless"]), isMet);
}

Traced KindScope::interpolated(std::string_view text) const {
    Traced result;
    for (std::size_t open = 0; (open = text.find('<')) != std::string_view::npos;) {
        const std::string_view path = text.substr(open + 1, text.find('>', open) - open - 1);
        result.append(Traced(text.substr(0, open), m_anchor));
        text.remove_prefix(open + path.size() + 2);
        if (path.starts_with('?')) {
            result.append(Traced(holds(path.substr(1)) ? "1" : "0", m_anchor));
            continue;
        }
        const Matches matches = select(path);
        result.append(matches.empty() ? Traced::hole(m_anchor) : matches.front().node.traced());
        for (const Yaml word : (matches.empty() ? Yaml() : matches.front().node).items())
            result.append(word.traced()).push(' ', m_anchor);
    }
    return result.append(Traced(text, m_anchor));
}

std::vector<Yaml> KindScope::filledAll(Yaml pattern) const {
    std::vector<Yaml> nodes;
    if (isPlaceholder(pattern.text())) {
        for (const Match& match : select(std::string_view(pattern.text()).substr(1, pattern.text().size() - 2)))
            nodes.push_back(match.node);
    } else if (const Yaml node = filled(pattern)) {
        nodes.push_back(node);
    }
    return nodes;
}

Yaml KindScope::filled(Yaml pattern) const {
    if (isPlaceholder(pattern.text())) {
        const std::vector<Yaml> nodes = filledAll(pattern);
        return nodes.empty() ? Yaml() : nodes.front();
    }
    if (!pattern.text().empty())
        return m_store->scalar(interpolated(pattern.text()));
    if (!admits(pattern))
        return filled(pattern["else"]);
    if (pattern["then"])
        return filled(pattern["then"]);
    std::vector<Yaml> items;
    for (const Yaml item : pattern.items())
        std::ranges::copy(filledAll(item), std::back_inserter(items));
    std::vector<Yaml::Entry> entries;
    for (const auto& [key, value] : pattern.entries())
        if (const Yaml own = isOneOf(key.text(), "if unless") ? Yaml() : filled(value))
            entries.push_back({literal(key.text()), own});
    if (!items.empty())
        return m_store->sequence(std::move(items));
    return entries.empty() ? Yaml() : m_store->mapping(std::move(entries));
}

Yaml KindScope::layered(Yaml patterns) const {
    const Yaml layers = filled(patterns);
    if (patterns.items().empty())
        return layers;
    Yaml result;
    for (const Yaml layer : layers.items())
        result = merged(*m_store, result, layer);
    return result;
}

std::optional<int> KindScope::count(Yaml pattern) const {
    constexpr int mostPods = INT32_MAX / 1024;
    const NumberStore noVariables{[](const std::string&) { return Number(); }, [](const std::string&, Number) {}};
    const std::string& text = filled(pattern).text();
    const bool isSum = !text.empty() && text.find_first_not_of("0123456789+-*/() ") == std::string::npos;
    const Number number = isSum ? evaluateArithmetic(text, noVariables) : Number();
    return number >= 0 && number <= mostPods ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

} // namespace weft::jobfile
