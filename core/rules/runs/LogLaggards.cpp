#include "logs/Causes.h"
#include "rules/Checks.h"

#include <fmt/format.h>

// The ranks that a report of a hang names.
namespace weft::logs {
namespace {

constexpr std::size_t mostLaggardsShown = 8;

// "rank 11", "ranks 2 and 5" or "40 ranks".
std::string laggardsText(const Events& events) {
    Names ranks;
    for (const Event* event : events)
        if (event->code)
            ranks.push_back(std::to_string(*event->code));
    sortUnique(ranks);
    if (ranks.empty())
        return events.size() == 1 && !events.front()->host.empty() ? "a process" : "some ranks";
    if (ranks.size() == 1 || ranks.size() > mostLaggardsShown)
        return ranks.size() == 1 ? "rank " + ranks.front() : counted(ranks.size(), "rank");
    const std::string last = ranks.back();
    ranks.pop_back();
    return fmt::format("ranks {} and {}", join(ranks, ", "), last);
}

std::string laggardText(const Event& event, const Cluster* cluster) {
    const auto owner = ownerOf(event.host, cluster);
    std::string text = event.code           ? fmt::format("rank {}", *event.code)
                       : event.host.empty() ? "ranks that the report does not list"
                                            : "a process";
    if (!event.host.empty())
        text += owner ? fmt::format(" on {} ({})", *owner, event.host) : " on " + event.host;
    else if (event.code)
        text += ", whose host the log does not show";
    return printable(event.detail.empty() ? text : text + ": " + event.detail);
}

Severity severityOfLag(const Cause& cause, const Events& events, const LoggedRun& logged) {
    // A report is mostly kept apart from the job's output, whose progress may all be earlier.
    const bool wentOn = std::ranges::all_of(events, [&](const Event* event) {
        return logged.book().log.files[static_cast<std::size_t>(event->last.file)].lastProgress > event->last.number;
    });
    if (cause.usual.weight == Weight::Symptom)
        return wentOn ? Severity::Warning : Severity::Error;
    if (cause.usual.weight == Weight::Remark || wentOn)
        return Severity::Note;
    return logged.hasFailed() ? Severity::Error : Severity::Warning;
}

void checkLaggards(LoggedRun& logged) {
    const Cluster* cluster = logged.book().cluster;
    const auto groups = byCause(logged.seen(EventKind::Laggard));
    for (const auto& [cause, events] : groups) {
        Finding finding{.rule = cause->usual.rule,
                        .severity = severityOfLag(*cause, events, logged),
                        .message = replaceAll(cause->usual.message, "RANKS", laggardsText(events)),
                        .effect = cause->usual.effect,
                        .fix = Fix{cause->usual.fix}};
        for (const Event* event : std::span(events).first(std::min(events.size(), mostLaggardsShown)))
            if (event->code || cause->usual.rule == rules::rankLagging)
                addDistinct(finding.evidence, {laggardText(*event, cluster)});
        LogFinding& logFinding = logged.report(std::move(finding), events);
        logFinding.isSymptom = cause->usual.rule == rules::rankLagging;
        // Most often they are only the first to have come to where the others, which RAS does not list, are held up.
        if (cause->name == "ras-ahead")
            logFinding.finding.nodes.clear();
        sortUnique(logFinding.finding.nodes);
        for (std::string& node : logFinding.finding.nodes)
            node = ownerOf(node, cluster).value_or(node);
    }
}

} // namespace
} // namespace weft::logs

namespace weft {

const Rule rules::rankLagging{
    .text =
        {"rank-lagging", "A report names the ranks that the others wait for",
         "In a hang most ranks are only waiting, and all of them time out alike. NCCL's `ncclras` (2.24 and later), "
         "PyTorch's flight recorder (`torchfrtrace`) and TORCH_NCCL_DESYNC_DEBUG=1 tell which rank is not with them. "
         "Ranks of a sound job differ for a moment too, so ask `ncclras` twice, and keep both answers in one file."},
    .onLog = {Stage::Faults, logs::checkLaggards}};

} // namespace weft
