#include "logs/LogReader.h"

#include "base/Files.h"
#include "logs/Phrases.h"
#include "logs/Scanning.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::size_t markerLength = std::string_view("NCCL INFO ").size();
constexpr std::size_t longestLead = 300;
constexpr std::size_t longestMessage = 2100;
constexpr std::size_t largestTestReport = 32 * mebibyte;
constexpr std::size_t mostKeptBytes = 110 * mebibyte;
constexpr std::size_t mostDetailedEvents = 4096; // of one sign; then they are told apart by process alone
constexpr std::size_t mostEvents = 40'000;

// Where the next "NCCL INFO " or "NCCL WARN " begins.
std::size_t findMarker(std::string_view line, std::size_t from) {
    for (auto at = line.find('N', from); at != nowhere; at = line.find('N', at + 1))
        if (begins(line.substr(at), "NCCL INFO ") || begins(line.substr(at), "NCCL WARN "))
            return at;
    return nowhere;
}

// Where the run of characters that ends before `end` begins.
template <class Test> std::size_t startOfRun(std::string_view text, std::size_t end, Test belongs) {
    while (end > 0 && belongs(text[end - 1]))
        --end;
    return end;
}

// The "host:pid" of the last "host:pid:tid [device]" in `lead`.
std::string_view hostAndPidIn(std::string_view lead) {
    for (auto open = lead.rfind('['); open != nowhere && open > 5; open = lead.rfind('[', open - 1)) {
        const auto thread = startOfRun(lead, open - 1, isDecimal);
        if (lead[open - 1] != ' ' || thread == open - 1 || thread < 4 || lead[thread - 1] != ':')
            continue;
        const auto pid = startOfRun(lead, thread - 1, isDecimal);
        if (pid == thread - 1 || pid < 2 || lead[pid - 1] != ':')
            continue;
        auto host = startOfRun(lead, pid - 1, isNameCharacter);
        while (host < pid - 1 && !isLetter(lead[host]) && !isDecimal(lead[host]))
            ++host;
        if (host < pid - 1)
            return lead.substr(host, thread - 1 - host);
    }
    return {};
}

// Whether a host's name after `lead` cannot have other text stuck to its front.
bool endsInLauncherPrefix(std::string_view lead) {
    const auto end = startOfRun(lead, lead.size(), [](char c) { return c == ' '; });
    const char last = end == 0 ? ':' : lead[end - 1];
    return last == ':' || last == ']' || last == ')' || last == '|' || last == 'Z' || lead.ends_with("stdout F ");
}

bool showsProgress(std::string_view line) {
    const auto figure = after(line, "loss").substr(0, 5);
    return std::ranges::any_of(figure, isDecimal) || hasText(line, "# Avg bus bandwidth") ||
           hasText(after(line, "MLLOG {"), "\"eval_accuracy\"");
}

// "NCCL version 2.21.5+cuda12.4" on a line of its own, or at the end of PyTorch's exception.
bool showsVersion(std::string_view line) {
    const auto number = after(line, hasText(line, "RCCL version : ") ? "RCCL version : " : "CCL version ");
    return number.starts_with("2.") &&
           (hasText(line, "RCCL version") || hasText(upTo(number, " "), "+") || hasText(line, ", NCCL version"));
}

// "transport/net_ib.cc:282 -> 2", the stack of a failed call.
bool isFailureInVerbs(std::string_view message) {
    return begins(message, "transport/net_ib") && numberAfter(message, " -> ") == 2;
}

// "[host:pid:thread]", as UCX and SHARP begin their lines, or "host: Test NCCL failure".
std::string_view hostNamedIn(std::string_view line) {
    if (const auto end = line.find(": Test "); end != nowhere) {
        const auto start = startOfRun(line, end, isNameCharacter);
        return line.substr(start, end - start);
    }
    if (hasText(line, "exited on signal"))
        return wordAfter(line, " on node ");
    if (hasText(line, "srun: error: "))
        return upTo(after(line, "srun: error: "), ":");
    for (auto rest = after(line.substr(0, longestLead), "["); !rest.empty(); rest = after(rest, "[")) {
        const auto fields = split(upTo(rest, "]"), ':');
        if (fields.size() >= 3 && !fields[0].empty() && isLetter(fields[0].front()) &&
            std::ranges::all_of(fields[0], isNameCharacter) && parseNumber(trim(fields[1])))
            return fields[0];
    }
    return {};
}

// Without what launchers and loggers put in front.
std::string_view messageOf(std::string_view line) {
    if (const auto levelled = after(line, "UCX  "); !levelled.empty())
        return trim(after(levelled, " "));
    const auto label = labelOf(line);
    const bool isNumbered = parseNumber(label) || Address::parse(label);
    for (const auto* end : {">:", "]:"})
        if (const auto at = line.substr(0, 120).rfind(end); at != nowhere)
            line.remove_prefix(at + 2);
    return trim(isNumbered && labelOf(line) == label ? after(line, ":") : line);
}

