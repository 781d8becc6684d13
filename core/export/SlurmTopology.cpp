#include "export/SlurmTopology.h"

#include "base/HostRange.h"
#include "base/Lines.h"
#include "base/Words.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace weft {
namespace {

// The units that reach each other through switches up to the tier `highest`.
std::vector<Places> joinedUnits(const Wiring& wiring, Tier highest) {
    Places parent(wiring.switches.size());
    std::iota(parent.begin(), parent.end(), 0);
    const auto rootOf = [&parent](std::size_t place) {
        while (parent[place] != place)
            place = parent[place] = parent[parent[place]];
        return place;
    };
    const auto unite = [&](std::size_t one, std::size_t other) { parent[rootOf(one)] = rootOf(other); };
    for (const WiredUnit& unit : wiring.units)
        for (const std::size_t leaf : unit.leaves)
            unite(leaf, unit.leaves.front());
    for (const WiredLink& link : wiring.links)
        if (link.lower && wiring.switches[link.upper].tier <= highest)
            unite(*link.lower, link.upper);
    std::vector<Places> groups;
    std::map<std::size_t, std::size_t> groupOfRoot;
    for (std::size_t unit = 0; unit < wiring.units.size(); ++unit) {
        const Places& leaves = wiring.units[unit].leaves;
        const std::size_t root = leaves.empty() ? parent.size() + unit : rootOf(leaves.front());
        const auto [entry, isNew] = groupOfRoot.try_emplace(root, groups.size());
        (isNew ? groups.emplace_back() : groups[entry->second]).push_back(unit);
    }
    return groups;
}

class TopologyWriter {
public:
    explicit TopologyWriter(const Cluster& cluster) : m_cluster(cluster) {
        forEachKnownNode(cluster, [this](const Node& node) { m_jobNames[node.name] = node.jobName(); });
        for (const UnreachableNode& silent : cluster.unreachable)
            m_jobNames.try_emplace(silent.name, silent.name.substr(silent.name.rfind('@') + 1));
    }

    SlurmTopology tree(const Wiring& wiring, bool hasDomains) && {
        m_made.notes.emplace_back("Put it beside slurm.conf, set `TopologyPlugin=topology/tree` there, and restart "
                                  "Slurm's daemons.");
        std::vector<std::string> nameOfUnit;
        for (const WiredUnit& unit : wiring.units) {
            Names hosts;
            for (const std::size_t host : unit.hosts)
                hosts.push_back(wiring.hosts[host].name);
            nameOfUnit.push_back(addNodes("SwitchName", fmt::format("unit{}", nameOfUnit.size() + 1), hosts));
        }
        if (m_placed.empty())
            return {.refusal = "no node is known to be in a switch; import the output of `ibnetdiscover` or "
                               "`lldpctl` together with the nodes"};
        Names tops = addUpperTiers(wiring, nameOfUnit);
        if (const Names rest = unplaced(); !rest.empty()) {
            tops.push_back(addNodes("SwitchName", "unplaced", rest));
            m_made.notes.push_back(
                fmt::format("The switches show no rail of {}, so `unplaced` stands in.", printable(foldHosts(rest))));
        }
        if (m_islands <= 1 && tops.size() > 1)
            addSwitches("top", tops);
        if (hasDomains)
            m_made.notes.emplace_back("A tree does not keep a job within an NVLink domain; the block form does.");
        return finished("the switches");
    }

    SlurmTopology blocks(const NvlinkDomains& found) && {
        m_made.notes.emplace_back("It needs Slurm 24.05 or later. Put it beside slurm.conf, set "
                                  "`TopologyPlugin=topology/block` there, and restart Slurm's daemons.");
        std::set<std::size_t> sizes;
        for (const NvlinkDomain& domain : found.domains) {
            Names nodes;
            for (const Node* node : domain.nodes)
                nodes.push_back(node->name);
            addNodes("BlockName", fmt::format("domain{}", domain.number), nodes);
            sizes.insert(nodes.size());
        }
        // 24.05 and 24.11 do not start if a block has fewer nodes than this.
        m_lines += fmt::format("BlockSizes={}\n", *sizes.begin());
        if (sizes.size() > 1)
            m_made.notes.push_back(fmt::format("The domains have {} to {} nodes, and Slurm plans with the smallest.",
                                               *sizes.begin(), *sizes.rbegin()));
        if (const Names rest = unplaced(); !rest.empty())
            m_made.notes.push_back(fmt::format("In no block, since no NVLink domain was seen to hold them: {}.",
                                               printable(foldHosts(rest))));
        return finished("the NVLink domains");
    }

private:
    // Returns the switch's name, or nothing if Slurm could know none of the hosts.
    std::string addNodes(std::string_view key, const std::string& name, const Names& hosts) {
        Names nodes;
        for (const std::string& host : hosts) {
            const auto known = m_jobNames.find(host);
            const std::string& node = known == m_jobNames.end() ? host : known->second;
            if (!isPlainName(node))
                m_odd.push_back(node);
            else if (m_placed.insert(node).second)
                nodes.push_back(node);
            if (known == m_jobNames.end())
                m_unprobed.push_back(host);
        }
        if (nodes.empty())
            return "";
        m_lines += fmt::format("{}={} Nodes={}\n", key, name, foldHosts(nodes));
        return name;
    }

