#include "logs/LogReader.h"

#include "base/Files.h"
#include "logs/Phrases.h"
#include "logs/Rejoiner.h"
#include "logs/Scanning.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::size_t markerLength = std::string_view("NCCL INFO ").size();
constexpr std::size_t longestLead = 300;
constexpr std::size_t largestTestReport = 32 * mebibyte;
constexpr std::size_t mostKeptBytes = 2047 * mebibyte;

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

// "transport/net_ib.cc:282 -> 2", the stack of a failed call.
bool isFailureInVerbs(std::string_view message) {
    return begins(message, "transport/net_ib") && numberAfter(message, " -> ") == 2;
}

// The first lines that a process prints.
bool opensRun(std::string_view message) {
    return begins(message, "NCCL_SOCKET_IFNAME") || (begins(message, "Bootstrap") && hasText(message, " Using"));
}

// Whether a message whose end is known has it. Otherwise it is cut, or the end of some wrapping sticks to it.
std::optional<bool> endsWell(std::string_view message) {
    if (begins(message, "Using network ")) {
        const auto name = after(message, "network ");
        return std::ranges::all_of(name, [](char c) { return isNameCharacter(c) || c == ' '; }) &&
               std::ranges::count(name, ' ') < 3 && !hasText(name, "  ");
    }
    if (begins(message, "Bootstrap") && hasText(message, " Using "))
        return message.ends_with('>') && isDecimal(message[message.size() - 2]);
    return std::nullopt;
}

// As UTF-16 or packed data among text. A run of zeros is only a hole, as where a file was truncated while in use.
bool isNotText(std::string_view line) {
    if (line.find('\0') == nowhere)
        return false;
    const auto isOdd = [](char c) {
        return static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\r' && c != '\x1b';
    };
    int odd = 0;
    for (std::size_t at = 1; at < line.size(); ++at)
        odd += isOdd(line[at]) && line[at] != line[at - 1] ? 1 : 0;
    return odd >= 4;
}

// A script's step may fail before the job's own begins. Where nothing else failed, the job did not end with it.
void setAsideEarlierSteps(RunLog& log) {
    std::vector<int> starts;
    for (const LogFile& file : log.files)
        starts.push_back(file.firstProgress);
    const auto startOf = [&](Position at) -> int& { return starts[static_cast<std::size_t>(at.file)]; };
    for (const Process& process : log.processes)
        startOf(process.first.at) = std::min(startOf(process.first.at), process.first.at.number);
    const auto isEarlierStep = [&](const Event& event) {
        return event.sign == EventKind::Failure && event.last.number < startOf(event.last) &&
               hasText(event.line.text, "srun: error: ") && hasText(event.line.text, ": Exited with exit code ");
    };
    const auto isOtherFailure = [&](const Event& event) {
        return (event.sign == EventKind::Failure || event.sign == EventKind::Timeout) && !isEarlierStep(event);
    };
    if (std::ranges::any_of(log.events, isOtherFailure))
        return;
    for (const Event& event : log.events)
        if (isEarlierStep(event))
            log.oddLines.push_back({.line = event.line,
                                    .last = event.last,
                                    .count = event.count,
                                    .message = event.message,
                                    .why = "nothing shows whether the job needed the step before it that ended with "});
    std::erase_if(log.events, isEarlierStep);
}

} // namespace

