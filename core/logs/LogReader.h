#pragma once

#include "logs/LineStream.h"
#include "logs/RunLog.h"
#include "logs/StartUp.h"
#include "logs/Wrapping.h"

#include <stop_token>
#include <unordered_map>

namespace weft::logs {

// Reads the output of a job, in one pass and in bounded memory.
class LogReader {
public:
    // A source that is not text adds nothing.
    Result<Ending> read(const Source& source, const std::stop_token& stop = {});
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

    void readWrapped(std::string_view wrapped, TestOutputReader& tests);
    // Returns whether it holds more than NCCL's messages.
    bool readLine(std::string_view line);
    Origin originOf(std::string_view lead, bool followsMessage);
    int processFor(std::string_view hostAndPid, std::string_view lead);
    void readInfo(std::string_view message, int process);
    void readOther(std::string_view line);
    bool endsTraceback(std::string_view line);
    void readTestRank(std::string_view line);
    void restartInNewFile(int& process);
    Process& processAt(int index) { return m_log.processes[static_cast<std::size_t>(index)]; }
    bool isOfEarlierFile(const Line& line) const { return line && line.at.file != m_line.at.file; }
    void record(Event event, std::string_view message);
    void merge(const Event& more, Event& into);

    RunLog m_log;
    Unwrapper m_unwrapper;
    CurrentLine m_line;
    std::size_t m_keptBytes = 0;
    Index<int> m_processes;
    Index<std::size_t> m_events;
    std::map<EventKind, std::size_t> m_eventsBySign; // how many
    std::string m_key;
    std::uint64_t m_testRun = 0;
    bool m_expectsLastError = false;
    Position m_traceback; // where the last one began
    Position m_ignoredException;
};

// Reads text that is in memory.
Result<RunLog> readLogText(std::string_view text, const std::string& name);

// Tells the runs in `log` apart, and gives each event its process, host, peer and run as far as the log shows them.
void attribute(RunLog& log);

} // namespace weft::logs
