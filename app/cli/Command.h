#pragma once

#include "base/Error.h"
#include "base/Write.h"
#include "model/Finding.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft::cli {

enum class Exit { Ok = 0, Failed = 1, BadInput = 2, NodesMissing = 3, Incomplete = 4, Interrupted = 130 };

// How a command declares its arguments. Only main.cpp includes the parser, which is slow to compile.
// `names` is a comma list, as in "-o,--output".
class Options {
public:
    virtual ~Options() = default;
    virtual void flag(const char* names, bool& target, const char* help) = 0;
    virtual void value(const char* names, const char* placeholder, std::string& target, const char* help) = 0;
    virtual void number(const char* names, const char* placeholder, std::optional<long long>& target,
                        const char* help) = 0;
    virtual void repeated(const char* names, const char* placeholder, std::vector<std::string>& target,
                          const char* help) = 0;
    virtual void argument(const char* name, std::string& target, const char* help) = 0;
    virtual void arguments(const char* name, std::vector<std::string>& target, const char* help) = 0;
    // Everything after "--", untouched.
    virtual void trailing(std::vector<std::string>& target) = 0;
    // Applies to the option or argument declared last.
    virtual void required() = 0;
};

class Command {
public:
    virtual ~Command() = default;
    virtual const char* name() const = 0;
    virtual const char* summary() const = 0;
    virtual void declare(Options& options) = 0;
    // From now on it must show no finding, status, fix or recommended value. Only a command that can do so
    // returns true, and is then run on the files of a lab whose cause is still to be named.
    virtual bool keepToFacts() { return false; }
    // An error is printed by the caller, and exits with BadInput.
    virtual Result<Exit> run() = 0;
};

std::vector<std::unique_ptr<Command>> allCommands();

// Refuses an output that would overwrite an input or another output, and a second reader of standard input.
// An empty name is an option that was not given.
Result<void> checkFiles(const Names& inputs, const Names& outputs = {});

// Prints a line on standard error, unless it is empty.
void tell(const std::string& note);
// Every output passes through here, so that the user hears of a copy that was kept.
Result<void> told(const Result<Written>& written);

Exit exitFor(const Verdict& verdict, bool strict = false);
bool wantsColour(std::FILE* stream);

} // namespace weft::cli
