#pragma once

#include "logs/LineCounter.h"

#include <set>

namespace weft::logs {

// Reads what PyTorch's flight recorder and desync report say of ranks. Each rank that they name becomes an event.
class TorchReports {
public:
    explicit TorchReports(LineCounter& counter) : m_counter(counter) {}

    // Returns whether it is part of a report. `text` is the whole line, since a list of ranks can be very long.
    bool read(std::string_view text, const CurrentLine& line);
    void endFile();

private:
    using Ranks = std::vector<int>;
    struct Unfinished {
        Ranks ranks;
        std::string collective;
        Line line;
        bool othersAreElsewhere = false;
    };

    bool readRecorder(std::string_view text, const CurrentLine& line);
    void readCulprits(std::string_view text, const CurrentLine& line);
    bool readDesync(std::string_view text, const CurrentLine& line);
    void closeUnfinished();
    void addRanks(const Ranks& ranks, std::string_view cause, const std::string& said, const CurrentLine& line);

    LineCounter& m_counter;
    std::string m_missed; // the collective, in the flight recorder's words
    Ranks m_expected;     // in it
    Unfinished m_unfinished;
    std::set<std::string> m_lists;
};

} // namespace weft::logs
