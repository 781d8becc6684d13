#include "collect/ProbeRun.h"
#include "verify/KubeExecutor.h"
#include "verify/LiveExecutors.h"
#include "verify/Setup.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

void dropMember(Members& members, std::size_t member, const std::string& why, Setup& setup) {
    std::erase(members, member);
    setup.summary.unreachable.push_back({setup.tested.members[member].name, why});
}

void measureOn(Executor& executor, Members members, Setup& setup, const std::stop_token& stop,
               const OnProgress& onProgress) {
    Rounds rounds(setup.tested, executor, setup.conditions, stop);
    onProgress(setup.summary, "Looking for the test programs");
    for (const auto& [member, why] : rounds.look(members))
        if (!stop.stop_requested())
            dropMember(members, member, why, setup);
    if (setup.tuning.knobs.empty())
        climbLadder(rounds, members, setup.rungs, setup.summary, onProgress);
    else
        tuneByMeasurement(rounds, members, setup.tuning, setup.summary, onProgress);
    if (rounds.trouble())
        setup.summary.notes.push_back("some raw output was lost: " + printable(rounds.trouble()->text()));
}

Result<std::unique_ptr<Executor>> allocateInSlurm(const Access& access, Members& members, Setup& setup) {
    NodeAccess asked = access.plan;
    asked.slurm.extraArguments = allocationRequest(access.tested, members, access.plan.slurm);
    const auto reach = probing::reachOfSlurm(remote::CommandHost(access.login, access.runOptions), asked);
    if (!reach)
        return fail(reach.error());
    if (!reach->partition.empty())
        setup.access.slurm.partition = reach->partition;
    for (const UnreachableNode& node : reach->leftOut)
        dropMember(
            members,
            static_cast<std::size_t>(std::ranges::find(access.plan.hosts, node.name) - access.plan.hosts.begin()),
            node.reason, setup);
    if (members.empty())
        return fail(fmt::format("Slurm can give none of the nodes: {}: {}", quote(reach->leftOut.front().name),
                                reach->leftOut.front().reason));
    return makeSlurmExecutor(access, members);
}

} // namespace

Result<void> measureLive(Setup& setup, const std::stop_token& stop, VerifyObserver observer) {
    if (!observer.onProgress)
        observer.onProgress = [](auto&&...) {};
    if (!observer.onStatus)
        observer.onStatus = [](auto&&...) {};
    const NodeAccess& plan = setup.access;
    const remote::RunOptions runOptions{plan.fanout, plan.timeout, stop, observer.prompts, observer.onStatus};
    remote::SshFleet fleet(plan.ssh, runOptions);
    const auto login = remote::openLoginNode(fleet, plan);
    if (!login)
        return fail(login.error());
    const Access access{setup.tested, plan, runOptions, fleet, *login};
    Members members = setup.tested.everyone();
    const auto executor = plan.via == Via::Slurm ? allocateInSlurm(access, members, setup) : makeShellExecutor(access);
    if (!executor)
        return fail(executor.error());
    measureOn(**executor, members, setup, stop, observer.onProgress);
    return {};
}

Result<void> measureFromJobs(Setup& setup) {
    KubeExecutor executor(setup.tested, setup.conditions.folder);
    measureOn(executor, setup.tested.everyone(), setup, {}, [](auto&&...) {});
    return executor.finish(setup.summary.notes).map([&setup](int waiting) { setup.summary.jobsToRun = waiting; });
}

} // namespace weft::verify
