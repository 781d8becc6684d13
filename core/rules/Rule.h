#pragma once

#include "model/Finding.h"
#include "rules/Engine.h"
#include "rules/PredictedJob.h"

#include <set>

namespace weft {

class Reporter;

// A rule that needs nodes and has none is listed as unchecked. One that needs a job and has none is not run.
enum class Needs : std::uint8_t { Job, Nodes, JobAndNodes, JobOrNodes };

constexpr const char* whyNodesAreNeeded = "needs a snapshot of the nodes (`--cluster`), from a probe or an import";

struct Rule {
    RuleText text;
    Needs needs = Needs::Job;
    // It concerns traffic between nodes, so on a one-node job its findings are only notes.
    bool betweenNodes = false;
    void (*check)(const PredictedJob&, Reporter&) = nullptr;
};

using Rules = std::vector<Rule>;

// Each family of rules is one source file, and one line in Engine.cpp.
Rules nameRules();
Rules valueRules();
Rules tuningRules();
Rules deliveryRules();
Rules hcaListRules();
Rules portRules();
Rules gidRules();
Rules interfaceRules();
Rules torchRules();
Rules ucxRules();
Rules qosRules();
Rules gpuRules();
Rules limitRules();
Rules hardwareRules();
Rules boardRules();
Rules familyRules();
Rules cablingRules();
Rules networkRules();
std::vector<RuleText> logRuleTexts();

// Collects what the rules say, merging equal findings across nodes.
class Reporter {
public:
    explicit Reporter(const PredictedJob& predicted) : m_predicted(predicted) {}

    void startRule(const Rule& rule) { m_rule = &rule; }
    // Of the job as a whole; or, at a line of a node's own nccl.conf, of the nodes that have that line.
    void add(const Finding& finding);
    // `seen` is evidence from that node, to be shown once for all the nodes that share it.
    void add(Finding finding, const Rank& rank, const std::string& seen = {}) {
        record(std::move(finding), &rank, seen);
    }
    void unchecked(const std::string& reason, const Rank* rank = nullptr);

    // Whether an earlier rule has found an error on this rank.
    bool hasError(const Rank& rank) const { return m_errorEverywhere || m_ranksWithErrors.contains(&rank); }
    bool hasExplainedFallback(const Rank& rank) const { return m_ranksFallingBack.contains(&rank); }

    Verdict verdict() &&;

private:
    struct Merged {
        Finding finding;
        std::vector<std::pair<std::string, Names>> sightings;
    };

    void record(Finding finding, const Rank* rank, const std::string& seen);

    const PredictedJob& m_predicted;
    const Rule* m_rule = nullptr;
    std::vector<Merged> m_findings;
    std::map<std::string, std::size_t> m_findingByKey;
    std::vector<Unchecked> m_unchecked;
    std::set<const Rank*> m_ranksWithErrors;
    std::set<const Rank*> m_ranksFallingBack;
    bool m_errorEverywhere = false;
};

} // namespace weft
