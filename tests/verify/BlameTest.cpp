#include "support/Catch.h"
#include "verify/Pairs.h"
#include "verify/Tests.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

using Works = std::function<bool(std::size_t from, std::size_t to)>;

TestedNodes racksOf(const std::vector<int>& sizes) {
    TestedNodes tested;
    for (const int size : sizes) {
        for (int i = 0; i < size; ++i)
            tested.members.push_back({.name = fmt::format("n{}", tested.members.size()), .rack = tested.racks.size()});
        tested.racks.push_back(fmt::format("r{}", tested.racks.size()));
    }
    return tested;
}

// One rail, whose leaves take the nodes in turn, so that no two neighbours share one.
TestedNodes leavesOf(std::size_t leaves, std::size_t each) {
    TestedNodes tested = racksOf({static_cast<int>(leaves * each)});
    tested.rails = {"mlx5_0"};
    Zones& zones = tested.zones[0];
    for (std::size_t leaf = 0; leaf < leaves; ++leaf)
        zones.zones.push_back({fmt::format("`l{}`", leaf)});
    for (const std::size_t member : tested.everyone())
        zones.zoneOf.push_back(member % leaves);
    return tested;
}

struct Inquiry {
    Blame blame;
    std::size_t rounds = 0;

    Members culprits() const {
        Members members;
        for (const auto& [member, why] : blame.culprits)
            members.push_back(member);
        return members;
    }
};

Inquiry inquire(const TestedNodes& tested, Coverage coverage, const Works& works) {
    Inquiry inquiry;
    PairTests done;
    PairTests next = firstPairTests(tested, tested.everyone(), tested.rails.empty() ? noRail : 0, coverage);
    for (int turn = 0; turn < 4 && !next.empty(); ++turn) {
        inquiry.rounds += disjointRounds(next).size();
        for (PairTest& pairTest : next) {
            pairTest.result.standing = works(pairTest.from, pairTest.to) ? Standing::Passed : Standing::Failed;
            done.push_back(pairTest);
        }
        next = furtherPairTests(tested, done);
    }
    inquiry.blame = placeBlame(tested, done);
    return inquiry;
}

} // namespace

TEST_CASE("any one broken node is found, and no other is blamed, in a few rounds whatever the size") {
    for (const std::vector<int>& sizes : {std::vector{3}, {4}, {5}, {2, 2}, {7, 1}, {3, 4, 5}, {16, 16, 16, 16}}) {
        const TestedNodes tested = racksOf(sizes);
        for (const Coverage coverage : {Coverage::Light, Coverage::Ring}) {
            for (const std::size_t broken : tested.everyone()) {
                CAPTURE(sizes, coverage, broken);
                const Inquiry inquiry = inquire(tested, coverage, [broken](std::size_t from, std::size_t to) {
                    return from != broken && to != broken;
                });
                // A rack's only node cannot be told from its rack's uplink.
                const bool isAlone = sizes[tested.members[broken].rack] == 1;
                CHECK(inquiry.culprits() == (isAlone ? Members() : Members{broken}));
                CHECK(inquiry.rounds <= 7);
            }
        }
    }
}

TEST_CASE("several broken nodes among a thousand are all found") {
    const TestedNodes tested = racksOf(std::vector(32, 32));
    const Members broken{0, 1, 2, 77, 512, 513, 1023};
    const Inquiry inquiry = inquire(tested, Coverage::Ring, [&broken](std::size_t from, std::size_t to) {
        return !contains(broken, from) && !contains(broken, to);
    });
    CHECK(inquiry.culprits() == broken);
    CHECK(inquiry.blame.isExplained);
    CHECK(inquiry.rounds <= 8);
}

TEST_CASE("two broken nodes of four are found, though no rack has a good pair") {
    const auto areBothGood = [](std::size_t from, std::size_t to) { return from % 2 == 1 && to % 2 == 1; };
    CHECK(inquire(racksOf({2, 2}), Coverage::Ring, areBothGood).culprits() == Members{0, 2});
    CHECK(inquire(racksOf({4}), Coverage::Ring, areBothGood).culprits() == Members{0, 2});
}

TEST_CASE("a fault between racks blames no node") {
    const TestedNodes tested = racksOf({4, 4, 4});
    const auto rackOf = [&tested](std::size_t member) { return tested.members[member].rack; };
    const Inquiry all =
        inquire(tested, Coverage::Light, [&](auto from, auto to) { return rackOf(from) == rackOf(to); });
    CHECK(all.blame.conclusions == Names{"works within a rack, fails across racks"});
    const Inquiry one =
        inquire(tested, Coverage::Ring, [&](auto from, auto to) { return (rackOf(from) == 2) == (rackOf(to) == 2); });
    CHECK(one.blame.conclusions == Names{"works within a rack, fails between the racks `r0` and `r2`; `r1` and `r2`"});
    CHECK(all.culprits().empty());
    CHECK(one.culprits().empty());
    CHECK_FALSE(one.blame.isExplained);
}

TEST_CASE("a node that lacks a route out of its rack is found") {
    const TestedNodes tested = racksOf({4, 4});
    const Inquiry inquiry = inquire(tested, Coverage::Ring, [&](std::size_t from, std::size_t to) {
        return !tested.crossRacks({from, to}) || (from != 1 && to != 1);
    });
    CHECK(inquiry.blame.conclusions == Names{"n1: fails with every partner in another rack"});
}

