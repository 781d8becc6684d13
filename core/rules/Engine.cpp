#include "rules/Engine.h"

#include "predict/ucx/UcxLoad.h"
#include "predict/ucx/UcxPredictor.h"
#include "resolve/Assumptions.h"
#include "rules/Reporter.h"

#include <fmt/format.h>

namespace weft {

Verdict judge(const Job* job, const Cluster* cluster) {
    const PredictedJob predicted(job, cluster);
    Reporter reporter(&predicted);
    std::vector<const Rule*> inTurn(allRules().begin(), allRules().end());
    std::ranges::stable_sort(inTurn, {}, &Rule::isLastResort);
    for (const Rule* rule : inTurn) {
        reporter.startRule(*rule);
        const Needs needs = rule->onJob.needs;
        if (!rule->onJob.check || (!job && (needs == Needs::Job || needs == Needs::JobAndNodes)))
            continue;
        if (!predicted.hasNodes() && (needs == Needs::Nodes || needs == Needs::JobAndNodes))
            reporter.unchecked(cluster ? "the snapshot holds none of the job's nodes" : whyNodesAreNeeded);
        else
            rule->onJob.check(predicted, reporter);
    }
    Verdict verdict = std::move(reporter).verdict();
    sortFindings(verdict.findings);
    verdict.inputs = predicted.job().inputs;
    const auto showsNetwork = [](const Rank& rank) { return rank.node().hcas || rank.node().netdevs; };
    if (!job && predicted.wiring().switches.empty() && std::ranges::none_of(predicted.ranks(), showsNetwork))
        verdict.inputs.push_back({.fate = Input::Fate::NotUnderstood,
                                  .what = "the nodes' network",
                                  .reason = "no port or interface of any node was seen; probe the nodes, or import "
                                            "the output of `ibv_devinfo -v` and `ip addr`"});
    for (const Flow& flow : predicted.traffic().unknownFlows)
        verdict.inputs.push_back({.fate = Input::Fate::NotUnderstood,
                                  .where = flow.where ? flow.where : predicted.job().launch,
                                  .what = fmt::format("what carries {}", describe(flow.payload)),
                                  .reason = flow.reason + ", which chooses a way that Weft cannot check"});
    verdict.assumptions = assumptionsAbout(job, cluster);
    if (const auto release = job ? predicted.environments().front().ucx : std::nullopt)
        std::ranges::move(assumptionsAbout(UcxChoices{*release}), std::back_inserter(verdict.assumptions));
    if (job)
        verdict.traffic = {predicted.traffic()};
    const bool isService = job && job->format == JobFormat::Compose && predicted.traffic().program.empty();
    if (job && (job->nodeCount > 1 || (isService && !job->nodeCount)) && predicted.traffic().nodeCount == 1)
        verdict.assumptions.push_back(fmt::format("{} runs on each node by itself, since nothing joins the nodes",
                                                  job->name.empty() ? "the program" : quote(job->name)));
    if (job && isSetUpForUcx(predicted.environments().front()) &&
        ucxCargoOf(predicted.traffic()).load == UcxLoad::Perhaps)
        verdict.assumptions.emplace_back(
            "where UCX is kept on TCP, it carries no data; `--ucx-carries` says otherwise");
    if (const auto count = predicted.job().nodeCount; predicted.hasNodes() && count > std::ssize(predicted.ranks()))
        verdict.assumptions.push_back(
            fmt::format("all {} nodes of the job are like the {} seen", *count, predicted.ranks().size()));
    for (const Rank& rank : predicted.ranks())
        verdict.judged.push_back(rank.node().name);
    if (cluster)
        verdict.unreachable = unreachableNodesOfJob(predicted.job(), *cluster);
    return verdict;
}

void sortFindings(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::tuple(-static_cast<int>(finding.severity), std::string_view(finding.where.file),
                          finding.where.line);
    });
}

} // namespace weft
