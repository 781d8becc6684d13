#pragma once

#include "logs/HangReports.h"

namespace weft::logs {

struct Phrase;

// Reads what programs other than NCCL print.
class OtherLines {
public:
    OtherLines(RunLog& log, LineCounter& counter) : m_log(log), m_counter(counter) {}

    // Returns whether the line may be one of a test's list of ranks.
    bool read(std::string_view line, CurrentLine& current);
    // A message after "NCCL INFO" that has no phrase. Another program's last words may be stuck to it.
    void readWithinInfo(std::string_view message, const CurrentLine& current);
    void endFile(const CurrentLine& current);

private:
    Reading judge(std::string_view line, unsigned traces, bool isLastError, const CurrentLine& current);
    void readProgress(std::string_view line, unsigned traces, const CurrentLine& current);
    int addPhrase(const Phrase& phrase, std::string_view line, const CurrentLine& current);
    int add(Event event, std::string_view message, const CurrentLine& current);
    int addHarmless(std::string_view why, const CurrentLine& current);
    void follow(TracebackStep step, const CurrentLine& current);
    void closeOldTracebacks(const CurrentLine& current, int age);

    RunLog& m_log;
    LineCounter& m_counter;
    HangReports m_reports{m_counter};
    bool m_expectsLastError = false;
    // Python's tracebacks.
    int m_open = 0;      // have begun, and not reached their exception
    int m_ignored = 0;   // likewise, of exceptions that Python only reports
    int m_announced = 0; // as such, and have not begun
    int m_lastTraceback = 0;
    Line m_unended; // began one, and no exception has come since
};

} // namespace weft::logs
