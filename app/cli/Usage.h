#pragma once

#include "base/Text.h"

namespace weft::cli {

// An option or an argument, as its command declared it.
struct Parameter {
    Names spellings;         // "-o" and "--output"; none for an argument
    std::string placeholder; // empty for a flag
    std::string help;
    bool repeats = false;
    bool required = false;
};

// What the man page and the shell completion know of a command.
struct Usage {
    std::string name;
    std::string summary;
    std::vector<Parameter> arguments;
    std::vector<Parameter> options;
    bool takesCommand = false; // after "--"
};

std::vector<Usage> allUsages();

// The COMMANDS section of the man page.
std::string commandsAsRoff();

// For the scripts in packaging/completion. `words` follow the program's name, and the last is being typed.
// The first line says what the shell should add: "files", "hosts" or "nothing". Each other is "WORD\tDESCRIPTION".
std::string completions(const Names& words);

} // namespace weft::cli
