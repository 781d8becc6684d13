#include "predict/ucx/UcxList.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace weft {
namespace {

constexpr std::size_t longestUcxList = 128; // it drops the rest

Names ucxEntries(std::string_view text) {
    Names names;
    for (const auto name : split(text, ','))
        if (!name.empty() && names.size() < longestUcxList)
            names.emplace_back(name);
    return names;
}

} // namespace

UcxList UcxList::parse(const std::string* text) {
    if (!text)
        return {};
    const bool excludes = text->starts_with('^');
    Names names = ucxEntries(std::string_view(*text).substr(excludes ? 1 : 0));
    if (!names.empty() && names.front() == "all")
        return {.isMalformed = names.size() > 1};
    return {excludes ? Mode::Except : Mode::Only, std::move(names)};
}

UcxList UcxList::parsePlain(const std::string* text) {
    Names names = ucxEntries(text ? *text : "all");
    return contains(names, "all") ? UcxList() : UcxList{Mode::Only, std::move(names)};
}

void UcxList::expandRanges() {
    static const RE2 range(R"(([^\]\[]*)\[(\d+)-(\d+)\]([^\]\[]*))", RE2::Latin1);
    Names expanded;
    for (const std::string& name : names) {
        std::string before;
        std::string after;
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        if (!RE2::FullMatch(name, range, &before, &first, &last, &after) || first > last) {
            expanded.push_back(name);
            continue;
        }
        for (std::uint64_t number = first; number <= last && expanded.size() < longestUcxList; ++number)
            expanded.push_back(fmt::format("{}{}{}", before, number, after));
    }
    names = std::move(expanded);
}

} // namespace weft
