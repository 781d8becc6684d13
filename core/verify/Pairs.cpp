#include "verify/Pairs.h"

#include <set>

namespace weft::verify {
namespace {

constexpr std::size_t mostNodesForEveryPair = 6;

class PairList {
public:
    PairList(const TestedNodes& tested, std::size_t rail) : m_tested(tested), m_rail(rail) {}

    void add(std::size_t from, std::size_t to) {
        if (from != to && m_seen.insert(std::minmax(from, to)).second)
            m_pairTests.push_back(makePairTest(m_tested, from, to, m_rail));
    }

    // Every `step`th node from `first`, with the one `distance` further round.
    void addRound(const Members& ring, std::size_t first, std::size_t step, std::size_t distance) {
        for (std::size_t i = first; i < ring.size(); i += step)
            add(ring[i], ring[(i + distance) % ring.size()]);
    }

    // Half way round is another zone for all but the nodes of a zone that holds most.
    void addAcrossZones(const Members& members) {
        const std::size_t half = (members.size() + 1) / 2;
        for (std::size_t i = 0; i < half; ++i)
            if (const std::size_t other = members[(i + half) % members.size()];
                m_tested.zoneOf(members[i], m_rail) != m_tested.zoneOf(other, m_rail))
                add(members[i], other);
    }

    PairTests take() { return std::move(m_pairTests); }

private:
    const TestedNodes& m_tested;
    std::size_t m_rail;
    std::set<std::pair<std::size_t, std::size_t>> m_seen;
    PairTests m_pairTests;
};

} // namespace

PairTest makePairTest(const TestedNodes& tested, std::size_t from, std::size_t to, std::size_t rail) {
    return {from,
            to,
            rail,
            {.nodes = tested.namesOf({from, to}),
             .rail = rail < allRails ? tested.rails[rail] : "",
             .crossesRacks = tested.crossRacks({from, to}),
             .crossesLeaves = tested.crossLeaves({from, to}, rail)}};
}

PairTests firstPairTests(const TestedNodes& tested, const Members& some, std::size_t rail, Coverage coverage) {
    std::map<std::size_t, Members> zones;
    for (const std::size_t member : some)
        zones[tested.zoneOf(member, rail)].push_back(member);
    Members members;
    for (const auto& [number, zone] : zones)
        members.insert(members.end(), zone.begin(), zone.end());
    PairList pairs(tested, rail);
    for (const auto& [number, zone] : zones)
        pairs.addRound(zone, 0, 2, 1);
    pairs.addAcrossZones(members);
    if (coverage == Coverage::Light && members.size() > 3) // of three, one node would be in every pair
        return pairs.take();
    for (const auto& [number, zone] : zones)
        pairs.addRound(zone, 1, 2, 1);
    for (std::size_t i = 1; i < members.size(); ++i) // from each zone to the next
        pairs.add(members[i - 1], members[i]);
    if (coverage == Coverage::Dense)
        for (std::size_t distance = 1; distance <= (members.size() <= mostNodesForEveryPair ? 3U : 2U); ++distance)
            pairs.addRound(members, 0, 1, distance);
    return pairs.take();
}

PairTests cableTests(const TestedNodes& tested, const Members& members) {
    const std::set<std::size_t> present(members.begin(), members.end());
    PairTests pairTests;
    for (const auto& [near, far] : *tested.ringCables)
        if (present.contains(near.member) && present.contains(far.member))
            pairTests.emplace_back(makePairTest(tested, near.member, far.member, near.rail)).farRail = far.rail;
    return pairTests;
}

std::vector<std::vector<TestsOfPair>> disjointRounds(std::span<PairTest> pairTests) {
    std::vector<std::vector<TestsOfPair>> rounds;
    std::vector<std::set<std::size_t>> busy;
    std::map<std::pair<std::size_t, std::size_t>, std::pair<std::size_t, std::size_t>> places;
    for (PairTest& pairTest : pairTests) {
        const auto [place, isNew] = places.try_emplace({pairTest.from, pairTest.to});
        auto& [round, pair] = place->second;
        if (isNew) {
            while (round < busy.size() && (busy[round].contains(pairTest.from) || busy[round].contains(pairTest.to)))
                ++round;
            busy.resize(std::max(busy.size(), round + 1));
            rounds.resize(busy.size());
            busy[round].insert({pairTest.from, pairTest.to});
            pair = rounds[round].size();
            rounds[round].emplace_back();
        }
        rounds[round][pair].push_back(&pairTest);
    }
    return rounds;
}

} // namespace weft::verify