TEST_CASE("each node is paired within its leaf, and across leaves") {
    const TestedNodes tested = leavesOf(4, 6);
    std::array<std::set<std::size_t>, 2> paired;
    for (const PairTest& pairTest : firstPairTests(tested, tested.everyone(), 0, Coverage::Light)) {
        CHECK(pairTest.result.crossesLeaves == (pairTest.from % 4 != pairTest.to % 4));
        paired[pairTest.result.crossesLeaves ? 1 : 0].insert({pairTest.from, pairTest.to});
    }
    CHECK(paired[0].size() == 24);
    CHECK(paired[1].size() == 24);
}

TEST_CASE("any one dead leaf, or leaf without uplinks, is blamed, and no node") {
    for (const std::size_t leaves : {3U, 4U, 5U, 16U}) {
        const TestedNodes tested = leavesOf(leaves, 4);
        for (const Coverage coverage : {Coverage::Light, Coverage::Ring}) {
            for (std::size_t bad = 0; bad < leaves; ++bad) {
                CAPTURE(leaves, coverage, bad);
                const auto isUnder = [&](std::size_t member) { return member % leaves == bad; };
                const Inquiry dead =
                    inquire(tested, coverage, [&](auto from, auto to) { return !isUnder(from) && !isUnder(to); });
                const Inquiry cut =
                    inquire(tested, coverage, [&](auto from, auto to) { return isUnder(from) == isUnder(to); });
                REQUIRE(dead.blame.conclusions.size() == 1);
                REQUIRE(cut.blame.conclusions.size() == 1);
                CHECK_THAT(dead.blame.conclusions[0],
                           HasText(fmt::format("fails for every node of the leaf `l{}`", bad)));
                CHECK_THAT(cut.blame.conclusions[0],
                           HasText(fmt::format("works within the leaf `l{}`, fails beyond it", bad)));
                CHECK((dead.culprits().empty() && cut.culprits().empty()));
                CHECK_FALSE((dead.blame.isExplained || cut.blame.isExplained));
            }
        }
    }
}

TEST_CASE("one bad uplink, which only some nodes' traffic takes, is put down to its leaf") {
    TestedNodes tested = leavesOf(4, 8);
    const auto takenBy = [](const Members& some) {
        return [some](std::size_t from, std::size_t to) {
            return from % 4 == to % 4 || !(contains(some, from) || contains(some, to));
        };
    };
    CHECK(inquire(tested, Coverage::Ring, takenBy({5, 13})).blame.conclusions ==
          Names{"n[5,13], `mlx5_0`: works within the leaf `l1`, fails beyond it, so look at its uplinks"});
    CHECK(inquire(tested, Coverage::Ring, takenBy({5})).culprits() == Members{5});
    tested.zones[0].zones[1].weakUplinks = "1 lane";
    CHECK(inquire(tested, Coverage::Ring, takenBy({5})).blame.conclusions ==
          Names{"n5, `mlx5_0`: works within the leaf `l1`, fails beyond it, so look at its uplinks (the scan shows 1 "
                "lane)"});
}

TEST_CASE("broken nodes are not taken for their leaf, nor broken spines for any leaf") {
    for (const auto& [leaves, each] : {std::pair{2U, 4U}, {4U, 4U}, {3U, 2U}, {5U, 1U}}) {
        const TestedNodes tested = leavesOf(leaves, each);
        for (const std::size_t broken : tested.everyone()) {
            CAPTURE(leaves, each, broken);
            const Inquiry one =
                inquire(tested, Coverage::Ring, [&](auto from, auto to) { return from != broken && to != broken; });
            CHECK(one.culprits() == Members{broken});
            CHECK(one.blame.conclusions.size() == 1);
        }
    }
    const auto areWell = [](std::size_t from, std::size_t to) { return from != 1 && to != 1 && from != 5 && to != 5; };
    CHECK(inquire(leavesOf(4, 4), Coverage::Ring, areWell).culprits() == Members{1, 5});
    CHECK(inquire(leavesOf(4, 4), Coverage::Ring, [](auto from, auto to) {
              return from % 4 == to % 4;
          }).blame.conclusions == Names{"`mlx5_0`: works within a leaf, fails across leaves"});
}

TEST_CASE("no partition of the nodes goes unnoticed") {
    const TestedNodes tested = racksOf({5, 4});
    for (unsigned side = 1; side < 256; ++side) {
        CAPTURE(side);
        const auto together = [side](std::size_t from, std::size_t to) {
            return (side >> from & 1U) == (side >> to & 1U);
        };
        CHECK_FALSE(inquire(tested, Coverage::Ring, together).blame.conclusions.empty());
    }
}

TEST_CASE("one pair at the link's rate shows up the slow ones, however many they are") {
    std::vector<Measurement> results(12, {.standing = Standing::Passed, .value = 220, .expected = 400});
    results.back().value = 385;
    std::vector<Measurement*> alike;
    for (Measurement& result : results)
        alike.push_back(&result);
    markSlow(alike, "Gb/s");
    CHECK(std::ranges::count(results, Standing::Slow, &Measurement::standing) == 11);
}

TEST_CASE("with two nodes, or with all broken, nobody is excluded") {
    const auto never = [](std::size_t, std::size_t) { return false; };
    CHECK(inquire(racksOf({2}), Coverage::Ring, never).blame.conclusions == Names{"fails between n0 and n1"});
    CHECK(inquire(racksOf({8}), Coverage::Ring, never).blame.conclusions ==
          Names{"fails between every pair that was tried"});
}

} // namespace weft::verify
