#include "report/RunStages.h"

#include "report/NetworkUse.h"
#include "report/RunReport.h"
#include "rules/Rules.h"

#include <fmt/format.h>

namespace weft {
namespace {

using StageKind = RunStage::Kind;
using StageMark = Table::Mark;

RunStage queueStage(const run::JobRun& run) {
    RunStage stage{StageKind::Queue, "Queue"};
    if (run.phase == run::Phase::Waiting || run.phase == run::Phase::Stuck) {
        stage.note = run.phase == run::Phase::Stuck ? "stuck" : "waiting";
        stage.mark = run.phase == run::Phase::Stuck ? StageMark::Warning : StageMark::None;
    } else if (!run.nodes.empty() || !run.logs().empty() || run.phase == run::Phase::Running) {
        stage.note = run.nodes.empty() ? "started" : counted(run.nodes.size(), "node");
        stage.mark = StageMark::Good;
    } else {
        stage.note = run.phase == run::Phase::Cancelled ? "cancelled" : "no start seen";
        stage.mark = run.phase == run::Phase::Failed ? StageMark::Error : StageMark::Muted;
    }
    return stage;
}

RunStage preflightStage(const run::JobRun* run, const logs::RunLog& log) {
    std::set<std::string> passed = log.passedPreflight;
    std::set<std::string> stopped;
    for (const logs::Event& event : log.events)
        if (event.sign == logs::EventKind::Preflight) {
            stopped.insert(event.host);
            passed.erase(event.host);
        }
    const std::size_t nodes = std::max(passed.size() + stopped.size(), run ? run->nodes.size() : 0);
    if (passed.empty() && stopped.empty())
        return {StageKind::Preflight, "Preflight", run && !run->hasEnded() && log.processes.empty() ? "" : "none"};
    return {StageKind::Preflight, "Preflight", fmt::format("{} of {} passed", passed.size(), nodes),
            !stopped.empty()        ? StageMark::Error
            : passed.size() < nodes ? StageMark::Unknown
                                    : StageMark::Good};
}

RunStage networkStage(const run::JobRun* run, const logs::RunLog& log) {
    const bool isLive = run && !run->hasEnded();
    const NetworkUse use = networkUseOf(log);
    if (use.networks.empty())
        return {StageKind::Network, "Network", isLive ? "" : "not shown"};
    if (!use.crossesNodes && (!run || run->nodes.size() < 2))
        return {StageKind::Network, "Network", "one node"};
    return {StageKind::Network, "Network",
            printable(join(use.networks, " and ")) +
                (use.rails.empty() ? "" : ", " + counted(use.rails.size(), "rail")),
            isLive && contains(use.networks, "TCP") ? StageMark::Unknown : StageMark::Good};
}

RunStage ranksStage(const run::JobRun* run, const Diagnosis& diagnosis) {
    std::size_t ranks = 0;
    for (const logs::Process& process : diagnosis.log->processes)
        ranks += process.isStray ? 0 : std::max<std::size_t>(process.ranks.size(), 1);
    RunStage stage{StageKind::Ranks, "Ranks", ranks == 0 ? "" : counted(ranks, "rank")};
    if (run && !run->hasEnded())
        stage.mark = ranks == 0 ? StageMark::Muted : StageMark::None;
    else if (diagnosis.verdict.count(Severity::Error) > 0 || (run && run->phase == run::Phase::Cancelled))
        stage.mark = StageMark::Muted;
    else if (run && run->phase == run::Phase::Failed)
        stage = {StageKind::Ranks, "Ranks", "failed", StageMark::Error};
    else
        stage.mark = diagnosis.showsEnough() && (!run || run->phase == run::Phase::Completed) ? StageMark::Good
                                                                                              : StageMark::Unknown;
    return stage;
}

RunStage speedStage(const Diagnosis& diagnosis, bool isLive) {
    if (diagnosis.results.empty() || !diagnosis.results.back().plateau || isLive)
        return {StageKind::Speed, "Speed", isLive ? "" : "not measured"};
    const JudgedRun& test = diagnosis.results.back();
    return {StageKind::Speed, "Speed", speedOfTestText(test),
            test.grade == JudgedRun::Grade::Good ? StageMark::Good : StageMark::Unknown};
}

StageKind stageOfFinding(const LogFinding& seen) {
    const Finding& finding = seen.finding;
    if (std::ranges::any_of(seen.lines, [](const logs::Line& line) { return hasText(line.text, "weft preflight: "); }))
        return StageKind::Preflight;
    const auto isOrLeadsTo = [&finding](std::initializer_list<const Rule*> kinds) {
        return std::ranges::any_of(kinds, [&finding](const Rule* rule) {
            return finding.rule == rule->id() || contains(finding.consequences, rule->id());
        });
    };
    if (finding.preventedStart ||
        isOrLeadsTo({&rules::socketFallback, &rules::rdmaDisabled, &rules::pluginMissing, &rules::pluginMismatch,
                     &rules::hcaPortDown, &rules::linkFlap, &rules::adapterFailed, &rules::railMissing,
                     &rules::hcaRailUnused, &rules::hcaRateMismatch, &rules::completionError, &rules::qpConnectFailed,
                     &rules::bootstrapUnreachable}))
        return StageKind::Network;
    return isOrLeadsTo({&rules::bandwidthLow, &rules::bandwidthTcpSpeed, &rules::bandwidthNoP2p,
                        &rules::bandwidthUneven, &rules::bandwidthErratic})
               ? StageKind::Speed
               : StageKind::Ranks;
}

void markFaults(std::vector<RunStage>& stages, const Diagnosis& diagnosis) {
    for (const LogFinding& seen : diagnosis.logFindings) {
        RunStage& stage = *std::ranges::find(stages, stageOfFinding(seen), &RunStage::kind);
        const Finding& finding = seen.finding;
        const StageMark mark = finding.severity == Severity::Error ? StageMark::Error : StageMark::Warning;
        if (finding.severity == Severity::Note || mark <= stage.mark)
            continue;
        const bool saysLittle = stage.kind == StageKind::Ranks || stage.mark == StageMark::Muted;
        stage.mark = mark;
        if (saysLittle && !finding.nodes.empty())
            stage.note = "on " + (finding.nodes.size() == 1 ? printable(finding.nodes.front())
                                                            : counted(finding.nodes.size(), "node"));
    }
}

} // namespace

std::vector<RunStage> stagesOf(const run::JobRun* run, const Diagnosis* diagnosis) {
    std::vector<RunStage> stages;
    if (run)
        stages.push_back(queueStage(*run));
    if (!diagnosis) {
        stages.insert(stages.end(), {{StageKind::Preflight, "Preflight"},
                                     {StageKind::Network, "Network"},
                                     {StageKind::Ranks, "Ranks"},
                                     {StageKind::Speed, "Speed"}});
        return stages;
    }
    const bool isLive = run && !run->hasEnded();
    stages.insert(stages.end(), {preflightStage(run, *diagnosis->log), networkStage(run, *diagnosis->log),
                                 ranksStage(run, *diagnosis), speedStage(*diagnosis, isLive)});
    if (!isLive)
        markFaults(stages, *diagnosis);
    return stages;
}

} // namespace weft
