#include "base/HostRange.h"
#include "base/Shell.h"
#include "remote/Slurm.h"
#include "verify/LiveExecutors.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

constexpr const char* usualAllocationTime = "30";
// sshd allows a connection ten sessions, and the allocation holds one.
constexpr int mostStepsThroughLogin = 8;
constexpr std::size_t mostOutputOfStep = 1024 * mebibyte;
constexpr Seconds timeToFetchImage{1800};
constexpr Seconds timeToTidy{60};

class SlurmExecutor final : public Executor {
public:
    SlurmExecutor(const Access& access, Names request)
        : m_access(access), m_commandHost(access.login, access.runOptions), m_job(access.plan.slurm.jobId),
          m_request(std::move(request)), m_allocation(access.login, access.runOptions) {}

    ~SlurmExecutor() override {
        if (!m_tidyCode.empty())
            runInJob(m_tidyCode, timeToTidy, {});
    }

    Result<void> allocate() {
        return m_allocation.request(m_request).map([this](const std::string& job) { m_job = job; });
    }

    // Makes the plan's image ready on `members`, until the executor goes.
    Result<void> prepare(const Members& members) {
        const launch::Launch& plan = m_access.tested.launch;
        m_tidyCode = tidyCode(plan, placement(members, 1));
        const Lines fetch = fetchImageCode(plan);
        if (fetch.empty())
            return {};
        const remote::Outcome outcome = runInJob(fetch.text(), timeToFetchImage, m_access.runOptions.stop);
        if (!outcome.succeeded())
            return fail(fmt::format("the image {} was not fetched: {}", quote(plan.image), outcome.cause()));
        return {};
    }

    Traits traits() const override {
        const int fanout = m_access.plan.fanout;
        return {.nodesAtOnce = 256,
                .smallestLaunch = 1,
                .launchesAtOnce = m_access.login ? std::min(fanout, mostStepsThroughLogin) : fanout,
                .hasContainer = m_access.tested.launch.runtime != "none"};
    }

    Causes run(const Script& script, const std::stop_token& stop, const OnLine& onLine) override {
        Names srun = placement(script.members, 1);
        srun.insert(srun.begin(),
                    {"srun", "--export=ALL", "--mpi=none", "--kill-on-bad-exit=0", "--wait=0", "--cpu-bind=none"});
        if (script.inContainer)
            std::ranges::copy(containerWords(m_access.tested.launch), std::back_inserter(srun));
        remote::Deadline deadline(script.limit + m_access.plan.timeout, stop);
        const std::string step = stepCode(srun) + " sh -s";
        const std::string cause = remote::causeOfSrun(
            m_commandHost.run({"bash", "-c", step}, {.input = script.text, .onOutputLine = onLine}, deadline));
        Causes causes;
        for (const std::size_t member : script.members)
            causes[member] = cause;
        return causes;
    }

    remote::Outcome launch(const Ranks& ranks, const std::stop_token& stop) override {
        const launch::Launch launch = m_access.tested.launchOn(ranks.members);
        remote::Deadline deadline(ranks.limit + m_access.plan.timeout, stop);
        const std::string step = fmt::format(
            "{} bash -c {} 2>&1", stepCode(srunWords(launch, placement(ranks.members, launch.tasksPerNode()))),
            shellWord(m_access.tested.taskText(launch) + ranks.code));
        return m_commandHost.run({"bash", "-c", step}, {.mostOutput = mostOutputOfStep}, deadline);
    }

private:
    remote::Outcome runInJob(const std::string& code, Seconds limit, const std::stop_token& stop) {
        remote::Deadline deadline(limit, stop);
        return m_commandHost.run(
            {"bash", "-c", fmt::format("{}SLURM_JOB_ID={}\n{}", m_access.tested.modulesCode(), shellWord(m_job), code)},
            {}, deadline);
    }

    Names placement(const Members& members, std::int64_t tasksPerNode) const {
        Names words{shellWord("--jobid=" + m_job),
                    "--overlap",
                    "--job-name=weft-verify",
                    fmt::format("--nodes={}", members.size()),
                    shellWord("--nodelist=" + foldHosts(m_access.tested.namesOf(members))),
                    fmt::format("--ntasks={}", tasksPerNode * std::ssize(members)),
                    fmt::format("--ntasks-per-node={}", tasksPerNode)};
        if (const std::string cluster = remote::slurmOption(m_request, "--clusters", "-M"); !cluster.empty())
            words.push_back(shellWord("--clusters=" + cluster));
        return words;
    }

    // Shell code that ends in these words, with what the plan's batch script does before a step.
    std::string stepCode(const Names& srun) const {
        std::string code = m_access.tested.modulesCode() + fmt::format("SLURM_JOB_ID={}\n", shellWord(m_job));
        for (const Instruction& one : m_access.tested.resolved.earlyInstructions())
            code += fmt::format("export {}={}\n", one.name, shellWord(one.values.back().value));
        return code + "exec " + join(srun, " ");
    }

    Access m_access;
    remote::CommandHost m_commandHost;
    std::string m_job;
    Names m_request;
    std::string m_tidyCode;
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
        if (contains(splitWords("--qos --reservation --constraint --mem --network --licenses --wckey"),
                     split(option, '=').front()))
            words.push_back(option);
    if (const auto cluster = remote::slurmOption(resolved.words("sbatch-options"), "--clusters", "-M");
        !cluster.empty())
        words.push_back("--clusters=" + cluster);
    words.insert(words.end(), slurm.extraArguments.begin(), slurm.extraArguments.end());
    return words;
}

Result<std::unique_ptr<Executor>> makeSlurmExecutor(const Access& access, const Members& members) {
    if (const auto bound = checkMounts(access.tested.launch); !bound)
        return fail(bound.error());
    auto executor =
        std::make_unique<SlurmExecutor>(access, allocationRequest(access.tested, members, access.plan.slurm));
    if (const auto granted = access.plan.slurm.jobId.empty() ? executor->allocate() : Result<void>(); !granted)
        return fail(granted.error());
    if (const auto prepared = executor->prepare(members); !prepared)
        return fail(prepared.error());
    return executor;
}

} // namespace weft::verify
