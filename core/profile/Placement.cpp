#include "profile/Placement.h"

#include "base/HostRange.h"
#include "profile/DomainPlacement.h"

#include <fmt/format.h>

#include <utility>

namespace weft {
namespace {

class Placer {
public:
    Placer(Interview& interview, Design& design)
        : m_interview(interview), m_design(design), m_shortlist(interview.shortlist()),
          m_scheduler(interview.answer("scheduler")), m_wanted(static_cast<std::size_t>(design.number("nodes"))) {}

    void run() {
        for (const NodeValues* node : m_interview.includedNodes())
            m_design.included.push_back(node->node);
        leaveOutFaulty();
        keepWithinDomain();
        if (m_scheduler != "none" && m_design.pinned.empty())
            pin();
        leaveOutUnreachable();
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

    void leaveOut(const std::string& node, const std::string& why) {
        const auto same = std::ranges::find(m_design.leftOut, why, &LeftOut::why);
        (same == m_design.leftOut.end() ? m_design.leftOut.emplace_back(LeftOut{{}, why}) : *same)
            .nodes.push_back(node);
    }

    void leaveOutFaulty() {
        const bool noneWorks = !m_design.included.empty() && !m_interview.includedNodes().front()->fault.empty();
        for (const NodeValues& node : m_interview.nodeValues()) {
            if (node.fault.empty())
                continue;
            leaveOut(node.node->jobName(), node.fault);
            if (!noneWorks)
                m_design.excluded.push_back(scheduledName(*node.node));
        }
        if (!noneWorks)
            return;
        for (const LeftOut& group : std::exchange(m_design.leftOut, {}))
            m_design.objections.push_back(
                fmt::format("no node can run this job: {}: {}", printable(foldHosts(group.nodes)), group.why));
    }

    void leaveOutUnreachable() {
        for (const UnreachableNode* node : m_shortlist.unreachable) {
            leaveOut(node->name, "did not answer the probe");
            m_design.unreachable.push_back(node->name);
            // Its name may be only an ssh alias, which the scheduler would reject.
            if (m_design.pinned.empty() && isPlainName(node->name))
                m_design.excluded.push_back(node->name);
        }
        const Cluster* cluster = m_interview.cluster();
        if (cluster && m_shortlist.nodes.empty() && m_shortlist.unseen.empty())
            m_design.objections.emplace_back("no node can run this job: none of them answered the probe");
    }

    void keepWithinDomain() {
        const bool mayNameNodes =
            !m_interview.answer("nodelist").empty() || std::ranges::all_of(m_design.included, [this](const Node* node) {
                return hasOwnName(*node) && isPlainName(scheduledName(*node));
            });
        DomainChoice choice = chooseDomain(m_design, m_shortlist, m_scheduler, mayNameNodes);
        for (const Node* node : choice.nodes)
            m_design.pinned.push_back(scheduledName(*node));
        m_design.domainLabel = std::move(choice.label);
        std::ranges::move(choice.notes, std::back_inserter(m_design.notes));
    }

    void pin() {
        Names usable = m_shortlist.unseen;
        for (const Node* node : m_design.included)
            usable.push_back(scheduledName(*node));
        std::ranges::sort(usable, naturalLess);
        const bool isListed = !m_interview.answer("nodelist").empty();
        if (isListed && m_wanted > usable.size())
            m_design.objections.push_back(fmt::format("the job asks for {}, and only {} of those listed can be used",
                                                      counted(m_wanted, "node"), usable.size()));
        const bool namesAreReal =
            m_interview.cluster() && !m_interview.cluster()->synthetic &&
            std::ranges::all_of(m_design.included, [](auto* node) { return hasOwnName(*node); }) &&
            std::ranges::all_of(usable, isPlainName);
        if (isListed || (namesAreReal && m_wanted == usable.size())) {
            // sbatch takes no list that is longer than the count.
            if (m_scheduler == "slurm" && m_wanted > 0)
                usable.resize(std::min(usable.size(), m_wanted));
            m_design.pinned = std::move(usable);
        } else if (!usable.empty() && m_wanted > usable.size()) {
            m_design.notes.push_back(fmt::format(
                "The snapshot is a sample: {} nodes are asked for and {} seen, so no host is pinned and the others "
                "are not checked. They are taken to be like most of these.",
                m_wanted, counted(usable.size(), "usable one")));
        } else if (!usable.empty() && !m_interview.cluster()->synthetic) {
            m_design.notes.emplace_back("No host is pinned, so the job may land on a node that was not probed.");
        }
    }

    void describeChecks() {
        const Cluster* cluster = m_interview.cluster();
        Names names;
        for (const Node* node : m_design.included)
            names.push_back(node->jobName());
        if (names.empty())
            m_design.checked = "It was not checked against any node.";
        else if (cluster->synthetic)
            m_design.checked = "It was not checked against any node: its values come from a synthetic demo cluster.";
        else
            m_design.checked = fmt::format("Checked against what was seen on {}: {}.", counted(names.size(), "node"),
                                           printable(foldHosts(names)));
        if (cluster && !m_shortlist.unseen.empty())
            m_design.notes.push_back("Not in the snapshot, and so not checked: " + foldHosts(m_shortlist.unseen) + ".");
    }

    void checkNames() {
        Names written = m_scheduler == "none" ? Names() : m_design.excluded;
        const auto add = [&written](const PerNode& values) {
            for (const Branch& branch : values)
                written.insert(written.end(), branch.nodes.begin(), branch.nodes.end());
        };
        for (const Instruction& instruction : m_design.instructions)
            add(instruction.values);
        add(m_interview.answer("target") == "healthcheck" ? m_design.health : PerNode());
        add(m_design.answer("preflight") == "yes" ? m_design.ports : PerNode());
        written.insert(written.end(), m_design.pinned.begin(), m_design.pinned.end());
        if (const auto odd = std::ranges::find_if_not(written, isPlainName); odd != written.end())
            m_design.gaps.push_back(fmt::format("the job has to name node {}, which is not a host name", quote(*odd)));
        const auto isAlias = [](const NodeNics* node) { return !hasOwnName(*node->node); };
        if (!written.empty() && std::ranges::any_of(m_shortlist.nodes, isAlias))
            m_design.notes.emplace_back("Some nodes' own names were not seen, so the names that the snapshot gives "
                                        "them are used. The scheduler must know them by these.");
    }

    Interview& m_interview;
    Design& m_design;
    const Shortlist& m_shortlist;
    std::string m_scheduler;
    std::size_t m_wanted;
};

} // namespace

void placeJob(Interview& interview, Design& design) { Placer(interview, design).run(); }

} // namespace weft
