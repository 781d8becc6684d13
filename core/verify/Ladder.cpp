#include "verify/Ladder.h"

#include "base/HostRange.h"
#include "verify/RungPlan.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

constexpr int mostFurtherRounds = 3;

void runPairTests(Rounds& rounds, Rung rung, std::span<PairTest> pairTests) {
    switch (rung) {
    case Rung::Bootstrap: return pingBootstrap(rounds, pairTests);
    case Rung::Mtu: return pingAtFullMtu(rounds, pairTests);
    case Rung::CrossRail: return pingAcrossRails(rounds, pairTests);
    case Rung::Perftest: return runPerftest(rounds, pairTests);
    case Rung::Ucx: return runUcxPerftest(rounds, pairTests);
    default: return runCollectivesOnPairs(rounds, pairTests);
    }
}

// Like for like: links of one rate, and for NCCL the same way between the nodes.
void comparePairTests(const TestedNodes& tested, PairTests& pairTests, Rung rung) {
    std::map<std::tuple<std::optional<double>, bool, bool>, std::vector<Measurement*>> alike;
    for (PairTest& pairTest : pairTests)
        if (rung == Rung::NcclPairs || (rung >= Rung::Perftest && pairTest.result.expected))
            alike[{pairTest.result.expected,
                   rung == Rung::NcclPairs &&
                       tested.zoneOf(pairTest.from, allRails) != tested.zoneOf(pairTest.to, allRails),
                   rung == Rung::NcclPairs && tested.mayShareNvlink({pairTest.from, pairTest.to})}]
                .push_back(&pairTest.result);
    for (const auto& [kind, results] : alike)
        markSlow(results, unitOf(rung));
}

bool isBadResult(const Measurement& result) { return result.standing >= Standing::Slow; }
bool isGoodResult(const Measurement& result) { return result.standing <= Standing::Warning; }
bool cameToNothing(const Measurement& result) {
    return result.standing == Standing::Failed || result.standing == Standing::NotChecked;
}

std::string tallyOf(const RungResult& rung) {
    std::vector<double> values;
    for (const Measurement& one : rung.measurements)
        if (one.value && one.standing != Standing::Failed)
            values.push_back(*one.value);
    const auto passed = static_cast<std::size_t>(std::ranges::count_if(rung.measurements, isGoodResult));
    const std::string tests = counted(rung.measurements.size(), "test");
    if (std::ranges::count(rung.measurements, Standing::NotChecked, &Measurement::standing) ==
        std::ssize(rung.measurements))
        return "no result from " + tests;
    std::string tally = passed == rung.measurements.size() ? tests : fmt::format("{} of {} passed", passed, tests);
    if (values.empty())
        return tally;
    const auto [least, most] = std::ranges::minmax(values);
    const bool isOne = figureText(least) == figureText(most);
    return fmt::format("{}, {}{} {}", tally, isOne ? "" : figureText(least) + " to ", figureText(most),
                       unitOf(rung.rung));
}

class Climber {
public:
    Climber(Rounds& rounds, Members members, Summary& summary, const OnProgress& onProgress)
        : m_rounds(rounds), m_tested(rounds.tested()), m_members(std::move(members)), m_summary(summary),
          m_onProgress(onProgress) {}

    // A node that dies takes the tests of its partners with it, so the rung is tried once more without it.
    RungResult climb(Rung rung) {
        const Members before = m_members;
        const std::size_t excludedBefore = m_summary.exclude.size();
        RungResult first = attempt(rung);
        const bool isInDoubt =
            std::ranges::any_of(first.measurements, cameToNothing) && !m_rounds.stop().stop_requested();
        const auto lost = m_rounds.callRoll(isInDoubt ? before : Members());
        if (lost.empty())
            return first;
        if (lost.size() == before.size()) {
            first.conclusions.push_back("no node answers any more: " + lost.begin()->second);
            return first;
        }
        m_members = before;
        m_summary.exclude.resize(excludedBefore);
        std::erase(m_obstacles, rung);
        return attemptWithout(lost, first);
    }

private:
    RungResult attemptWithout(const std::map<std::size_t, std::string>& lost, const RungResult& first) {
        Reasons reasons;
        Names names;
        for (const auto& [member, cause] : lost) {
            const std::string why = "it stopped answering during the tests: " + cause;
            names.push_back(m_tested.members[member].name);
            reasons.add(why, {names.back()});
            exclude(first.rung, member, why);
        }
        m_paired.clear();
        RungResult second = attempt(first.rung);
        second.standing = Standing::Failed;
        second.summary = fmt::format("{} lost; of the rest: {}", counted(lost.size(), "node"), second.summary);
        const Names lines = reasons.lines();
        second.conclusions.insert(second.conclusions.begin(), lines.begin(), lines.end());
        for (const Measurement& one : first.measurements)
            if (cameToNothing(one) && std::ranges::find_first_of(one.nodes, names) != one.nodes.end())
                second.measurements.push_back(one);
        return second;
    }

