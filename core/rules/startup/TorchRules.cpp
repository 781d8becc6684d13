#include "rules/Checks.h"

#include <fmt/format.h>

// The connections that PyTorch makes for itself, beside NCCL's.
namespace weft {
namespace {

void checkRendezvousLoopback(const PredictedJob& predicted, Reporter& reporter) {
    for (const Setting* setting : predicted.settings()) {
        if (setting->name != "MASTER_ADDR" || (setting->value != "localhost" && !setting->value->starts_with("127.")))
            continue;
        if (predicted.traffic().nodeCount > 1 && !setting->isDefault)
            reporter.add(
                {.message = fmt::format("the ranks of several nodes are told to meet at {}", quote(*setting->value)),
                 .where = spanOf(*setting),
                 .effect = "if the ranks meet there, each node will wait for the others at its own address",
                 .fix = Fix{"name the first node"}});
    }
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::Standalone)
            reporter.add(
                {.severity = issue.name.empty() ? Severity::Warning : Severity::Error,
                 .message = fmt::format("torchrun expects {} nodes, and {}", issue.text,
                                        issue.name.empty() ? "is given no address at which to meet"
                                                           : quote(issue.name) + " has each meet only itself"),
                 .where = issue.where,
                 .effect = "each node will wait for the others at its own address, until it times out",
                 .fix = Fix{"have them meet on the first node: `--rdzv-backend=c10d --rdzv-endpoint=NODE:29500`"}});
}

void checkNodeCountClash(const PredictedJob& predicted, Reporter& reporter) {
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues) {
        if (issue.kind == SyntaxIssue::Kind::TooFewNodes)
            reporter.add({.message = fmt::format("{} needs {}", quote(issue.name), issue.text),
                          .where = issue.where,
                          .effect = "unless the job is given more as it is submitted, the ranks will not start",
                          .fix = Fix{"make the two agree"}});
        if (issue.kind == SyntaxIssue::Kind::RankRepeated)
            reporter.add(
                {.severity = Severity::Error,
                 .message = fmt::format("{} expects {} nodes, and not each of them is given a rank of its own",
                                        issue.name, issue.text),
                 .where = issue.where,
                 .effect = "they will wait for a rank that no node has",
                 .fix = Fix{"take `--node-rank` from the index that the scheduler gives each node, as it starts"}});
        if (issue.kind != SyntaxIssue::Kind::NodeCountClash)
            continue;
        if (predicted.job().scheduler == Scheduler::Kubernetes)
            reporter.add({.message = fmt::format("torchrun expects {} nodes, and the workload runs {} at a time",
                                                 issue.text, issue.name),
                          .where = issue.where,
                          .effect = "the first Pods will wait at the rendezvous until it times out",
                          .fix = Fix{fmt::format("run {} Pods together, or lower `--nnodes`", issue.text)}});
        else
            reporter.add(
                {.message =
                     fmt::format("torchrun expects {} nodes, and the script asks Slurm for {}", issue.text, issue.name),
                 .where = issue.where,
                 .effect =
                     "unless sbatch is given another number, nodes will wait at the rendezvous until it times out",
                 .fix = Fix{"use --nnodes=\"$SLURM_JOB_NUM_NODES\""}});
    }
}

} // namespace

const Rule rules::rendezvousLoopback{
    .text = {"rendezvous-loopback", "MASTER_ADDR is the loopback in a job of several nodes",
             "PyTorch's ranks meet at MASTER_ADDR, or at torchrun's --rdzv-endpoint, "
             "before NCCL starts, so it must be an address that every node can reach. torchrun takes the loopback with "
             "--standalone, and when no option gives it an address: it does not read MASTER_ADDR itself.",
             "#!/bin/bash\n#SBATCH --nodes=2\nexport MASTER_ADDR=localhost\nsrun python train.py",
             "#!/bin/bash\n#SBATCH --nodes=2\nexport MASTER_ADDR=gpu01\nsrun python train.py"},
    .onJob = {checkRendezvousLoopback, Needs::Job, Scope::BetweenNodes, Library::Nccl}};

const Rule rules::nodeCountMismatch{
    .text = {"node-count-mismatch", "A launcher or a server expects another number of nodes than the scheduler starts",
             "torchrun starts no rank until exactly --nnodes agents have met. A number "
             "written twice goes stale when one of them is changed.",
             "#!/bin/bash\n#SBATCH --nodes=2\nsrun torchrun --nnodes=4 train.py",
             "#!/bin/bash\n#SBATCH --nodes=2\nsrun torchrun --nnodes=$SLURM_JOB_NUM_NODES train.py"},
    .onJob = {checkNodeCountClash}};

} // namespace weft
