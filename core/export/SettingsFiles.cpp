#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::size_t longestConfValue = 1023;

// NCCL puts the file's lines into the environment as it starts, which is too late for libraries that start before it.
bool isReadAfterNcclStarts(const Instruction& instruction) {
    return instruction.source.empty() ||
           meetsPattern(instruction.name, "NCCL_*|RCCL_*|MSCCL*|OFI_NCCL_*|FI_*|SHARP_*|IONIC_*");
}

std::optional<std::string> whyNotInConf(const Instruction& instruction) {
    const std::string& value = instruction.values[0].value;
    if (instruction.operation == Operation::Prepend || instruction.operation == Operation::Source)
        return "an nccl.conf can neither extend a path nor read a script; export `env` instead";
    if (!instruction.isUniform())
        return fmt::format("{} differs between nodes, and an nccl.conf holds one value; export `env`, or one file for "
                           "each group of nodes with `--nodelist`",
                           quote(instruction.name));
    if (hasText(value, "\n") || value.size() > longestConfValue)
        return fmt::format("an nccl.conf cannot hold the value of {}: each is one line of at most {} bytes",
                           quote(instruction.name), longestConfValue);
    return std::nullopt;
}

} // namespace

Result<Draft> writeEnv(ResolvedPlan& resolved) {
    Lines text = scriptHeader(resolved, "# shellcheck shell=sh", "Settings",
                              "Source it in the shell that starts the ranks, on each node and inside any container.");
    text.blank().add(settingsCode(resolved.instructions, launch::shellNodeName));
    return Draft{text.text(), resolved.instructions, "nccl-env.sh"};
}

Result<Draft> writeNcclConf(ResolvedPlan& resolved) {
    Draft draft{.fileName = "nccl.conf"};
    Lines body;
    Names elsewhere;
    for (const Instruction& instruction : resolved.instructions) {
        const std::string& value = instruction.values.back().value;
        if (instruction.operation == Operation::Unset) {
            elsewhere.push_back("no " + instruction.name);
        } else if (instruction.operation == Operation::Set && !isReadAfterNcclStarts(instruction)) {
            elsewhere.push_back(instruction.isUniform() ? instruction.name + " set to " + value : instruction.name);
        } else if (auto why = whyNotInConf(instruction)) {
            return fail(std::move(*why));
        } else {
            body.comment(reasonOf(instruction)).add(instruction.name + "=" + value);
            draft.delivered.push_back(instruction);
        }
    }
    if (!elsewhere.empty())
        resolved.notes.push_back("This file cannot do it all. The job's environment should have " +
                                 join(elsewhere, ", ") + ".");
    Lines text = headerComment(resolved, "An nccl.conf",
                               "Install it as /etc/nccl.conf (for RCCL, /etc/rccl.conf) where the ranks run, so in a "
                               "container's image. The environment wins over it. Nothing here may be quoted.");
    draft.text = text.blank().add(body).text();
    return draft;
}

Result<Draft> writeHealthcheck(ResolvedPlan& resolved) {
    Draft draft{.delivered = resolved.instructions, .fileName = "healthcheck.sh", .executable = true};
    // A vendor's script belongs to the job's image.
    std::erase_if(draft.delivered, [](const Instruction& one) { return one.operation == Operation::Source; });
    if (!resolved.leftOut.empty())
        resolved.notes.emplace_back("A node that is left out is held to what most others have.");
    Lines text = scriptHeader(resolved, "#!/bin/bash", "A health check",
                              "Run it from a Slurm prolog or an init container. On a bad node it prints the reason to "
                              "drain it, in one line, and exits with 1.");
    text.blank().comment("A prolog is given no search path.").add(R"(export PATH="${PATH:+$PATH:}/usr/bin:/bin")");
    text.blank().add(settingsCode(draft.delivered, launch::shellNodeName)).blank().add(healthCode(resolved));
    draft.text = text.text();
    return draft;
}

} // namespace weft
