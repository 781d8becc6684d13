#include "logs/Causes.h"
#include "logs/Scanning.h"
#include "rules/Checks.h"

#include <fmt/format.h>

// The results of NCCL's own diagnostics.
namespace weft::logs {
namespace {

// "rank(s) {2,5}", "rank 3 (mlx5_0):" or "srcRank=1 ... dstRank=2".
std::vector<int> ranksNamedIn(std::string_view result) {
    std::vector<int> ranks;
    for (const auto piece : split(upTo(after(result, "rank(s) {"), "}"), ','))
        if (const auto rank = parseNumber(trim(piece)))
            ranks.push_back(*rank);
    for (const char* key : {"nic rank ", "srcRank=", "dstRank=", "server_rank=", "client_rank="})
        if (const auto rank = numberAfter(result, key))
            ranks.push_back(*rank);
    return ranks;
}

// A log shows only the ranks of the largest communicator, and a smaller one numbers them anew.
bool isOfLargestCommunicator(const Event& event, const Process& process) {
    if (const auto count = numberAfter(event.detail, " across "))
        return count == process.rankCount;
    const auto id = numberAfter<std::uint64_t>(event.message, " in comm 0x", 16);
    return process.communicators.size() <= 1 || id == process.communicators.front();
}

Names hostsNamedBy(const Event& event, const LoggedRun& logged) {
    Names hosts;
    if (std::string_view host = wordAfter(event.detail, " on host "); !host.empty())
        hosts.emplace_back(host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0)));
    const std::vector<int> ranks = ranksNamedIn(event.detail);
    for (const Process* process : ranks.empty() ? Processes() : logged.processes())
        if (std::ranges::find_first_of(process->ranks, ranks) != process->ranks.end() &&
            isOfLargestCommunicator(event, *process))
            addOnce(hosts, process->host);
    return hosts;
}

void reportResults(LoggedRun& logged, Finding finding, const Events& events) {
    constexpr std::size_t mostResultsShown = 6;
    Names hosts;
    for (const Event* event : events) {
        addDistinct(finding.evidence, {printable(event->detail)}, mostResultsShown);
        std::ranges::move(hostsNamedBy(*event, logged), std::back_inserter(hosts));
    }
    sortUnique(hosts);
    addDistinct(logged.report(std::move(finding), events).finding.nodes, hosts);
}

// Takes the lines on each variable that the ranks must agree on out of `events`.
void reportDisagreements(LoggedRun& logged, Events& events) {
    for (const auto& [name, agreement] : variablesToAgreeOn) {
        const std::string variable = name;
        const auto isOfOthers = [&](const Event* event) {
            return !event->detail.ends_with(" for " + variable) && !hasText(event->detail, " " + variable + "=");
        };
        const auto own = std::ranges::stable_partition(events, isOfOthers);
        if (own.empty())
            continue;
        Finding finding{.rule = rules::envDiffersAcrossRanks.id(),
                        .severity = agreement == Agreement::InJobOnly ? Severity::Warning : Severity::Error,
                        .message = fmt::format("`{}` differs between ranks", variable),
                        .effect = "NCCL goes on in spite of it, and the ranks may hang or disagree on sizes",
                        .fix = Fix{"give every rank the same value; mpirun forwards only the names given with -x"}};
        reportResults(logged, std::move(finding), Events(own.begin(), own.end()));
        events.erase(own.begin(), own.end());
    }
}

void checkDiagnostics(LoggedRun& logged) {
    for (auto& [cause, events] : byCause(logged.seen(EventKind::Diagnostic))) {
        const Explanation& said = cause->usual;
        if (cause->name == "diagnostic-not-run") {
            Names checks;
            for (const Event* event : events)
                addDistinct(checks, {event->detail});
            logged.unchecked(rules::ncclDiagnostic, "NCCL could not finish its own check of " + quotedList(checks, 12));
        } else if (cause->name == "diagnostic-settings") {
            reportDisagreements(logged, events);
        }
        if (said.weight && !events.empty())
            reportResults(logged,
                          {.rule = said.rule,
                           .severity = said.weight == Weight::Fatal    ? Severity::Error
                                       : said.weight == Weight::Remark ? Severity::Note
                                                                       : Severity::Warning,
                           .message = said.message,
                           .effect = said.effect,
                           .fix = said.fix.empty() ? std::nullopt : std::optional(Fix{said.fix})},
                          events);
    }
}

} // namespace
} // namespace weft::logs

namespace weft {

const Rule rules::ncclDiagnostic{
    .text = {"nccl-diagnostic", "NCCL's own diagnostics found a problem",
             "From 2.31, NCCL_RUN_RAS_DIAGNOSTICS=1 compares the ranks' GPUs, drivers and settings as a communicator "
             "starts, and NCCL_RUN_DIAGNOSTICS=1 moves data between them. Rank 0 prints the results for all, and marks "
             "a problem only with `[INFO]`. NCCL then goes on, whatever it has found."},
    .onLog = {Stage::Faults, logs::checkDiagnostics}};

} // namespace weft
