#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "logs/Causes.h"

#include <fmt/format.h>

// What a release of NCCL cannot do on this machine.
namespace weft {
namespace {

std::optional<Finding> olderThanGpu(Version nccl, const GpuModel& gpu) {
    const Behaviour* needed = nullptr;
    for (const auto& [sm, support] : gpuSupport)
        needed = gpu.sm >= sm ? &support : needed;
    if (!needed || nccl.has(*needed))
        return std::nullopt;
    return Finding{.message = fmt::format("NCCL {} is older than its {} GPUs, which need {} or later", nccl.text(),
                                          gpu.name.empty() ? fmt::format("sm_{}", gpu.sm.value_or(0)) : gpu.name,
                                          needed->sinceText()),
                   .effect = "it has no kernels for them and misjudges their links, so it may crash, fail or crawl",
                   .fix = Fix{fmt::format("use an image or a wheel with NCCL {} or later", needed->sinceText())}};
}

void checkGpusOfJob(const PredictedJob& predicted, Reporter& reporter) {
    const auto& nccl = predicted.job().nccl;
    for (const Rank& rank : nccl ? predicted.ranks() : std::span<const Rank>())
        if (const auto gpus = items(rank.node().gpus); !gpus.empty())
            if (auto finding = olderThanGpu(*nccl, gpuModelOf(gpus.front())))
                reporter.add(std::move(*finding), rank);
}

// A vendor's build may know a GPU before the release does, so a run that works is the last word.
Severity severityOfOldRelease(logs::LoggedRun& logged) {
    const auto isOtherCause = [](const LogFinding& other) {
        return other.finding.severity == Severity::Error && !other.isSymptom &&
               !isAnyOf(other.finding, {&rules::cudaError, &rules::topologyFailed});
    };
    if (logged.madeProgress())
        return Severity::Note;
    const bool hasError = std::ranges::any_of(
        logged.logFindings(), [](const LogFinding& other) { return other.finding.severity == Severity::Error; });
    return hasError && std::ranges::none_of(logged.logFindings(), isOtherCause) ? Severity::Error : Severity::Warning;
}

void checkGpusOfRun(logs::LoggedRun& logged) {
    const auto nccl = logged.version();
    const Severity severity = severityOfOldRelease(logged);
    for (const logs::Process* process : nccl ? logged.processes() : logs::Processes()) {
        auto finding = olderThanGpu(Version::parse(process->version).value_or(*nccl), gpuModelOf(logged, *process));
        if (!finding)
            continue;
        finding->severity = severity;
        if (severity == Severity::Note)
            finding->effect = "the run went on, perhaps more slowly";
        logged.report(std::move(*finding), *process, logged.seen(logs::EventKind::Version).front()->line);
    }
}

void checkStack(logs::LoggedRun& logged) {
    constexpr std::int64_t usualStackKib = 8192;
    constexpr int mostGpusOfNode = 8;
    logs::Events crashes = logged.seen(logs::EventKind::Failure);
    const logs::Cause& segfault = logs::causeNamed("segfault");
    std::erase_if(crashes, [&](const logs::Event* event) { return event->cause != &segfault; });
    const auto& processes = logged.processes();
    const auto nccl = logged.version();
    const auto limit = logged.book().job ? logged.book().job->limits.stackKib : std::nullopt;
    if (crashes.empty() || !nccl || nccl->has(enlargesThreadStacks) || limit >= usualStackKib ||
        std::ranges::all_of(processes, [](const logs::Process* one) { return one->unfinished.empty(); }))
        return;
    const bool isDomainLarge =
        std::ranges::any_of(processes, [](const logs::Process* one) { return one->cliqueSize > mostGpusOfNode; });
    if (!limit && !isDomainLarge)
        return;
    logged.report(
        {.severity = limit && isDomainLarge ? Severity::Error : Severity::Warning,
         .message = !limit ? "ranks of a large NVLink domain crashed in start-up, as they do under an unlimited stack"
                    : limit == unlimited ? "ranks crashed in start-up, and the job sets `ulimit -s unlimited`"
                                         : "ranks crashed in start-up, and the job lowers the stack limit",
         .evidence = {"with no limit on the stack, glibc gives each new thread only 2 MB"},
         .effect = fmt::format("before NCCL {}, the search for rings can overflow a thread's stack",
                               enlargesThreadStacks.sinceText()),
         .fix = Fix{fmt::format("set `ulimit -s {}` where the ranks start, or use NCCL {} or later", usualStackKib,
                                enlargesThreadStacks.sinceText())}},
        crashes);
}

} // namespace

const Rule rules::ncclOlderThanGpus{
    .text = {"nccl-older-than-gpus", "The release of NCCL is older than the GPUs",
             "NCCL has kernels only for the GPUs of its time: Hopper came with 2.15, and Blackwell with 2.25. An older "
             "one may crash in start-up, report a CUDA error, or run slowly. `weft check` needs the job's version, "
             "from its image or `--nccl`. In a log, it is only a note if the run worked."},
    .onJob = {checkGpusOfJob, Needs::JobAndNodes, Scope::AnyJob, Library::Nccl},
    .onLog = {Stage::Tests, checkGpusOfRun},
    .leadsTo = {&cudaError, &topologyFailed}};

const Rule rules::stackTooSmall{
    .text = {"stack-too-small", "NCCL's threads may have overflowed their stacks",
             "`ulimit -s unlimited` makes glibc give new threads 2 MB instead of 8. Before NCCL 2.28 that is too "
             "little for the search for rings in a large NVLink domain, and ranks die of a segmentation fault between "
             "`Init START` and `Init COMPLETE`. Slurm passes the submitting shell's limit on to the ranks."},
    .onLog = {Stage::StartUp, checkStack}};

} // namespace weft
