#include "logs/HangReports.h"

#include "logs/Causes.h"
#include "logs/Scanning.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

constexpr int farthestHeading = 40; // in lines, from the last one that is surely of RAS

// clang-format off
constexpr std::string_view tracesOfReports[] = {
    "Communicators...", "Status  Errors", ") MISMATCH", " ranks have ", " ranks reported ",
    " managed by process ", " managing GPU", "[process information not", "Missing communicator data",
    " considered dead (", "joining collective", "missing ranks: {", "Culprit rank ", "collective: ", " collective #",
    "the lagging", " started ranks:", "expected ranks: {", " from ranks ", "The missing rank",
    "\"communicators_count\"", "\"PEER_DEAD\""};
constexpr std::string_view endsOfFlags[] = {
    "MISMATCH", "INCOMPLETE", "ERROR", "TIMEOUT", "while gathering communicator data"};
// clang-format on

std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
    const auto rest = after(text, start);
    return rest.substr(0, std::min<std::size_t>(rest.find(end), 200));
}

std::optional<std::int64_t> numberBefore(std::string_view text, std::size_t end) {
    const auto start = startOfRun(text, end, isDecimal);
    return parseNumber<std::int64_t>(text.substr(start, end - start));
}

Line shortLine(const CurrentLine& line) { return {line.at, std::string(line.text.substr(0, 300))}; }

} // namespace

std::span<const std::string_view> HangReports::traces() { return tracesOfReports; }

bool HangReports::read(std::string_view whole, const CurrentLine& line) {
    if (readRasJson(line))
        return true;
    if (!readRas(line))
        return m_torch.read(trim(whole), line);
    m_lastLine = line.at.number;
    return true;
}

bool HangReports::readHeading(const CurrentLine& line) {
    if (m_lastLine == 0 || line.at.number - m_lastLine > farthestHeading)
        return false;
    const auto text = trim(line.text);
    const auto endsIn = [text](std::string_view end) { return text.ends_with(end); };
    const bool flags = std::ranges::any_of(endsOfFlags, endsIn) || hasText(line.text, "  Asynchronous error") ||
                       hasText(line.text, "  Initialization error");
    if (!flags && !text.ends_with("Errors"))
        return false;
    if (flags && !m_flagged)
        m_flagged = shortLine(line);
    m_lastLine = line.at.number;
    return true;
}

bool HangReports::readRas(const CurrentLine& line) {
    const auto text = trim(line.text);
    if (readRasMember(line))
        return true;
    for (const std::string_view verb : {" ranks have ", " ranks reported "}) {
        const auto at = text.find(verb);
        const auto size = at == std::string_view::npos ? std::nullopt : numberBefore(text, at);
        if (!size)
            continue;
        const auto state = text.substr(at + std::string_view(" ranks ").size());
        const bool isOfRas = begins(state, "have launched up to operation ") ||
                             state == "have not launched any operations" ||
                             (m_lastLine > 0 && line.at.number - m_lastLine <= farthestHeading &&
                              (begins(state, "have status ") || begins(state, "reported ")));
        if (isOfRas)
            openGroup(state, *size, line);
        return isOfRas;
    }
    if (text.ends_with("s)") && hasText(text, "Communicators... (")) {
        closeReport();
    } else if (text.ends_with(") MISMATCH") && hasText(text, "#")) {
        closeCounts();
        m_communicator = between(after(text, "#"), "(", ")");
        m_flagged = m_flagged ? m_flagged : shortLine(line);
    } else if (hasText(text, "Communicator ranks have different ")) {
        closeCounts();
        m_collective = wordAfter(text, "have different ").substr(0, 40);
    } else if (const bool areDead = hasText(text, " considered dead (unreachable via the RAS");
               areDead || hasText(text, "Missing communicator data from ")) {
        closeCounts();
        if (m_groups.size() < mostNamed)
            m_groups.push_back({.cause = areDead ? "ras-dead" : "ras-silent", .line = shortLine(line)});
    } else if (hasText(text, "The missing rank") && !m_groups.empty() && m_groups.back().cause == "ras-silent") {
        readMissingRanks(after(after(text, "The missing rank"), ": "), line);
    } else {
        return text.ends_with("Ranks    Status  Errors");
    }
    return true;
}

