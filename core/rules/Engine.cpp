#include "rules/Engine.h"

#include "resolve/Assumptions.h"
#include "rules/Bandwidth.h"
#include "rules/Rule.h"

#include <fmt/format.h>

namespace weft {
namespace {

// In the order in which they run: the last family reports only what no earlier rule has explained.
const Rules& allRules() {
    static const Rules rules = [] {
        Rules all;
        for (const auto family : {nameRules, valueRules, tuningRules, deliveryRules, hcaListRules, portRules, gidRules,
                                  interfaceRules, torchRules, ucxRules, qosRules, gpuRules, limitRules, hardwareRules,
                                  boardRules, familyRules, cablingRules, networkRules})
            std::ranges::move(family(), std::back_inserter(all));
        return all;
    }();
    return rules;
}

// The rules whose findings may merely follow from one of `cause`.
bool mayFollow(std::string_view cause, std::string_view effect) {
    static const std::map<std::string_view, Names> effects{
        {"value-invalid", {"hca-no-match", "ifname-no-match"}},
        {"value-not-expanded", {"hca-no-match", "ifname-no-match", "value-invalid", "library-path-replaced"}},
        {"hca-no-match", {"hca-rail-unused"}},
        {"hca-prefix-overmatch", {"hca-mixed-link-layer", "hca-rate-mismatch", "hca-not-a-rail", "hca-rail-unused"}},
        {"hca-mixed-link-layer", {"hca-not-a-rail", "gid-not-routable", "gid-empty"}},
        {"hca-rate-mismatch", {"hca-not-a-rail"}},
        {"service-not-running", {"nvlink-fabric-not-joined"}},
        {"gid-empty", {"gid-differs-across-nodes"}},
        {"gid-not-routable", {"gid-differs-across-nodes"}},
    };
    const auto found = effects.find(cause);
    return found != effects.end() && contains(found->second, effect);
}

bool follows(const Finding& cause, const Finding& effect) {
    if (cause.severity == Severity::Note || !mayFollow(cause.rule, effect.rule))
        return false;
    if (cause.nodes.empty())
        return cause.where && cause.where.file == effect.where.file && cause.where.line == effect.where.line;
    const auto includes = [](const Names& all, const Names& some) {
        return std::ranges::includes(all, some, naturalLess);
    };
    return includes(cause.nodes, effect.nodes) && (cause.devices.empty() || includes(cause.devices, effect.devices));
}

void foldConsequences(std::vector<Finding>& findings) {
    for (auto effect = findings.begin(); effect != findings.end();) {
        const auto cause =
            std::ranges::find_if(findings, [&](const Finding& other) { return follows(other, *effect); });
        if (cause == findings.end()) {
            ++effect;
            continue;
        }
        if (effect->severity > cause->severity) {
            cause->severity = effect->severity;
            cause->effect = effect->effect;
        }
        if (effect->severity != Severity::Note) {
            cause->consequences.push_back(effect->rule);
            std::ranges::copy(effect->consequences, std::back_inserter(cause->consequences));
            sortUnique(cause->consequences);
            cause->evidence.push_back(effect->message);
        }
        if (!cause->fix)
            cause->fix = effect->fix;
        effect = findings.erase(effect);
    }
}

} // namespace

Verdict judge(const Job* job, const Cluster* cluster) {
    const PredictedJob predicted(job, cluster);
    Reporter reporter(predicted);
    for (const Rule& rule : allRules()) {
        reporter.startRule(rule);
        if (!rule.check || (!job && (rule.needs == Needs::Job || rule.needs == Needs::JobAndNodes)))
            continue;
        if (!predicted.hasNodes() && (rule.needs == Needs::Nodes || rule.needs == Needs::JobAndNodes))
            reporter.unchecked(cluster ? "the snapshot holds none of the job's nodes" : whyNodesAreNeeded);
        else
            rule.check(predicted, reporter);
    }
    Verdict verdict = std::move(reporter).verdict();
    foldConsequences(verdict.findings);
    sortFindings(verdict.findings);
    verdict.assumptions = assumptionsAbout(job, cluster);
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

std::span<const RuleText> ruleReference() {
    static const std::vector<RuleText> texts = [] {
        std::vector<RuleText> all;
        for (const Rule& rule : allRules())
            all.push_back(rule.text);
        for (const auto family : {logRuleTexts, bandwidthRuleTexts})
            std::ranges::move(family(), std::back_inserter(all));
        std::ranges::sort(all, {}, &RuleText::id);
        return all;
    }();
    return texts;
}

const RuleText* findRule(std::string_view id) {
    const auto texts = ruleReference();
    const auto found = std::ranges::find(texts, id, &RuleText::id);
    return found == texts.end() ? nullptr : &*found;
}

} // namespace weft
