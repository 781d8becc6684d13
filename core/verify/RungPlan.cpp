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

std::optional<std::string> whyNeedless(const Subject& subject, Rung rung) {
    const FabricKind kind = subject.design.fabric;
    const auto hasAddress = [](const Member& member) {
        return std::ranges::any_of(member.lanes, [](const auto& lane) { return lane.second.address.has_value(); });
    };
    const bool pingsRails = rung == Rung::Mtu || rung == Rung::CrossRail;
    if (kind == FabricKind::SingleNode && rung != Rung::NcclNode)
        return "the plan is for one machine";
    if (pingsRails && (kind == FabricKind::Efa ||
                       (kind == FabricKind::InfiniBand && !std::ranges::all_of(subject.members, hasAddress))))
        return "these rails need no IP address";
    if (rung == Rung::CrossRail && subject.rails.size() == 1)
        return "there is one rail";
    if (rung == Rung::CrossRail && subject.ringCables)
        return "without a switch, each port reaches only the other end of its cable";
    if (rung == Rung::CrossRail &&
        std::ranges::all_of(subject.members, [](const Member& one) { return one.gpus == 1; }))
        return "with one GPU on each node, NCCL pairs each rail with its like";
    if (rung == Rung::CrossRail && kind == FabricKind::InfiniBand)
        return "InfiniBand does not route by IP address";
    if ((rung == Rung::Perftest || rung == Rung::Ucx) && kind > FabricKind::Roce)
        return "the plan does not use InfiniBand or RoCE";
    if (rung == Rung::Ucx && !subject.usesUcxOverRdma)
        return "the plan does not run UCX over RDMA";
    return std::nullopt;
}

std::optional<std::string> whyUnfit(const Subject& subject, Rung rung, std::size_t place, const HasProgram& has,
                                    bool needsMpirun) {
    const Member& member = subject.members[place];
    const bool meetsOthers = rung != Rung::Mtu && rung != Rung::CrossRail && rung != Rung::NcclNode;
    if (meetsOthers && !member.whyNoBootstrap.empty())
        return member.whyNoBootstrap;
    if (isOfRails(rung) && member.lanes.empty())
        return member.whyNoLanes;
    if (rung >= Rung::NcclNode)
        return whyNoCollective(subject, place, programOf(rung), has, needsMpirun && rung > Rung::NcclNode);
    return has(place, programOf(rung)) ? std::nullopt : std::optional(notInstalled(programOf(rung)));
}

void addRailTrials(const Subject& subject, Rung rung, RungPlan& plan, Reasons& gaps) {
    for (std::size_t rail = 0; rail < subject.rails.size(); ++rail) {
        Members onRail;
        for (const std::size_t place : plan.members) {
            const Member& member = subject.members[place];
            const auto lane = member.lanes.find(rail);
            if (lane == member.lanes.end())
                gaps.add("the plan leaves out the rail " + quote(subject.rails[rail]), {member.name});
            else if (isPing(rung) && !lane->second.address)
                gaps.add("a rail has no address that was seen", {member.name});
            else
                onRail.push_back(place);
        }
        Trials trials = firstTrials(subject, onRail, rail, rung == Rung::Mtu ? Coverage::Dense : Coverage::Ring);
        if (subject.members.size() == 1 && !onRail.empty())
            trials.push_back(makeTrial(subject, 0, 0, rail));
        std::ranges::move(trials, std::back_inserter(plan.trials));
    }
}

void addCableTrials(const Subject& subject, RungPlan& plan, Reasons& gaps) {
    plan.trials = cableTrials(subject, plan.members);
    for (const std::size_t place : plan.members) {
        const Member& member = subject.members[place];
        const auto endsHere = [place](const Trial& trial) { return trial.from == place || trial.to == place; };
        const auto lacksAddress = [](const auto& lane) {
            return !lane.second.address || lane.second.address->isLinkLocal();
        };
        if (std::ranges::none_of(plan.trials, endsHere))
            gaps.add("no cable leads to another node of the plan", {member.name});
        else if (std::ranges::any_of(member.lanes, lacksAddress))
            gaps.add("a rail has no address that shows where its cable leads", {member.name});
    }
}

} // namespace

std::optional<std::string> whyNoCollective(const Subject& subject, std::size_t member, const std::string& program,
                                           const HasProgram& has, bool needsMpirun) {
    if (subject.members[member].gpus == 0)
        return "no GPU was seen";
    if (!has(member, program))
        return notInstalled(program) + "; `--nccl-tests` names its folder";
    return needsMpirun && !has(member, mpiProgram) ? std::optional(notInstalled(mpiProgram)) : std::nullopt;
}

RungPlan planRung(const Subject& subject, Rung rung, const Members& members, const HasProgram& has, bool needsMpirun) {
    if (auto why = whyNeedless(subject, rung))
        return {Standing::Skipped, std::move(*why)};
    if (subject.members.size() == 1 && rung != Rung::Perftest && rung != Rung::NcclNode)
        return {Standing::NotChecked, "it takes two nodes, and there is one"};
    if (!subject.seesNodeNetwork && (rung == Rung::Mtu || rung == Rung::CrossRail))
        return {Standing::NotChecked, "a Pod's addresses on the rails are not known before it starts"};
    RungPlan plan;
    Reasons gaps;
    for (const std::size_t member : members) {
        if (const auto why = whyUnfit(subject, rung, member, has, needsMpirun))
            gaps.add(*why, {subject.members[member].name});
        else
            plan.members.push_back(member);
    }
    if (isOfRails(rung) && subject.ringCables && subject.members.size() > 1)
        addCableTrials(subject, plan, gaps);
    else if (isOfRails(rung))
        addRailTrials(subject, rung, plan, gaps);
    else if (rung == Rung::Bootstrap || rung == Rung::NcclPairs)
        plan.trials = firstTrials(subject, plan.members, noRail, isPing(rung) ? Coverage::Dense : Coverage::Light);
    plan.gaps = gaps.lines();
    const bool hasWork = rung == Rung::NcclNode  ? !plan.members.empty()
                         : rung == Rung::NcclAll ? plan.members.size() > 1
                                                 : !plan.trials.empty();
    if (!hasWork && plan.gaps.size() == 1)
        plan.whyNothing = std::exchange(plan.gaps, {}).front();
    else if (!hasWork)
        plan.whyNothing = "too few nodes can take part";
    return plan;
}

StepPreview describeRung(const Subject& subject, Rung rung, const Conditions& conditions) {
    const RungPlan plan = planRung(subject, rung, subject.everyone(), [](auto&&...) { return true; }, false);
    StepPreview step{std::string(titleOf(rung))};
    if (!plan.whyNothing.empty()) {
        step.what = wordsFor(plan.standing) + ": " + plan.whyNothing;
        return step;
    }
    if (isPing(rung)) {
        step.what = counted(plan.trials.size(), "ping");
        step.command = pingLine(subject, plan.trials[0], rung);
        return step;
    }
    const Seconds limit = conditions.limit.value_or(rung <= Rung::Ucx ? usualRdmaLimit : usualCollectiveLimit);
    const std::size_t count =
        rung == Rung::NcclNode ? plan.members.size() : std::max<std::size_t>(plan.trials.size(), 1);
    step.what = fmt::format("{} of at most {} s", counted(count, "run"), limit.count());
    Members first = plan.members;
    if (rung != Rung::NcclAll)
        first.resize(rung == Rung::NcclPairs ? 2 : 1);
    step.command =
        rung <= Rung::Ucx ? perftestLine(subject, plan.trials[0], rung) : shellWords(collectiveWords(subject, {first}));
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

} // namespace weft::verify