// "Rank 3 has status INIT -- GPU 3 managed by process 52 on node 10.0.0.2", where a rank that is one of a group has no
// state; or "Process 52 on node 10.0.0.2 managing GPU 3".
bool HangReports::readRasMember(const CurrentLine& line) {
    const auto dashes = line.text.find(" -- ");
    Member member;
    if (dashes != std::string_view::npos) {
        const auto front = line.text.substr(0, dashes);
        const auto rest = line.text.substr(dashes + 4);
        const auto start = front.rfind("Rank ");
        if (start == std::string_view::npos || (!begins(rest, "GPU ") && !begins(rest, "[process information not")))
            return false;
        member.rank = leadingNumber(front.substr(start + 5));
        member.gpu = between(rest, "GPU ", " managed");
        member.process = between(rest, " by process ", " ");
        member.node = between(rest, " on node ", " ");
        if (!member.rank)
            return false;
        if (const auto state = after(front.substr(start + 5), " "); !state.empty())
            openGroup(state, 1, line);
    } else if (const auto rest = after(line.text, "Process "); hasText(rest, " managing GPU") && leadingNumber(rest)) {
        // `ncclras -m` tells of processes that join, too.
        if (hasText(line.text, "PEER_DEAD: ") && m_groups.size() < mostNamed) {
            closeCounts();
            m_groups.push_back({.cause = "ras-dead", .line = shortLine(line)});
        } else if (hasText(line.text, "PEER_") || m_groups.empty()) {
            return false;
        }
        member.process = upTo(rest, " ").substr(0, 20);
        member.node = between(rest, " on node ", " ");
        member.gpu = trim(after(after(rest, " managing GPU"), " ")).substr(0, 60);
    } else {
        return false;
    }
    auto& groups = m_counts.empty() ? m_groups : m_counts;
    if (groups.empty())
        groups.push_back({.cause = "ras-unnamed", .line = shortLine(line)});
    if (groups.back().members.empty() || m_members < mostNamed) {
        ++m_members;
        member.line = shortLine(line);
        groups.back().members.push_back(std::move(member));
    }
    return true;
}

// Before 2.26, a communicator's missing ranks come without their processes. They are that of the only one listed.
void HangReports::readMissingRanks(std::string_view list, const CurrentLine& line) {
    std::vector<Member> processes;
    for (const Group& group : m_groups)
        for (const Member& member : group.members)
            if (!member.rank && processes.size() < 2)
                processes.push_back(member);
    for (const auto word : split(list, ',')) {
        Member member = processes.size() == 1 ? processes.front() : Member();
        member.rank = parseNumber(trim(word));
        member.line = shortLine(line);
        if (member.rank && m_members++ < mostNamed)
            m_groups.back().members.push_back(std::move(member));
    }
}

void HangReports::openGroup(std::string_view state, std::int64_t size, const CurrentLine& line) {
    const bool isCount = hasText(state, " launched ");
    if (!isCount)
        closeCounts();
    auto& groups = isCount ? m_counts : m_groups;
    if (groups.size() >= mostNamed)
        groups.pop_back();
    Group& group = groups.emplace_back(Group{.line = shortLine(line), .size = size});
    if (isCount) {
        group.operation = numberAfter<std::int64_t>(state, "up to operation ").value_or(0);
    } else {
        group.cause = begins(state, "reported ") ? "ras-error" : "ras-status";
        group.said = (begins(state, "reported ") ? state : after(state, " ")).substr(0, 120);
    }
}

