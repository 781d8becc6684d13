#include "profile/Placement.h"

#include "base/HostRange.h"
#include "profile/DomainPlacement.h"
#include "profile/LeafPlacement.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace weft {
namespace {

class Placer {
public:
    Placer(Answers& answers, ResolvedPlan& resolved)
        : m_answers(answers), m_resolved(resolved), m_shortlist(answers.shortlist()),
          m_scheduler(answers.answer("scheduler")), m_wanted(static_cast<std::size_t>(resolved.number("nodes"))) {}

    void run() {
        for (const NodeValues* node : m_answers.includedNodes())
            m_resolved.included.push_back(node->node);
        leaveOutFaulty();
        keepWithinDomain();
        keepUnderFewLeaves();
        if (m_scheduler != "none" && m_resolved.pinned.empty())
            pin();
        findEligible();
        leaveOutUnreachable();
        checkWholeNodes();
        describeChecks();
        checkNames();
    }

private:
    std::string scheduledName(const Node& node) const {
        const auto label = node.labels.find("kubernetes.io/hostname");
        return m_scheduler == "kubernetes" && label != node.labels.end() ? label->second : node.jobName();
    }

    // The host name seen in a Pod or container is not the node's.
    static bool hasOwnName(const Node& node) {
        return node.schedulerName || (node.hostname && node.seen.in != Place::Pod && node.seen.in != Place::Container);
    }

    // Where Slurm named no node, as with dynamic ones, its silence says nothing.
    bool isStranger(const Node& node) const {
        return node.unknownToSlurm && std::ranges::any_of(m_resolved.included, [](const Node* other) {
                   return other->schedulerName.has_value();
               });
    }

    void leaveOut(const std::string& node, const std::string& why) {
        const auto same = std::ranges::find(m_resolved.leftOut, why, &LeftOut::why);
        (same == m_resolved.leftOut.end() ? m_resolved.leftOut.emplace_back(LeftOut{{}, why}) : *same)
            .nodes.push_back(node);
    }

    void findEligible() {
        const std::set<std::string> pinned(m_resolved.pinned.begin(), m_resolved.pinned.end());
        for (const Node* node : m_resolved.included)
            if (pinned.empty() || pinned.contains(scheduledName(*node)))
                m_resolved.eligible.push_back(node);
        // The user may have named them otherwise.
        if (m_resolved.eligible.size() < pinned.size())
            m_resolved.eligible = m_resolved.included;
    }

    void leaveOutFaulty() {
        const bool noneWorks = !m_resolved.included.empty() && !m_answers.includedNodes().front()->fault.empty();
        for (const NodeValues& node : m_answers.nodeValues()) {
            if (node.fault.empty())
                continue;
            leaveOut(node.node->jobName(), node.fault);
            // One name that Slurm does not know makes it refuse the job.
            if (!noneWorks && !(m_scheduler == "slurm" && isStranger(*node.node)))
                m_resolved.excluded.push_back(scheduledName(*node.node));
        }
        if (!noneWorks)
            return;
        for (const LeftOut& group : std::exchange(m_resolved.leftOut, {}))
            m_resolved.objections.push_back(
                fmt::format("no node can run this job: {}: {}", printable(foldHosts(group.nodes)), group.why));
    }

    // The name that it was probed under may be only an ssh alias, which the scheduler would reject.
    bool isSurelyScheduled(const UnreachableNode& silent) const {
        if (silent.last)
            return hasOwnName(*silent.last);
        const auto stem = [](const std::string& name) {
            return name.substr(0, name.find_last_not_of("0123456789") + 1);
        };
        return std::ranges::any_of(m_resolved.included, [&](const Node* node) {
            return stem(node->name) == stem(silent.name) && hasOwnName(*node) && scheduledName(*node) == node->name;
        });
    }

    // Then the name that it was probed under is a Pod's.
    bool isPodOfUnknownNode(const UnreachableNode& silent) const {
        const auto isFromPod = [](const Node* node) {
            return node->seen.in == Place::Pod && node->name != node->jobName();
        };
        return silent.last ? silent.last->seen.in == Place::Pod && !silent.last->schedulerName
                           : !m_resolved.included.empty() && std::ranges::all_of(m_resolved.included, isFromPod);
    }