    RungResult attempt(Rung rung) {
        RungPlan plan =
            planRung(m_tested, rung, m_members, m_rounds.finder(), m_rounds.executor().traits().smallestLaunch > 2);
        if (plan.standing == Standing::Skipped)
            return {rung, plan.standing, plan.whyNothing};
        if (m_rounds.stop().stop_requested())
            return {rung, Standing::NotChecked, std::string(remote::cancelledReason)};
        if (m_members.empty())
            return {rung, Standing::NotChecked, m_hadMembers ? "no node is left" : "no node answered"};
        if (!plan.whyNothing.empty())
            return {rung, plan.standing, plan.whyNothing, plan.gaps};
        if (const auto below = obstacleBelow(rung))
            return {
                rung, Standing::NotChecked,
                fmt::format("{} failed below it; `--rung {}` tries all the same", quote(nameOf(*below)), nameOf(rung))};
        if (rung == Rung::NcclAll && plan.members.size() == 2 && m_paired == plan.members && plan.gaps.empty())
            return {rung, Standing::Skipped, "the pair was all the nodes"};
        m_result = {rung};
        tell("");
        if (rung == Rung::NcclNode)
            tryEachNode(plan.members);
        else if (rung == Rung::NcclAll)
            tryAllNodes(plan.members);
        else
            tryPairs(plan);
        return concluded(plan.gaps);
    }

    void tell(std::string_view more) const {
        m_onProgress(m_summary, fmt::format("{}{}", titleOf(m_result.rung), more));
    }

    // A higher test would only wait for its time limit.
    std::optional<Rung> obstacleBelow(Rung rung) const {
        for (const Rung failed : m_obstacles)
            if (rung >= Rung::NcclPairs || (failed == Rung::Bootstrap && (rung == Rung::Perftest || rung == Rung::Ucx)))
                return failed;
        return std::nullopt;
    }

    void exclude(Rung rung, std::size_t member, const std::string& why, const Names& ports = {}) {
        m_summary.exclude.push_back({m_tested.members[member].name, fmt::format("{}: {}", nameOf(rung), why), ports});
        std::erase(m_members, member);
    }

    void tryPairs(RungPlan& plan) {
        const Rung rung = m_result.rung;
        PairTests done;
        PairTests next = std::move(plan.pairTests);
        for (int round = 0; round <= mostFurtherRounds && !next.empty(); ++round) {
            if (round > 0)
                tell(fmt::format(": isolating the fault with {} more", counted(next.size(), "test")));
            runPairTests(m_rounds, rung, next);
            std::ranges::move(next, std::back_inserter(done));
            comparePairTests(m_tested, done, rung);
            next = m_rounds.stop().stop_requested() ? PairTests() : furtherPairTests(m_tested, done);
        }
        Blame blame = placeBlame(m_tested, done);
        m_result.conclusions = blame.conclusions;
        const auto mayAvoidNetwork = [this](const PairTest& pairTest) {
            return m_tested.mayShareNvlink({pairTest.from, pairTest.to});
        };
        m_avoidedNetwork = rung == Rung::NcclPairs && std::ranges::all_of(done, mayAvoidNetwork);
        for (PairTest& pairTest : done)
            m_result.measurements.push_back(std::move(pairTest.result));
        if (rung == Rung::CrossRail)
            return judgeRailsApart();
        for (const auto& [member, why] : blame.culprits)
            exclude(rung, member, why, blame.badPorts[member]);
        if (!blame.isExplained && rung != Rung::Mtu && rung != Rung::Ucx)
            m_obstacles.push_back(rung);
        if (blame.failsAcrossZones && rung != Rung::Bootstrap)
            m_result.conclusions.push_back(adviceOnRacks(rung));
        if (rung == Rung::NcclPairs)
            m_paired = plan.members;
        if (m_tested.members.size() == 1)
            m_result.conclusions.emplace_back("each port sent to itself, which proves the device and its GID, and no "
                                              "cable or switch");
    }

