#pragma once

#include "base/Lines.h"
#include "profile/ResolvedPlan.h"

// The pieces of shell that the targets share.
namespace weft {

// How a script outside Kubernetes learns which node it is on.
constexpr std::string_view shellNodeName = "${SLURMD_NODENAME:-$(hostname -s)}";

// What the file is, what it was checked against, and what was left out. `usage` says how to run it.
Lines headerComment(const ResolvedPlan& resolved, std::string_view what, std::string_view usage);
// The same after `firstLine`, which is a shebang or names the shell.
Lines scriptHeader(const ResolvedPlan& resolved, std::string_view firstLine, std::string_view what,
                   std::string_view usage);

// For the top of a script, where the user's own text would upset ShellCheck.
Lines lintDirective(const ResolvedPlan& resolved);

// The setting's reason, with its source.
std::string reasonOf(const Instruction& instruction);
// Code that carries out each instruction, under its reason. `nodeName` is a shell expression.
Lines settingsCode(const std::vector<Instruction>& instructions, std::string_view nodeName);
// The statement for the one value, or a `case` with that of each branch.
Lines byNode(const PerNode& values, std::string_view nodeName,
             const std::function<std::string(const std::string&)>& statement);

// What makes srun start its task in the plan's container, as shell words. Empty without a container.
Result<Names> srunContainerWords(const ResolvedPlan& resolved);

} // namespace weft
