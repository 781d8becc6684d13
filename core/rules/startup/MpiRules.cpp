#include "rules/Checks.h"

#include "predict/Signs.h"

#include <fmt/format.h>

// Whether the ranks of an MPI program can find and reach each other.
namespace weft {
namespace {

// The command line beats the variable.
std::optional<Argument> transportsOfOpenMpi(const View& view) {
    for (const Invocation& invocation : view.job->invocations) {
        const auto& words = invocation.arguments;
        for (std::size_t at = 0; at + 2 < words.size(); ++at)
            if (words[at].text.ends_with("mca") && words[at + 1].text == "btl")
                return words[at + 2];
    }
    const std::string* text = view.text("OMPI_MCA_btl");
    return text ? std::optional(Argument{*text, true, spanOf(view, "OMPI_MCA_btl")}) : std::nullopt;
}

void checkTransportsOfOpenMpi(const PredictedJob& predicted, Reporter& reporter) {
    const View& view = predicted.environments().front();
    std::vector<const Invocation*> invocations;
    for (const Invocation& invocation : view.job->invocations)
        invocations.push_back(&invocation);
    const auto transports = transportsOfOpenMpi(view);
    const Flow* flow = predicted.traffic().over(Library::Mpi);
    const auto staysOnNode = [](std::string_view name) {
        return name == "self" || name == "vader" || name == "sm" || name == "smcuda";
    };
    if (flow && flow->crossesNodes == true && transports && transports->isKnown &&
        std::ranges::all_of(split(transports->text, ','), staysOnNode) &&
        SignReader(view, invocations).has({"-*mca pml ob1", "OMPI_MCA_pml=ob1"}))
        reporter.add(
            {.severity = flow->isAssumed ? Severity::Warning : Severity::Error,
             .message = fmt::format("Open MPI is held to {}, and none of those leaves a node", quote(transports->text)),
             .where = transports->where,
             .effect = "a rank that sends through MPI to another node stops the job",
             .fix = Fix{"add `tcp` to the list, or let UCX carry the data with `--mca pml ucx`"}});
}

void checkMpiRanksApart(const PredictedJob& predicted, Reporter& reporter) {
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::WithoutMpi)
            reporter.add(
                {.severity = Severity::Error,
                 .message = fmt::format("torchrun starts {}, which finds its peers through MPI", quote(issue.name)),
                 .where = issue.where,
                 .effect = "each process runs as a job of one rank, and nothing crosses the fabric",
                 .fix = Fix{"start it with `srun --mpi=pmix` or `mpirun`"}});
    checkTransportsOfOpenMpi(predicted, reporter);
}

} // namespace

const Rule rules::mpiRanksApart{
    .text = {"mpi-ranks-apart", "The ranks of an MPI program cannot find or reach each other",
             "MPI learns its ranks from mpirun or from srun's plugin, and not from torchrun's variables. With "
             "`pml ob1`, Open MPI also sends only through the transports in `btl`, so that list needs one that "
             "leaves the node.",
             "#!/bin/bash\n#SBATCH --nodes=2\nmpirun --mca pml ob1 --mca btl self,vader osu_bw",
             "#!/bin/bash\n#SBATCH --nodes=2\nmpirun --mca pml ob1 --mca btl self,vader,tcp osu_bw"},
    .onJob = {checkMpiRanksApart, Needs::Job}};

} // namespace weft