// The ranks that have launched least keep the others waiting, unless they are most of them.
void HangReports::closeCounts() {
    auto counts = std::exchange(m_counts, {});
    if (counts.empty() || m_groups.size() >= mostNamed)
        return;
    const auto [lowest, highest] = std::ranges::minmax_element(counts, {}, &Group::operation);
    const bool isAhead = lowest->members.empty() && !highest->members.empty() && highest->size < lowest->size;
    const std::int64_t least = lowest->operation;
    const std::int64_t others = (isAhead ? lowest : highest)->operation;
    Group group = std::move(*(isAhead ? highest : lowest));
    group.said = fmt::format("at {} {}", m_collective.empty() ? "operation" : m_collective, group.operation);
    if (others != group.operation)
        group.said += fmt::format(", where others are at {}", others);
    const std::string key = m_communicator + m_collective;
    const auto before = m_lowestBefore.find(key);
    const bool wasSeen = before != m_lowestBefore.end();
    group.cause = wasSeen && before->second < least    ? "ras-moving"
                  : isAhead                            ? "ras-ahead"
                  : wasSeen && before->second == least ? "ras-stuck"
                                                       : "ras-behind";
    m_lowest[key] = least;
    m_groups.push_back(std::move(group));
}

void HangReports::closeReport() {
    closeCounts();
    auto groups = std::exchange(m_groups, {});
    // Of a differing status, RAS lists the usual one too.
    std::erase_if(groups, [](const Group& group) { return group.cause == "ras-status" && group.members.empty(); });
    if (const Line flagged = std::exchange(m_flagged, {}); flagged && groups.empty())
        groups.push_back({.cause = "ras-unnamed", .line = flagged});
    // A process that is gone is listed once by itself, and again as a rank of each of its communicators.
    const auto isDead = [](const Group& group) { return group.cause == "ras-dead"; };
    const auto dead = std::ranges::find_if(groups, isDead);
    std::map<std::pair<std::string, std::string>, Member*> listed;
    const auto isRepeat = [&](const Member& member) {
        const auto known = listed.find({member.node, member.process});
        if (known != listed.end() && !known->second->rank)
            known->second->rank = member.rank;
        return known != listed.end();
    };
    const auto list = [&](Group& group) {
        for (Member& member : group.members)
            if (!member.node.empty())
                listed[{member.node, member.process}] = &member;
    };
    if (dead != groups.end())
        list(*dead);
    for (Group& group : groups) {
        if (group.cause != "ras-silent")
            continue;
        if (std::erase_if(group.members, isRepeat) > 0 && group.members.empty())
            group.cause = {};
        list(group);
    }
    m_unconfirmed.clear();
    for (Group& group : groups) {
        if (isDead(group) || group.cause == "ras-error" || group.cause == "ras-stuck")
            addGroup(group);
        else if (!group.cause.empty())
            m_unconfirmed.push_back(std::move(group));
    }
    m_lowestBefore = std::exchange(m_lowest, {});
    m_members = 0;
}

void HangReports::addGroup(const Group& group) {
    const Cause* cause = &causeNamed(group.cause);
    if (group.members.empty())
        m_counter.addEvent({.cause = cause, .detail = group.said}, trim(group.line.text),
                           {group.line.at, group.line.text});
    for (const Member& member : group.members) {
        Names parts;
        if (!member.process.empty())
            parts = {"GPU " + member.gpu, "process " + member.process};
        if (!group.said.empty())
            parts.push_back(group.said);
        m_counter.addEvent({.cause = cause, .host = member.node, .code = member.rank, .detail = join(parts, ", ")},
                           trim(member.line.text), {member.line.at, member.line.text});
    }
}

void HangReports::endFile() {
    closeJsonPart();
    m_json.reset();
    closeReport();
    for (const Group& group : std::exchange(m_unconfirmed, {}))
        addGroup(group);
    m_lowestBefore.clear();
    m_lastLine = 0;
    m_torch.endFile();
}

} // namespace weft::logs
