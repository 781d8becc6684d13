#include "fabric/Diff.h"

#include "fabric/NodeFacts.h"

#include <set>
#include <unordered_map>
#include <utility>

namespace weft {
namespace {

const std::string* valueIn(const NodeFacts& facts, const std::string& key) {
    const auto found = facts.byKey.find(key);
    return found == facts.byKey.end() ? nullptr : &found->second.value;
}

// A part that is missing from a list that was seen whole is absent. Any other missing fact is only unknown.
bool isAbsentFrom(const NodeFacts& facts, const NodeFact& fact) {
    return !fact.list.empty() && facts.wholeLists.contains(fact.list);
}

// A counter that fell was reset.
bool hasChanged(const NodeFact& fact, const std::string& before) {
    if (fact.scope == FactScope::Counter)
        return parseNumber<std::int64_t>(fact.value) > parseNumber<std::int64_t>(before);
    return fact.value != before;
}

void sortByWhat(std::vector<Difference>& differences) {
    std::ranges::stable_sort(differences, naturalLess, &Difference::what);
}

bool allHaveAddresses(const Node& node) {
    return std::ranges::all_of(items(node.hcas), [](const Hca& hca) { return hca.pci.has_value(); });
}

// Unless a card is in both at the same address, the addresses are a guest's, or of another kind of machine.
bool pairsByAddress(const Node& a, const Node& b) {
    std::set<std::optional<std::string>> addresses;
    for (const Hca& hca : items(a.hcas))
        addresses.insert(hca.pci);
    return allHaveAddresses(a) && allHaveAddresses(b) &&
           std::ranges::any_of(items(b.hcas), [&](const Hca& hca) { return addresses.contains(hca.pci); });
}

bool allPairByAddress(const Cluster& cluster) {
    const auto hasCards = [](const Node& node) { return !items(node.hcas).empty(); };
    const auto first = std::ranges::find_if(cluster.nodes, hasCards);
    return std::ranges::all_of(cluster.nodes,
                               [&](const Node& node) { return !hasCards(node) || pairsByAddress(*first, node); });
}

// Finds each node by its name, or else by what a job calls it, as when a Pod is compared with its host.
class NodePairing {
public:
    NodePairing(const Cluster& before, const Cluster& after) {
        for (const Node& node : before.nodes)
            m_unpaired.emplace(node.name, &node);
        for (const Node& node : after.nodes)
            if (auto found = m_unpaired.extract(node.name))
                m_earlier[&node] = found.mapped();
        std::map<std::string, std::string> aliases;
        for (const auto& [name, node] : m_unpaired)
            for (const std::string& alias : {node->jobName(), node->hostname.value_or(name), name})
                aliases.emplace(alias, name);
        for (const Node& node : after.nodes)
            for (const std::string& alias : {node.jobName(), node.hostname.value_or(node.name), node.name})
                if (!m_earlier.contains(&node) && aliases.contains(alias))
                    if (auto found = m_unpaired.extract(aliases[alias]))
                        m_earlier[&node] = found.mapped();
    }

    const Node* earlier(const Node& node) const { return m_earlier.contains(&node) ? m_earlier.at(&node) : nullptr; }
    bool isGone(const Node& node) const { return m_unpaired.contains(node.name); }

private:
    std::map<std::string, const Node*> m_unpaired;
    std::map<const Node*, const Node*> m_earlier;
};

std::map<std::string, std::optional<std::string>> failuresOf(const Cluster& cluster) {
    std::map<std::string, std::optional<std::string>> failures;
    for (const UnreachableNode& node : cluster.unreachable)
        failures[node.name] = "unreachable: " + node.reason;
    return failures;
}

// How many nodes of a cluster have each value of each fact that they should share.
class PeerCensus {
public:
    explicit PeerCensus(const Cluster& cluster) : m_byAddress(allPairByAddress(cluster)) {
        std::unordered_map<std::string, std::size_t> wholeLists;
        for (const Node& node : cluster.nodes) {
            const NodeFacts facts = factsOf(node, m_byAddress);
            for (const auto& [key, fact] : facts.byKey)
                if (isShared(fact))
                    m_counts.try_emplace(key, fact).first->second.add(fact.value);
            for (const std::string& list : facts.wholeLists)
                ++wholeLists[list];
        }
        for (auto& [key, count] : m_counts) {
            count.close(wholeLists[count.fact.list]);
            if (!count.fact.list.empty() && !count.usual.empty())
                m_usualMembers[count.fact.list].push_back(key);
        }
        for (auto& [list, keys] : m_usualMembers)
            std::ranges::sort(keys);
    }

