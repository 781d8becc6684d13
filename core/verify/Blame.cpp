#include "base/HostRange.h"
#include "verify/LeafBlame.h"

#include <fmt/format.h>

#include <set>

namespace weft::verify {
namespace {

// One bad pair may be the path between them, or chance.
constexpr std::size_t witnessesNeeded = 2;
constexpr std::size_t mostPiecesNamed = 4;
constexpr std::size_t mostNodesToExhaust = 6;

using ZonePair = std::pair<std::size_t, std::size_t>;

struct ZoneNoun {
    const char* one;
    const char* several;
};

ZoneNoun zoneNounOn(const TestedNodes& tested, std::size_t rail) {
    return !tested.zones.contains(rail) ? ZoneNoun{"rack", "racks"}
           : rail == allRails           ? ZoneNoun{"unit", "units"}
                                        : ZoneNoun{"leaf", "leaves"};
}

std::string zoneTitleOn(const TestedNodes& tested, std::size_t rail, std::size_t zone) {
    return tested.zones.contains(rail) ? tested.zones.at(rail).zones[zone].title : quote(tested.racks[zone]);
}

// The tests of one rail that gave a result, as a graph.
class Evidence {
public:
    Evidence(const TestedNodes& tested, const PairTests& done, std::size_t rail) : m_tested(tested), m_rail(rail) {
        for (const PairTest& pairTest : done) {
            if (pairTest.rail != rail)
                continue;
            m_tried.insert(std::minmax(pairTest.from, pairTest.to));
            if (pairTest.isBad())
                m_bad.push_back(&pairTest);
            if (pairTest.passed())
                m_passingPaths.insert(pathOf(pairTest.from, pairTest.to));
            for (const std::size_t end : std::set{pairTest.from, pairTest.to})
                if (pairTest.isBad() || pairTest.passed())
                    (pairTest.isBad() ? m_records[end].bad : m_records[end].passed).push_back(&pairTest);
        }
        for (const auto& [node, record] : m_records)
            ++m_zoneSizes[zoneOf(node)];
    }

    struct Record {
        PairTestList passed;
        PairTestList bad;
    };

    const std::map<std::size_t, Record>& records() const { return m_records; }
    const PairTestList& bad() const { return m_bad; }
    bool anyPassed() const { return !m_passingPaths.empty(); }
    bool wasTried(std::size_t one, std::size_t other) const { return m_tried.contains(std::minmax(one, other)); }

    bool areApart(std::size_t one, std::size_t other) const { return zoneOf(one) != zoneOf(other); }
    bool anyIsAcross(const PairTestList& pairTests) const {
        return std::ranges::any_of(pairTests,
                                   [this](auto* pairTest) { return areApart(pairTest->from, pairTest->to); });
    }

    // All pairs within a zone count as one kind of path.
    ZonePair pathOf(std::size_t one, std::size_t other) const {
        return areApart(one, other) ? ZonePair(std::minmax({zoneOf(one), zoneOf(other)})) : ZonePair();
    }
    bool pathWorks(std::size_t one, std::size_t other) const { return m_passingPaths.contains(pathOf(one, other)); }
    bool anyPathAcrossWorks() const { return m_passingPaths.size() > m_passingPaths.count({}); }
    bool passesAcross(std::size_t node) const { return anyIsAcross(m_records.at(node).passed); }

    // A failure with `witness` counts against `node` if the witness, and any path between zones, work for others.
    bool canTestify(std::size_t witness, std::size_t node) const {
        const bool isAcross = areApart(witness, node);
        if (witness == node || m_records.at(witness).passed.empty())
            return false;
        // A leaf's only node cannot be told from its leaf, and a job must stay off it either way.
        if (m_tested.zones.contains(m_rail) && m_zoneSizes.at(zoneOf(node)) == 1)
            return m_records.at(node).passed.empty();
        return isAcross ? pathWorks(witness, node) && passesAcross(witness) && !passesAcross(node)
                        : m_records.at(node).passed.empty();
    }

    PairTestList testimonyAgainst(std::size_t node) const {
        PairTestList against;
        std::ranges::copy_if(m_records.at(node).bad, std::back_inserter(against), [&](const PairTest* pairTest) {
            return canTestify(pairTest->from == node ? pairTest->to : pairTest->from, node);
        });
        return against;
    }

