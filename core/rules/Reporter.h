#pragma once

#include "rules/Diagnose.h"
#include "rules/Stakes.h"

#include <set>

namespace weft {

constexpr const char* whyNodesAreNeeded = "needs a snapshot of the nodes (`--cluster`), from a probe or an import";

// Collects what the rules say of a job, a cluster or a logged run, merging equal findings.
class Reporter {
public:
    // Null for a log.
    explicit Reporter(const PredictedJob* predicted = nullptr) : m_predicted(predicted) {}

    void startRule(const Rule& rule) { m_rule = &rule; }
    // The result stays valid until the next finding.
    LogFinding& merge(Finding finding);
    std::vector<LogFinding>& findings() { return m_findings; }

    // Of the job as a whole; or, at a line of a node's own nccl.conf, of the nodes that have that line.
    void add(const Finding& finding);
    // `seen` is evidence from that node, to be shown once for all the nodes that share it.
    void add(Finding finding, const Rank& rank, const std::string& seen = {}) {
        record(std::move(finding), &rank, seen);
    }
    void unchecked(const std::string& reason, const Rank* rank = nullptr);

    // For a rule of last resort: what the others have found on this rank.
    bool hasError(const Rank& rank) const { return m_errors.contains(nullptr) || m_errors.contains(&rank); }
    bool hasErrorLeadingTo(const Rule& effect, const Rank& rank) const;
    bool foresees(const Rule& consequence, const Rank& rank) const {
        return m_foreseen.contains({&rank, consequence.id()});
    }

    // Of a job or a cluster, folded.
    Verdict verdict() &&;

private:
    void record(Finding finding, const Rank* rank, const std::string& seen);
    const Stakes& currentStakes();

    const PredictedJob* m_predicted;
    const Rule* m_rule = nullptr;
    std::pair<const Rule*, Stakes> m_stakes;
    std::vector<LogFinding> m_findings;
    std::map<std::string, std::map<std::string, std::size_t>> m_indexByRule;          // and then by message
    std::map<std::ptrdiff_t, std::vector<std::pair<std::string, Names>>> m_sightings; // by finding
    std::vector<Unchecked> m_unchecked;
    std::map<const Rank*, std::set<const Rule*>> m_errors; // under null, those of every rank
    std::set<std::pair<const Rank*, std::string>> m_foreseen;
};

// Leaves out an empty name, and one that was just added.
void addOnce(Names& names, const std::string& name);
void addDistinct(Names& names, const Names& more, std::size_t most = 256);
void mergeFinding(Finding& into, Finding more);

} // namespace weft
