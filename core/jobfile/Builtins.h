#pragma once

#include "jobfile/Interpreter.h"

namespace weft::jobfile {

// False when the command is not one of the shell's own.
bool runBuiltin(Interpreter& shell, Arguments words);
// False unless it is one of the few tools whose output follows from their arguments: echo, printf, cat, seq and such.
bool runTextTool(Interpreter& shell, Arguments words);
// `test` and `[`, without the closing bracket.
Status evaluateTest(Interpreter& shell, Arguments words);
Status evaluateDoubleBrackets(Interpreter& shell, std::span<const Word> words);

} // namespace weft::jobfile
