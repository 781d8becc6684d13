#pragma once

#include "launch/Ranks.h"

// The pieces of shell that the targets share.
namespace weft {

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

} // namespace weft
