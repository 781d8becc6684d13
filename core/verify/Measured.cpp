#include "verify/Measured.h"

#include "verify/Proof.h"

#include <algorithm>
#include <map>
#include <set>

namespace weft::verify {
namespace {

bool didWell(const Measurement& test) {
    return test.standing == Standing::Passed || test.standing == Standing::Warning;
}

bool didBadly(const Measurement& test) { return test.standing >= Standing::Slow; }

std::size_t nodesIn(const Measurement& test) { return std::set(test.nodes.begin(), test.nodes.end()).size(); }

// One rung of a run, as each node took part in it.
class RungOutcome {
public:
    RungOutcome(const Summary& run, const RungResult& rung) : m_name(nameOf(rung.rung)), m_at(run.startedAt) {
        for (const NodeNote& note : run.exclude)
            if (note.why.starts_with(m_name + ": "))
                m_blamed[note.node] = note.why.substr(m_name.size() + 2);
        for (const Measurement& test : rung.measurements) {
            const bool hasCulprit =
                std::ranges::any_of(test.nodes, [this](const auto& node) { return isBlamed(node); });
            const Part part{&test, nodesIn(test)};
            for (const std::string& node : test.nodes) {
                if (didWell(test))
                    m_passes[node].push_back(part);
                else if (didBadly(test) && (!hasCulprit || isBlamed(node)))
                    m_failures[node].push_back(part);
            }
        }
    }

    bool hasPass(const std::string& node) const { return m_passes.contains(node); }

    void enter(const std::string& node, std::vector<FailedTest>& failed) {
        std::erase_if(failed, [&](const FailedTest& old) { return old.test == m_name && clears(node, old); });
        for (FailedTest& fresh : failuresOf(node)) {
            std::erase_if(failed, [&](const FailedTest& old) { return old.test == m_name && old.rail == fresh.rail; });
            failed.push_back(std::move(fresh));
        }
    }

private:
    struct Part {
        const Measurement* test;
        std::size_t nodes;
    };

    bool isBlamed(const std::string& node) const { return m_blamed.contains(node); }

    // A port that sends to itself proves no cable.
    bool clears(const std::string& node, const FailedTest& old) const {
        return hasPass(node) && std::ranges::any_of(m_passes.at(node), [&old](const Part& pass) {
                   return (old.rail.empty() || pass.test->rail == old.rail) && (pass.nodes > 1 || !old.isBetweenNodes);
               });
    }

    // It did well in a test as hard as that one, so the fault was its partner's, or chance.
    bool isAnswered(const std::string& node, const Part& failure) const {
        return hasPass(node) && std::ranges::any_of(m_passes.at(node), [&failure](const Part& pass) {
                   return pass.test->rail == failure.test->rail && pass.nodes >= failure.nodes &&
                          (failure.test->crossesLeaves ? pass.test->crossesLeaves
                                                       : pass.test->crossesRacks || !failure.test->crossesRacks);
               });
    }

    std::vector<FailedTest> failuresOf(const std::string& node) {
        std::vector<Part> open = m_failures[node];
        std::erase_if(open, [&](const Part& failure) { return isAnswered(node, failure); });
        if (open.empty() && isBlamed(node))
            open = m_failures[node];
        // The worst of each rail comes last, and so stays.
        std::ranges::stable_sort(open, {}, [](const Part& failure) { return failure.test->standing; });
        std::vector<FailedTest> failed;
        for (const auto& [test, nodes] : open)
            failed.push_back(
                {m_name, test->rail, test->standing == Standing::Slow, nodes > 1, isBlamed(node), test->detail, m_at});
        if (failed.empty() && isBlamed(node))
            failed.push_back({.test = m_name, .isItsOwn = true, .detail = m_blamed[node], .at = m_at});
        return failed;
    }

    std::string m_name;
    std::string m_at;
    std::map<std::string, std::string> m_blamed;
    std::map<std::string, std::vector<Part>> m_passes;
    std::map<std::string, std::vector<Part>> m_failures;
};

} // namespace

void enterRun(Cluster& cluster, const Summary& run) {
    const std::set<std::string> names(run.nodes.begin(), run.nodes.end());
    std::map<std::string, Node*> tested;
    forEachKnownNode(cluster, [&](Node& node) {
        if (names.contains(node.jobName()) && node.measured.lastRunAt <= run.startedAt && !run.rungs.empty())
            tested[node.jobName()] = &node;
    });
    std::set<const Node*> passed;
    for (const RungResult& rung : run.rungs) {
        RungOutcome outcome(run, rung);
        for (const auto& [name, node] : tested) {
            outcome.enter(name, node->measured.failed);
            node->measured.lastRunAt = run.startedAt;
            if (rung.rung >= Rung::Perftest && rung.rung != Rung::NcclNode && outcome.hasPass(name))
                passed.insert(node);
        }
    }
    for (const std::string& name : proofOf(run, statesOf({passed.begin(), passed.end()}), run.settings).holdsFor)
        tested.at(name)->measured.passedAt = run.startedAt;
}

bool ranOn(const Summary& run, const Cluster& cluster) {
    const std::set<std::string> names(run.nodes.begin(), run.nodes.end());
    bool any = false;
    forEachKnownNode(cluster, [&](const Node& node) { any = any || names.contains(node.jobName()); });
    return any;
}

} // namespace weft::verify
