#include "rules/Checks.h"

#include "rules/runs/LogFacts.h"

#include <fmt/format.h>

#include <array>

// Faults that one line states.
namespace weft::logs {
namespace {

bool wasOutlived(const Event& event, const LoggedRun& logged) {
    constexpr int farthestDeath = 300; // in lines, from a rank's error to the report of its end
    const LogFile& file = logged.book().log.files[static_cast<std::size_t>(event.last.file)];
    // Ranks often wait while others start up.
    if (event.cause->name == "stall" && file.lastMilestone > event.last.number)
        return true;
    // The other ranks print their progress for a while after one has died.
    const auto endsIt = [&](const Event* failure) {
        const Position at = failure->line.at;
        return at.file == event.last.file && at > event.line.at && at.number < file.lastProgress &&
               at.number - event.last.number < farthestDeath;
    };
    const bool mayEndRank = contains(std::array{EventKind::Cuda, EventKind::Xid, EventKind::Exception}, event.sign);
    return logged.carriedOn(event) && !(mayEndRank && std::ranges::any_of(logged.seen(EventKind::Failure), endsIt));
}

Severity severityOf(Weight weight, const Events& events, const LoggedRun& logged) {
    const auto carriedOn = [&](const Event* event) { return wasOutlived(*event, logged); };
    switch (weight) {
    case Weight::Fatal: return Severity::Error;
    case Weight::Slows: return Severity::Warning;
    case Weight::Remark: return Severity::Note;
    default: break;
    }
    const EventKind sign = events.front()->sign;
    if (sign == EventKind::Failure || sign == EventKind::Timeout)
        return Severity::Error;
    if (sign != EventKind::TimeLimit && std::ranges::all_of(events, carriedOn))
        return sign == EventKind::BadValue || sign == EventKind::UcxNotOpened ? Severity::Warning : Severity::Note;
    // At the end of a sound run, ranks that exit close their connections too.
    if (sign == EventKind::TimeLimit && logged.madeProgress() && !logged.hasFailed())
        return Severity::Warning;
    if ((sign != EventKind::PeerClosed && sign != EventKind::Aftermath) || !logged.madeProgress() || logged.hasFailed())
        return Severity::Error;
    const auto& tests = logged.book().log.testRuns;
    return !tests.empty() && std::ranges::all_of(tests, &TestRun::isFinished) ? Severity::Note : Severity::Warning;
}

Names detailsByHost(const Events& events) {
    std::map<std::string, Names> hosts;
    Names unplaced;
    for (const Event* event : events) {
        if (!event->detail.empty() && event->host.empty())
            addDistinct(unplaced, {printable(event->detail)}, 8);
        else if (!event->detail.empty())
            hosts[printable(event->detail)].push_back(event->host);
    }
    Names lines = hostsWithEach(hosts);
    addDistinct(lines, unplaced);
    return lines;
}

void reportCause(LoggedRun& logged, const Cause& cause, const Events& events) {
    Names reasons;
    const Explanation& said = likeliest(cause, logged, {events}, reasons);
    const Weight weight = said.weight.value_or(Weight::Symptom);
    Finding finding{.rule = said.rule,
                    .severity = severityOf(weight, events, logged),
                    .message = said.message,
                    .effect = said.effect};
    if (finding.severity == Severity::Note && weight != Weight::Remark)
        finding.effect = "none seen: the run went on";
    if (!said.fix.empty())
        finding.fix = Fix{said.fix};
    for (const Event* event : said.quotesLine ? events : Events())
        if (finding.evidence.size() < 2 && (event == events.front() || event->detail != events.front()->detail))
            finding.evidence.push_back(printable(event->message));
    if (contains(std::array{EventKind::Xid, EventKind::FailedOver, EventKind::Preflight}, cause.sign))
        addDistinct(finding.evidence, detailsByHost(events), 8);
    addDistinct(finding.evidence, reasons);
    finding.preventedStart = cause.sign == EventKind::Preflight;
    LogFinding& logFinding = logged.report(std::move(finding), events);
    logFinding.isSymptom = weight == Weight::Symptom;
    if (cause.sign == EventKind::PeerClosed && logFinding.commonPeer.empty() && !events.front()->peer.empty()) {
        logFinding.commonPeer = events.front()->peer;
        logFinding.finding.evidence.push_back("the first to go was " + printable(logFinding.commonPeer));
    }
}

// Launchers stop the other ranks whenever one fails or the time is up. Only by itself is that news.
void foldStops(std::map<const Cause*, Events>& groups) {
    const auto stops = groups.find(&causeNamed("stopped"));
    if (stops == groups.end())
        return;
    const auto place = [](const Events* events) {
        return std::pair(events->front()->sign != EventKind::TimeLimit, events->front()->line.at);
    };
    std::vector<Events*> reasons;
    for (auto& [cause, events] : groups)
        if (cause != stops->first &&
            contains(std::array{EventKind::TimeLimit, EventKind::Failure, EventKind::Timeout}, cause->sign))
            reasons.push_back(&events);
    if (reasons.empty())
        return;
    std::ranges::copy(stops->second, std::back_inserter(*std::ranges::min(reasons, {}, place)));
    groups.erase(stops);
}

} // namespace

void checkPlainFaults(LoggedRun& logged) {
    Events all;
    for (const auto& [sign, ofEveryRun] : logged.book().events)
        std::ranges::copy(logged.seen(sign), std::back_inserter(all));
    auto groups = byCause(all);
    foldStops(groups);
    for (const auto& [cause, events] : groups)
        if (cause->usual.weight && cause->sign != EventKind::Laggard && cause->sign != EventKind::Diagnostic)
            reportCause(logged, *cause, events);
}

void checkUnknownWarnings(LoggedRun& logged) {
    constexpr std::size_t mostKindsShown = 10;
    std::map<std::string, Events> byShape;
    Names order;
    for (const Event* event : logged.seen(EventKind::Warning)) {
        const bool isNewKind = !byShape.contains(event->detail);
        const std::string shape = isNewKind && order.size() >= mostKindsShown ? "" : event->detail;
        if (!byShape.contains(shape))
            order.push_back(shape);
        byShape[shape].push_back(event);
    }
    for (const std::string& shape : order) {
        const Events& events = byShape[shape];
        const bool carriedOn =
            std::ranges::all_of(events, [&](const Event* event) { return logged.carriedOn(*event); });
        logged
            .report(
                {.severity = carriedOn            ? Severity::Note
                             : logged.hasFailed() ? Severity::Error
                                                  : Severity::Warning,
                 .message = shape.empty() ? "further warnings that Weft does not know"
                                          : "a warning that Weft does not know: " +
                                                printable(events.front()->message.substr(0, 160)),
                 .effect = carriedOn ? "none seen: the run went on" : "nothing shows that the run went on after it"},
                events)
            .isSymptom = true;
    }
}

} // namespace weft::logs
