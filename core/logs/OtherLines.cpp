#include "logs/OtherLines.h"

#include "logs/FailureLines.h"
#include "logs/Phrases.h"
#include "logs/Scanning.h"
#include "logs/Sieve.h"
#include "logs/UcxLines.h"
#include "logs/Wrapping.h"

#include <array>

namespace weft::logs {
namespace {

constexpr int longestTraceback = 2000; // in lines; those of many ranks are interleaved
constexpr int farthestIgnored = 50;    // from "Exception ignored" to its traceback

// What a line may be, by a text in it.
enum Trace : std::uint16_t {
    OfPhrase = 1,
    OfFailure = 2,
    OfLoss = 4,
    OfWork = 8,
    OfVersion = 16,
    OfTestRank = 32,
    OfCompletion = 64,
    OfReport = 128,
    OfSource = 256,
};

// Each shows the application at work. A loss does when a figure follows it.
constexpr std::string_view signsOfWork[] = {"# Avg bus bandwidth",      "\"key\": \"eval_accuracy\"",
                                            "\"key\": \"block_stop\"",  "Avg generation throughput",
                                            "gen throughput (token/s)", "Application startup complete"};
constexpr std::string_view waysToNameLoss[] = {"loss:", "loss ", "loss=", "loss\"", "loss'", "loss_",
                                               "loss/", "losse", "loss[", "loss(",  "loss\t"};
// Of glog's prefix, whose level is a single letter.
constexpr std::string_view placesInSource[] = {".cc:1", ".cc:2", ".cc:3", ".cc:4", ".cc:5",
                                               ".cc:6", ".cc:7", ".cc:8", ".cc:9"};

const Sieve& sieve() {
    static const Sieve all = [] {
        Sieve texts;
        for (const Cause& cause : allCauses())
            for (const Names* phrases : {&cause.phrases.anywhere, &cause.phrases.other})
                for (const std::string& phrase : *phrases)
                    texts.add(std::ranges::max(split(phrase, '*'), {}, &std::string_view::size), OfPhrase);
        for (const auto word : failureWords())
            texts.add(word, OfFailure);
        for (const auto sign : signsOfWork)
            texts.add(sign, OfWork);
        for (const auto name : waysToNameLoss)
            texts.add(name, OfLoss);
        for (const auto trace : HangReports::traces())
            texts.add(trace, OfReport);
        for (const auto place : placesInSource)
            texts.add(place, OfSource);
        texts.add("CCL version", OfVersion);
        texts.add(" Pid ", OfTestRank);
        texts.add("COMPLETE", OfCompletion);
        return texts;
    }();
    return all;
}

bool showsLoss(std::string_view line) {
    for (auto rest = after(line, "oss"); !rest.empty(); rest = after(rest, "oss"))
        if (const auto before = line.size() - rest.size() - 3;
            before > 0 && (line[before - 1] | ' ') == 'l' && std::ranges::any_of(rest.substr(0, 5), isDecimal))
            return !hasText(line.substr(0, before), "acket ");
    return false;
}

// "loss: nan", "'train_loss': NaN" or "loss is nan".
bool showsLostLoss(std::string_view line) {
    for (auto rest = after(line, "oss"); !rest.empty(); rest = after(rest, "oss")) {
        const auto before = line.size() - rest.size() - 3;
        auto value = rest.substr(std::min(rest.find_first_not_of(":=\"' \t"), rest.size()));
        value.remove_prefix(begins(value, "is ") ? 3 : begins(value, "tensor(") ? 7 : 0);
        if (before > 0 && (line[before - 1] | ' ') == 'l' && equalIgnoringCase(value.substr(0, 3), "nan") &&
            (value.size() == 3 || (!isLetter(value[3]) && value[3] != '_')))
            return true;
    }
    return false;
}

// "E0304 10:11:12.1 77 file.cc:9]", TensorFlow's "10:11:12.1: E file.cc:9]" or Ray's "10:11:12,1 E 77 78] file.cc:9:".
bool hasErrorLevel(std::string_view line) {
    const auto front = line.substr(0, std::min<std::size_t>(line.find(".cc:"), 300));
    for (const char level : {'E', 'F'})
        for (auto at = front.find(level); at != std::string_view::npos; at = front.find(level, at + 1))
            if (at + 1 < front.size() && (isDecimal(front[at + 1]) || front[at + 1] == ' ') &&
                (at == 0 || !isLetter(front[at - 1])))
                return true;
    return false;
}

// "NCCL version 2.21.5+cuda12.4" on a line of its own, or at the end of PyTorch's exception.
bool showsVersion(std::string_view line) {
    const auto number = after(line, hasText(line, "RCCL version : ") ? "RCCL version : " : "CCL version ");
    return number.starts_with("2.") &&
           (hasText(line, "RCCL version") || hasText(upTo(number, " "), "+") || hasText(line, ", NCCL version"));
}

// As syslog names it, or pdsh.
std::string_view hostOfKernelLine(std::string_view line) {
    const auto end = line.find(" kernel: ");
    const auto start = end == std::string_view::npos ? end : startOfRun(line, end, isNameCharacter);
    if (start != end && isLetter(line[start]) && (start == 0 || line[start - 1] == ' '))
        return line.substr(start, end - start);
    const auto label = labelOf(line);
    const bool isOwn = label == "kernel" || label == "NVRM" || label.starts_with("nvidia") || parseNumber(label);
    return isOwn ? std::string_view() : label;
}

// "[host:pid:thread]", as UCX and SHARP begin their lines, or "host: Test NCCL failure".
std::string_view hostNamedIn(std::string_view line) {
    if (const auto end = line.find(": Test "); end != std::string_view::npos) {
        const auto start = startOfRun(line, end, isNameCharacter);
        return line.substr(start, end - start);
    }
    if (const auto node = upTo(after(line, "weft preflight: "), ":"); !node.empty())
        return node.substr(0, 255);
    if (hasText(line, "NVRM: ") || hasText(line, " SXid "))
        return hostOfKernelLine(line);
    if (hasText(line, "exited on signal"))
        return wordAfter(line, " on node ");
    if (hasText(line, "srun: error: "))
        return upTo(after(line, "srun: error: "), ":");
    for (auto rest = after(line.substr(0, 300), "["); !rest.empty(); rest = after(rest, "[")) {
        const auto fields = split(upTo(rest, "]"), ':');
        if (fields.size() >= 3 && !fields[0].empty() && isLetter(fields[0].front()) &&
            std::ranges::all_of(fields[0], isNameCharacter) && parseNumber(trim(fields[1])))
            return fields[0];
    }
    return {};
}

// Without what launchers and loggers put in front.
std::string_view messageOf(std::string_view line) {
    if (const auto ofUcx = ucxMessageIn(line); !ofUcx.empty())
        return ofUcx;
    const auto label = labelOf(line);
    const bool isNumbered = parseNumber(label) || Address::parse(label);
    // A prefix ends before "to [host]:port".
    const auto front = [&line] {
        const auto start = line.substr(0, 120);
        return start.substr(0, std::min(start.find(" to ["), start.find(" on [")));
    };
    for (const auto* end : {">:", "]:"})
        if (const auto at = front().rfind(end); at != std::string_view::npos)
            line.remove_prefix(at + 2);
    return trim(isNumbered && labelOf(line) == label ? after(line, ":") : line);
}

// About NCCL or a peer, and so it only follows from something else.
bool isAboutOthers(std::string_view exception) {
    const std::string words = lower(exception);
    return std::ranges::any_of(std::array{"nccl", "gloo", "ucx", "nixl", "peer", "rendezvous", "tcpstore"},
                               [&](const char* word) { return hasText(words, word); });
}

OddLines::Kind oddKindOf(Look look) {
    using Kind = OddLines::Kind;
    return look == Look::Minor ? Kind::Minor : look == Look::Detail ? Kind::Detail : Kind::Unknown;
}

bool onlyTellsOfFailure(const Cause& cause) { return cause.name == "failure" || cause.sign == EventKind::Warning; }

} // namespace

bool OtherLines::read(std::string_view line, CurrentLine& current) {
    if (line.size() < Sieve::shortestText)
        return false;
    unsigned traces = sieve().marksOf(line) | (m_reports.wantsEveryLine() ? unsigned{OfReport} : 0U);
    const bool isLastError = std::exchange(m_expectsLastError, false);
    if (traces == 0 && !isLastError)
        return false;
    // A test's JSON holds its whole environment, which must not end up among the lines that are shown.
    if (begins(line, "{\"") && hasText(line, "\"env\""))
        return false;
    current.text = line.substr(0, longestMessage);
    if (((traces & OfReport) != 0 && m_reports.read(line, current)) ||
        ((traces & (OfFailure | OfCompletion)) != 0 && m_reports.readHeading(current)))
        return false;
    // Such lines differ only in numbers, which here say who is at fault, so none counts as a repeat of another.
    if (const auto result = (traces & OfPhrase) != 0 ? after(current.text, "NCCL DIAG ") : ""; !result.empty()) {
        if (const auto phrase = phraseOfOtherLine(line); phrase && phrase->cause->sign == EventKind::Diagnostic) {
            m_counter.addEvent({.cause = phrase->cause}, result, current);
            return false;
        }
    }
    if ((traces & (OfSource | OfFailure)) == OfSource && hasErrorLevel(line))
        traces |= OfFailure;
    readProgress(line, traces, current);
    if (const auto said = (traces & OfPhrase) != 0 ? after(line, "weft preflight: ") : "";
        hasText(said, ": ok, ") && !begins(said, "$") && m_log.passedPreflight.size() < mostProcesses)
        m_log.passedPreflight.emplace(upTo(said, ":").substr(0, 255));
    if ((traces & OfCompletion) != 0 && hasText(line, "Init COMPLETE"))
        ++m_log.tornCompletions;
    if ((traces & OfVersion) != 0 && showsVersion(line))
        add({.sign = EventKind::Version}, messageOf(current.text), current);
    if ((traces & (OfPhrase | OfFailure)) != 0 || isLastError) {
        closeOldTracebacks(current, longestTraceback);
        m_expectsLastError = trim(line).ends_with("Last error:");
        const unsigned state = (m_open > 0 ? 2U : 0U) | (m_ignored > 0 ? 4U : 0U) | (isLastError ? 8U : 0U);
        const auto judged = [&] { return judge(line, traces, isLastError, current); };
        follow(m_counter.count(line, 16 | state, -1, current, judged).step, current);
    }
    return (traces & OfTestRank) != 0;
}

void OtherLines::readProgress(std::string_view line, unsigned traces, const CurrentLine& current) {
    if ((traces & OfWork) != 0 || ((traces & OfLoss) != 0 && showsLoss(line))) {
        LogFile& file = m_log.files.back();
        file.firstProgress = file.firstProgress > 0 ? file.firstProgress : current.at.number;
        file.lastProgress = current.at.number;
    } else if ((traces & OfLoss) != 0 && showsLostLoss(line)) {
        m_counter.count(line, 3, -1, current, [&]() -> Reading {
            return {.oddLine = m_counter.addOddLine(OddLines::Kind::Minor, messageOf(current.text),
                                                    "the loss is not a number in ", current)};
        });
    }
}

Reading OtherLines::judge(std::string_view line, unsigned traces, bool isLastError, const CurrentLine& current) {
    const Appearance appearance = (traces & OfFailure) != 0 ? appearanceOf(line) : Appearance();
    switch (appearance.look) {
    case Look::Traceback: return {.step = TracebackStep::Begins};
    case Look::IgnoredException:
        return {.oddLine = addHarmless("Python reports an exception that it has caught, and goes on", current),
                .step = hasText(line, "Traceback") ? TracebackStep::BeginsIgnored : TracebackStep::IgnoresNext};
    case Look::CleanUpFrame: return {.step = TracebackStep::IsCleanUp};
    case Look::Quoted: return {};
    default: break;
    }
    const auto exception = (traces & OfFailure) != 0 && m_open + m_ignored > 0 ? exceptionIn(current.text) : "";
    Reading reading{.step = exception.empty() ? TracebackStep::None : TracebackStep::Ends};
    const auto message = messageOf(current.text);
    const auto phrase = (traces & OfPhrase) != 0 ? phraseOfOtherLine(line) : std::nullopt;
    if (phrase && !(appearance.look == Look::Death && onlyTellsOfFailure(*phrase->cause)))
        reading.event = addPhrase(*phrase, line, current);
    else if (appearance.look == Look::Death || appearance.look == Look::Event)
        reading.event = add({.cause = &causeNamed(appearance.cause)}, message, current);
    else if (!exception.empty() && m_open > 0)
        reading.event =
            add({.sign = isAboutOthers(exception) ? EventKind::Failure : EventKind::Exception}, exception, current);
    else if (isLastError && !m_expectsLastError && message.size() > 12 && !hasText(line, "Exception raised"))
        reading.event = add({.cause = &causeOfWarning(message), .isEcho = true}, message, current);
    else if (appearance.look == Look::Harmless)
        reading.oddLine = addHarmless(appearance.why, current);
    // Behind a logger's prefix, each line of a traceback has the level ERROR.
    else if (appearance.look != Look::Plain && exception.empty() && !m_expectsLastError && m_open == 0)
        reading.oddLine = m_counter.addOddLine(oddKindOf(appearance.look), message, {}, current);
    return reading;
}

int OtherLines::addPhrase(const Phrase& phrase, std::string_view line, const CurrentLine& current) {
    const auto message = messageOf(current.text);
    const int event = add({.cause = phrase.cause, .isEcho = phrase.isNccls}, message, current);
    if (const auto quoted = phrase.isNccls ? "" : upTo(after(line, "(may be unrelated) '"), "'"); !quoted.empty())
        add({.cause = &causeOfWarning(quoted), .isEcho = true}, quoted, current); // by XLA
    if (phrase.isNccls && hasText(line, "Test NCCL failure"))
        add({.sign = EventKind::Failure}, message, current);
    else if (const auto last = after(after(line, "Test NCCL failure"), " / "); last.size() > 12)
        add({.cause = &causeOfWarning(last), .isEcho = true}, last, current);
    return event;
}

void OtherLines::readWithinInfo(std::string_view message, const CurrentLine& current) {
    if ((sieve().marksOf(message) & OfFailure) == 0)
        return;
    m_counter.count(message, 2, -1, current, [&]() -> Reading {
        const Appearance appearance = appearanceOf(message);
        if (appearance.look == Look::Death || appearance.cause == "failure")
            return {add({.cause = &causeNamed(appearance.cause)}, message, current)};
        if (appearance.look == Look::Plain || appearance.look == Look::Quoted || appearance.look == Look::Harmless)
            return {};
        return {.oddLine = m_counter.addOddLine(OddLines::Kind::Minor, message, {}, current)};
    });
}

int OtherLines::add(Event event, std::string_view message, const CurrentLine& current) {
    event.isUcx = !ucxMessageIn(current.text).empty();
    event.isWarning = event.isEcho || event.isUcx;
    event.host = hostNamedIn(current.text);
    event.label = labelOf(current.text);
    event.rank = numberAfter(current.text, "[rank");
    return m_counter.addEvent(std::move(event), message, current);
}

int OtherLines::addHarmless(std::string_view why, const CurrentLine& current) {
    return m_counter.addOddLine(OddLines::Kind::Harmless, messageOf(current.text), why, current);
}

void OtherLines::follow(TracebackStep step, const CurrentLine& current) {
    const int number = current.at.number;
    const bool isAnnounced = m_announced > 0 && number - m_lastTraceback <= farthestIgnored;
    switch (step) {
    case TracebackStep::None: return;
    case TracebackStep::IgnoresNext: m_announced = (isAnnounced ? m_announced : 0) + 1; break;
    case TracebackStep::BeginsIgnored: ++m_ignored; break;
    case TracebackStep::Begins:
        m_announced = isAnnounced ? m_announced - 1 : 0;
        ++(isAnnounced ? m_ignored : m_open);
        if (!isAnnounced && m_open == 1) {
            m_unended.at = current.at;
            m_unended.text = current.text;
        }
        break;
    case TracebackStep::IsCleanUp:
        m_ignored += m_open > 0 ? 1 : 0;
        m_open -= m_open > 0 ? 1 : 0;
        m_unended.at = m_open > 0 ? m_unended.at : Position();
        break;
    case TracebackStep::Ends:
        --(m_open > 0 ? m_open : m_ignored);
        m_unended.at = {};
        break;
    }
    m_lastTraceback = number;
}

// One whose last line is missing, or has a form that Weft does not know, is an exception all the same.
void OtherLines::closeOldTracebacks(const CurrentLine& current, int age) {
    if (current.at.number - m_lastTraceback < age || m_open + m_ignored + m_announced == 0)
        return;
    if (m_unended)
        add({.sign = EventKind::Exception}, messageOf(m_unended.text), {m_unended.at, m_unended.text});
    m_unended.at = {};
    m_open = m_ignored = m_announced = 0;
}

void OtherLines::endFile(const CurrentLine& current) {
    m_reports.endFile();
    closeOldTracebacks(current, 0);
    m_lastTraceback = 0;
    m_expectsLastError = false;
}

} // namespace weft::logs
