#include "assess/NodeQuery.h"

#include "base/HostRange.h"
#include "rules/Rules.h"

#include <fmt/format.h>

namespace weft {
namespace {

Result<void> checkQueryValue(const std::string& key, std::string_view value) {
    if (key == "status" && !parseEnum<Level>(value))
        return fail(fmt::format("a status is ready, degraded, broken, unreachable or unknown, not {}", quote(value)));
    if (key == "rule" && !findRule(value))
        return fail("there is no rule " + quote(value));
    if ((key == "measured" || key == "drained") && value != "yes" && value != "no")
        return fail(quote(key) + " is yes or no");
    return {};
}

} // namespace

Result<NodeQuery> NodeQuery::parse(std::string_view text) {
    NodeQuery query;
    const std::string lowered = lower(text);
    Term names;
    for (const std::string_view word : splitWords(lowered)) {
        const std::size_t colon = word.find(':');
        const std::string key(word.substr(0, colon));
        if (colon == std::string_view::npos || !contains(Names{"status", "rack", "rule", "measured", "drained"}, key)) {
            if (std::ranges::count(word, ':') == 1)
                return fail(fmt::format("nodes are chosen by `status`, `rack`, `rule`, `measured` or `drained`, not {}",
                                        quote(key)));
            const auto hosts = hasText(word, "[") || hasText(word, ",") ? expandHosts(word) : Names{std::string(word)};
            if (!hosts)
                return fail(hosts.error());
            names.values.insert(hosts->begin(), hosts->end());
            continue;
        }
        Term& term = query.m_terms.emplace_back(Term{key});
        for (const std::string_view value : split(word.substr(colon + 1), ',')) {
            if (const auto known = checkQueryValue(key, value); !known)
                return fail(known.error());
            term.values.emplace(value);
        }
    }
    if (!names.values.empty())
        query.m_terms.push_back(std::move(names));
    return query;
}

bool NodeQuery::fits(const Term& term, const RosterEntry& node) {
    const auto has = [&term](std::string_view value) { return term.values.contains(lower(value)); };
    if (term.key == "status")
        return has(nameOf(node.level()));
    if (term.key == "rack")
        return has(replaceAll(node.rack, " ", "_"));
    if (term.key == "rule")
        return std::ranges::any_of(node.status->why, has, &Finding::rule);
    if (term.key == "measured")
        return has(node.isMeasured() ? "yes" : "no");
    if (term.key == "drained")
        return has(node.isDrained() ? "yes" : "no");
    return has(node.name) || (term.values.size() == 1 && hasText(lower(node.name), *term.values.begin()));
}

bool NodeQuery::admits(const RosterEntry& node) const {
    return std::ranges::all_of(m_terms, [&node](const Term& term) { return fits(term, node); });
}

} // namespace weft
