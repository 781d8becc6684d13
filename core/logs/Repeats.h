#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace weft::logs {

// What a line does to Python's tracebacks.
enum class TracebackStep : std::uint8_t { None, Begins, Ends, IgnoresNext, BeginsIgnored, IsCleanUp };

// All that came of reading a line.
struct Reading {
    int event = -1;   // index into RunLog::events
    int oddLine = -1; // index into RunLog::oddLines
    TracebackStep step = TracebackStep::None;
    bool operator==(const Reading&) const = default;
};

// Spares a flood of alike lines the tables. Once two lines that differ in a number, such as a time, have been read
// alike, that number is ignored in lines of their shape.
class Repeats {
public:
    // `context` stands for whatever else the reading depends on.
    std::optional<Reading> recall(std::string_view line, std::uint64_t context);
    // For the line that recall() last failed on.
    void learn(std::string_view line, const Reading& reading);

private:
    std::uint64_t gistOf(std::string_view line, const std::string& mask) const;

    std::unordered_map<std::uint64_t, std::string> m_masks;   // by shape: 0 for each byte that is ignored
    std::unordered_map<std::uint64_t, std::string> m_samples; // by shape and reading
    std::unordered_map<std::uint64_t, Reading> m_readings;    // by gist
    std::uint64_t m_shape = 0;
    std::uint64_t m_context = 0;
};

} // namespace weft::logs