// The first lines that a process prints.
bool opensRun(std::string_view message) {
    return begins(message, "NCCL_SOCKET_IFNAME") || (begins(message, "Bootstrap") && hasText(message, " Using"));
}

// Lines that every rank prints, and for which it does not matter who did.
bool isRoutine(EventKind sign) { return sign == EventKind::NoPlugin || sign == EventKind::Harmless; }

} // namespace

Result<Ending> LogReader::read(const Source& source, const std::stop_token& stop) {
    m_line = {{static_cast<int>(m_log.files.size())}, {}, &m_keptBytes};
    LogFile& file = m_log.files.emplace_back(LogFile{source.title()});
    TestOutputReader tests(file.name);
    std::string report;
    const auto onLine = [&](std::string_view line, int number) {
        if (file.isTestReport)
            report.append(number > m_line.at.number && number > 1 ? "\n" : "").append(line);
        m_line.at.number = number;
        if (!file.isTestReport)
            readWrapped(line, tests);
        return !stop.stop_requested() && report.size() <= largestTestReport;
    };
    auto ending = streamLines(source, onLine, [&](std::string_view head) { file.isTestReport = isTestReport(head); });
    if (!ending || ending == Ending::NotText) {
        m_log.files.pop_back();
        return ending;
    }
    if (report.size() > largestTestReport)
        return fail(fmt::format("is larger than the limit of {} MiB for a test's report", largestTestReport / mebibyte),
                    file.name);
    file.lines = m_line.at.number;
    file.isCutShort = ending == Ending::CutShort;
    auto runs = file.isTestReport ? readTestReport(report, file.name) : tests.finish();
    if (!runs)
        return fail(runs.error());
    std::ranges::move(*runs, std::back_inserter(m_log.testRuns));
    return ending;
}

void LogReader::readWrapped(std::string_view wrapped, TestOutputReader& tests) {
    std::string_view lines = m_unwrapper.unwrap(wrapped);
    for (bool isLast = false; !isLast;) {
        const auto line = lines.substr(0, lines.find('\n'));
        isLast = line.size() == lines.size();
        lines.remove_prefix(isLast ? 0 : line.size() + 1);
        if (readLine(line))
            tests.feed(line, m_line.at.number);
    }
}

RunLog LogReader::finish() && {
    attribute(m_log);
    return std::move(m_log);
}

// Ranks that write at once leave several messages on one line.
bool LogReader::readLine(std::string_view line) {
    if (line.ends_with(']') && line.ends_with("across cluster]")) {
        m_log.isDeduplicated = true;
        line = line.substr(0, line.rfind("[repeated"));
    }
    auto marker = findMarker(line, 0);
    std::size_t start = marker > longestLead ? marker - longestLead : 0;
    m_line.text = marker == nowhere ? line : line.substr(start, longestLead + longestMessage);
    Origin origin = marker == nowhere ? Origin() : originOf(line.substr(start, marker - start), false);
    if (!origin.isNccls) {
        readOther(line);
        return true;
    }
    const bool followsOtherText = !endsInLauncherPrefix(line.substr(0, start + origin.start));
    while (marker != nowhere) {
        const auto body = marker + markerLength;
        const auto next = findMarker(line, body);
        const Origin following = next == nowhere ? Origin() : originOf(line.substr(body, next - body), true);
        const auto end = next == nowhere ? line.size() : body + following.start;
        auto message = line.substr(body, std::min(end - body, longestMessage));
        message = message.substr(0, startOfRun(message, message.size(), [](char c) { return c == ' ' || c == '\t'; }));
        m_line.text = line.substr(start, body + message.size() - start);
        if (line[marker + 5] == 'W')
            record({.cause = &causeOfWarning(message, line.substr(start, marker - start)),
                    .isWarning = true,
                    .process = origin.process},
                   message);
        else
            readInfo(message, origin.process);
        start = std::max(end, next > longestLead ? next - longestLead : 0);
        marker = next;
        origin = following;
    }
    return followsOtherText;
}

LogReader::Origin LogReader::originOf(std::string_view lead, bool followsMessage) {
    const std::string_view whole = hostAndPidIn(lead);
    if (whole.empty()) {
        const auto bare = trim(lead);
        return {lead.size(), -1,
                bare.empty() || hasText("]):>", bare.substr(bare.size() - 1)) || isDecimal(bare.back())};
    }
    const auto start = static_cast<std::size_t>(whole.data() - lead.data());
    if (const auto known = m_processes.find(whole); known != m_processes.end())
        return {start, known->second, true};
    // Text that ended without a line feed sticks to the host's name.
    const bool mayBeStuck = followsMessage || !endsInLauncherPrefix(lead.substr(0, start));
    for (std::size_t cut = 1; whole[cut] != ':' && (mayBeStuck || !isLetter(whole[cut - 1])); ++cut)
        if (const auto known = m_processes.find(whole.substr(cut)); known != m_processes.end())
            return {start + cut, known->second, true};
    return {start, processFor(whole, lead), true};
}