    // The groups of nodes that passing pairs join, the largest first.
    std::vector<Members> pieces() const {
        std::vector<Members> found;
        std::set<std::size_t> placed;
        for (const auto& [start, record] : m_records) {
            if (record.passed.empty() || !placed.insert(start).second)
                continue;
            Members& piece = found.emplace_back(Members{start});
            for (std::size_t next = 0; next < piece.size(); ++next)
                for (const PairTest* pairTest : m_records.at(piece[next]).passed)
                    for (const std::size_t end : {pairTest->from, pairTest->to})
                        if (placed.insert(end).second)
                            piece.push_back(end);
        }
        std::ranges::stable_sort(found, std::greater(), &Members::size);
        return found;
    }

private:
    std::size_t zoneOf(std::size_t member) const { return m_tested.zoneOf(member, m_rail); }

    const TestedNodes& m_tested;
    std::size_t m_rail;
    std::map<std::size_t, std::size_t> m_zoneSizes;
    std::map<std::size_t, Record> m_records;
    PairTestList m_bad;
    std::set<std::pair<std::size_t, std::size_t>> m_tried;
    std::set<ZonePair> m_passingPaths;
};

std::set<std::size_t> railsWithBadPairs(const PairTests& done) {
    std::set<std::size_t> rails;
    for (const PairTest& pairTest : done)
        if (pairTest.isBad() && pairTest.farRail == noRail)
            rails.insert(pairTest.rail);
    return rails;
}

void addWitnesses(const TestedNodes& tested, const Evidence& evidence, std::size_t rail, PairTests& further) {
    std::map<std::size_t, int> uses;
    for (const auto& [node, record] : evidence.records()) {
        const std::size_t heard = evidence.testimonyAgainst(node).size();
        const bool failsAcross = evidence.anyIsAcross(record.bad);
        if (heard >= witnessesNeeded || record.bad.empty() || (!record.passed.empty() && !failsAcross))
            continue;
        Members witnesses;
        for (const auto& [other, theirs] : evidence.records())
            if (evidence.canTestify(other, node) && !evidence.wasTried(other, node))
                witnesses.push_back(other);
        const std::size_t suspect = node;
        const auto cost = [&](std::size_t other) { return std::pair(uses[other], evidence.areApart(other, suspect)); };
        if (const auto best = std::ranges::min_element(witnesses, {}, cost); best != witnesses.end()) {
            ++uses[*best];
            further.push_back(makePairTest(tested, node, *best, rail));
        }
    }
}

// Among a few nodes, the good ones may not have met each other yet, and so none can be a witness.
void addUntriedPairs(const TestedNodes& tested, const Evidence& evidence, std::size_t rail, PairTests& further) {
    Members unexplained;
    for (const auto& [node, record] : evidence.records())
        if (record.passed.empty() && evidence.testimonyAgainst(node).size() < witnessesNeeded)
            unexplained.push_back(node);
    if (unexplained.size() > mostNodesToExhaust)
        return;
    for (const std::size_t one : unexplained)
        for (const std::size_t other : unexplained)
            if (one < other && !evidence.wasTried(one, other))
                further.push_back(makePairTest(tested, one, other, rail));
}

// The same words for several rails make one conclusion.
class Conclusions {
public:
    explicit Conclusions(const TestedNodes& tested) : m_tested(tested) {}

    // `nodes`, if any, are what the words are about.
    void add(std::size_t rail, const Names& nodes, const std::string& words, const PairTestList& pairTests) {
        const Entry fresh{printable(foldHosts(nodes)), words, commonDetail(pairTests)};
        auto same = std::ranges::find_if(
            m_entries, [&](const Entry& old) { return old.nodes == fresh.nodes && old.words == fresh.words; });
        if (same == m_entries.end())
            same = m_entries.insert(same, fresh);
        if (rail < allRails)
            same->rails.push_back(m_tested.rails[rail]);
    }

    Names lines() const {
        Names lines;
        for (const Entry& entry : m_entries) {
            const bool isEveryRail = entry.rails.size() > 1 && entry.rails.size() == m_tested.rails.size();
            const std::string rails = isEveryRail ? "every rail" : quotedList(entry.rails);
            const std::string about = entry.nodes + (entry.nodes.empty() || rails.empty() ? "" : ", ") + rails;
            lines.push_back(fmt::format("{}{}{}{}{}", about, about.empty() ? "" : ": ", entry.words,
                                        entry.detail.empty() ? "" : ": ", entry.detail));
        }
        return lines;
    }

private:
    struct Entry {
        std::string nodes;
        std::string words;
        std::string detail;
        Names rails;
    };

    static std::string commonDetail(const PairTestList& pairTests) {
        std::map<std::string_view, int> counts;
        for (const PairTest* pairTest : pairTests)
            ++counts[pairTest->result.detail];
        return std::string(std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; })->first);
    }

    const TestedNodes& m_tested;
    std::vector<Entry> m_entries;
};

