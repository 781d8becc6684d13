#pragma once

#include <string>
#include <string_view>

// Any variable may hold a secret, unless it is known to be the fabric's.
namespace weft {

constexpr const char* valueNotShown = "(not shown)";

// Whether its value may appear in what is made to be handed over.
bool mayShowValueOf(std::string_view variable);

// Foreign text, such as a line of a log or a config file, without the values that it gives to other variables, and
// without what follows a password's option, a header of authorisation or the user and the query in a URL.
std::string withoutSecrets(std::string_view text);

// Whether each word is known to be harmless: a program, an option's name, a number, a path, or a name after an option
// such as `--model`. Any other word may be a secret.
bool isPlainCommand(std::string_view command);

// A word of a script without the arguments of a command inside it: `$(curl ...)/env.sh`.
std::string withoutInnerArguments(std::string word);

} // namespace weft
