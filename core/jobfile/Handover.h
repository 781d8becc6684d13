#pragma once

#include "jobfile/Interpreter.h"

// Accounts for the fabric variables that a command's words and input mention.
namespace weft::jobfile {

// Whether a path, as it is written, is that of something for people to read.
bool looksLikeLog(std::string_view path);

// Words that may name variables to pass on or to test.
void noteNames(Interpreter& shell, Arguments words);
// A command that only prints its words and input.
void noteShown(Interpreter& shell, Arguments words);
// A program that Weft follows into the command that it starts. A setting among its own words is lost unless it is
// taken.
void noteOptions(Interpreter& shell, Arguments words);
// A program that Weft does not follow.
void noteHandedOver(Interpreter& shell, Arguments words);
// The same, of a program that is the job: a setting among its arguments is a slip.
void noteArguments(Interpreter& shell, Arguments words);

// Whether the command starts the job in an environment of its own, as `kubectl exec` and `ray job submit` do.
bool noteSubmission(Interpreter& shell, Arguments words);

} // namespace weft::jobfile
