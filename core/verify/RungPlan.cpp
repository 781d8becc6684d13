#include "verify/RungPlan.h"

#include "base/HostRange.h"
#include "base/Shell.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

bool isPing(Rung rung) { return rung <= Rung::CrossRail; }
bool isOfRails(Rung rung) { return rung >= Rung::Mtu && rung <= Rung::Ucx; }

std::string programOf(Rung rung) {
    return isPing(rung)             ? pingProgram
           : rung == Rung::Perftest ? perftestProgram
           : rung == Rung::Ucx      ? ucxProgram
                                    : collectivePrograms[0];
}

std::string notInstalled(std::string_view program) { return quote(program) + " is not installed, or not on the PATH"; }

std::optional<std::string> whyNeedless(const TestedNodes& tested, Rung rung) {
    const FabricKind kind = tested.resolved.fabric;
    const auto hasAddress = [](const Member& member) {
        return std::ranges::any_of(member.lanes, [](const auto& lane) { return lane.second.address.has_value(); });
    };
    const bool pingsRails = rung == Rung::Mtu || rung == Rung::CrossRail;
    if (kind == FabricKind::SingleNode && rung != Rung::NcclNode)
        return "the plan is for one machine";
    if (pingsRails && (kind == FabricKind::Efa ||
                       (kind == FabricKind::InfiniBand && !std::ranges::all_of(tested.members, hasAddress))))
        return "these rails need no IP address";
    if (rung == Rung::CrossRail && tested.rails.size() == 1)
        return "there is one rail";
    if (rung == Rung::CrossRail && tested.ringCables)
        return "without a switch, each port reaches only the other end of its cable";
    if (rung == Rung::CrossRail && std::ranges::all_of(tested.members, [](const Member& one) { return one.gpus == 1; }))
        return "with one GPU on each node, NCCL pairs each rail with its like";
    if (rung == Rung::CrossRail && kind == FabricKind::InfiniBand)
        return "InfiniBand does not route by IP address";
    if ((rung == Rung::Perftest || rung == Rung::Ucx) && kind > FabricKind::Roce)
        return "the plan does not use InfiniBand or RoCE";
    if (rung == Rung::Ucx && !tested.usesUcxOverRdma)
        return "the plan does not run UCX over RDMA";
    return std::nullopt;
}

std::optional<std::string> whyUnfit(const TestedNodes& tested, Rung rung, std::size_t place, const HasProgram& has,
                                    bool needsMpirun) {
    const Member& member = tested.members[place];
    const bool meetsOthers = rung != Rung::Mtu && rung != Rung::CrossRail && rung != Rung::NcclNode;
    if (meetsOthers && !member.whyNoBootstrap.empty())
        return member.whyNoBootstrap;
    if (isOfRails(rung) && member.lanes.empty())
        return member.whyNoLanes;
    if (rung >= Rung::NcclNode)
        return whyNoCollective(tested, place, programOf(rung), has, needsMpirun && rung > Rung::NcclNode);
    return has(place, programOf(rung)) ? std::nullopt : std::optional(notInstalled(programOf(rung)));
}

void addRailTests(const TestedNodes& tested, Rung rung, RungPlan& plan, Reasons& gaps) {
    for (std::size_t rail = 0; rail < tested.rails.size(); ++rail) {
        Members onRail;
        for (const std::size_t place : plan.members) {
            const Member& member = tested.members[place];
            const auto lane = member.lanes.find(rail);
            if (lane == member.lanes.end())
                gaps.add("the plan leaves out the rail " + quote(tested.rails[rail]), {member.name});
            else if (isPing(rung) && !lane->second.address)
                gaps.add("a rail has no address that was seen", {member.name});
            else
                onRail.push_back(place);
        }
        PairTests pairTests =
            firstPairTests(tested, onRail, rail, rung == Rung::Mtu ? Coverage::Dense : Coverage::Ring);
        if (tested.members.size() == 1 && !onRail.empty())
            pairTests.push_back(makePairTest(tested, 0, 0, rail));
        std::ranges::move(pairTests, std::back_inserter(plan.pairTests));
    }
}

void addCableTests(const TestedNodes& tested, RungPlan& plan, Reasons& gaps) {
    plan.pairTests = cableTests(tested, plan.members);
    for (const std::size_t place : plan.members) {
        const Member& member = tested.members[place];
        const auto endsHere = [place](const PairTest& pairTest) {
            return pairTest.from == place || pairTest.to == place;
        };
        const auto lacksAddress = [](const auto& lane) {
            return !lane.second.address || lane.second.address->isLinkLocal();
        };
        if (std::ranges::none_of(plan.pairTests, endsHere))
            gaps.add("no cable leads to another node of the plan", {member.name});
        else if (std::ranges::any_of(member.lanes, lacksAddress))
            gaps.add("a rail has no address that shows where its cable leads", {member.name});
    }
}

} // namespace