int LogReader::processFor(std::string_view hostAndPid, std::string_view lead) {
    if (const auto known = m_processes.find(hostAndPid); known != m_processes.end())
        return known->second;
    if (m_keptBytes > mostKeptBytes) {
        m_log.overflowed = true;
        return -1;
    }
    m_keptBytes += 2 * sizeof(Process);
    m_log.processes.push_back({.host = std::string(upTo(hostAndPid, ":")),
                               .pid = std::string(after(hostAndPid, ":")),
                               .first = m_line.keep(),
                               .started = timeIn(lead)});
    return m_processes[std::string(hostAndPid)] = static_cast<int>(m_log.processes.size()) - 1;
}

// In containers every run has the same process ids.
void LogReader::restartInNewFile(int& process) {
    const Process& old = processAt(process);
    const std::string key = old.host + ":" + old.pid;
    m_processes.erase(key);
    process = processFor(key, m_line.text);
}

void LogReader::readInfo(std::string_view message, int process) {
    ++m_log.infoLines;
    const Cause* cause = causeOfInfo(message);
    auto sign = cause ? std::optional(cause->sign) : std::nullopt;
    if (begins(message, "Channel ") && message.size() > 10 && message[10] == ':')
        sign = EventKind::Invented;
    else if (begins(message, "NCCL version") || begins(message, "RCCL version"))
        sign = EventKind::Version;
    else if (begins(message, "comm ") && message.ends_with("Abort COMPLETE"))
        sign = EventKind::Abort;
    else if (isFailureInVerbs(message))
        sign = EventKind::SilentFailure;
    if (process < 0 && sign != EventKind::Invented)
        process = processFor(":", {});
    if (process >= 0 && opensRun(message) && isOfEarlierFile(processAt(process).bootstrapLine))
        restartInNewFile(process);
    if (sign)
        record({.sign = *sign,
                .cause = cause && cause->sign == sign ? cause : nullptr,
                .process = isRoutine(*sign) ? -1 : process},
               message);
    if (process < 0 || sign == EventKind::Invented)
        return;
    Process& owner = processAt(process);
    owner.showsInfo = true;
    if (m_keptBytes > mostKeptBytes)
        m_log.overflowed = true;
    else
        readChoice(message, m_line, owner);
}

void LogReader::readOther(std::string_view line) {
    // A test's JSON holds its whole environment, which must not end up among the lines that are shown.
    if (line.size() < 8 || begins(line, "{\""))
        return;
    const auto phrase = phraseOfOtherLine(line);
    const bool isLastError = std::exchange(m_expectsLastError, trim(line).ends_with("Last error:"));
    m_line.text = line.substr(0, longestMessage);
    const auto add = [&](EventKind sign, bool isEcho, const Cause* cause = nullptr) {
        record({.sign = sign,
                .cause = cause,
                .isWarning = isEcho || hasText(line, "UCX  "),
                .isEcho = isEcho,
                .host = std::string(hostNamedIn(line)),
                .label = std::string(labelOf(line)),
                .rank = numberAfter(m_line.text, "[rank")},
               messageOf(m_line.text));
    };
    if (phrase)
        add(phrase->cause->sign, phrase->isNccls, phrase->cause);
    else if (endsTraceback(m_line.text))
        add(EventKind::Exception, false);
    else if (isLastError && !m_expectsLastError && messageOf(line).size() > 12 && !hasText(line, "Exception raised"))
        add(EventKind::Warning, true, &causeOfWarning(messageOf(line)));
    if (const auto quoted = phrase && !phrase->isNccls ? upTo(after(line, "(may be unrelated) '"), "'") : "";
        !quoted.empty())
        record({.cause = &causeOfWarning(quoted), .isWarning = true, .isEcho = true}, quoted); // by XLA
    if (phrase && phrase->isNccls && hasText(line, "Test NCCL failure"))
        add(EventKind::Failure, false);
    else if (const auto last = phrase ? after(after(line, "Test NCCL failure"), " / ") : ""; last.size() > 12)
        record(
            {.cause = &causeOfWarning(last), .isWarning = true, .isEcho = true, .host = std::string(hostNamedIn(line))},
            last);
    if (showsVersion(line))
        add(EventKind::Version, false);
    if (hasText(line, "Rank ") && hasText(line, " Pid "))
        readTestRank(line);
    if (showsProgress(line)) {
        LogFile& file = m_log.files.back();
        file.firstProgress = file.firstProgress > 0 ? file.firstProgress : m_line.at.number;
        file.lastProgress = m_line.at.number;
    }
}

