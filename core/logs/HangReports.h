#pragma once

#include "logs/LineCounter.h"

#include <set>
#include <span>

namespace weft::logs {

// Reads the reports that name the ranks which others wait for: NCCL's RAS, and PyTorch's flight recorder and desync
// report. Each such rank becomes an event.
class HangReports {
public:
    explicit HangReports(LineCounter& counter) : m_counter(counter) {}

    // A line that belongs to a report holds one of these, or else a word of failure.
    static std::span<const std::string_view> traces();
    // Both return whether the line is part of a report, and needs no other reading.
    bool read(const CurrentLine& line);
    bool readHeading(const CurrentLine& line);
    void endFile();

private:
    struct Member {
        std::optional<int> rank; // in its communicator
        std::string node;
        std::string process;
        std::string gpu;
        Line line;
    };
    // Ranks of which RAS says the same.
    struct Group {
        std::string_view cause;
        std::string said;
        Line line;
        std::int64_t size = 1;
        std::int64_t operation = 0; // the last that they launched
        std::vector<Member> members;
    };

    bool readRas(const CurrentLine& line);
    bool readRasMember(const CurrentLine& line);
    bool readTorch(const CurrentLine& line);
    void openGroup(std::string_view state, std::int64_t size, const CurrentLine& line);
    void closeCounts();
    void closeReport();
    void addGroup(const Group& group);
    void addRanks(std::string_view list, std::string_view cause, const std::string& said, const CurrentLine& line);

    LineCounter& m_counter;
    int m_lastLine = 0; // of a report of RAS
    std::string m_communicator;
    std::string m_collective;
    std::vector<Group> m_counts; // of one collective in one communicator
    std::vector<Group> m_groups; // of the report being read
    std::size_t m_members = 0;   // in both
    Line m_flagged;              // says that something is wrong, ahead of the details
    // Ranks of a sound job differ for a moment, so only the last report counts, unless two in a row agree.
    std::vector<Group> m_unconfirmed;
    std::map<std::string, std::int64_t> m_lowest, m_lowestBefore; // by communicator and collective
    std::string m_missed;                                         // the collective, in the flight recorder's words
    std::set<std::string> m_lists;
};

} // namespace weft::logs