    std::string adviceOnRacks(Rung rung) const {
        const auto hasLocalGid = [](const Member& member) {
            return std::ranges::any_of(member.lanes, [](const auto& lane) { return !lane.second.gidDoubt.empty(); });
        };
        if (rung != Rung::Mtu && std::ranges::any_of(m_tested.members, hasLocalGid))
            return "the plan's GID cannot cross a router: use the RoCE v2 entry with the rail's address, as "
                   "`weft check` advises";
        if (!m_tested.zones.empty())
            return "look at the uplinks, and at the routes, the MTU and the lossless settings between the leaves";
        return "look at the routes, the MTU and the lossless settings between the racks' switches";
    }

    // Rails that are cut off from each other are a design, and no fault, if the job knows.
    void judgeRailsApart() {
        auto& results = m_result.measurements;
        if (std::ranges::none_of(results, isBadResult))
            return;
        if (std::ranges::none_of(results, isGoodResult))
            m_result.conclusions = {"the rails do not reach each other"};
        for (Measurement& result : results)
            if (isBadResult(result))
                result.standing = m_tested.keepsToOneRail ? Standing::Passed : Standing::Warning;
        m_result.conclusions.emplace_back(
            m_tested.keepsToOneRail ? "the plan allows for that with `NCCL_CROSS_NIC=0`"
                                    : "a job that crosses rails may hang: set `NCCL_CROSS_NIC=0`, or add routes");
    }

    std::vector<Collective> runOnGroups(const std::vector<Members>& groups, std::string_view kind) {
        std::vector<Collective> runs;
        for (const Members& group : groups)
            runs.push_back({group, fmt::format("{}-{}{}", kind, m_tested.members[group[0]].name,
                                               group.size() > 1 ? fmt::format("-and-{}", group.size() - 1) : "")});
        runCollectives(m_rounds, runs);
        for (const Collective& run : runs)
            m_result.measurements.push_back(run.result);
        return runs;
    }

    void compareNodes() {
        std::map<std::optional<double>, std::vector<Measurement*>> alike;
        for (Measurement& result : m_result.measurements)
            alike[result.expected].push_back(&result);
        for (const auto& [ceiling, results] : alike)
            markSlow(results, unitOf(m_result.rung));
    }