Result<Ending> LogReader::read(const Source& source, const std::stop_token& stop) {
    m_line = {{static_cast<int>(m_log.files.size())}, {}, &m_keptBytes};
    m_endings = {};
    const auto firstProcess = m_log.processes.size();
    LogFile& file = m_log.files.emplace_back(LogFile{source.title()});
    TestOutputReader tests(file.name);
    std::string report;
    std::optional<Rejoiner> rejoiner;
    const auto onHead = [&](std::string_view head) {
        file.isTestReport = isTestReport(head);
        rejoiner = Rejoiner::forText(head);
    };
    const auto onLine = [&](std::string_view line, int number, bool isEnded) {
        if (file.isTestReport)
            report.append(number > file.lines && number > 1 ? "\n" : "").append(line);
        else if (!rejoiner)
            readWrapped(line, number, isEnded, tests);
        else if (const auto whole = rejoiner->add(line, number))
            readWrapped(whole->text, whole->number, true, tests);
        file.lines = number;
        return !stop.stop_requested() && report.size() <= largestTestReport;
    };
    auto ending = streamLines(source, onLine, onHead);
    if (!ending || ending == Ending::NotText) {
        m_log.files.pop_back();
        return ending;
    }
    if (report.size() > largestTestReport)
        return fail(fmt::format("is larger than the limit of {} MiB for a test's report", largestTestReport / mebibyte),
                    file.name);
    if (rejoiner) {
        file.wrappedAt = rejoiner->width();
        const auto last = rejoiner->finish();
        readWrapped(last.text, last.number, false, tests);
    }
    m_others.endFile(m_line);
    distrustIfHalfRead(firstProcess);
    file.isCutShort = ending == Ending::CutShort;
    file.changesEncoding = ending == Ending::OtherEncoding;
    file.firstTestLineLost = tests.firstLineLost();
    auto runs = file.isTestReport ? readTestReport(report, file.name) : tests.finish();
    if (!runs)
        return fail(runs.error());
    std::ranges::move(*runs, std::back_inserter(m_log.testRuns));
    return ending;
}

// A few bad endings are torn lines. Where most are, no value in the file is what NCCL printed.
void LogReader::distrustIfHalfRead(std::size_t firstProcess) {
    if (m_endings.bad <= m_endings.good)
        return;
    m_log.files.back().halfRead = m_endings.firstBad;
    for (Process& process : std::span(m_log.processes).subspan(firstProcess))
        process = {.host = process.host, .pid = process.pid, .first = process.first, .isStray = true};
}

void LogReader::readWrapped(std::string_view wrapped, int number, bool isEnded, TestOutputReader& tests) {
    m_line.at.number = number;
    if (isNotText(wrapped)) {
        m_line.text = {};
        m_counter.addOddLine(OddLines::Kind::NotText, {}, {}, m_line);
    }
    std::string_view lines = m_unwrapper.unwrap(wrapped);
    const bool mayHaveSeveral = lines.begin() != wrapped.begin();
    for (bool isLast = false; !isLast;) {
        const auto line = mayHaveSeveral ? lines.substr(0, lines.find('\n')) : lines;
        isLast = line.size() == lines.size();
        lines.remove_prefix(isLast ? 0 : line.size() + 1);
        if (!line.empty() && readLine(line, isEnded || !isLast))
            tests.feed(line, number);
    }
}

RunLog LogReader::finish() && {
    for (const Event& event : m_log.events)
        if (event.sign == EventKind::NetworkMissing && event.process >= 0 && !processAt(event.process).showsInfo)
            processAt(event.process).network.clear(); // TCP was forbidden
    setAsideEarlierSteps(m_log);
    attribute(m_log);
    return std::move(m_log);
}

