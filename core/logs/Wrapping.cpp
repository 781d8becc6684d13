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

bool hasShape(std::string_view text, std::string_view shape) {
    const auto fits = [](char c, char wanted) { return wanted == '0' ? isDecimal(c) : wanted == '?' || c == wanted; };
    return std::ranges::equal(text.substr(0, shape.size()), shape, fits);
}

std::optional<double> dateAndTime(std::string_view text) {
    if (!hasShape(text, "0000-00-00?00:00:00"))
        return std::nullopt;
    const auto field = [text](std::size_t at) { return leadingNumber(text.substr(at, at == 0 ? 4 : 2)).value_or(0); };
    const auto date = std::chrono::year(field(0)) / field(5) / field(8);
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
    if ((body.ends_with('}') || body.ends_with('"')) && openRecord(body))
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

// A whole record, as Docker and journald write them, or one member of an indented export.
bool Unwrapper::openRecord(std::string_view line) {
    const bool isWhole = line.ends_with('}');
    const auto start = isWhole ? line.find('{') : line.find_first_not_of(" \t");
    if (start == std::string_view::npos || !trim(line.substr(start + (isWhole ? 1 : 0))).starts_with('"'))
        return false;
    std::string& text = m_parser->record;
    text.assign(isWhole ? "" : "{").append(line.substr(start)).append(isWhole ? "" : "}");
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    simdjson::dom::element record;
    if (m_parser->dom.parse(text).get(record) != simdjson::SUCCESS)
        return false;
    const auto message = firstString(record, {"log", "message", "textPayload", "MESSAGE", "msg", "line"});
    if (!message)
        return false;
    m_opened = std::string(isWhole ? line.substr(0, start) : "");
    if (const auto time = firstString(record, {"time", "timestamp", "@timestamp"}))
        m_opened.append(*time).append(" ");
    m_opened.append(message->substr(0, message->find_last_not_of("\r\n") + 1));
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
    for (auto at = text.find_first_of("12"); at != std::string_view::npos; at = text.find_first_of("12", at + 1)) {
        if (const auto time = dateAndTime(text.substr(at)))
            return time;
        if (at > 0 && hasShape(text.substr(at - 1), "[0000000000.000"))
            return leadingDecimal(text.substr(at));
    }
    return std::nullopt;
}

} // namespace weft::logs
