#include "profile/Evidence.h"

#include <fmt/format.h>

namespace weft {
namespace {

using WordingStyle = FactWording::Style;

bool isLiteralPattern(std::string_view pattern) { return pattern.find_first_of("*?[!<>") == pattern.npos; }

std::string valueInWords(const FactWording& wording, std::string_view value) {
    constexpr std::string_view makers[] = {"NVIDIA", "AMD", "Broadcom", "Pensando"};
    if (wording.style == WordingStyle::Name)
        return quote(value);
    const auto* maker = std::ranges::find(makers, value, lower);
    return maker == std::end(makers) ? printable(value) : std::string(*maker);
}

std::string alternativeInWords(const FactWording& wording, std::string_view pattern) {
    if (pattern.starts_with(">="))
        return printable(pattern.substr(2)) + " or more";
    if (pattern.starts_with('<'))
        return "under " + printable(pattern.substr(1));
    if (pattern == "*" || pattern == "?*")
        return "anything";
    return isLiteralPattern(pattern) ? valueInWords(wording, pattern) : "something like " + quote(pattern);
}

std::string patternInWords(const FactWording& wording, std::string_view pattern) {
    const bool negated = pattern.starts_with('!');
    Names alternatives;
    for (const std::string_view one : split(pattern.substr(negated ? 1 : 0), '|'))
        alternatives.push_back(alternativeInWords(wording, one));
    return (negated ? "other than " : "") + join(alternatives, " or ");
}

// `holder` has the counted things: "each node has".
std::string factStatement(const Criterion& criterion, const std::string& value, std::string_view holder) {
    const FactWording wording = wordingOf(criterion.fact);
    if (wording.style == WordingStyle::Presence)
        return fmt::format("the GPUs have {}{}", value == "no" || value == "other than yes" ? "no " : "", wording.lead);
    if (wording.style != WordingStyle::Count)
        return wording.lead + " " + value;
    return fmt::format("{} {} {}{}", criterion.fact == "nodes" ? "the snapshot has" : holder,
                       value == "0" ? "no" : value, wording.lead, value == "0" || value == "1" ? "" : "s");
}

std::string valuesInWords(const FactWording& wording, const Names& values) {
    if (wording.style == WordingStyle::Name)
        return quotedList(values, 3);
    Names words;
    for (const std::string& value : values)
        words.push_back(valueInWords(wording, value));
    return join(words, " and ");
}

std::string mismatchInWords(const FactWording& wording, const std::string& pattern) {
    if (wording.style == WordingStyle::Count)
        return ", where the profile expects " + (pattern == "0" ? "none" : patternInWords(wording, pattern));
    if (wording.style != WordingStyle::Presence && isLiteralPattern(pattern))
        return ", not " + patternInWords(wording, pattern);
    return ", which the profile does not expect";
}

} // namespace

std::string criterionText(const Criterion& criterion) {
    return factStatement(criterion, patternInWords(wordingOf(criterion.fact), criterion.pattern), "each node has");
}

std::string evidenceText(const Criterion& criterion, const Fact& seen, std::size_t nodeCount, bool isMet) {
    const FactWording wording = wordingOf(criterion.fact);
    if (seen.seenOn == 0)
        return wording.subject + " was not seen";
    const bool isOnAll = seen.agreeing == nodeCount;
    const std::string some = fmt::format("{} of {} nodes", seen.agreeing, nodeCount);
    const std::string where = isOnAll || wording.style == WordingStyle::Count ? "" : "on " + some + ", ";
    if (seen.values.empty())
        return where + (hasText(criterion.fact, ".") ? wording.subject + " is missing" : "there is no RDMA rail");
    const std::string holder =
        isOnAll ? (nodeCount == 1 ? "the node has" : "each node has") : some + (seen.agreeing == 1 ? " has" : " have");
    return where + factStatement(criterion, valuesInWords(wording, seen.values), holder) +
           (isMet ? "" : mismatchInWords(wording, criterion.pattern));
}

} // namespace weft
