#pragma once

#include "logs/LineStream.h"
#include "logs/OtherLines.h"
#include "logs/Wrapping.h"

#include <stop_token>
#include <unordered_map>

namespace weft::logs {

// Reads the output of a job, in one pass and in bounded memory.
class LogReader {
public:
    // A source that is not text adds nothing.
    Result<Ending> read(const Source& source, const std::stop_token& stop = {});
    void skip(SkippedFile file) { m_log.skipped.push_back(std::move(file)); }
    RunLog finish() &&;

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    template <class T> using Index = std::unordered_map<std::string, T, Hash, std::equal_to<>>;
    struct Origin {
        std::size_t start = 0; // of the host's name
        int process = -1;
        bool isNccls = false; // otherwise the line merely mentions "NCCL WARN"
    };

    // Of the messages in one file whose end is known.
    struct Endings {
        std::size_t good = 0;
        std::size_t bad = 0;
        Line firstBad;
    };

    void distrustIfHalfRead(std::size_t firstProcess);
    void readWrapped(std::string_view wrapped, int number, bool isEnded, TestOutputReader& tests);
    // Returns whether it holds more than NCCL's messages.
    bool readLine(std::string_view line, bool isEnded);
    Origin originOf(std::string_view lead, bool followsMessage);
    int processFor(std::string_view hostAndPid, std::string_view lead);
    void readWarning(std::string_view message, int process);
    void readNotice(std::string_view message, int process);
    void readInfo(std::string_view message, int process);
    void readChoiceOf(Process& process, std::string_view message);
    void readOther(std::string_view line);
    void readTestRank(std::string_view line);
    void restartInNewFile(int& process);
    Process& processAt(int index) { return m_log.processes[static_cast<std::size_t>(index)]; }
    bool isOfEarlierFile(const Line& line) const { return line && line.at.file != m_line.at.file; }

    RunLog m_log;
    LineCounter m_counter{m_log};
    OtherLines m_others{m_log, m_counter};
    Unwrapper m_unwrapper;
    CurrentLine m_line;
    Endings m_endings;
    std::size_t m_keptBytes = 0;
    Index<int> m_processes;
    std::uint64_t m_testRun = 0;
};

// Reads text that is in memory.
Result<RunLog> readLogText(std::string_view text, const std::string& name);

// Tells the runs in `log` apart, and gives each event its process, host, peer and run as far as the log shows them.
void attribute(RunLog& log);

} // namespace weft::logs
