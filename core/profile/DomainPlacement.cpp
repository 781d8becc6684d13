#include "profile/DomainPlacement.h"

#include "base/HostRange.h"
#include "fabric/NvlinkDomains.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

using DomainNodes = std::vector<const Node*>;

std::string hostRangeOf(const DomainNodes& nodes) {
    Names names;
    for (const Node* node : nodes)
        names.push_back(node->jobName());
    return printable(foldHosts(names));
}

class DomainChooser {
public:
    DomainChooser(const ResolvedPlan& resolved, const Shortlist& shortlist, std::string_view scheduler,
                  bool mayNameNodes)
        : m_resolved(resolved), m_scheduler(scheduler), m_mayNameNodes(mayNameNodes),
          m_wanted(static_cast<std::size_t>(resolved.number("nodes"))) {
        const std::set<const Node*> usable(resolved.included.begin(), resolved.included.end());
        Fabric candidates;
        for (const NodeNics* node : shortlist.nodes)
            if (usable.contains(node->node))
                candidates.nodes.push_back({.node = node->node, .family = node->family});
        m_found = findNvlinkDomains(candidates);
    }

    DomainChoice choose() && {
        describeComputeDomain();
        const bool spansNodes = m_wanted > 1 || (m_wanted == 0 && m_scheduler == "none");
        if (m_found.isEmpty() || !spansNodes || m_resolved.fabric == FabricKind::SingleNode)
            return std::move(m_choice);
        if (m_found.domains.empty())
            note("No node was seen to be in an NVLink domain, so nothing keeps the job within one: " +
                 m_found.outside.front().why + ".");
        else if (m_scheduler == "none")
            describeDomains();
        else if (const auto fitting = domainsThatFit(); fitting.empty())
            explainMisfit();
        else if (m_scheduler == "kubernetes")
            holdPods(fitting);
        else
            holdAllocation(*fitting.front());
        return std::move(m_choice);
    }

private:
    void note(std::string text) { m_choice.notes.push_back(std::move(text)); }

    void describeComputeDomain() {
        if (m_resolved.answer("compute-domain") != "yes")
            return;
        DomainNodes running = m_resolved.included;
        std::erase_if(running, [](const Node* node) {
            const auto daemon = node->services.find("nvidia-imex");
            return daemon == node->services.end() || !daemon->second;
        });
        note("The ComputeDomain needs NVIDIA's DRA driver, which starts IMEX itself.");
        if (!running.empty())
            m_choice.notes.back() += fmt::format(" IMEX was running on {}: if that is the host's `nvidia-imex` "
                                                 "service, stop it, or answer `compute-domain=no`.",
                                                 hostRangeOf(running));
    }

    // The smallest first, which leaves the large ones to large jobs.
    std::vector<const NvlinkDomain*> domainsThatFit() const {
        std::vector<const NvlinkDomain*> fitting;
        for (const NvlinkDomain& domain : m_found.domains)
            if (domain.nodes.size() >= m_wanted)
                fitting.push_back(&domain);
        std::ranges::stable_sort(fitting, {}, [](const NvlinkDomain* domain) { return domain->nodes.size(); });
        return fitting;
    }

    void describeDomains() {
        constexpr std::size_t mostListed = 4;
        if (m_wanted > 0 && domainsThatFit().empty())
            return explainMisfit();
        if (m_found.domains.size() == 1 && m_found.outside.empty())
            return;
        Names ranges;
        for (const NvlinkDomain& domain :
             std::span(m_found.domains).first(std::min(m_found.domains.size(), mostListed)))
            ranges.push_back(hostRangeOf(domain.nodes));
        note(fmt::format("NVLink joins only the nodes of one domain, so run a job that fits within one: {}{}.",
                         join(ranges, " or "), m_found.domains.size() > mostListed ? ", and so on" : ""));
    }