// With an exception of the program's own. One about NCCL or a peer only follows from something else.
bool LogReader::endsTraceback(std::string_view line) {
    constexpr int longestTraceback = 2000; // those of many ranks are interleaved
    // Python prints what goes wrong in cleaning up, and goes on.
    if (hasText(line, "Exception ignored"))
        m_ignoredException = m_line.at;
    else if (hasText(line, "Traceback (most recent call last)") &&
             !(m_ignoredException && m_ignoredException == Position{m_line.at.file, m_line.at.number - 1}))
        m_traceback = m_line.at;
    else if (m_traceback && line.ends_with("in _run_finalizers"))
        m_traceback = {};
    if (!m_traceback || m_traceback.file != m_line.at.file || m_line.at.number - m_traceback.number > longestTraceback)
        return false;
    const auto name = upTo(messageOf(line), " ");
    const std::string words = name.ends_with("Error:") || name.ends_with("Exception:") ? lower(line) : "";
    return !words.empty() && !hasText(words, "nccl") && !hasText(words, "gloo") && !hasText(words, "peer");
}

// "#  Rank  8 Group  0 Pid  19090 on     gpu02 device  0 [0x18] NVIDIA A100"
void LogReader::readTestRank(std::string_view line) {
    const auto rank = numberAfter(after(line, "#"), "Rank ");
    const auto pid = numberAfter(line, " Pid ");
    const auto host = wordAfter(after(line, " Pid "), " on ").substr(0, 255);
    if (!rank || !pid || host.empty())
        return;
    int index = processFor(fmt::format("{}:{}", host, *pid), line);
    if (index >= 0 && !processAt(index).gpu.empty() && isOfEarlierFile(processAt(index).first))
        restartInNewFile(index);
    if (index < 0)
        return;
    Process& process = processAt(index);
    m_testRun += *rank == 0 ? 1 : 0;
    if (process.gpu.empty())
        process.communicators.push_back(m_testRun);
    process.gpu = trim(after(after(line, " device "), "]")).substr(0, 80);
    addRank(process, *rank, 0);
}

void LogReader::record(Event event, std::string_view message) {
    readFields(event, message);
    event.time = event.lastTime = isRoutine(event.sign) ? std::nullopt : timeIn(m_line.text);
    std::size_t& ofThisSign = m_eventsBySign[event.sign];
    const bool hasRoom = m_log.events.size() < mostEvents;
    m_key.assign(1, static_cast<char>(event.sign));
    const auto addToKey = [this](int number) { m_key.append(fmt::format_int(number).c_str()).append("\n"); };
    addToKey(event.cause ? static_cast<int>(event.cause - allCauses().data()) : -1);
    const auto ofCause = m_key.size();
    addToKey(event.code.value_or(-1));
    const auto coarsest = m_key.size();
    for (const int number : {event.process, event.process < 0 ? m_line.at.file : 0, event.rank.value_or(-1)})
        addToKey(number);
    m_key.append(event.host).append(event.label).append(event.isEcho ? "\n" : "\t");
    const auto coarse = m_key.size();
    m_key.append(event.device).append("\n").append(event.peer).append("\n").append(event.detail);
    for (const auto& gid : {event.localGid, event.remoteGid})
        m_key += !gid ? '-' : gid->isZero() ? '0' : gid->isLinkLocal() ? 'l' : 'r';

    auto known = m_events.find(m_key);
    if (known == m_events.end() && (!hasRoom || ofThisSign >= mostDetailedEvents)) {
        m_key.resize(hasRoom ? coarse : m_log.events.size() < mostEvents + 1000 ? coarsest : ofCause);
        known = m_events.find(m_key);
    }
    if (known != m_events.end()) {
        merge(event, m_log.events[known->second]);
        return;
    }
    ++ofThisSign;
    m_events.emplace(m_key, m_log.events.size());
    event.line = {m_line.at, std::string(m_line.text.substr(0, 700))};
    event.message = message.substr(0, 400);
    event.last = m_line.at;
    m_log.events.push_back(std::move(event));
}

// When room is short, events merge that differ. What they do not share must not pass for common to all.
void LogReader::merge(const Event& more, Event& into) {
    ++into.count;
    into.last = m_line.at;
    into.lastTime = std::max(into.lastTime, more.time);
    m_log.overflowed |= more.process != into.process;
    for (const auto field : {&Event::peer, &Event::device})
        if (more.*field != into.*field)
            (into.*field).clear();
}

Result<RunLog> readLogText(std::string_view text, const std::string& name) {
    LogReader reader;
    return reader.read({name, std::make_shared<const std::string>(text)}).map([&](Ending) {
        return std::move(reader).finish();
    });
}

} // namespace weft::logs
