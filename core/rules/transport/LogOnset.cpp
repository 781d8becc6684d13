#include "rules/transport/LogOnset.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

// With the default timeout and retries, a dead path takes up to about this long to show as an error.
constexpr double secondsToNotice = 120;

// Empty unless every event has the same.
std::string sharedBy(const Events& events, std::string Event::* field) {
    const auto isSame = [&](const Event* event) { return event->*field == events.front()->*field; };
    return std::ranges::all_of(events, isSame) ? events.front()->*field : "";
}

// The one node that is an end of every failed connection. Of two that only name each other, neither is.
std::string nodeInCommon(const Events& events) {
    Names candidates;
    for (const std::string& name : {events.front()->host, events.front()->peer}) {
        const auto involves = [&](const Event* event) { return event->host == name || event->peer == name; };
        if (!name.empty() && !contains(candidates, name) && std::ranges::all_of(events, involves))
            candidates.push_back(name);
    }
    return candidates.size() == 1 ? candidates.front() : "";
}

struct Timeline {
    std::map<std::string, std::optional<double>> firstByHost;
    std::optional<double> begin;
    std::optional<double> end;
    std::set<int> runs;

    explicit Timeline(const Events& events) {
        for (const Event* event : events) {
            auto& first = firstByHost[event->host];
            first = first && event->time ? std::min(first, event->time) : std::max(first, event->time);
            begin = begin && event->time ? std::min(begin, event->time) : std::max(begin, event->time);
            end = std::max(end, event->lastTime);
            runs.insert(event->job);
        }
    }

    // From the first host's first error to the last host's first.
    std::optional<double> secondsToSpread() const {
        double latest = begin.value_or(0);
        for (const auto& [host, first] : firstByHost) {
            if (!first)
                return std::nullopt;
            latest = std::max(latest, *first);
        }
        return latest - *begin;
    }
};

// Whether the run had been working before its first error, if anything tells.
std::optional<bool> wasRunning(const Events& errors, const LoggedRun& logged) {
    const Event& first = *errors.front();
    const Process* process = logged.processOf(first);
    if (first.sign == EventKind::QpConnect || (process && !process->unfinished.empty() && !process->completedInit))
        return false;
    if (logged.madeProgressBefore(first.line.at))
        return true;
    if (process && process->started && first.time && process->bootstrapLine)
        return *first.time - *process->started > 3 * secondsToNotice;
    return std::nullopt;
}

// The same kind of error in every run of the log: a restarted job shows whether a failure is steady.
Events inAllRuns(const Events& errors, const LoggedRun& logged) {
    Events all = logged.book().events[errors.front()->sign];
    std::erase_if(all, [&](const Event* event) { return event->code != errors.front()->code; });
    return all;
}

std::pair<Onset, std::string> onsetOnOneNode(const Events& all, const LogFinding& logFinding) {
    const Timeline timeline(all);
    const bool isOneReporter = timeline.firstByHost.size() == 1 && !all.front()->host.empty();
    const std::string node = isOneReporter ? all.front()->host : nodeInCommon(all);
    const bool recurs =
        timeline.runs.size() > 1 || (timeline.begin && *timeline.end - *timeline.begin > 3 * secondsToNotice);
    if (!node.empty() && recurs)
        return {
            Onset::Steady,
            fmt::format("a steady failure on {}, which points to that node's configuration or port, not to the fabric",
                        printable(node))};
    if (!logFinding.commonHost.empty())
        return {Onset::OneNode, "one node, not the fabric: it died, lost a link, or is set up differently"};
    return {};
}

std::pair<Onset, std::string> onsetOnManyNodes(const Events& errors, const LoggedRun& logged) {
    const Timeline timeline(errors);
    const std::string nodes = counted(timeline.firstByHost.size(), "node");
    const auto running = wasRunning(errors, logged);
    const auto seconds = timeline.secondsToSpread();
    if (timeline.firstByHost.size() < 2)
        return {};
    if (running == false)
        return {Onset::FromStart,
                fmt::format("on {} from the start, which points to a setting or a route that they share", nodes)};
    if (seconds && *seconds <= secondsToNotice)
        return {Onset::Sudden, fmt::format("sudden, on {} within {:.0f} s, which points to the fabric{}", nodes,
                                           *seconds, running ? "" : ", unless this was the job's first transfer")};
    if (seconds)
        return {Onset::Unknown, fmt::format("on {} over {:.0f} s, so not one event", nodes, *seconds)};
    if (running)
        return {Onset::Sudden, fmt::format("on {} in a job that had been running, which points to the fabric", nodes)};
    return {Onset::Unknown,
            fmt::format("on {}; without times, a fault in the fabric looks like a wrong setting on all", nodes)};
}

// A log names a peer by its address, and the snapshot may know whose that is.
std::string peerText(const std::string& peer, const Cluster* cluster) {
    const auto owner = ownerOf(peer, cluster);
    return printable(owner ? fmt::format("{} ({})", peer, *owner) : peer);
}

} // namespace

void describePattern(LogFinding& logFinding, const Events& errors, const LoggedRun& logged) {
    Names common;
    if (errors.size() > 1) {
        const std::string node = nodeInCommon(errors);
        const bool isOneReporter = !sharedBy(errors, &Event::host).empty();
        logFinding.commonHost = node;
        logFinding.commonPeer = sharedBy(errors, &Event::peer);
        logFinding.commonPort = sharedBy(errors, &Event::device);
        if (!node.empty() && node != logFinding.commonPeer)
            common.push_back(fmt::format("the node {}", printable(node)));
        else if (isOneReporter)
            common.push_back(fmt::format("the node {}", printable(errors.front()->host)));
    }
    if (!logFinding.commonPeer.empty())
        common.push_back("the peer " + peerText(logFinding.commonPeer, logged.book().cluster));
    if (!logFinding.commonPort.empty())
        common.push_back("the port " + quote(logFinding.commonPort));
    const Event& first = *errors.front();
    if (!common.empty())
        logFinding.finding.evidence.push_back(
            fmt::format("all {} errors have in common {}", logFinding.lineCount, join(common, " and ")));
    else if (errors.size() == 1 && !first.peer.empty())
        logFinding.finding.evidence.push_back(
            fmt::format("the peer is {}{}", peerText(first.peer, logged.book().cluster),
                        first.device.empty() ? "" : ", through " + quote(first.device)));

    auto [onset, words] = onsetOnOneNode(inAllRuns(errors, logged), logFinding);
    if (words.empty())
        std::tie(onset, words) = onsetOnManyNodes(errors, logged);
    logFinding.onset = onset;
    if (!words.empty())
        logFinding.finding.evidence.push_back("onset: " + words);
}

} // namespace weft::logs
