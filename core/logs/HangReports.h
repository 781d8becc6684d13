#pragma once

#include "logs/TorchReports.h"

#include <span>

namespace weft::logs {

// Reads the reports that name the ranks which others wait for: NCCL's RAS, and PyTorch's flight recorder and desync
// report. Each such rank becomes an event.
class HangReports {
public:
    explicit HangReports(LineCounter& counter) : m_counter(counter), m_torch(counter) {}

    // A line that belongs to a report holds one of these, or else a word of failure.
    static std::span<const std::string_view> traces();
    // Inside RAS's JSON, whose lines have no trace.
    bool wantsEveryLine() const { return m_json.has_value(); }
    // Both return whether the line is part of a report, and needs no other reading. `whole` is its text, uncut.
    bool read(std::string_view whole, const CurrentLine& line);
    bool readHeading(const CurrentLine& line);
    void endFile();

private:
    static constexpr std::size_t mostNamed = 1024; // groups, or ranks, of one report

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
    // What has been read of one communicator, or one event, in JSON.
    struct JsonPart {
        Member rank;
        int started = 0; // ranks
        Group starting;
        std::map<std::string, std::map<std::int64_t, Group>> counts; // by collective and operation
    };

    bool readRasJson(const CurrentLine& line);
    void readJsonOfRank(std::string_view key, std::string_view value);
    void addJsonRank(std::string_view cause, const std::string& said = {});
    void closeJsonPart();
    bool readRas(const CurrentLine& line);
    bool readRasMember(const CurrentLine& line);
    void readMissingRanks(std::string_view list, const CurrentLine& line);
    void openGroup(std::string_view state, std::int64_t size, const CurrentLine& line);
    void closeCounts();
    void closeReport();
    void addGroup(const Group& group);

    LineCounter& m_counter;
    TorchReports m_torch;
    std::optional<JsonPart> m_json;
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
};

} // namespace weft::logs