    // A node is blamed if it does badly twice, while others do well.
    void tryEachNode(const Members& members) {
        std::vector<Members> groups;
        for (const std::size_t member : members)
            groups.push_back({member});
        runOnGroups(groups, "node");
        compareNodes();
        const auto& results = m_result.measurements;
        Reasons reasons;
        groups.clear();
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (isBadResult(results[i])) {
                groups.push_back({members[i]});
                reasons.add(results[i].detail, results[i].nodes);
            }
        }
        m_result.conclusions = reasons.lines();
        if (std::ranges::none_of(results, isGoodResult)) {
            if (std::ranges::count(results, Standing::Failed, &Measurement::standing) > 0)
                m_obstacles.push_back(Rung::NcclNode);
            return;
        }
        runOnGroups(groups, "node-again");
        compareNodes();
        for (std::size_t i = 0; i < groups.size(); ++i)
            if (const Measurement& again = results[members.size() + i]; isBadResult(again))
                exclude(Rung::NcclNode, groups[i][0], again.detail);
    }

    // Halves the suspects while one half does badly and the other well. A lone suspect is given a good partner.
    void tryAllNodes(const Members& members) {
        const Measurement whole = runOnGroups({members}, "all").front().result;
        m_avoidedNetwork = m_tested.mayShareNvlink(members);
        if (!isBadResult(whole))
            return;
        m_result.conclusions.push_back(whole.detail);
        Members suspects = members;
        Members cleared;
        while (suspects.size() > 1 && (suspects.size() >= 4 || cleared.size() >= 2)) {
            tell(fmt::format(": halving {}", counted(suspects.size(), "suspect")));
            const auto middle = suspects.begin() + std::ssize(suspects) / 2;
            const std::vector<Members> halves{{suspects.begin(), middle}, {middle, suspects.end()}};
            std::vector<Members> groups = halves;
            for (std::size_t i = 0; i < groups.size(); ++i)
                if (groups[i].size() == 1)
                    groups[i].push_back(cleared[i]);
            auto runs = runOnGroups(groups, "half");
            if (groups[0].size() == groups[1].size())
                markSlow({&runs[0].result, &runs[1].result}, unitOf(m_result.rung));
            const std::size_t bad = isBadResult(runs[0].result) ? 0 : 1;
            if (!isBadResult(runs[bad].result) || !isGoodResult(runs[1 - bad].result))
                return concludeOnHalves(suspects, runs);
            cleared.insert(cleared.end(), halves[1 - bad].begin(), halves[1 - bad].end());
            suspects = halves[bad];
        }
        if (suspects.size() != 1)
            return;
        m_result.conclusions.push_back(printable(m_tested.members[suspects[0]].name) +
                                       ": each group with it did badly");
        exclude(Rung::NcclAll, suspects[0], "each group with it did badly");
        std::ranges::sort(cleared);
        m_result.conclusions.push_back(isGoodResult(runOnGroups({cleared}, "rest").front().result)
                                           ? "without it, the others do well together"
                                           : "without it, the others still do not do well together");
    }

    void concludeOnHalves(const Members& suspects, const std::vector<Collective>& halves) {
        const std::string names = printable(foldHosts(m_tested.namesOf(suspects)));
        if (isGoodResult(halves[0].result) && isGoodResult(halves[1].result))
            m_result.conclusions.push_back(names +
                                           ": each half does well by itself, so look between them, or at the load");
        else if (isBadResult(halves[0].result) && isBadResult(halves[1].result))
            m_result.conclusions.push_back(names + ": both halves do badly, so it is not one node");
    }

    RungResult concluded(const Names& gaps) {
        RungResult rung = std::exchange(m_result, {});
        rung.standing = gaps.empty() ? Standing::Passed : Standing::NotChecked;
        Reasons doubts;
        for (const Measurement& one : rung.measurements) {
            rung.standing = std::max(rung.standing, one.standing);
            if (one.standing == Standing::NotChecked || (one.standing == Standing::Warning && one.value))
                doubts.add(one.detail, one.nodes);
        }
        if (std::exchange(m_avoidedNetwork, false) && std::ranges::any_of(rung.measurements, isGoodResult)) {
            rung.standing = std::max(rung.standing, Standing::Warning);
            rung.conclusions.emplace_back("within one NVLink domain NCCL needs no NIC, so this does not prove the "
                                          "network; `--set NCCL_MNNVL_ENABLE=0` sends it over the rails");
        }
        rung.summary = tallyOf(rung);
        const auto isPending = [](const Measurement& one) { return one.detail == notRunYet; };
        if (std::ranges::all_of(rung.measurements, isPending))
            rung.summary = counted(rung.measurements.size(), "test") + " to run";
        else
            std::ranges::move(doubts.lines(), std::back_inserter(rung.conclusions));
        rung.conclusions.insert(rung.conclusions.end(), gaps.begin(), gaps.end());
        return rung;
    }

    Rounds& m_rounds;
    const TestedNodes& m_tested;
    Members m_members; // still in the climb
    bool m_hadMembers = !m_members.empty();
    Summary& m_summary;
    const OnProgress& m_onProgress;
    RungResult m_result;
    std::vector<Rung> m_obstacles;
    Members m_paired;
    bool m_avoidedNetwork = false; // no collective of this rung is known to have left an NVLink domain
};

} // namespace

std::vector<Rung> allRungs() {
    std::vector<Rung> rungs;
    for (std::size_t i = 0; i < spellings(Rung{}).size(); ++i)
        rungs.push_back(static_cast<Rung>(i));
    return rungs;
}

void climbLadder(Rounds& rounds, const Members& members, const std::vector<Rung>& wanted, Summary& summary,
                 const OnProgress& onProgress) {
    Climber climber(rounds, members, summary, onProgress);
    for (const Rung rung : allRungs()) {
        RungResult result =
            contains(wanted, rung) ? climber.climb(rung) : RungResult{rung, Standing::Skipped, "not asked for"};
        summary.rungs.push_back(std::move(result));
    }
}

} // namespace weft::verify
