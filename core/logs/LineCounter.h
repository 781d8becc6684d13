#pragma once

#include "logs/Repeats.h"
#include "logs/StartUp.h"

namespace weft::logs {

// Counts alike lines as one entry of a log's events or odd lines, in bounded memory.
class LineCounter {
public:
    explicit LineCounter(RunLog& log) : m_log(log) {}

    // Both return the entry's index.
    int addEvent(Event event, std::string_view message, const CurrentLine& line);
    int addOddLine(OddLines::Kind kind, std::string_view message, std::string_view why, const CurrentLine& line);

    // Calls `read`, which adds what `text` stands for, unless a text like it has been read in the same `state`.
    template <class Read>
    Reading count(std::string_view text, std::uint64_t state, int process, const CurrentLine& line, Read read) {
        const auto context =
            state << 56U ^ static_cast<std::uint64_t>(line.at.file) << 32U ^ static_cast<std::uint32_t>(process);
        if (const auto known = m_repeats.recall(text, context)) {
            repeat(*known, line);
            return *known;
        }
        const auto before = m_added;
        const Reading reading = read();
        if (m_added <= before + 1)
            m_repeats.learn(text, reading);
        return reading;
    }

private:
    void repeat(const Reading& reading, const CurrentLine& line);
    void merge(const Event& more, Event& into);

    RunLog& m_log;
    std::unordered_map<std::string, int> m_events;
    std::unordered_map<std::string, int> m_oddLines;
    std::map<EventKind, std::size_t> m_eventsBySign; // how many
    std::map<OddLines::Kind, std::size_t> m_oddLinesByKind;
    std::string m_key;
    Repeats m_repeats;
    std::uint64_t m_added = 0;
};

// Lines that every rank prints, and for which it does not matter who did.
bool isRoutine(EventKind sign);

} // namespace weft::logs
