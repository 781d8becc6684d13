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
// The launchers and servers of all the nodes of one run. A fault if their fixed ranks are too few to go round.
std::optional<SyntaxIssue> repeatedRankAmong(const std::vector<Invocation>& invocations);
// The same, for one that srun itself starts on several nodes.
void noteRankOfStep(Interpreter& shell);

// Ray.cpp
// After `ray start`, gives the current process what the program's workers will have. False if it has none on Ray.
bool joinRay(Interpreter& shell, const Program& program);
// `ray job submit`. False for any other command, and where nothing shows what the workers have.
bool startRayJob(Interpreter& shell, Arguments words);

} // namespace weft::jobfile
