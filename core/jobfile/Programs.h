#pragma once

#include "jobfile/Interpreter.h"
#include "jobfile/Options.h"

// What launchers, container runtimes and wrappers hand on to the command that they start.
// Each function changes the current process, which is a child of the script's shell.
namespace weft::jobfile {

void startProgram(Interpreter& shell, Arguments words, Start start);
// A container's `command` replaces its image's entrypoint, which otherwise takes the `arguments`.
void startInImage(Interpreter& shell, const Field& image, Fields command, Fields arguments);
// The `arguments` after the image's entrypoint, if Weft knows it.
Fields withEntrypoint(const Field& image, Fields arguments);
// A program that starts nothing further that Weft could follow.
bool isTorchrun(std::string_view program);
// As srun, mpirun, torchrun and the launchers of frameworks do.
bool startsRanks(std::string_view program);
void noteProgram(Interpreter& shell, const Field& program, Confidence confidence);
// Marks the step from the node that runs the script to all nodes, and returns `words` as they are after it.
Fields spreadOverNodes(Interpreter& shell, Launcher launcher, const Field& program, Arguments words);
// After the launcher has set the count of nodes, where the scheduler gave `given`.
void noteTooFewNodes(Interpreter& shell, const Field& launcher, std::optional<int> given);
// Exports NAME=VALUE. False for any other word.
bool exportAssignment(Interpreter& shell, const Field& word);
// A word that is known only at run time may pass on any variable that would otherwise be lost.
void loseOrDoubt(State& state, const std::function<bool(const std::string&)>& isLost, bool inDoubt,
                 std::string_view why);

// Torchrun.cpp
void startTorchrun(Interpreter& shell, Arguments words);
// DeepSpeed, Accelerate and Horovod, which all pass NCCL's variables on.
void startFramework(Interpreter& shell, Arguments words);

// Slurm.cpp
void readBatchDirectives(Interpreter& shell, const Traced& script);
void startSrun(Interpreter& shell, Arguments words);
void startSbatch(Interpreter& shell, Arguments words);

// Mpi.cpp
void startMpirun(Interpreter& shell, Arguments words);

// Containers.cpp
void startDocker(Interpreter& shell, Arguments words);
void startApptainer(Interpreter& shell, Arguments words);
void enterPyxis(Interpreter& shell, const Options& options, Fields& command);
// "16g", "64Mi", "1024" (bytes).
std::optional<std::int64_t> kibibytesIn(std::string_view size, bool suffixIsBinary);

} // namespace weft::jobfile
