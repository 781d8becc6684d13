#pragma once

#include "jobfile/Interpreter.h"

// Assignments outside a script: the lines of an env file, and a Dockerfile's ENV and ARG.
namespace weft::jobfile {

// NAME=VALUE, with blanks allowed around the "=".
bool isEnvLine(std::string_view line);
// `text` as words of a shell in which only quotes, backslashes and $ are special. `special` is escaped too.
Traced withOperatorsEscaped(const Traced& text, std::string_view special);
// NAME, then everything from `valueAt` as its value.
Traced asOneAssignment(const Traced& line, std::size_t valueAt);
// The assignments among `words`, all expanded before any takes effect.
std::vector<Assignment> assignmentsIn(Interpreter& shell, const Traced& words);

} // namespace weft::jobfile