    std::string addSwitches(const std::string& name, const Names& children) {
        m_lines += fmt::format("SwitchName={} Switches={}\n", name, foldHosts(children));
        return name;
    }

    // Returns the switches that have none above them yet.
    Names addUpperTiers(const Wiring& wiring, Names topOfUnit) {
        const auto topsOf = [&topOfUnit](const Places& units) {
            Names tops;
            for (const std::size_t unit : units)
                tops.push_back(topOfUnit[unit]);
            std::erase(tops, "");
            sortUnique(tops);
            return tops;
        };
        Places all(topOfUnit.size());
        std::iota(all.begin(), all.end(), 0);
        if (!wiring.showsUplinks || wiring.isPartial) {
            if (topsOf(all).size() > 1)
                m_made.notes.emplace_back("The links between the switches were not all seen. Every unit is taken to "
                                          "reach every other, and to be as far from each.");
            return topsOf(all);
        }
        for (const auto& [tier, stem] : {std::pair{Tier::Spine, "pod"}, {Tier::Core, "fabric"}}) {
            const std::vector<Places> groups = joinedUnits(wiring, tier);
            for (std::size_t i = 0; i < groups.size() && groups.size() > 1; ++i) {
                const Names children = topsOf(groups[i]);
                const std::string name = children.size() > 1 ? addSwitches(stem + std::to_string(i + 1), children) : "";
                for (const std::size_t unit : name.empty() ? Places() : groups[i])
                    topOfUnit[unit] = name;
            }
            m_islands = groups.size();
        }
        if (m_islands > 1)
            m_made.notes.push_back(
                fmt::format("No cable joins these {} fabrics, so Slurm keeps each job within one.", m_islands));
        return topsOf(all);
    }

    Names unplaced() const {
        Names rest;
        for (const auto& [name, node] : m_jobNames)
            if (!m_placed.contains(node) && !contains(m_odd, node))
                rest.push_back(name);
        return rest;
    }

    SlurmTopology finished(std::string_view basis) {
        if (!m_odd.empty())
            return {.refusal = fmt::format("it has to name {}, which is not a host name", quote(m_odd.front()))};
        if (!m_unprobed.empty())
            m_made.notes.push_back(fmt::format("Only the scan shows {}. Slurm must know them by these names.",
                                               printable(foldHosts(m_unprobed))));
        m_made.notes.emplace_back("Add any node of Slurm's that is not listed, or it cannot share a job with these.");
        if (m_cluster.synthetic)
            m_made.notes.emplace_back("It comes from a synthetic demo cluster.");
        if (m_cluster.redacted) {
            m_made.refusal = "its names are the stand-ins of a redacted snapshot";
            m_made.notes.emplace_back("Its names are the stand-ins of a redacted snapshot.");
        }
        Lines header;
        header.comment(fmt::format("topology.conf, written by Weft " WEFT_VERSION " from {} of {}.", basis,
                                   counted(m_placed.size(), "node")));
        for (const std::string& note : m_made.notes)
            header.comment(note);
        m_made.text = header.text() + "\n" + m_lines;
        return std::move(m_made);
    }

    const Cluster& m_cluster;
    std::map<std::string, std::string> m_jobNames; // by Node::name
    std::set<std::string> m_placed;                // as Slurm knows them
    Names m_unprobed;
    Names m_odd;
    std::size_t m_islands = 1;
    std::string m_lines;
    SlurmTopology m_made;
};

} // namespace

SlurmTopology slurmTopology(const Cluster& cluster, const Wiring& wiring, const NvlinkDomains& domains,
                            std::optional<TopologyForm> form) {
    const bool hasDomains = !domains.domains.empty();
    const bool hasSwitches = wiring.kind != WiringKind::Unseen;
    if (form.value_or(hasDomains && !hasSwitches ? TopologyForm::Block : TopologyForm::Tree) == TopologyForm::Block)
        return hasDomains ? TopologyWriter(cluster).blocks(domains)
                          : SlurmTopology{.refusal = "no node was seen to be in an NVLink domain"};
    if (!hasSwitches)
        return {.refusal = "no switch was seen; import the output of `ibnetdiscover`, `iblinkinfo` or `lldpctl`"};
    return TopologyWriter(cluster).tree(wiring, hasDomains);
}

} // namespace weft
