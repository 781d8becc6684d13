#include "rules/runs/LogInputs.h"

#include "logs/Causes.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

using Fate = Input::Fate;

std::string quotedFront(std::string_view message) {
    constexpr std::size_t longestQuoted = 160;
    return quote(std::string(message.substr(0, longestQuoted)) + (message.size() > longestQuoted ? "..." : ""));
}

std::string linesThatLookBad(std::int64_t count) {
    return count == 1 ? "a line that looks like a failure" : fmt::format("{} lines that look like a failure", count);
}

void addFiles(LogContext& book) {
    const auto add = [&](Span where, const char* what, std::string reason) {
        book.inputs.push_back({Fate::NotUnderstood, std::move(where), what, std::move(reason)});
    };
    const RunLog& log = book.log;
    for (const LogFile& file : log.files) {
        if (file.isCutShort)
            add({file.name, file.lines, 1}, "the rest of the file", "the gzip data is damaged or cut short");
        if (file.changesEncoding)
            add({file.name, file.lines, 1}, "the rest of the file",
                "it begins as UTF-16, and goes on in another encoding");
        if (file.halfRead)
            add(placeOf(file.halfRead, log), "what the ranks chose",
                "NCCL's lines are in a wrapping that Weft does not know; give them as plain text");
        if (file.firstTestLineLost > 0)
            add({file.name, file.firstTestLineLost, 1}, "further results of tests",
                fmt::format("Weft reads {} tables and {} rows of one file", mostTestRuns, mostTestEntries));
        if (file.wrappedAt > 0)
            book.assumptions.push_back(fmt::format("the lines of {} were broken at {} columns, and are read as joined",
                                                   printable(file.name), file.wrappedAt));
    }
    if (log.pastLimit)
        add(placeOf({log.pastLimit}, log), "further ranks",
            fmt::format("Weft compares {} processes, as far as their lines fit in 2 GiB, and this log has more",
                        mostProcesses));
    for (const TestRun& run : log.testRuns)
        if (run.isFinished && run.rows.empty())
            add({run.file, run.line, 1}, "a test's rows",
                "the test came to its end, and none of its rows could be read");
}

void addSkippedFiles(LogContext& book) {
    Names others;
    for (const SkippedFile& file : book.log.skipped) {
        book.inputs.push_back({file.mayHoldOutput ? Fate::NotUnderstood : Fate::Harmless,
                               {file.name},
                               "the file " + file.name,
                               "it is " + std::string(file.why)});
        if (!file.mayHoldOutput)
            others.emplace_back(baseName(file.name));
    }
    if (!others.empty())
        book.assumptions.push_back("no output is in the files that were not read: " + quotedList(others));
}

bool wentOnAfter(Position at, const RunLog& log, bool isAnyAtWork) {
    const LogFile& file = log.files[static_cast<std::size_t>(at.file)];
    // Standard error in a file of its own shows no work.
    return std::max(file.lastProgress, file.lastMilestone) > at.number ||
           (file.lastProgress == 0 && file.lastMilestone == 0 && isAnyAtWork);
}

void addOddLines(LogContext& book, bool hasError, std::multimap<Position, Input>& inputs) {
    const RunLog& log = book.log;
    const bool isAnyAtWork = std::ranges::any_of(log.files, [](const LogFile& file) { return file.lastProgress > 0; });
    std::optional<std::multimap<Position, Input>::iterator> minor;
    for (const OddLines& lines : log.oddLines) {
        if (lines.kind == OddLines::Kind::Detail && hasError)
            continue;
        const std::string reason(lines.why.empty() ? "Weft does not know " : lines.why);
        Input input{Fate::NotUnderstood, placeOf(lines.line, log), linesThatLookBad(lines.count),
                    reason + quotedFront(lines.message), lines.count};
        const bool isPassing = lines.kind == OddLines::Kind::Minor && wentOnAfter(lines.last, log, isAnyAtWork);
        const bool isGathered = isPassing && lines.why.empty();
        if (isGathered && minor) {
            (*minor)->second.count += lines.count;
            continue;
        }
        if (lines.kind == OddLines::Kind::NotText) {
            input.what =
                lines.count == 1 ? "a line that is not text" : fmt::format("{} lines that are not text", lines.count);
            input.reason = "this part is packed, or in another encoding than the start of the file";
        } else if (isPassing || lines.kind == OddLines::Kind::Harmless) {
            input.fate = Fate::Harmless;
            input.what = lines.message;
            input.reason = isGathered  ? "it tells of something missing or refused, and the job went on after it"
                           : isPassing ? "the job recovered after it"
                                       : lines.why;
        }
        const auto added = inputs.emplace(lines.line.at, std::move(input));
        minor = isGathered ? added : minor;
    }
}

// That a job went on shows neither that an unknown warning is harmless, nor that every rank outlived an exception.
void addUnsettledEvents(LogContext& book, bool hasError, std::multimap<Position, Input>& inputs) {
    std::map<std::pair<const Cause*, std::string_view>, Input*> kinds;
    for (const Event& event : book.log.events) {
        const bool isUnknown = event.sign == EventKind::Warning;
        const bool mayEndRank = event.sign == EventKind::Exception || event.sign == EventKind::Cuda ||
                                (event.sign == EventKind::Xid && event.cause->usual.weight < Weight::Slows) ||
                                (event.cause && event.cause->name == "library-error");
        if (!isUnknown && (!mayEndRank || hasError))
            continue;
        Input*& input = kinds[{event.cause, event.detail}];
        const std::string reason = isUnknown ? "Weft does not know " : "nothing shows that its rank outlived ";
        if (!input)
            input = &inputs
                         .emplace(event.line.at, Input{Fate::NotUnderstood, placeOf(event.line, book.log), "",
                                                       reason + quotedFront(event.message), 0})
                         ->second;
        input->count += event.count;
        input->what = linesThatLookBad(input->count);
    }
}

void addNormalEvents(LogContext& book, std::multimap<Position, Input>& inputs) {
    Events all;
    for (const Event& event : book.log.events)
        all.push_back(&event);
    for (const auto& [cause, events] : byCause(all)) {
        // Where a rule had use for some, the rest are no more normal than those.
        const auto matters = [&](const Event* event) { return book.explained.contains(event); };
        if (cause->normal.empty() || std::ranges::any_of(events, matters))
            continue;
        const Event& first = *events.front();
        Input lines{Fate::Harmless, placeOf(first.line, book.log), first.message, cause->normal, 0};
        for (const Event* event : events)
            lines.count += event->count;
        inputs.emplace(first.line.at, std::move(lines));
    }
}

} // namespace

void accountForInputs(LogContext& book, const std::vector<LogFinding>& logFindings) {
    const auto has = [&](Severity severity) {
        return std::ranges::any_of(logFindings,
                                   [=](const LogFinding& one) { return one.finding.severity == severity; });
    };
    addFiles(book);
    addSkippedFiles(book);
    std::multimap<Position, Input> lines;
    addOddLines(book, has(Severity::Error), lines);
    addUnsettledEvents(book, has(Severity::Error), lines);
    addNormalEvents(book, lines);
    for (auto& [at, input] : lines)
        book.inputs.push_back(std::move(input));
    const auto hasRows = [](const TestRun& run) { return !run.rows.empty(); };
    if (book.log.infoLines == 0 && !has(Severity::Error) && !has(Severity::Warning) &&
        std::ranges::none_of(book.log.testRuns, hasRows))
        book.inputs.push_back({Fate::NotUnderstood, {}, std::string(wholeRun), "there are no `NCCL INFO` lines"});
}

} // namespace weft::logs