    void leaveOutUnreachable() {
        Names pods;
        for (const UnreachableNode* node : m_shortlist.unreachable) {
            m_resolved.unreachable.push_back(node->name);
            const bool isPod = m_scheduler == "kubernetes" && isPodOfUnknownNode(*node);
            if (isPod && m_resolved.pinned.empty())
                pods.push_back(node->name);
            else
                leaveOut(node->name, "did not answer the probe");
            if (isPod || (m_scheduler == "slurm" && node->last && isStranger(*node->last)))
                continue;
            const std::string name =
                node->last ? scheduledName(*node->last) : node->name.substr(node->name.rfind('@') + 1);
            const auto isItself = [&](const Node* other) { return scheduledName(*other) == name; };
            if (isPlainName(name) && (m_resolved.pinned.empty() || isSurelyScheduled(*node)) &&
                std::ranges::none_of(m_resolved.included, isItself))
                m_resolved.excluded.push_back(name);
        }
        if (!pods.empty())
            m_resolved.notes.push_back(fmt::format(
                "These Pods did not answer the probe, and the job may land on their Nodes, which are not known: {}.",
                printable(foldHosts(pods))));
        const Cluster* cluster = m_answers.cluster();
        if (cluster && m_shortlist.nodes.empty() && m_shortlist.unseen.empty())
            m_resolved.objections.emplace_back("no node can run this job: none of them answered the probe");
    }

    bool mayNameNodes() const {
        return !m_answers.answer("nodelist").empty() ||
               std::ranges::all_of(m_resolved.included, [this](const Node* node) {
                   return hasOwnName(*node) && isPlainName(scheduledName(*node));
               });
    }

    void keepWithinDomain() {
        DomainChoice choice = chooseDomain(m_resolved, m_shortlist, m_scheduler, mayNameNodes());
        for (const Node* node : choice.nodes)
            m_resolved.pinned.push_back(scheduledName(*node));
        m_resolved.domainLabel = std::move(choice.label);
        std::ranges::move(choice.notes, std::back_inserter(m_resolved.notes));
    }

    // An NVLink domain matters more, and lies under one set of leaves anyway.
    void keepUnderFewLeaves() {
        const Cluster* cluster = m_answers.cluster();
        if (!cluster || !cluster->switches || !m_resolved.pinned.empty() || !m_resolved.domainLabel.empty())
            return;
        const auto wiring = m_answers.ofNodes([&] { return inferWiring(*cluster, m_answers.fabric()); });
        LeafChoice choice = chooseLeaves(m_resolved, *wiring, m_scheduler, mayNameNodes());
        for (const Node* node : choice.nodes)
            (m_scheduler == "slurm" ? m_resolved.pinned : m_resolved.preferred).push_back(scheduledName(*node));
        if (!choice.note.empty())
            m_resolved.notes.push_back(std::move(choice.note));
    }

    void pin() {
        Names usable = m_shortlist.unseen;
        for (const Node* node : m_resolved.included)
            usable.push_back(scheduledName(*node));
        sortUnique(usable);
        const bool isListed = !m_answers.answer("nodelist").empty();
        if (isListed && m_wanted > usable.size())
            m_resolved.objections.push_back(fmt::format("the job asks for {}, and only {} of those listed can be used",
                                                        counted(m_wanted, "node"), usable.size()));
        const bool namesAreReal =
            m_answers.cluster() && m_answers.cluster()->hasRealNames() &&
            std::ranges::all_of(m_resolved.included, [](auto* node) { return hasOwnName(*node); }) &&
            std::ranges::all_of(usable, isPlainName);
        if (isListed || (namesAreReal && m_wanted == usable.size())) {
            // sbatch takes no list that is longer than the count.
            if (m_scheduler == "slurm" && m_wanted > 0)
                usable.resize(std::min(usable.size(), m_wanted));
            m_resolved.pinned = std::move(usable);
        } else if (!usable.empty() && m_wanted > usable.size()) {
            m_resolved.notes.push_back(fmt::format(
                "The snapshot is a sample: {} nodes are asked for and {} seen, so no host is pinned and the others "
                "are not checked. They are taken to be like most of these.",
                m_wanted, counted(usable.size(), "usable one")));
        } else if (!usable.empty() && !m_answers.cluster()->synthetic) {
            m_resolved.notes.emplace_back("No host is pinned, so the job may land on a node that was not probed.");
        }
    }

