#include "base/HostRange.h"
#include "base/Shell.h"
#include "export/Script.h"
#include "remote/Slurm.h"
#include "verify/LiveExecutors.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

constexpr const char* usualAllocationTime = "30";
// sshd allows a connection ten sessions, and the allocation holds one.
constexpr int mostStepsThroughLogin = 8;
constexpr std::size_t mostOutputOfStep = 1024 * mebibyte;

class SlurmExecutor final : public Executor {
public:
    SlurmExecutor(const Access& access, Names container)
        : m_access(access), m_commandHost(access.login, access.runOptions), m_container(std::move(container)),
          m_job(access.plan.slurm.jobId), m_allocation(access.login, access.runOptions) {}

    Result<void> allocate(const Members& members) {
        return m_allocation.request(allocationRequest(m_access.tested, members, m_access.plan.slurm))
            .map([this](const std::string& job) { m_job = job; });
    }

    Traits traits() const override {
        const int fanout = m_access.plan.fanout;
        return {.nodesAtOnce = 256,
                .smallestLaunch = 1,
                .launchesAtOnce = m_access.login ? std::min(fanout, mostStepsThroughLogin) : fanout,
                .hasContainer = !m_container.empty()};
    }

    Causes run(const Script& script, const std::stop_token& stop, const OnLine& onLine) override {
        const Names own{"--mpi=none", "--kill-on-bad-exit=0", "--wait=0", "--cpu-bind=none"};
        remote::Deadline deadline(script.limit + m_access.plan.timeout, stop);
        const std::string step = stepCode(script.members, 1, own, script.inContainer) + " sh -s";
        const std::string cause = remote::causeOfSrun(
            m_commandHost.run({"bash", "-c", step}, {.input = script.text, .onOutputLine = onLine}, deadline));
        Causes causes;
        for (const std::size_t member : script.members)
            causes[member] = cause;
        return causes;
    }

    remote::Outcome launch(const Launch& launch, const std::stop_token& stop) override {
        const TestedNodes& tested = m_access.tested;
        Names own = tested.resolved.srunOptions;
        own.emplace_back("--kill-on-bad-exit=1");
        if (const std::string mpi = tested.resolved.answer("mpi"); !mpi.empty())
            own.push_back("--mpi=" + mpi);
        if (launch.members.size() == 1)
            own.emplace_back("--cpu-bind=none");
        remote::Deadline deadline(launch.limit + m_access.plan.timeout, stop);
        const std::string step =
            fmt::format("{} bash -c {} 2>&1", stepCode(launch.members, launch.ranksPerNode, own, true),
                        shellWord(tested.settingsText() + launch.code));
        return m_commandHost.run({"bash", "-c", step}, {.mostOutput = mostOutputOfStep}, deadline);
    }

private:
    // Shell code that ends in srun and its options, as the plan's batch script would start a step.
    std::string stepCode(const Members& members, int tasksPerNode, const Names& own, bool inContainer) const {
        const TestedNodes& tested = m_access.tested;
        std::string code = tested.modulesCode() + fmt::format("SLURM_JOB_ID={}\n", shellWord(m_job));
        for (const Instruction& one : tested.resolved.instructions)
            if (one.early && one.operation == Operation::Set)
                code += fmt::format("export {}={}\n", one.name, shellWord(one.values.back().value));
        Names words{"srun",
                    "--jobid=" + m_job,
                    "--overlap",
                    "--job-name=weft-verify",
                    "--export=ALL",
                    fmt::format("--nodes={}", members.size()),
                    "--nodelist=" + foldHosts(tested.namesOf(members)),
                    fmt::format("--ntasks={}", tasksPerNode * std::ssize(members)),
                    fmt::format("--ntasks-per-node={}", tasksPerNode)};
        words.insert(words.end(), own.begin(), own.end());
        return fmt::format("{}exec {} {}", code, shellWords(words), inContainer ? join(m_container, " ") : "");
    }

    Access m_access;
    remote::CommandHost m_commandHost;
    Names m_container;
    std::string m_job;
    remote::HeldAllocation m_allocation;
};

} // namespace

Names allocationRequest(const TestedNodes& tested, const Members& members, const SlurmOptions& slurm) {
    const ResolvedPlan& resolved = tested.resolved;
    const std::string gpus = tested.members[members[0]].gpus > 0 ? resolved.answer("gpus-per-node") : "";
    Names words{"salloc", "--job-name=weft-verify", "--exclusive"};
    for (const auto& [flag, value] :
         {std::pair{"nodes", std::to_string(members.size())},
          {"nodelist", foldHosts(tested.namesOf(members))},
          {"ntasks-per-node", gpus},
          {"gpus-per-node", gpus},
          {"account", slurm.account.empty() ? resolved.answer("account") : slurm.account},
          {"partition", slurm.partition.empty() ? resolved.answer("partition") : slurm.partition},
          {"time", slurm.time.empty() ? usualAllocationTime : slurm.time}})
        if (!value.empty())
            words.push_back(fmt::format("--{}={}", flag, value));
    words.emplace_back("--no-kill"); // or a node that dies would take the allocation with it
    // Of the plan's options for sbatch, those that decide whether and how the nodes are granted.
    for (const std::string& option : resolved.words("sbatch-options"))
        if (contains(splitWords("--qos --reservation --constraint --mem --clusters --network --licenses --wckey"),
                     split(option, '=').front()))
            words.push_back(option);
    words.insert(words.end(), slurm.extraArguments.begin(), slurm.extraArguments.end());
    return words;
}

Result<std::unique_ptr<Executor>> makeSlurmExecutor(const Access& access, const Members& members) {
    const auto container = srunContainerWords(access.tested.resolved);
    if (!container)
        return fail(container.error());
    auto executor = std::make_unique<SlurmExecutor>(access, *container);
    if (const auto granted = access.plan.slurm.jobId.empty() ? executor->allocate(members) : Result<void>(); !granted)
        return fail(granted.error());
    return executor;
}

} // namespace weft::verify
