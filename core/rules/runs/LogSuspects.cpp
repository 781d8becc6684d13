#include "rules/runs/LogSuspects.h"

#include "base/HostRange.h"
#include "rules/Checks.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

using Outcomes = std::vector<const RunOutcome*>;

// A job that is started again on the same nodes tells nothing new.
std::size_t placementsOf(const Outcomes& runs) {
    std::set<Names> placements;
    for (const RunOutcome* run : runs)
        placements.insert(run->hosts);
    return placements.size();
}

// A node is one if it never ran well, and its partners in two bad runs did. One that fails only at times must be the
// only node in all of three or more.
std::map<std::string, Outcomes> suspectsAmong(const Outcomes& bad, const Outcomes& sound,
                                              const std::map<std::string, std::size_t>& soundRunsOf) {
    std::map<std::string, Outcomes> suspects;
    std::map<std::string, std::size_t> badRunsOf;
    for (const RunOutcome* run : bad) {
        Names uncleared;
        for (const std::string& host : run->hosts) {
            ++badRunsOf[host];
            if (!soundRunsOf.contains(host))
                uncleared.push_back(host);
        }
        if (uncleared.size() == 1)
            suspects[uncleared.front()].push_back(run);
    }
    std::erase_if(suspects, [](const auto& entry) { return placementsOf(entry.second) < 2; });
    std::erase_if(badRunsOf, [&](const auto& entry) { return entry.second < bad.size(); });
    if (suspects.empty() && badRunsOf.size() == 1 && placementsOf(bad) >= 3) {
        const std::string& host = badRunsOf.begin()->first;
        if (const auto own = soundRunsOf.find(host); (own == soundRunsOf.end() ? 0 : own->second) < sound.size())
            suspects[host] = bad;
    }
    return suspects;
}

LogFinding suspectFinding(const std::string& host, const Outcomes& bad, std::size_t soundWith,
                          std::size_t soundWithout) {
    LogFinding found{{.rule = rules::nodeInBadRuns.id(),
                      .message = fmt::format("{} bad runs have one node in common", bad.size()),
                      .nodes = {host},
                      .effect = "a job that includes it may fail, or run at its speed",
                      .fix = Fix{"leave it out, and measure its rails with `weft verify`"}}};
    found.commonHost = host;
    Names partners;
    for (const RunOutcome* run : bad) {
        partners.insert(partners.end(), run->hosts.begin(), run->hosts.end());
        addLine(found, run->first);
    }
    sortUnique(partners);
    std::erase(partners, host);
    found.finding.evidence = {
        printable(fmt::format("{} ran badly with {}", host, foldHosts(partners))),
        fmt::format("{} went well without it, and {} with it", counted(soundWithout, "run"), soundWith)};
    return found;
}

} // namespace

RunOutcome::RunOutcome(const LoggedRun& logged)
    : hosts(logged.hosts()), first(logged.processes().empty() ? Line() : logged.processes().front()->first),
      showsWork(logged.madeProgress()) {}

void RunOutcome::take(const std::vector<LogFinding>& findings) {
    const auto mayBeOfNode = [](const LogFinding& found) {
        const Finding& finding = found.finding;
        return finding.severity == Severity::Error
                   ? !isAnyOf(finding, {&rules::applicationError, &rules::ranksDisagree, &rules::valueInvalid})
                   : finding.severity == Severity::Warning &&
                         (isOfBandwidth(finding) || finding.rule == rules::testIncomplete);
    };
    isBad = std::ranges::any_of(findings, mayBeOfNode);
    isSound = showsWork && std::ranges::all_of(findings, [](const LogFinding& found) {
                  return found.finding.severity == Severity::Note;
              });
}

void singleOutNodes(const std::vector<RunOutcome>& runs, std::vector<LogFinding>& findings) {
    Outcomes bad;
    Outcomes sound;
    std::map<std::string, std::size_t> soundRunsOf;
    for (const RunOutcome& run : runs)
        if (run.hosts.size() > 1 && (run.isBad || run.isSound))
            (run.isBad ? bad : sound).push_back(&run);
    for (const RunOutcome* run : sound)
        for (const std::string& host : run->hosts)
            ++soundRunsOf[host];
    std::vector<LogFinding> suspects;
    for (const auto& [host, own] : suspectsAmong(bad, sound, soundRunsOf)) {
        LogFinding& found =
            suspects.emplace_back(suspectFinding(host, own, soundRunsOf[host], sound.size() - soundRunsOf[host]));
        // Each of these names a sound node beside it.
        const auto followers = std::ranges::stable_partition(findings, [&found](const LogFinding& other) {
            return other.finding.rule != rules::bandwidthUneven || !contains(other.finding.nodes, found.commonHost);
        });
        std::ranges::move(followers, std::back_inserter(found.followers));
        findings.erase(followers.begin(), followers.end());
        if (!found.followers.empty())
            found.finding.consequences = {rules::bandwidthUneven.id()};
    }
    const auto place = std::ranges::find_if(
        findings, [](const LogFinding& other) { return other.finding.severity != Severity::Error; });
    findings.insert(place, std::make_move_iterator(suspects.begin()), std::make_move_iterator(suspects.end()));
}

} // namespace weft::logs

namespace weft {

const Rule rules::nodeInBadRuns{
    .text = {"node-in-bad-runs", "The runs that failed or were slow have one node in common",
             "A bad run casts doubt on all of its nodes, and a sound run clears them. A node is named when it has no "
             "sound run and is the only such node in two bad ones, or when it alone is in every one of three or more. "
             "Runs on the same nodes count once."}};

} // namespace weft