std::string verbFor(const PairTestList& pairTests) {
    const auto isSlow = [](const PairTest* pairTest) { return pairTest->result.standing == Standing::Slow; };
    return std::ranges::all_of(pairTests, isSlow) ? "is slow" : "fails";
}

std::string someOf(Names pieces, std::string_view separator) {
    const std::size_t more = pieces.size() - std::min(pieces.size(), mostPiecesNamed);
    pieces.resize(pieces.size() - more);
    return join(pieces, separator) + (more > 0 ? fmt::format("{}{} more", separator, more) : "");
}

std::string wordsForZones(const TestedNodes& tested, const Evidence& evidence, const PairTestList& rest) {
    const std::size_t rail = rest.front()->rail;
    const ZoneNoun noun = zoneNounOn(tested, rail);
    if (!evidence.anyPathAcrossWorks())
        return fmt::format("works within a {}, {} across {}", noun.one, verbFor(rest), noun.several);
    Names paths;
    for (const PairTest* pairTest : rest) {
        const auto [one, other] = evidence.pathOf(pairTest->from, pairTest->to);
        paths.push_back(fmt::format("{} and {}", zoneTitleOn(tested, rail, one), zoneTitleOn(tested, rail, other)));
    }
    sortUnique(paths);
    return fmt::format("works within a {}, {} between the {} {}", noun.one, verbFor(rest), noun.several,
                       someOf(paths, "; "));
}

// Set when every bad pair has its ends in different pieces.
std::optional<std::string> wordsForSplit(const TestedNodes& tested, const Evidence& evidence,
                                         const PairTestList& rest) {
    std::map<std::size_t, std::size_t> pieceOf;
    Names pieces;
    for (const Members& piece : evidence.pieces()) {
        for (const std::size_t member : piece)
            pieceOf[member] = pieces.size();
        pieces.push_back(printable(foldHosts(tested.namesOf(piece))));
    }
    const auto isCut = [&](const PairTest* pairTest) {
        return pieceOf.contains(pairTest->from) && pieceOf.contains(pairTest->to) &&
               pieceOf[pairTest->from] != pieceOf[pairTest->to];
    };
    if (rest.size() < witnessesNeeded || !std::ranges::all_of(rest, isCut))
        return std::nullopt;
    return fmt::format("a partition: works within each of {}, {} between them", someOf(pieces, " and "), verbFor(rest));
}

std::string wordsForPairs(const Evidence& evidence, const PairTestList& rest) {
    if (!evidence.anyPassed() && rest.size() > 1)
        return verbFor(rest) + " between every pair that was tried";
    if (rest.front()->from == rest.front()->to)
        return fmt::format("{} within {}", verbFor(rest), printable(rest.front()->result.nodes.front()));
    Names pairs;
    for (const PairTest* pairTest : rest)
        pairs.push_back(printable(join(pairTest->result.nodes, " and ")));
    return fmt::format("{} between {}", verbFor(rest), someOf(pairs, "; "));
}

std::string wordsForLeaf(const TestedNodes& tested, std::size_t rail, const BlamedLeaf& leaf) {
    const Zone& zone = tested.zones.at(rail).zones[leaf.zone];
    const std::string name = rail == allRails ? zone.title : "the leaf " + zone.title;
    if (!leaf.isOnlyUplinks)
        return fmt::format("{} for every node of {}, so look there", verbFor(leaf.pairTests), name);
    return fmt::format("works within {}, {} beyond it, so look at its uplinks{}", name, verbFor(leaf.pairTests),
                       zone.weakUplinks.empty() ? "" : " (the scan shows " + zone.weakUplinks + ")");
}

// Returns the pairs that the leaves explain, which then count against no node.
std::set<const PairTest*> blameLeaves(const TestedNodes& tested, const PairTests& done, std::size_t rail, Blame& blame,
                                      Conclusions& said) {
    std::set<const PairTest*> explained;
    for (const BlamedLeaf& leaf : blamedLeaves(tested, done, rail)) {
        said.add(rail, tested.namesOf(leaf.members), wordsForLeaf(tested, rail, leaf), leaf.pairTests);
        explained.insert(leaf.pairTests.begin(), leaf.pairTests.end());
        blame.isExplained = blame.isExplained && verbFor(leaf.pairTests) != "fails";
    }
    return explained;
}

