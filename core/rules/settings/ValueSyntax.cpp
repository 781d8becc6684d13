#include "rules/settings/ValueSyntax.h"

#include "catalog/Releases.h"
#include "model/View.h"
#include "predict/nccl/NameList.h"

#include <fmt/format.h>

namespace weft {
namespace {

using Flaw = std::optional<Malformed>;

std::optional<std::string> spellingAmong(const Names& words, std::string_view text) {
    const auto same =
        std::ranges::find_if(words, [&](const std::string& word) { return equalIgnoringCase(word, text); });
    return same == words.end() ? std::nullopt : std::optional(*same);
}

std::string_view withoutQuotes(std::string_view text) {
    text = trim(text);
    const bool isQuoted =
        text.size() > 1 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
    return isQuoted ? text.substr(1, text.size() - 2) : text;
}

std::optional<std::int64_t> numberMeant(std::string_view text) {
    const std::string word = lower(withoutQuotes(text.substr(0, text.find('#'))));
    if (contains(Names{"true", "yes", "on", "enable", "enabled"}, word))
        return 1;
    if (contains(Names{"false", "no", "off", "disable", "disabled"}, word))
        return 0;
    const auto end = std::min(word.find_first_not_of("-0123456789"), word.size());
    const auto number = parseNumber<std::int32_t>(std::string_view(word).substr(0, end));
    const std::map<std::string, int> shifts{{"", 0},    {"k", 10},   {"kb", 10}, {"kib", 10}, {"m", 20},
                                            {"mb", 20}, {"mib", 20}, {"g", 30},  {"gb", 30},  {"gib", 30}};
    const auto unit = shifts.find(word.substr(end));
    return number && unit != shifts.end() ? std::optional(*number * (std::int64_t{1} << unit->second)) : std::nullopt;
}

// An older release reads a word as 0, so only one that means 0 is as good as the default.
Malformed wordForNumber(const Variable& variable, const std::string& value) {
    const auto meant = numberMeant(value);
    const auto usual = parseNumber<std::int64_t>(variable.defaultValue);
    return {fmt::format("is {}, which is not a number", quote(value)),
            fmt::format("NCCL takes its default{}; before {} it reads 0", usual ? fmt::format(", {}", *usual) : "",
                        takesDefaultForWords.sinceText()),
            meant ? std::optional(std::to_string(*meant)) : std::nullopt,
            meant == 0 && usual == 0 ? Severity::Note : Severity::Warning};
}

Flaw flawInNumber(const Variable& variable, const std::string& value, Version nccl) {
    if (variable.name == "NCCL_RAS_TIMEOUT_FACTOR" && nccl.has(readsTimeoutFactorAsDecimal) &&
        value.find_first_not_of("0123456789.") == std::string::npos && leadingDecimal(value) > 0)
        return std::nullopt;
    const auto read = integerAsNcclReads(value);
    const auto text = trim(value);
    const bool isHex = lower(text).starts_with("0x") && parseNumber<std::int64_t>(text.substr(2), 16);
    if (read && (isHex || parseNumber<std::int64_t>(text) == read))
        return std::nullopt;
    if (!read)
        return Malformed{"is too large for 64 bits", "NCCL uses its default"};
    if (!integerAsNcclReads(value, !nccl.has(takesDefaultForWords)))
        return wordForNumber(variable, value);
    const auto meant = numberMeant(value);
    return Malformed{
        fmt::format("is {}, which NCCL reads as {}", quote(value), *read),
        "NCCL takes only the leading digits, as octal after a 0, and reports nothing",
        meant ? std::optional(std::to_string(*meant)) : std::nullopt,
        meant == read ? Severity::Note : Severity::Warning,
    };
}

Flaw flawInWord(const Variable& variable, const std::string& value) {
    const auto spelling = spellingAmong(variable.words, withoutQuotes(value));
    const bool takesAnyCase = variable.name != "NCCL_IB_ADDR_FAMILY" && !hasText(variable.note, "case-sensitive");
    if (spelling == value || (takesAnyCase && spelling && equalIgnoringCase(*spelling, value)))
        return std::nullopt;
    if (variable.least && parseNumber(value) >= 0)
        return std::nullopt;
    // Any unknown word silences NCCL, which is what these ask for; RCCL knows two of them.
    if (variable.name == "NCCL_DEBUG" && contains(Names{"none", "off", "0", "error"}, lower(value)))
        return std::nullopt;
    auto meant = spelling ? spelling : spellingAmong(variable.words, "AF_" + value);
    for (const std::string& word : variable.words)
        if (!meant && upper(value).starts_with(word) && word.size() > 3)
            meant = word;
    return Malformed{fmt::format("is {}, which is none of {}", quote(value), quotedList(variable.words, 12)),
                     "NCCL ignores it, with no message", meant};
}

// The list with its markers moved to the front and stray characters dropped, if its entries agree on the markers.
std::optional<std::string> fixedList(std::string_view value) {
    std::string text(withoutQuotes(value.substr(0, value.find(" #"))));
    std::ranges::replace_if(text, [](char c) { return c == ';' || c == ' ' || c == '\t'; }, ',');
    Names names;
    bool excludes = false;
    bool exact = false;
    for (auto entry : split(text, ',')) {
        const auto markers = entry.substr(0, entry.find_first_not_of("^="));
        if (!names.empty() && hasText(markers, "^") && !excludes)
            return std::nullopt;
        excludes |= hasText(markers, "^");
        exact |= hasText(markers, "=");
        entry.remove_prefix(markers.size());
        entry.remove_suffix(entry.ends_with('*') ? 1 : 0);
        if (entry.find_first_of("*?[]{}\"'") != std::string_view::npos)
            return std::nullopt;
        if (!entry.empty())
            names.emplace_back(entry);
    }
    return std::string(excludes ? "^" : "") + (exact ? "=" : "") + join(names, ",");
}

Flaw flawInNameList(const Variable& variable, const std::string& value, Version nccl) {
    const bool listsPorts = variable.name != "NCCL_SOCKET_IFNAME";
    const NameList list =
        NameList::parse(value, listsPorts ? mostPorts(nccl) : mostInterfaces, nccl.has(namesRailsAndPlanes));
    constexpr const char* lost = "that entry matches nothing";
    for (const NameList::Entry& entry : list.entries) {
        const auto has = [&](const char* characters) {
            return entry.text.find_first_of(characters) != std::string::npos;
        };
        const auto flaw = [&](const char* what) {
            return Malformed{fmt::format("has {} in the entry {}", what, quote(entry.text)), lost, fixedList(value)};
        };
        if (has("^="))
            return flaw("a `^` or `=` that counts only at the very start of the value,");
        if (has("\"'"))
            return flaw("a quote, which becomes part of the name,");
        if (entry.name.find_first_of(" \t;") != std::string::npos)
            return flaw("a space or `;`, where only commas separate,");
        if (has("*?[{"))
            return flaw("a wildcard, which NCCL does not expand,");
        if (listsPorts && entry.port == 0)
            return Malformed{fmt::format("has no valid port number in the entry {}", quote(entry.text)), lost};
        if (entry.name.size() >= 64)
            return Malformed{"has a name of 64 characters or more", "it overruns a buffer before NCCL 2.30.7"};
    }
    if (list.dropped > 0)
        return Malformed{fmt::format("has more than {} entries", list.entries.size()),
                         "NCCL drops the rest in silence"};
    if (!listsPorts && value.size() == 1)
        return Malformed{"is one character long", "NCCL treats it as unset"};
    return std::nullopt;
}

Names wordsInVersion(const Variable& variable, Version nccl) {
    Names words = variable.words;
    if (!nccl.has(hasPatAlgorithm))
        std::erase(words, "PAT");
    return words;
}

Flaw flawInTuningList(const Variable& variable, const std::string& value, Version nccl) {
    const bool isStrict = nccl.has(readsTuningListsStrictly);
    if (!isStrict && hasText(value, ":"))
        return Malformed{"uses the `function:` form, which came in NCCL " + readsTuningListsStrictly.sinceText(),
                         "the words around it are not recognised"};
    const Names collectives{"Broadcast", "Reduce", "AllGather", "ReduceScatter", "AllReduce"};
    const Names words = wordsInVersion(variable, nccl);
    const auto unknown = [&](std::string_view word, const Names& known) {
        return Malformed{fmt::format("names {}, which is none of {}", quote(word), quotedList(known)),
                         isStrict ? "NCCL will fail to start" : "NCCL ignores that word; from 2.24 it fails on it",
                         std::nullopt, isStrict ? Severity::Error : Severity::Warning};
    };
    bool isFirst = true;
    for (auto part : split(value, ';')) {
        const auto colon = part.find(':');
        if (colon != std::string_view::npos && !spellingAmong(collectives, part.substr(0, colon)))
            return unknown(part.substr(0, colon), collectives);
        if (colon == std::string_view::npos && !isFirst && !part.empty())
            return unknown(part, {"function:list"});
        part.remove_prefix(colon + 1);
        part.remove_prefix(part.starts_with('^') ? 1 : 0);
        for (const auto word : split(part, ','))
            if (!word.empty() && !spellingAmong(words, word))
                return unknown(word, words);
        isFirst = false;
    }
    if (variable.name == "NCCL_PROTO" && allowedFor("allreduce", variable, value, nccl).empty())
        return Malformed{
            "excludes every protocol: a `^` applies to the whole list", "collectives will fail", {}, Severity::Error};
    return std::nullopt;
}

Flaw flawInSubsystems(const Variable& variable, std::string_view value) {
    value.remove_prefix(value.starts_with('^') ? 1 : 0);
    for (const auto word : split(value, ','))
        if (!word.empty() && !spellingAmong(variable.words, word) && !equalIgnoringCase(word, "VERBS"))
            return Malformed{fmt::format("names {}, which is no subsystem", quote(word)), "NCCL ignores that word"};
    return std::nullopt;
}

Flaw flawInAddressRange(const std::string& value, Version nccl) {
    if (hasText(value, "/") && Prefix::parse(value))
        return std::nullopt;
    if (!hasText(value, "/") && nccl.has(crashesOnRangeWithoutLength))
        return Malformed{"has no prefix length", "NCCL 2.21 and 2.22 crash on it", std::nullopt, Severity::Error};
    return Malformed{fmt::format("is {}, not one block such as 10.20.0.0/16", quote(value)),
                     "NCCL reads only the first block, or none"};
}

Flaw flawInNetworkName(const std::string& value) {
    const std::string word = lower(withoutQuotes(value));
    const bool meansIb = contains(Names{"roce", "rocev2", "rdma", "verbs", "infiniband", "ibverbs", "ib"}, word);
    const bool meansSocket = contains(Names{"tcp", "sockets", "ethernet", "socket"}, word);
    if ((!meansIb && !meansSocket) || equalIgnoringCase(value, "IB") || equalIgnoringCase(value, "Socket"))
        return std::nullopt;
    return Malformed{
        fmt::format("is {}; the built-in networks are `IB`, which covers RoCE, and `Socket`", quote(value)),
        "NCCL will fail to start", meansIb ? "IB" : "Socket", Severity::Error};
}

Flaw flawInPluginName(const std::string& value, Version nccl) {
    if (!nccl.has(takesPluginPath) && (hasText(value, "/") || hasText(value, ".so")))
        return Malformed{fmt::format("is a file name, and before NCCL {} it can only be the X of libnccl-net-X.so",
                                     takesPluginPath.sinceText()),
                         "no plugin is loaded"};
    if (!nccl.has(takesPluginList) && hasText(value, ","))
        return Malformed{"is a list, which NCCL reads only from " + takesPluginList.sinceText(), "no plugin is loaded"};
    return std::nullopt;
}

Flaw flawInEmptyValue(const std::string& name, Version nccl) {
    if (name == "NCCL_NET" || name == "NCCL_COMM_ID")
        return Malformed{"is empty, which is not the same as unset", "NCCL will fail to start", {}, Severity::Error};
    if (name == "NCCL_PROTO" && !nccl.has(readsTuningListsStrictly))
        return Malformed{"is empty, which turns every protocol off", "collectives will fail", {}, Severity::Error};
    return std::nullopt;
}

} // namespace

Flaw findMalformed(const Variable& variable, const std::string& value, Version nccl) {
    const std::string& name = variable.name;
    if (value.empty())
        return flawInEmptyValue(name, nccl);
    if (name == "NCCL_IB_HCA" || name == "NCCL_SOCKET_IFNAME" || name == "NCCL_OOB_NET_IFNAME")
        return flawInNameList(variable, value, nccl);
    if (name == "NCCL_ALGO" || name == "NCCL_PROTO")
        return flawInTuningList(variable, value, nccl);
    if (name == "NCCL_DEBUG_SUBSYS")
        return flawInSubsystems(variable, value);
    if (name == "NCCL_DEBUG" && equalIgnoringCase(value, "ATTN") && !nccl.has(hasAttentionLevel))
        return Malformed{"is `ATTN`, a level that came in NCCL " + hasAttentionLevel.sinceText(),
                         "this release then prints nothing, not even its warnings", "WARN"};
    if (name == "NCCL_IB_ADDR_RANGE")
        return flawInAddressRange(value, nccl);
    if (name == "NCCL_NET")
        return flawInNetworkName(value);
    if (name == "NCCL_NET_PLUGIN")
        return flawInPluginName(value, nccl);
    if (variable.type == Variable::Type::Bool || variable.type == Variable::Type::Int)
        return flawInNumber(variable, value, nccl);
    return variable.type == Variable::Type::Enum ? flawInWord(variable, value) : std::nullopt;
}

Names allowedFor(std::string_view collective, const Variable& variable, std::string_view value, Version nccl) {
    Names all;
    for (const std::string& word : wordsInVersion(variable, nccl))
        all.push_back(lower(word));
    Names allowed = all;
    const std::string text = lower(value);
    for (auto part : split(text, ';')) {
        const auto colon = part.find(':');
        if (part.empty() || (colon != std::string_view::npos && part.substr(0, colon) != collective))
            continue;
        part.remove_prefix(colon + 1);
        const bool excludes = part.starts_with('^');
        const auto named = split(part.substr(excludes ? 1 : 0), ',');
        allowed = all;
        std::erase_if(allowed, [&](const std::string& word) { return contains(named, word) == excludes; });
    }
    return allowed;
}

} // namespace weft
