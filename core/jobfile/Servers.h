#pragma once

#include "catalog/Programs.h"
#include "jobfile/Interpreter.h"

// Programs that start their own workers: model servers, and Ray with what runs on it.
namespace weft::jobfile {

// Adds the program at the front of `words` to those of the ranks, and returns its entry if it has one.
const Program* noteInvocation(Interpreter& shell, Arguments words);
bool startsServer(Arguments words);
void startServer(Interpreter& shell, const Program& program, Arguments words);
// A launcher starts it so many times on each node.
void noteCopiesOnNode(Interpreter& shell, const Program& program, Arguments words, std::optional<int> copies);

// Ray.cpp
// After `ray start`, gives the current process what the program's workers will have. False if it has none on Ray.
bool joinRay(Interpreter& shell, const Program& program);
// `ray job submit`. False for any other command, and where nothing shows what the workers have.
bool startRayJob(Interpreter& shell, Arguments words);

} // namespace weft::jobfile
