#include "logs/Wrapping.h"

#include "base/Decode.h"
#include "logs/Scanning.h"

#include <simdjson.h>

#include <chrono>
#include <utility>

namespace weft::logs {
namespace {

std::optional<std::string_view> firstString(simdjson::dom::element record,
                                            std::initializer_list<std::string_view> keys) {
    for (const auto key : keys)
        if (std::string_view value; record[key].get(value) == simdjson::SUCCESS)
            return value;
    return std::nullopt;
}

std::optional<std::string_view> messageIn(simdjson::dom::element record) {
    return firstString(record, {"log", "message", "textPayload", "MESSAGE", "msg", "line"});
}

void appendLines(std::string& lines, std::string_view text) {
    lines.append(text.substr(0, text.find_last_not_of("\r\n") + 1)).append("\n");
}

// Each record's message, and under whatever key each string that is a job's output by its looks.
void appendOutput(std::string& lines, simdjson::dom::element value, int depth = 0) {
    constexpr int deepest = 8;
    if (std::string_view text; value.get(text) == simdjson::SUCCESS) {
        if (hasText(text, "\n") || findMarker(text, 0) != std::string_view::npos)
            appendLines(lines, text);
    } else if (simdjson::dom::array items; depth < deepest && value.get(items) == simdjson::SUCCESS) {
        for (const simdjson::dom::element item : items)
            if (item.get(text) == simdjson::SUCCESS)
                appendLines(lines, text);
            else
                appendOutput(lines, item, depth + 1);
    } else if (simdjson::dom::object record; depth < deepest && value.get(record) == simdjson::SUCCESS) {
        const auto message = messageIn(value);
        if (message) {
            if (const auto time = firstString(value, {"time", "timestamp", "@timestamp"}))
                lines.append(*time).append(" ");
            // Not `severity`, which collectors set to ERROR for all of standard error.
            if (const auto level = firstString(value, {"level", "levelname"}))
                lines.append("[").append(upper(*level)).append("] ");
            appendLines(lines, *message);
        }
        for (const auto member : record)
            if (!message || member.value.get(text) != simdjson::SUCCESS || text.begin() != message->begin())
                appendOutput(lines, member.value, depth + 1);
    }
}

bool hasShape(std::string_view text, std::string_view shape) {
    const auto fits = [](char c, char wanted) { return wanted == '0' ? isDecimal(c) : wanted == '?' || c == wanted; };
    return std::ranges::equal(text.substr(0, shape.size()), shape, fits);
}

std::optional<double> dateAndTime(std::string_view text) {
    if (!hasShape(text, "0000-00-00?00:00:00"))
        return std::nullopt;
    const auto field = [text](std::size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
    const auto date = std::chrono::year(field(0) * 100 + field(2)) / field(5) / field(8);
    if (!date.ok())
        return std::nullopt;
    const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
    return days * 86400 + field(11) * 3600 + field(14) * 60 + leadingDecimal(text.substr(17)).value_or(0);
}

} // namespace

struct Unwrapper::Parser {
    simdjson::dom::parser dom;
    std::string record;
};

Unwrapper::Unwrapper() : m_parser(std::make_unique<Parser>()) {}
Unwrapper::~Unwrapper() = default;

std::string_view Unwrapper::unwrap(std::string_view line) {
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    if (line.size() > 20 && line[10] == 'T')
        line = rejoin(line);
    auto body = line.substr(0, line.find_last_not_of(' ') + 1);
    body.remove_suffix(body.ends_with(',') ? 1 : 0);
    if ((body.ends_with('}') || body.ends_with('"') || body.ends_with("\"]") || body.ends_with("}]")) &&
        openRecord(body))
        line = m_opened;
    const auto has = [line](char c) { return line.find(c) != std::string_view::npos; };
    if (!has('\x1b') && !has('\r') && !has('\xc2') && !line.starts_with('\xef'))
        return line;
    m_cleaned = cleanPaste(line);
    return m_cleaned;
}

// "TIME stdout P text" is a part of a line, and "TIME stdout F text" its end.
std::string_view Unwrapper::rejoin(std::string_view line) {
    constexpr std::size_t longestRejoined = 1U << 16U;
    const auto rest = after(line.substr(0, 50), " std");
    const bool isPart = rest.starts_with("out P ") || rest.starts_with("err P ");
    const bool isEnd = rest.starts_with("out F") || rest.starts_with("err F");
    if (!isPart && (!isEnd || m_parts.empty()))
        return line;
    const auto text = std::min(line.find(" std") + std::string_view(" stdout P ").size(), line.size());
    m_parts.append(m_parts.empty() ? line : line.substr(text));
    if (isPart && m_parts.size() < longestRejoined)
        return {};
    m_opened = std::exchange(m_parts, {});
    return m_opened;
}

// A whole record, as Docker and journald write them, a list of them, or one member or item of an indented export.
bool Unwrapper::openRecord(std::string_view line) {
    const auto first = line.find_first_not_of(" \t");
    const bool isPart = line[first] == '"';
    const auto start = isPart || (line.back() == ']' && line[first] == '[') ? first : line.find('{');
    if (start == std::string_view::npos || (!isPart && !hasText(line.substr(start, 40), "\"")))
        return false;
    const bool isMember = isPart && line.substr(std::min(line.find('"', first + 1), line.size())).starts_with("\":");
    std::string& text = m_parser->record;
    text.assign(isMember ? "{"
                : isPart ? "["
                         : "")
        .append(line.substr(start))
        .append(isMember ? "}"
                : isPart ? "]"
                         : "");
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    simdjson::dom::element record;
    if (m_parser->dom.parse(text).get(record) != simdjson::SUCCESS)
        return false;
    m_opened.assign(line.substr(first, start - first));
    const auto prefix = m_opened.size();
    appendOutput(m_opened, record);
    // A program's own record, with a list or a long text in it, says more than those.
    const bool isOutput =
        isPart || !record.is_object() || messageIn(record) || findMarker(m_opened, prefix) != std::string::npos;
    if (m_opened.size() == prefix || !isOutput)
        return false;
    m_opened.pop_back();
    return true;
}

std::string_view labelOf(std::string_view line) {
    line = trim(line.substr(0, 300));
    if (line.starts_with("[pod/"))
        return upTo(line.substr(5), "/]");
    if (line.starts_with('(') && hasText(upTo(line, ")"), "pid="))
        return after(upTo(line, ")"), "ip=");
    if (const auto tag = upTo(line, "]"); tag.starts_with('[') && line.substr(tag.size()).starts_with("]<std"))
        return tag.substr(tag.rfind(',') + 1);
    const auto name =
        line.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(line, isNameCharacter) - line.begin()));
    const auto rest = line.substr(name.size());
    return rest.starts_with(": ") || rest == ":" || trim(rest).starts_with("| ") ? name : std::string_view();
}

std::optional<double> timeIn(std::string_view text) {
    text = text.substr(0, 200);
    for (auto dash = text.find('-', 4); dash != std::string_view::npos; dash = text.find('-', dash + 1))
        if (const auto time = dateAndTime(text.substr(dash - 4)))
            return time;
    for (auto open = text.find('['); open != std::string_view::npos; open = text.find('[', open + 1))
        if (hasShape(text.substr(open), "[0000000000.000"))
            return leadingDecimal(text.substr(open + 1));
    return std::nullopt;
}

} // namespace weft::logs