// Ranks that write at once leave several messages on one line.
bool LogReader::readLine(std::string_view line, bool isEnded) {
    if (line.ends_with(']') && line.ends_with("across cluster]")) {
        m_log.isDeduplicated = true;
        line = line.substr(0, line.rfind("[repeated"));
    }
    auto marker = findMarker(line, 0);
    std::size_t start = marker > longestLead ? marker - longestLead : 0;
    m_line.text = marker == nowhere ? line : line.substr(start, longestLead + longestMessage);
    m_line.mayBeCut = false;
    Origin origin = marker == nowhere ? Origin() : originOf(line.substr(start, marker - start), false);
    if (!origin.isNccls) {
        readOther(line);
        return true;
    }
    const auto front = line.substr(0, start + origin.start);
    const bool followsOtherText = !endsInLauncherPrefix(front);
    if (followsOtherText || front.size() > longestLead / 3)
        readOther(front);
    while (marker != nowhere) {
        const auto body = marker + markerLength;
        const auto next = findMarker(line, body);
        const Origin following = next == nowhere ? Origin() : originOf(line.substr(body, next - body), true);
        const auto end = next == nowhere ? line.size() : body + following.start;
        auto message = line.substr(body, std::min(end - body, longestMessage));
        message = message.substr(0, startOfRun(message, message.size(), [](char c) { return c == ' ' || c == '\t'; }));
        m_line.text = line.substr(start, body + message.size() - start);
        m_line.mayBeCut = next != nowhere || !isEnded;
        if (line[marker + 5] == 'W')
            readWarning(message, origin.process);
        else if (line[marker + 5] == 'A')
            readNotice(message, origin.process);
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
    if (m_log.processes.size() >= mostProcesses || m_keptBytes > mostKeptBytes) {
        m_log.passLimit(m_line.at);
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

void LogReader::readWarning(std::string_view message, int process) {
    const auto lead = m_line.text.substr(0, m_line.text.size() - message.size());
    m_counter.count(m_line.text, 0, process, m_line, [&] {
        const Event event{.cause = &causeOfWarning(message, lead), .isWarning = true, .process = process};
        return Reading{m_counter.addEvent(event, message, m_line)};
    });
}

// ATTN has messages that older releases print as INFO, and others that they print as WARN.
void LogReader::readNotice(std::string_view message, int process) {
    const Cause* cause = causeOfInfo(message);
    if (!cause)
        return readWarning(message, process);
    m_counter.count(message, 1, process, m_line,
                    [&] { return Reading{m_counter.addEvent({.cause = cause, .process = process}, message, m_line)}; });
    // Only TCP comes after the IB network, and without INFO no other line tells.
    if (process >= 0 && cause->sign == EventKind::NoDevice && !processAt(process).showsInfo) {
        processAt(process).network = "Socket";
        m_line.keepFirst(processAt(process).networkLine);
    }
}

void LogReader::readInfo(std::string_view message, int process) {
    ++m_log.infoLines;
    const Cause* cause = causeOfInfo(message);
    auto sign = cause ? std::optional(cause->sign) : std::nullopt;
    if (begins(message, "Channel ") && message.size() > 10 && message[10] == ':')
        sign = EventKind::Invented;
    else if (begins(message, "NCCL version") || begins(message, "RCCL version"))
        sign = m_line.mayBeCut && !hasText(message, "+") ? std::nullopt : std::optional(EventKind::Version);
    else if (begins(message, "comm ") && message.ends_with("Abort COMPLETE"))
        sign = EventKind::Abort;
    else if (isFailureInVerbs(message))
        sign = EventKind::SilentFailure;
    if (process < 0 && message.ends_with("Init COMPLETE"))
        ++m_log.tornCompletions;
    if (process < 0 && sign != EventKind::Invented)
        process = processFor(":", {});
    if (process >= 0 && opensRun(message) && isOfEarlierFile(processAt(process).bootstrapLine))
        restartInNewFile(process);
    if (const int of = !sign || isRoutine(*sign) ? -1 : process; sign)
        m_counter.count(message, 1, of, m_line, [&] {
            const Event event{.sign = *sign, .cause = cause && cause->sign == sign ? cause : nullptr, .process = of};
            return Reading{m_counter.addEvent(event, message, m_line)};
        });
    else
        m_others.readWithinInfo(message, m_line);
    if (process >= 0 && sign != EventKind::Invented)
        readChoiceOf(processAt(process), message);
}

void LogReader::readChoiceOf(Process& process, std::string_view message) {
    process.showsInfo = true;
    if (const auto isGood = endsWell(message); isGood == true) {
        ++m_endings.good;
    } else if (isGood == false) {
        // A line that the next message cuts off says nothing of a wrapping, unless an escaped line feed is between.
        if ((!m_line.mayBeCut || hasText(message, "\\n") || hasText(message, "<br")) && m_endings.bad++ == 0)
            m_endings.firstBad = m_line.keep();
        return;
    }
    if (m_keptBytes > mostKeptBytes)
        return m_log.passLimit(m_line.at);
    readChoice(message, m_line, process);
    if (process.milestone == m_line.at)
        m_log.files.back().lastMilestone = m_line.at.number;
}

void LogReader::readOther(std::string_view line) {
    if (m_others.read(line, m_line))
        readTestRank(line);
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

Result<RunLog> readLogText(std::string_view text, const std::string& name) {
    LogReader reader;
    return reader.read({name, std::make_shared<const std::string>(text)}).map([&](Ending) {
        return std::move(reader).finish();
    });
}

} // namespace weft::logs
