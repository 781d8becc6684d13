#include "rules/Checks.h"
#include "rules/transport/LogOnset.h"

#include <fmt/format.h>

// What happened to each port during the run, in its order.
namespace weft::logs {
namespace {

constexpr const char* cableAdvice =
    "check the cable, the transceiver and the switch port; `weft probe` reads the port's counters";

std::map<std::pair<std::string, std::string>, Events> eventsByPort(const Events& events) {
    std::map<std::pair<std::string, std::string>, Events> ports;
    for (const Event* event : events)
        ports[{event->host, event->device}].push_back(event);
    return ports;
}

// Every process of a node reports each event. Without times, lines of different files have no order, and the process
// that saw most has seen the end.
const Event& latestOf(const Events& events) {
    const bool areTimed = std::ranges::all_of(events, [](const Event* event) { return event->lastTime.has_value(); });
    std::map<int, std::int64_t> countByFile;
    for (const Event* event : events)
        countByFile[event->last.file] += event->count;
    return *std::ranges::max(events, {}, [&](const Event* event) {
        return std::tuple(areTimed ? *event->lastTime : 0, countByFile[event->last.file], event->last);
    });
}

void checkPortStates(LoggedRun& logged) {
    Events losses;
    Events flaps;
    Events relapses;
    for (const auto& [port, events] : eventsByPort(logged.seen({EventKind::PortDown, EventKind::PortUp}))) {
        Events downs = events;
        std::erase_if(downs, [](const Event* event) { return event->sign == EventKind::PortUp; });
        if (downs.empty())
            continue;
        const bool cameBack = std::ranges::any_of(events, [&](const Event* event) {
            return event->sign == EventKind::PortUp && event->last > downs.front()->line.at;
        });
        Events& fate = latestOf(events).sign == EventKind::PortUp ? flaps : cameBack ? relapses : losses;
        fate.insert(fate.end(), downs.begin(), downs.end());
        logged.book().explained.insert(events.begin(), events.end());
    }
    const auto report = [&](const Rule& rule, const char* message, Events& events) {
        if (events.empty())
            return;
        std::ranges::sort(events, {}, [](const Event* event) { return event->line.at; });
        LogFinding& logFinding = logged.report(
            {.rule = rule.id(),
             .severity = logged.hasFailed() ? Severity::Error : Severity::Warning,
             .message = message,
             .effect = "transfers through it stall, and fail if it stays down longer than the retries last",
             .fix = Fix{cableAdvice}},
            events);
        describePattern(logFinding, events, logged);
    };
    report(rules::hcaPortDown, "a port went down during the run", losses);
    report(rules::hcaPortDown, "a port went down more than once, and stayed down", relapses);
    report(rules::linkFlap, "a port went down and came back", flaps);
}

void checkPortSpeeds(LoggedRun& logged) {
    for (auto [port, events] : eventsByPort(logged.seen(EventKind::SpeedChange))) {
        std::erase_if(events, [](const Event* event) { return !event->code; });
        if (events.empty())
            continue;
        const int first = parseNumber(events.front()->detail).value_or(0);
        const int last = latestOf(events).code.value_or(0);
        const int least = std::ranges::min(events, {}, &Event::code)->code.value_or(0);
        if (least >= first)
            continue;
        logged.report(
            {.rule = last < first ? rules::hcaRateMismatch.id() : rules::linkFlap.id(),
             .message = fmt::format("a port slowed from {} to {} Gb/s during the run{}", first / 1000,
                                    (last < first ? last : least) / 1000, last < first ? "" : ", and recovered"),
             .effect = "a ring runs at the speed of its slowest link",
             .fix = Fix{cableAdvice}},
            events);
    }
}

void checkLinks(LoggedRun& logged) {
    checkPortStates(logged);
    checkPortSpeeds(logged);
}

} // namespace
} // namespace weft::logs

namespace weft {

const Rule rules::linkFlap{
    .text = {"link-flap", "A port went down and came back during the run",
             "Transfers stall while the link is down, and fail with status 12 if that outlasts the retries. Flaps come "
             "from cables, transceivers and switch ports, and tend to recur."},
    .onLog = {Stage::Transport, logs::checkLinks},
    .leadsTo = {&completionError, &qpConnectFailed, &bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

} // namespace weft