    void checkWholeNodes() {
        if (m_scheduler != "kubernetes" || !needsPrivilege(m_resolved))
            return;
        const std::int64_t asked = m_resolved.number("gpus-per-node");
        Names larger;
        for (const Node* node : m_resolved.included)
            if (std::ssize(items(node->gpus)) > asked)
                larger.push_back(node->jobName());
        if (asked > 0 && !larger.empty())
            m_resolved.objections.push_back(fmt::format(
                "a privileged Pod sees every GPU of its node, so with only {} of those of {} it may run on another "
                "job's; ask for all of them (`gpus-per-node`), or answer `rdma-resource`",
                asked, printable(foldHosts(larger))));
        else if (std::ranges::none_of(m_resolved.included, [](const Node* node) { return node->gpus.has_value(); }))
            m_resolved.notes.push_back(fmt::format("A privileged Pod sees every GPU of its node. If a node has more "
                                                   "than {}, the job may run on another job's.",
                                                   asked));
    }

    void describeChecks() {
        const Cluster* cluster = m_answers.cluster();
        Names names;
        for (const Node* node : m_resolved.included)
            names.push_back(node->jobName());
        sortUnique(names);
        if (names.empty())
            m_resolved.checked = "It was not checked against any node.";
        else if (cluster->synthetic)
            m_resolved.checked = "It was not checked against any node: its values come from a synthetic demo cluster.";
        else if (cluster->redacted)
            m_resolved.checked =
                fmt::format("Checked against a redacted snapshot of {}.", counted(names.size(), "node"));
        else
            m_resolved.checked = fmt::format("Checked against what was seen on {}: {}.", counted(names.size(), "node"),
                                             printable(foldHosts(names)));
        if (cluster && !m_shortlist.unseen.empty())
            m_resolved.notes.push_back("Not in the snapshot, and so not checked: " + foldHosts(m_shortlist.unseen) +
                                       ".");
    }

    void checkNames() {
        Names written = m_scheduler == "none" ? Names() : m_resolved.excluded;
        const auto add = [&written](const PerNode& values) {
            for (const Branch& branch : values)
                written.insert(written.end(), branch.nodes.begin(), branch.nodes.end());
        };
        for (const Instruction& instruction : m_resolved.instructions)
            add(instruction.values);
        add(m_answers.answer("target") == "healthcheck" ? m_resolved.health : PerNode());
        add(m_resolved.answer("preflight") == "yes" ? m_resolved.ports : PerNode());
        written.insert(written.end(), m_resolved.pinned.begin(), m_resolved.pinned.end());
        if (const auto odd = std::ranges::find_if_not(written, isPlainName); odd != written.end())
            m_resolved.gaps.push_back(
                fmt::format("the job has to name node {}, which is not a host name", quote(*odd)));
        const auto isAlias = [](const NodeNics* node) { return !hasOwnName(*node->node); };
        if (!written.empty() && std::ranges::any_of(m_shortlist.nodes, isAlias))
            m_resolved.notes.emplace_back("Some nodes' own names were not seen, so the names that the snapshot gives "
                                          "them are used. The scheduler must know them by these.");
    }

    Answers& m_answers;
    ResolvedPlan& m_resolved;
    const Shortlist& m_shortlist;
    std::string m_scheduler;
    std::size_t m_wanted;
};

} // namespace

bool needsPrivilege(const ResolvedPlan& resolved) {
    return usesRdma(resolved.fabric) && resolved.attachment == Attachment::Host &&
           resolved.words("rdma-resource").empty();
}

void placeJob(Answers& answers, ResolvedPlan& resolved) { Placer(answers, resolved).run(); }

} // namespace weft