void blameRail(const TestedNodes& tested, const PairTests& done, std::size_t rail, Blame& blame, Conclusions& said) {
    const Evidence evidence(tested, done, rail);
    const std::set<const PairTest*> explained = blameLeaves(tested, done, rail, blame, said);
    const auto isExplained = [&explained](const PairTest* pairTest) { return explained.contains(pairTest); };
    std::set<std::size_t> culprits;
    std::map<std::string, std::pair<Members, PairTestList>> byWords;
    for (const auto& [node, record] : evidence.records()) {
        PairTestList against = evidence.testimonyAgainst(node);
        std::erase_if(against, isExplained);
        if (against.size() < witnessesNeeded)
            continue;
        std::string words = verbFor(against) + " with every partner";
        if (!record.passed.empty())
            words += fmt::format(" in another {}", zoneNounOn(tested, rail).one);
        culprits.insert(node);
        blame.culprits.try_emplace(node, rail < allRails ? quote(tested.rails[rail]) + " " + words : words);
        if (const auto& lanes = tested.members[node].lanes; lanes.contains(rail))
            blame.badPorts[node].push_back(lanes.at(rail).device.empty() ? lanes.at(rail).netdev
                                                                         : lanes.at(rail).device);
        auto& [nodes, pairTests] = byWords[words];
        nodes.push_back(node);
        pairTests.insert(pairTests.end(), against.begin(), against.end());
    }
    for (const auto& [words, group] : byWords)
        said.add(rail, tested.namesOf(group.first), words, group.second);

    PairTestList rest = evidence.bad();
    std::erase_if(rest, [&](const PairTest* pairTest) {
        return isExplained(pairTest) || culprits.contains(pairTest->from) || culprits.contains(pairTest->to);
    });
    if (rest.empty())
        return;
    blame.isExplained = blame.isExplained && verbFor(rest) != "fails";
    const auto isOnBrokenPath = [&](const PairTest* pairTest) {
        return evidence.areApart(pairTest->from, pairTest->to) && !evidence.pathWorks(pairTest->from, pairTest->to);
    };
    if (evidence.anyPassed() && std::ranges::all_of(rest, isOnBrokenPath)) {
        blame.failsAcrossZones = true;
        said.add(rail, {}, wordsForZones(tested, evidence, rest), rest);
    } else {
        said.add(rail, {}, wordsForSplit(tested, evidence, rest).value_or(wordsForPairs(evidence, rest)), rest);
    }
}

// Neither end has another partner, so nothing tells which of them is at fault.
void blameCable(const TestedNodes& tested, const PairTest& pairTest, Blame& blame) {
    const auto end = [&](std::size_t member) {
        return fmt::format("{} of {}", quote(tested.rails[pairTest.railAt(member)]),
                           printable(tested.members[member].name));
    };
    blame.conclusions.push_back(fmt::format("the cable from {} to {} {}: {}", end(pairTest.from), end(pairTest.to),
                                            verbFor({&pairTest}), pairTest.result.detail));
    blame.isExplained = blame.isExplained && pairTest.result.standing == Standing::Slow;
}

} // namespace

PairTests furtherPairTests(const TestedNodes& tested, const PairTests& done) {
    PairTests further;
    for (const std::size_t rail : railsWithBadPairs(done)) {
        const Evidence evidence(tested, done, rail);
        const std::size_t before = further.size();
        addWitnesses(tested, evidence, rail, further);
        for (PairTest& pairTest : furtherLeafTests(tested, done, rail))
            if (!evidence.wasTried(pairTest.from, pairTest.to))
                further.push_back(std::move(pairTest));
        if (further.size() == before)
            addUntriedPairs(tested, evidence, rail, further);
        // Pieces may only look apart, for want of a pair that joins them.
        const std::vector<Members> pieces = further.size() == before ? evidence.pieces() : std::vector<Members>();
        const auto hasNoPartner = [&](const auto& entry) { return entry.second.passed.empty(); };
        if (pieces.size() <= 2 || std::ranges::any_of(evidence.records(), hasNoPartner))
            continue;
        for (std::size_t piece = 1; piece < pieces.size(); ++piece)
            for (std::size_t large = 0; large < std::min<std::size_t>(piece, 2); ++large)
                if (!evidence.wasTried(pieces[piece][0], pieces[large][0]))
                    further.push_back(makePairTest(tested, pieces[piece][0], pieces[large][0], rail));
    }
    return further;
}

Blame placeBlame(const TestedNodes& tested, const PairTests& done) {
    Blame blame;
    Conclusions said(tested);
    for (const std::size_t rail : railsWithBadPairs(done))
        blameRail(tested, done, rail, blame, said);
    blame.conclusions = said.lines();
    for (const PairTest& pairTest : done)
        if (pairTest.isBad() && pairTest.farRail != noRail)
            blameCable(tested, pairTest, blame);
    return blame;
}

} // namespace weft::verify
