#include "base/Shell.h"
#include "catalog/Servers.h"
#include "export/HostNames.h"
#include "export/Writers.h"
#include "launch/Launch.h"

namespace weft {
namespace {

constexpr Target targetTable[] = {
    {"env", "Environment file", "The settings alone, to be sourced by a script of your own", JobFormat::Shell,
     Scheduler::None, writeEnv},
    {"nccl-conf", "nccl.conf", "The settings as a file that NCCL reads by itself", JobFormat::NcclConf, Scheduler::None,
     writeNcclConf},
    {"slurm", "Slurm batch script", "For sbatch: bare, or under pyxis or Apptainer", JobFormat::Shell, Scheduler::Slurm,
     writeSlurm},
    {"docker", "Docker script", "A docker run command to start on each node", JobFormat::Shell, Scheduler::None,
     writeDocker},
    {"pod", "Kubernetes Pod", "One Pod on one node, or the model for a template of your own", JobFormat::Kubernetes,
     Scheduler::Kubernetes, writePod},
    {"indexed-job", "Kubernetes Indexed Job", "A Job and its headless Service; it needs no operator",
     JobFormat::Kubernetes, Scheduler::Kubernetes, writeIndexedJob},
    {"mpijob", "MPIJob", "For Kubeflow's MPI operator", JobFormat::Kubernetes, Scheduler::Kubernetes, writeMpiJob},
    {"pytorchjob", "PyTorchJob", "For Kubeflow's training operator", JobFormat::Kubernetes, Scheduler::Kubernetes,
     writePyTorchJob},
    {"jobset", "JobSet", "For the JobSet controller", JobFormat::Kubernetes, Scheduler::Kubernetes, writeJobSet},
    {"trainjob", "TrainJob", "For Kubeflow Trainer 2, with its TrainingRuntime", JobFormat::Kubernetes,
     Scheduler::Kubernetes, writeTrainJob},
    {"lws", "LeaderWorkerSet", "One model server across nodes, and its Service", JobFormat::Kubernetes,
     Scheduler::Kubernetes, writeLeaderWorkerSet},
    {"prefill-decode", "Prefill and decode servers", "Two servers in Kubernetes, whose cache travels over RDMA",
     JobFormat::Kubernetes, Scheduler::Kubernetes, writePrefillDecode},
    {"healthcheck", "Health check", "Holds a node to the snapshot, in a Slurm prolog or an init container",
     JobFormat::Shell, Scheduler::None, writeHealthcheck},
};

// Linux takes no argument above 128 KiB, and a job's script is passed to bash as one. The rest is for its fixed parts.
constexpr std::size_t mostBytesThatVary = 100'000;

std::size_t bytesThatVary(const ResolvedPlan& resolved) {
    constexpr std::size_t aroundBranch = 100; // its statement, as bash prints it
    std::size_t bytes = 0;
    for (const Instance& instance : resolved.instances) // the first node has a line of its own
        bytes += shellWords(instance.command).size() * (instance.server ? 2 : 1);
    const auto add = [&bytes](const PerNode& values) {
        for (const Branch& branch : values) // the names with the margins of their lines
            bytes += join(branch.nodes, " | ").size() * 5 / 4 + branch.value.size() + aroundBranch;
    };
    add(resolved.ports);
    add(resolved.netdev);
    for (const Instruction& instruction : resolved.instructions)
        add(instruction.values);
    return bytes;
}

} // namespace

std::span<const Target> allTargets() { return targetTable; }

const Target* findTarget(std::string_view id) {
    const auto* found = std::ranges::find(targetTable, id, &Target::id);
    return found == std::end(targetTable) ? nullptr : found;
}

Result<Draft> writeExport(const Target& target, ResolvedPlan& resolved) {
    if (auto problem = launch::commandProblem(resolved))
        return fail(std::move(*problem));
    if (target.scheduler == Scheduler::None && target.format == JobFormat::Shell)
        if (const auto named = addHostNames(resolved); !named)
            return fail(named.error());
    const bool startsRanks = !resolved.answer("name").empty();
    if (startsRanks && bytesThatVary(resolved) > mostBytesThatVary)
        return fail(resolved.answer("command").size() + resolved.answer("set").size() > mostBytesThatVary / 2
                        ? "the command and the settings are too long for one script; move them into a file"
                        : "too many nodes differ from the rest for one script to name them; pick alike ones with "
                          "`--nodelist`");
    return target.write(resolved);
}

void noteLoneBenchmark(ResolvedPlan& resolved) {
    if (resolved.words("command").empty() && resolved.number("nodes") != 1)
        resolved.notes.emplace_back(
            "If the image has all_reduce_perf, that runs, and without MPI it tests the GPUs of one node and not the "
            "fabric: export `slurm` or `mpijob` for that. Otherwise PyTorch runs an all-reduce across the nodes.");
}

void noteMissingRouter(ResolvedPlan& resolved, const std::string& prefill, const std::string& decode) {
    const Server* server = resolved.instances.front().server;
    const std::string advice =
        server && !server->router.empty() ? server->router : "Start one for {prefill} and {decode}.";
    resolved.notes.push_back(
        "It has no router, and without one that sends each request to both servers no cache travels. " +
        fillPlaceholders(advice, [&](const std::string& role) { return role == "prefill" ? prefill : decode; }) +
        " The two first meet on a request, so their being ready says nothing of the transfer.");
}

} // namespace weft