std::optional<std::string> whyNoCollective(const TestedNodes& tested, std::size_t member, const std::string& program,
                                           const HasProgram& has, bool needsMpirun) {
    if (tested.members[member].gpus == 0)
        return "no GPU was seen";
    if (!has(member, program))
        return notInstalled(program) + "; `--nccl-tests` names its folder";
    return needsMpirun && !has(member, mpiProgram) ? std::optional(notInstalled(mpiProgram)) : std::nullopt;
}

RungPlan planRung(const TestedNodes& tested, Rung rung, const Members& members, const HasProgram& has,
                  bool needsMpirun) {
    if (auto why = whyNeedless(tested, rung))
        return {Standing::Skipped, std::move(*why)};
    if (tested.members.size() == 1 && rung != Rung::Perftest && rung != Rung::NcclNode)
        return {Standing::NotChecked, "it takes two nodes, and there is one"};
    if (!tested.seesNodeNetwork && (rung == Rung::Mtu || rung == Rung::CrossRail))
        return {Standing::NotChecked, "a Pod's addresses on the rails are not known before it starts"};
    RungPlan plan;
    Reasons gaps;
    for (const std::size_t member : members) {
        if (const auto why = whyUnfit(tested, rung, member, has, needsMpirun))
            gaps.add(*why, {tested.members[member].name});
        else
            plan.members.push_back(member);
    }
    if (isOfRails(rung) && tested.ringCables && tested.members.size() > 1)
        addCableTests(tested, plan, gaps);
    else if (isOfRails(rung))
        addRailTests(tested, rung, plan, gaps);
    else if (rung == Rung::Bootstrap)
        plan.pairTests = firstPairTests(tested, plan.members, noRail, Coverage::Dense);
    else if (rung == Rung::NcclPairs)
        plan.pairTests = firstPairTests(tested, plan.members, allRails, Coverage::Light);
    plan.gaps = gaps.lines();
    const bool hasWork = rung == Rung::NcclNode  ? !plan.members.empty()
                         : rung == Rung::NcclAll ? plan.members.size() > 1
                                                 : !plan.pairTests.empty();
    if (!hasWork && plan.gaps.size() == 1)
        plan.whyNothing = std::exchange(plan.gaps, {}).front();
    else if (!hasWork)
        plan.whyNothing = "too few nodes can take part";
    return plan;
}

StepPreview describeRung(const TestedNodes& tested, Rung rung, const Conditions& conditions) {
    const RungPlan plan = planRung(tested, rung, tested.everyone(), [](auto&&...) { return true; }, false);
    StepPreview step{std::string(titleOf(rung))};
    if (!plan.whyNothing.empty()) {
        step.what = wordsFor(plan.standing) + ": " + plan.whyNothing;
        return step;
    }
    if (isPing(rung)) {
        step.what = counted(plan.pairTests.size(), "ping");
        step.command = pingLine(tested, plan.pairTests[0], rung);
        return step;
    }
    const Seconds limit = conditions.limit.value_or(rung <= Rung::Ucx ? usualRdmaLimit : usualCollectiveLimit);
    const std::size_t count =
        rung == Rung::NcclNode ? plan.members.size() : std::max<std::size_t>(plan.pairTests.size(), 1);
    step.what = fmt::format("{} of at most {} s", counted(count, "run"), limit.count());
    Members first = plan.members;
    if (rung != Rung::NcclAll)
        first.resize(rung == Rung::NcclPairs ? 2 : 1);
    step.command = rung <= Rung::Ucx ? perftestLine(tested, plan.pairTests[0], rung)
                                     : shellWords(collectiveWords(tested, {first}));
    return step;
}

void Reasons::add(const std::string& why, const Names& nodes) {
    auto same = std::ranges::find_if(m_reasons, [&why](const auto& reason) { return reason.first == why; });
    if (same == m_reasons.end())
        same = m_reasons.insert(same, {why, {}});
    same->second.insert(same->second.end(), nodes.begin(), nodes.end());
}

Names Reasons::lines() const {
    constexpr std::size_t most = 6;
    Names lines;
    for (const auto& [why, nodes] : std::span(m_reasons).first(std::min(most, m_reasons.size())))
        lines.push_back(printable(foldHosts(nodes)) + ": " + why);
    if (m_reasons.size() > most)
        lines.push_back(fmt::format("and {} more, in {}", m_reasons.size() - most, summaryFileName));
    return lines;
}

Names nodeNoteLines(const std::vector<NodeNote>& notes) {
    Reasons reasons;
    for (const NodeNote& note : notes)
        reasons.add(printable(note.why), {note.node});
    return reasons.lines();
}

} // namespace weft::verify