    std::vector<Difference> departures(const Node& node) const {
        const NodeFacts own = factsOf(node, m_byAddress);
        std::vector<Difference> differences;
        for (const auto& [key, fact] : own.byKey)
            if (const auto count = m_counts.find(key); count != m_counts.end())
                if (const Value usual = count->second.amongOthers(fact.value); usual != fact.value)
                    differences.push_back({node.name, fact.what, usual, fact.value});
        for (const std::string& list : own.wholeLists) {
            const auto members = m_usualMembers.find(list);
            for (const std::string& key : members == m_usualMembers.end() ? m_none : members->second)
                if (const Count& count = m_counts.at(key); !own.byKey.contains(key))
                    differences.push_back({node.name, count.fact.what, count.usual.front(), std::nullopt});
        }
        sortByWhat(differences);
        return differences;
    }

private:
    using Value = std::optional<std::string>; // none for a part that is absent

    struct Count {
        explicit Count(NodeFact first) : fact(std::move(first)) {}

        void add(const std::string& value) {
            ++values[value];
            ++present;
        }
        void close(std::size_t wholeLists) {
            const std::size_t voters = std::max(present, wholeLists);
            for (const auto& [value, count] : std::exchange(values, {}))
                if (2 * count >= voters)
                    usual.push_back(value);
            isUsuallyAbsent = 2 * (voters - present) >= voters;
        }
        // That of more than half of the other nodes that could show it, or else `mine`.
        Value amongOthers(const std::string& mine) const {
            for (const std::string& value : usual)
                if (value != mine)
                    return value;
            return isUsuallyAbsent ? Value() : mine;
        }

        NodeFact fact;
        std::map<std::string, std::size_t> values;
        std::size_t present = 0;
        Names usual; // of at least half, so at most two
        bool isUsuallyAbsent = false;
    };

    static bool isShared(const NodeFact& fact) {
        return fact.scope == FactScope::Fleet || fact.scope == FactScope::Summary;
    }

    bool m_byAddress;
    std::unordered_map<std::string, Count> m_counts;
    std::unordered_map<std::string, Names> m_usualMembers; // by list
    Names m_none;
};

} // namespace

std::vector<Difference> diffNodes(const Node& before, const Node& after) {
    const bool byAddress = pairsByAddress(before, after);
    const NodeFacts old = factsOf(before, byAddress);
    const NodeFacts fresh = factsOf(after, byAddress);
    std::vector<Difference> differences;
    for (const auto& [key, fact] : fresh.byKey) {
        const std::string* earlier = valueIn(old, key);
        if (fact.scope != FactScope::Summary && (earlier ? hasChanged(fact, *earlier) : isAbsentFrom(old, fact)))
            differences.push_back(
                {after.name, fact.what, earlier ? std::optional(*earlier) : std::nullopt, fact.value});
    }
    for (const auto& [key, fact] : old.byKey)
        if (fact.scope != FactScope::Summary && !valueIn(fresh, key) && isAbsentFrom(fresh, fact))
            differences.push_back({after.name, fact.what, fact.value, std::nullopt});
    sortByWhat(differences);
    return differences;
}

std::vector<Difference> diffClusters(const Cluster& before, const Cluster& after) {
    const std::string answered = "answered";
    const NodePairing pairing(before, after);
    auto failedBefore = failuresOf(before);
    auto failedAfter = failuresOf(after);
    std::vector<Difference> differences;
    for (const Node& node : after.nodes) {
        if (const Node* earlier = pairing.earlier(node))
            std::ranges::move(diffNodes(*earlier, node), std::back_inserter(differences));
        else
            differences.push_back({node.name, "node", failedBefore[node.name], answered});
    }
    for (const Node& node : before.nodes)
        if (pairing.isGone(node))
            differences.push_back({node.name, "node", answered, failedAfter[node.name]});
    std::ranges::move(diffCables(before, after), std::back_inserter(differences));
    return differences;
}

std::vector<Difference> diffFromPeers(const Cluster& cluster, const Node& node) {
    return PeerCensus(cluster).departures(node);
}

std::vector<Difference> diffAllFromPeers(const Cluster& cluster) {
    const PeerCensus census(cluster);
    std::vector<Difference> differences;
    for (const Node& node : cluster.nodes)
        std::ranges::move(census.departures(node), std::back_inserter(differences));
    return differences;
}

} // namespace weft