    void explainMisfit() {
        const std::size_t largest = std::ranges::max_element(m_found.domains, {}, [](const auto& one) {
                                        return one.nodes.size();
                                    })->nodes.size();
        const bool sawAll = m_wanted <= m_resolved.included.size() &&
                            std::ranges::count(m_found.outside, Membership::Kind::Unknown, &DomainlessNodes::kind) == 0;
        note(fmt::format("The job {} one NVLink domain: it takes {} nodes, and the largest has {}{}. Between domains, "
                         "NCCL uses the network.",
                         sawAll ? "does not fit in" : "may not fit in", m_wanted, counted(largest, "usable one"),
                         sawAll ? "" : " that Weft saw"));
        if (m_resolved.answer("keep-together") == cliqueLabel)
            note("`keep-together` asks for one NVLink domain all the same, so its Pods may never start.");
        for (const DomainlessNodes& group : m_found.outside)
            if (group.kind == Membership::Kind::NotJoined)
                note(fmt::format("A job that lands on {} has NVLink between none of its nodes: {}.",
                                 printable(foldHosts(group.names)), group.why));
    }

    bool holdToNames(const DomainNodes& nodes) {
        if (m_mayNameNodes)
            m_choice.nodes = nodes;
        else
            note(fmt::format("The scheduler's names for the nodes were not seen, so nothing keeps the job within one "
                             "NVLink domain. Give as `nodelist` its names for {}.",
                             hostRangeOf(nodes)));
        return m_mayNameNodes;
    }

    void holdAllocation(const NvlinkDomain& domain) {
        for (const std::string& option : m_resolved.words("sbatch-options"))
            if (option.starts_with("--segment") || option.starts_with("--switches") ||
                option.starts_with("--constraint"))
                return note(fmt::format("It is left to {} to keep the job within one NVLink domain.", quote(option)));
        if (!holdToNames({domain.nodes.begin(), domain.nodes.begin() + static_cast<std::ptrdiff_t>(m_wanted)}))
            return;
        note(fmt::format("The job is held to {}, which share an NVLink domain.", hostRangeOf(m_choice.nodes)));
        if (m_wanted < m_resolved.included.size())
            m_choice.notes.back() += fmt::format(" Where Slurm has topology/block, `--segment={}` in `sbatch-options` "
                                                 "lets it choose the domain instead.",
                                                 m_wanted);
    }

    void holdPods(const std::vector<const NvlinkDomain*>& fitting) {
        DomainNodes roomy;
        for (const NvlinkDomain* domain : fitting)
            roomy.insert(roomy.end(), domain->nodes.begin(), domain->nodes.end());
        if (!std::ranges::all_of(roomy, [](const Node* node) { return node->labels.contains(cliqueLabel); })) {
            // The driver of a ComputeDomain needs the label, so nodes whose labels were not seen have it.
            if (m_resolved.answer("compute-domain") == "yes" &&
                std::ranges::all_of(roomy, [](const Node* node) { return node->labels.empty(); }))
                return holdByLabel(std::move(roomy));
            if (holdToNames(fitting.front()->nodes))
                note(
                    fmt::format("The Pods are held to {}, which share an NVLink domain.", hostRangeOf(m_choice.nodes)));
            return;
        }
        holdByLabel(std::move(roomy));
    }

    void holdByLabel(DomainNodes roomy) {
        m_choice.label = cliqueLabel;
        // The first Pod decides for all, and must not choose a domain that is too small for the rest.
        if (m_mayNameNodes && roomy.size() < m_resolved.included.size())
            m_choice.nodes = std::move(roomy);
        note(fmt::format("The Pods are kept within one NVLink domain by the label `{}`.", cliqueLabel));
    }

    const ResolvedPlan& m_resolved;
    std::string_view m_scheduler;
    bool m_mayNameNodes;
    std::size_t m_wanted;
    NvlinkDomains m_found;
    DomainChoice m_choice;
};

} // namespace

DomainChoice chooseDomain(const ResolvedPlan& resolved, const Shortlist& shortlist, std::string_view scheduler,
                          bool mayNameNodes) {
    return DomainChooser(resolved, shortlist, scheduler, mayNameNodes).choose();
}

} // namespace weft
