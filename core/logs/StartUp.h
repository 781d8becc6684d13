#pragma once

#include "logs/RunLog.h"

namespace weft::logs {

constexpr std::size_t longestMessage = 2100;

// The line being read. Keeping it copies its text, so that is done only for a fact not yet known.
struct CurrentLine {
    Position at;
    std::string_view text;
    std::size_t* keptBytes = nullptr;
    bool mayBeCut = false;

    // About what it takes in memory, with the fields read from it.
    static std::size_t costOf(const Line& line) { return 128 + 2 * line.text.size(); }
    Line keep() const;
    void keepFirst(Line& line) const {
        if (!line)
            line = keep();
    }
};

// Takes from the text after "NCCL INFO" what it tells of the process's choices.
void readChoice(std::string_view message, const CurrentLine& line, Process& process);

void addRank(Process& process, int rank, int rankCount);

} // namespace weft::logs
