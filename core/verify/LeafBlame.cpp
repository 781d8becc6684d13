#include "verify/LeafBlame.h"

#include <set>

namespace weft::verify {
namespace {

using MemberSet = std::set<std::size_t>;

class LeafEvidence {
public:
    LeafEvidence(const TestedNodes& tested, const PairTests& done, std::size_t rail)
        : m_zones(tested.zones.at(rail)), m_leaves(m_zones.zones.size()) {
        for (const PairTest& pairTest : done) {
            if (pairTest.rail != rail || (!pairTest.passed() && !pairTest.isBad()))
                continue;
            for (const auto& [own, other] : {std::pair{pairTest.from, pairTest.to}, {pairTest.to, pairTest.from}}) {
                Leaf& leaf = m_leaves[zoneOf(own)];
                leaf.tried.insert(own);
                if (pairTest.isBad())
                    leaf.bad.push_back({own, other, &pairTest});
                else
                    m_passes.insert(own);
                if (pairTest.passed() && zoneOf(own) != zoneOf(other))
                    leaf.passAcross.insert(own);
            }
        }
    }

    // The leaf that explains most goes first, and takes its pairs from the others.
    std::vector<BlamedLeaf> blamed() {
        std::vector<BlamedLeaf> found;
        for (std::size_t zone = 0; zone < m_leaves.size(); ++zone)
            if (auto dead = asDeadLeaf(zone))
                explain(found.emplace_back(std::move(*dead)));
        const std::size_t dead = found.size();
        while (auto worst = worstUplinks())
            explain(found.emplace_back(std::move(*worst)));
        // When most leaves do badly, the fault lies above them.
        const auto tried = std::ranges::count_if(m_leaves, [](const Leaf& leaf) { return !leaf.tried.empty(); });
        if (2 * (found.size() - dead) > static_cast<std::size_t>(tried))
            found.resize(dead);
        return found;
    }

    std::vector<std::pair<std::size_t, std::size_t>> furtherPairs() const {
        Members sound; // zones
        for (std::size_t zone = 0; zone < m_leaves.size(); ++zone)
            if (!m_leaves[zone].passAcross.empty())
                sound.push_back(zone);
        std::vector<std::pair<std::size_t, std::size_t>> pairs;
        for (const Leaf& leaf : m_leaves) {
            if (sound.size() < 2 || !leaf.passAcross.empty() || leaf.bad.empty())
                continue;
            // Those that work within the leaf come first: they leave only its uplinks in doubt.
            Members own(leaf.tried.begin(), leaf.tried.end());
            std::ranges::stable_partition(own, [this](std::size_t member) { return m_passes.contains(member); });
            for (std::size_t i = 0; i < 2; ++i) {
                const MemberSet& partners = m_leaves[sound[pairs.size() % sound.size()]].passAcross;
                const auto turn = static_cast<std::ptrdiff_t>(pairs.size() / sound.size() % partners.size());
                pairs.emplace_back(own[i % own.size()], *std::next(partners.begin(), turn));
            }
        }
        return pairs;
    }

private:
    struct Failure {
        std::size_t own;
        std::size_t other;
        const PairTest* pairTest;
    };
    struct Leaf {
        MemberSet tried;
        MemberSet passAcross;
        std::vector<Failure> bad;
    };

    std::size_t zoneOf(std::size_t member) const { return m_zones.zoneOf[member]; }

    void explain(const BlamedLeaf& leaf) { m_explained.insert(leaf.pairTests.begin(), leaf.pairTests.end()); }

    // None of its nodes works with any partner, be that one that works with others.
    std::optional<BlamedLeaf> asDeadLeaf(std::size_t zone) const {
        const Leaf& leaf = m_leaves[zone];
        const auto passes = [this](std::size_t member) { return m_passes.contains(member); };
        if (leaf.tried.size() < 2 || std::ranges::any_of(leaf.tried, passes) ||
            std::ranges::none_of(leaf.bad, passes, &Failure::other))
            return std::nullopt;
        BlamedLeaf blamed{.zone = zone, .members = Members(leaf.tried.begin(), leaf.tried.end())};
        for (const Failure& failure : leaf.bad)
            blamed.pairTests.push_back(failure.pairTest);
        return blamed;
    }

    // Nodes that work within the leaf do badly with partners that work across others. It takes two such nodes, or one
    // and a fault that the scan shows. The far ends must be two leaves, or else those nodes never pass across.
    std::optional<BlamedLeaf> asBadUplinks(std::size_t zone) const {
        const Leaf& leaf = m_leaves[zone];
        BlamedLeaf blamed{.zone = zone, .isOnlyUplinks = true};
        std::map<std::size_t, int> witnesses;
        MemberSet farZones;
        MemberSet own;
        for (const auto& [member, other, pairTest] : leaf.bad) {
            if (zoneOf(other) == zone || !m_passes.contains(member) || !m_passes.contains(other) ||
                m_explained.contains(pairTest))
                continue;
            blamed.pairTests.push_back(pairTest);
            own.insert(member);
            if (m_leaves[zoneOf(other)].passAcross.contains(other)) {
                ++witnesses[member];
                farZones.insert(zoneOf(other));
            }
        }
        const auto isCutOff = [&leaf](const auto& one) {
            return one.second > 1 && !leaf.passAcross.contains(one.first);
        };
        const std::size_t shown = farZones.size() > 1
                                      ? witnesses.size()
                                      : static_cast<std::size_t>(std::ranges::count_if(witnesses, isCutOff));
        if (!m_zones.zones[zone].isSeen || shown < (m_zones.zones[zone].weakUplinks.empty() ? 2U : 1U))
            return std::nullopt;
        blamed.members.assign(own.begin(), own.end());
        return blamed;
    }

    std::optional<BlamedLeaf> worstUplinks() const {
        std::optional<BlamedLeaf> worst;
        for (std::size_t zone = 0; zone < m_leaves.size(); ++zone)
            if (auto one = asBadUplinks(zone); one && (!worst || one->pairTests.size() > worst->pairTests.size()))
                worst = std::move(one);
        return worst;
    }

    const Zones& m_zones;
    std::vector<Leaf> m_leaves;
    MemberSet m_passes;
    std::set<const PairTest*> m_explained;
};

} // namespace

std::vector<BlamedLeaf> blamedLeaves(const TestedNodes& tested, const PairTests& done, std::size_t rail) {
    return tested.zones.contains(rail) ? LeafEvidence(tested, done, rail).blamed() : std::vector<BlamedLeaf>();
}

PairTests furtherLeafTests(const TestedNodes& tested, const PairTests& done, std::size_t rail) {
    PairTests further;
    if (tested.zones.contains(rail))
        for (const auto& [from, to] : LeafEvidence(tested, done, rail).furtherPairs())
            further.push_back(makePairTest(tested, from, to, rail));
    return further;
}

} // namespace weft::verify
