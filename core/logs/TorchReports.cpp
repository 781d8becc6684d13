#include "logs/TorchReports.h"

#include "logs/Causes.h"
#include "logs/Scanning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft::logs {
namespace {

constexpr std::size_t mostListsKept = 1024;

// "1, 5", which a brace may end.
std::vector<int> ranksInList(std::string_view list) {
    std::vector<int> ranks;
    for (const auto word : split(upTo(list, "}"), ','))
        if (const auto rank = parseNumber(trim(word)); rank && ranks.size() < mostProcesses)
            ranks.push_back(*rank);
    std::ranges::sort(ranks);
    return ranks;
}

// "[1, 5]" in front of `words`.
std::vector<int> ranksBefore(std::string_view text, std::string_view words) {
    const auto end = text.find(words);
    const auto start = end == std::string_view::npos ? end : text.rfind('[', end);
    return ranksInList(start == std::string_view::npos ? "" : text.substr(start + 1, end - start - 1));
}

} // namespace

bool TorchReports::read(std::string_view text, const CurrentLine& line) {
    return readRecorder(text, line) || readDesync(text, line);
}

bool TorchReports::readRecorder(std::string_view text, const CurrentLine& line) {
    if (hasText(text, "Not all ranks joining collective")) {
        const auto number = numberAfter(text, hasText(text, "number: ") ? "number: " : "joining collective ");
        m_missed = number ? fmt::format("collective {}", *number) : "a collective";
        addRanks(ranksInList(after(text, "Missing ranks are {")), "recorder-missing", {}, line);
    } else if (const auto call = after(wordAfter(text, "collective: "), ":"); !call.empty() && !m_missed.empty()) {
        m_missed = fmt::format("{} ({})", trim(upTo(m_missed, "(")), call.substr(0, 60));
    } else if (hasText(text, "missing ranks: {") && !m_missed.empty()) {
        addRanks(ranksInList(after(text, "missing ranks: {")), "recorder-missing",
                 "missing from " + std::exchange(m_missed, {}), line);
    } else if (hasText(text, "expected ranks: {")) {
        m_expected = ranksInList(after(text, "expected ranks: {"));
    } else if (hasText(text, "Culprit rank ") && hasText(text, "; Error type: ")) {
        readCulprits(text, line);
    } else if (hasText(text, "missed FR dumps from ranks ({") || hasText(text, "Missing dump files from ranks {")) {
        addRanks(ranksInList(after(after(text, " from ranks "), "{")), "recorder-no-dump", {}, line);
    } else {
        return false;
    }
    return true;
}

// The recorder holds every rank against the first. Where most differ from that one, it is the rest that are odd.
void TorchReports::readCulprits(std::string_view text, const CurrentLine& line) {
    std::map<std::string, Ranks> byKind;
    for (auto rest = after(text, "Culprit rank "); !rest.empty(); rest = after(rest, "Culprit rank "))
        if (const auto rank = leadingNumber(rest))
            byKind[std::string(wordAfter(rest.substr(0, 100), "Error type: "))].push_back(*rank);
    const Ranks expected = std::exchange(m_expected, {});
    for (auto& [kind, ranks] : byKind) {
        std::ranges::sort(ranks);
        Ranks others;
        std::ranges::set_difference(expected, ranks, std::back_inserter(others));
        addRanks(!others.empty() && others.size() < ranks.size() ? others : ranks,
                 hasText(kind, "_STATE_") ? "recorder-state" : "recorder-mismatch", kind, line);
    }
}

bool TorchReports::readDesync(std::string_view text, const CurrentLine& line) {
    if (const Ranks late = ranksBefore(text, "] finished collective #"); !late.empty()) {
        m_unfinished.othersAreElsewhere = true;
        addRanks(late, "desync-missing",
                 fmt::format("missing from collective {}", wordAfter(text, "join collective #")), line);
    } else if (Ranks inside = ranksBefore(text, "] joined but didn't finish collective #"); !inside.empty()) {
        if (inside == m_unfinished.ranks)
            return true;
        closeUnfinished();
        m_unfinished = {std::move(inside),
                        std::string(wordAfter(text, "collective #").substr(0, 20)),
                        {line.at, std::string(line.text)}};
    } else if (const Ranks absent = ranksBefore(text, "] are the lagging ranks that caused"); !absent.empty()) {
        addRanks(absent, "desync-missing", "missing from every collective", line);
    } else if (text.ends_with(" started ranks:") && hasText(text, "#")) {
        m_unfinished.othersAreElsewhere |= wordAfter(text, "#") != m_unfinished.collective;
    } else {
        return hasText(text, "the lagging/dead/mismatched ranks");
    }
    return true;
}

// A list that has every rank singles out none.
void TorchReports::closeUnfinished() {
    const auto [ranks, collective, line, othersAreElsewhere] = std::exchange(m_unfinished, {});
    const CurrentLine place{line.at, line.text};
    if (ranks.size() > 1 && ranks.back() == std::ssize(ranks) - 1 && !othersAreElsewhere)
        m_counter.addEvent({.cause = &causeNamed("desync-together")}, trim(line.text), place);
    else
        addRanks(ranks, "desync-unfinished", "in collective " + collective, place);
}

// Every rank may print the same list, which is read once.
void TorchReports::addRanks(const Ranks& ranks, std::string_view cause, const std::string& said,
                            const CurrentLine& line) {
    if (m_lists.size() >= mostListsKept)
        m_lists.clear();
    if (ranks.empty() || !m_lists.insert(fmt::format("{} {} {}", cause, fmt::join(ranks, ","), said)).second)
        return;
    const Cause* known = &causeNamed(cause);
    for (const int rank : ranks)
        m_counter.addEvent({.cause = known, .rank = rank, .code = rank, .detail = said}, trim(line.text), line);
}

void TorchReports::endFile() {
    closeUnfinished();
    m_missed.clear();
    m_expected.clear();
    m_lists.clear();
}

} // namespace weft::logs
