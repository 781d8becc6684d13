#include "export/DryRun.h"

#include "base/Shell.h"
#include "model/Cluster.h"
#include "remote/Process.h"

#include <fmt/format.h>

namespace weft {

Names dryRunCommand(const Target& target, const std::string& login) {
    if (target.scheduler == Scheduler::None)
        return {};
    const Names command = target.scheduler == Scheduler::Slurm
                              ? Names{"sbatch", "--test-only"}
                              : Names{"kubectl", "apply", "--dry-run=server", "--validate=strict", "-f", "-"};
    return login.empty() ? command : Names{"ssh", "-o", "BatchMode=yes", "--", login, shellWords(command)};
}

std::optional<std::string> whyNoDryRun(const Cluster* cluster) {
    if (!cluster || !cluster->redacted)
        return std::nullopt;
    return "this snapshot is redacted: its names are stand-ins, so no scheduler is asked about it";
}

Result<DryRun> dryRun(const Target& target, const std::string& text, const std::string& login,
                      const std::stop_token& stop) {
    const Names command = dryRunCommand(target, login);
    if (command.empty())
        return fail(fmt::format("{} has no scheduler to ask", quote(target.id)));
    remote::Deadline deadline(std::chrono::seconds(60), stop);
    remote::Outcome outcome = remote::runProcess(command, {.input = text}, deadline);
    // ssh reads no profile, which may be what puts the scheduler on the PATH.
    if (!login.empty() && outcome.status == 127) {
        Names inLoginShell = command;
        inLoginShell.back() = shellWords({"bash", "-lc", command.back()});
        outcome = remote::runProcess(inLoginShell, {.input = text}, deadline);
    }
    // ssh fails with 255, and a shell that lacks the program with 127. Neither is the scheduler's answer.
    if (!outcome.failure.empty() || !outcome.status || outcome.status == 255 || outcome.status == 127)
        return fail(fmt::format("could not run {}: {}", quote(shellWords(command)), outcome.cause()));
    return DryRun{outcome.succeeded(), outcome.output + outcome.errors};
}

} // namespace weft
