#include "logs/LineCounter.h"

#include "logs/Phrases.h"
#include "logs/Scanning.h"
#include "logs/Wrapping.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

constexpr std::size_t mostDetailedEvents = 4096; // of one sign; then they are told apart by process alone
constexpr std::size_t mostEvents = 6 * mostProcesses;
constexpr std::size_t mostOddWordings = 200; // of one kind; the rest are counted together
constexpr std::size_t longestKeptLine = 700;
constexpr std::size_t longestKeptMessage = 400;

// Without the words that hold a digit, which name a rank, a host, a time or an address.
void appendWording(std::string& key, std::string_view message) {
    const auto limit = key.size() + 80;
    for (std::size_t end = 0; end < message.size() && key.size() < limit; ++end) {
        const auto start = end;
        bool hasDigit = false;
        for (; end < message.size() && isNameCharacter(message[end]); ++end)
            hasDigit |= isDecimal(message[end]);
        if (!hasDigit)
            key.append(message.substr(start, end - start));
    }
}

} // namespace

bool isRoutine(EventKind sign) { return sign == EventKind::NoPlugin || sign == EventKind::Harmless; }

int LineCounter::addEvent(Event event, std::string_view message, const CurrentLine& line) {
    ++m_added;
    readFields(event, message);
    std::size_t& ofThisSign = m_eventsBySign[event.sign];
    const bool hasRoom = m_log.events.size() < mostEvents;
    m_key.assign(1, static_cast<char>(event.sign));
    const auto addToKey = [this](int number) { m_key.append(fmt::format_int(number).c_str()).append("\n"); };
    addToKey(event.cause ? static_cast<int>(event.cause - allCauses().data()) : -1);
    const auto ofCause = m_key.size();
    addToKey(event.code.value_or(-1));
    const auto coarsest = m_key.size();
    for (const int number : {event.process, event.process < 0 ? line.at.file : 0, event.rank.value_or(-1)})
        addToKey(number);
    m_key.append(event.host).append(event.label).append(event.isEcho ? "\n" : "\t");
    const auto coarse = m_key.size();
    m_key.append(event.device).append("\n").append(event.peer).append("\n").append(event.detail);
    for (const auto& gid : {event.localGid, event.remoteGid})
        m_key += !gid ? '-' : gid->isZero() ? '0' : gid->isLinkLocal() ? 'l' : 'r';

    auto known = m_events.find(m_key);
    if (known == m_events.end() && (!hasRoom || ofThisSign >= mostDetailedEvents)) {
        m_key.resize(hasRoom ? coarse : m_log.events.size() < mostEvents + 1000 ? coarsest : ofCause);
        known = m_events.find(m_key);
    }
    if (known != m_events.end()) {
        merge(event, m_log.events[static_cast<std::size_t>(known->second)]);
        repeat({.event = known->second}, line);
        return known->second;
    }
    ++ofThisSign;
    event.time = event.lastTime = isRoutine(event.sign) ? std::nullopt : timeIn(line.text);
    event.line = {line.at, std::string(line.text.substr(0, longestKeptLine))};
    event.message = message.substr(0, longestKeptMessage);
    event.last = line.at;
    m_log.events.push_back(std::move(event));
    return m_events[m_key] = static_cast<int>(m_log.events.size()) - 1;
}

// When room is short, events merge that differ. What they do not share must not pass for common to all.
void LineCounter::merge(const Event& more, Event& into) {
    if (more.process != into.process)
        m_log.passLimit(into.last);
    for (const auto field : {&Event::peer, &Event::device})
        if (more.*field != into.*field)
            (into.*field).clear();
}

int LineCounter::addOddLine(OddLines::Kind kind, std::string_view message, std::string_view why,
                            const CurrentLine& line) {
    ++m_added;
    m_key.assign(1, static_cast<char>(kind)).append(why);
    // Whether the job went on after a line is told file by file.
    if (kind == OddLines::Kind::Minor || kind == OddLines::Kind::NotText)
        m_key.append(fmt::format_int(line.at.file).c_str());
    const auto coarse = m_key.size();
    if (why.empty())
        appendWording(m_key, message);
    if (!m_oddLines.contains(m_key) && m_oddLinesByKind[kind] >= mostOddWordings)
        m_key.resize(coarse);
    const auto [entry, isNew] = m_oddLines.try_emplace(m_key, static_cast<int>(m_log.oddLines.size()));
    if (isNew) {
        ++m_oddLinesByKind[kind];
        m_log.oddLines.push_back({.kind = kind,
                                  .line = {line.at, std::string(line.text.substr(0, longestKeptLine))},
                                  .message = std::string(message.substr(0, longestKeptMessage)),
                                  .why = why});
    }
    repeat({.oddLine = entry->second}, line);
    return entry->second;
}

void LineCounter::repeat(const Reading& reading, const CurrentLine& line) {
    if (reading.event >= 0) {
        Event& event = m_log.events[static_cast<std::size_t>(reading.event)];
        ++event.count;
        event.last = line.at;
        if (event.time)
            event.lastTime = std::max(event.lastTime, timeIn(line.text));
    }
    if (reading.oddLine >= 0) {
        OddLines& lines = m_log.oddLines[static_cast<std::size_t>(reading.oddLine)];
        ++lines.count;
        lines.last = line.at;
    }
}

} // namespace weft::logs
