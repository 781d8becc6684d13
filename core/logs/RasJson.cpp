#include "logs/HangReports.h"

#include "logs/Scanning.h"

#include <fmt/format.h>

// `ncclras --format json`. RAS prints each key on a line of its own and in a fixed order, so it is read among the
// job's other lines, and behind any prefix.
namespace weft::logs {
namespace {

constexpr int resultInProgress = 7; // of ncclResult_t
constexpr std::string_view countedCollectives[] = {"Broadcast", "Reduce", "AllGather", "ReduceScatter", "AllReduce"};

} // namespace

bool HangReports::readRasJson(const CurrentLine& line) {
    const auto key = upTo(after(line.text, "\""), "\"");
    auto value = trim(after(line.text, "\": "));
    if (value.empty() || hasText(value, "\": "))
        return false;
    value = upTo(value.substr(value.starts_with('"') ? 1 : 0, 100), "\",");
    if (key == "communicators_count" || (key == "event" && value == "PEER_DEAD")) {
        closeJsonPart();
        if (key != "event")
            closeReport();
        m_json = JsonPart();
    } else if (!m_json) {
        return false;
    } else if (key == "hash") {
        closeJsonPart();
        m_communicator = value;
    } else if (key == "rank" || key == "peer") {
        m_json->rank = {.rank = parseNumber(value), .line = {line.at, std::string(line.text.substr(0, 300))}};
    } else if (key == "timeouts_count" || key == "details") {
        if (key == "details")
            addJsonRank("ras-dead");
        else if (parseNumber(value) > 0 && !m_flagged)
            m_flagged = {line.at, std::string(line.text.substr(0, 300))};
        closeJsonPart();
        m_json.reset();
    } else {
        readJsonOfRank(key, value);
    }
    return true;
}

void HangReports::readJsonOfRank(std::string_view key, std::string_view value) {
    Member& rank = m_json->rank;
    const auto join = [&rank](Group& group) {
        if (group.members.empty())
            group = {.line = rank.line, .size = 0};
        if (static_cast<std::size_t>(group.size++) < mostNamed)
            group.members.push_back(rank);
    };
    const auto number = parseNumber<std::int64_t>(value);
    if (key == "host") {
        rank.node = value;
    } else if (key == "pid") {
        rank.process = value;
    } else if (key == "cuda_dev" || key == "cuda_devs") {
        rank.gpu = upTo(value.substr(value.starts_with('[') ? 1 : 0), "]");
    } else if (key == "considered_dead") {
        addJsonRank(value == "true" ? "ras-dead" : "ras-silent");
    } else if ((key == "init_state" || key == "async_error") && number > 0 && number != resultInProgress) {
        addJsonRank("ras-error", fmt::format("reported error {}", *number));
    } else if (key == "init_state" && number == 0) {
        ++m_json->started;
    } else if (key == "init_state") {
        join(m_json->starting);
    } else if (number && contains(countedCollectives, key)) {
        auto& groups = m_json->counts[std::string(key)];
        if (groups.size() < mostNamed || groups.contains(*number))
            join(groups[*number]);
    }
}

// A process is in many communicators, and is named once.
void HangReports::addJsonRank(std::string_view cause, const std::string& said) {
    const Member& rank = m_json->rank;
    if (!rank.line || m_members >= mostNamed)
        return;
    auto group =
        std::ranges::find_if(m_groups, [&](const Group& one) { return one.cause == cause && one.said == said; });
    if (group == m_groups.end())
        group = m_groups.insert(group, {.cause = cause, .said = said, .line = rank.line});
    const auto isIt = [&rank](const Member& one) { return one.node == rank.node && one.process == rank.process; };
    if (std::ranges::none_of(group->members, isIt)) {
        group->members.push_back(rank);
        ++m_members;
    }
}

void HangReports::closeJsonPart() {
    if (!m_json)
        return;
    JsonPart part = std::exchange(*m_json, {});
    if (part.started > 0 && !part.starting.members.empty() && m_groups.size() < mostNamed) {
        part.starting.cause = "ras-status";
        part.starting.said = "status INIT";
        m_groups.push_back(std::move(part.starting));
    }
    for (auto& [collective, groups] : part.counts) {
        if (groups.size() < 2)
            continue;
        m_collective = collective;
        for (auto& [operation, group] : groups) {
            group.operation = operation;
            m_counts.push_back(std::move(group));
        }
        closeCounts();
    }
}

} // namespace weft::logs
