#pragma once

#include "catalog/Servers.h"
#include "model/Job.h"
#include "model/Traffic.h"

// What a program needs, from resources/programs. docs/serving.md has the format.
namespace weft {

// In the order of their enums.
constexpr std::string_view payloadWords[] = {"start-up", "collectives", "messages", "gpu-messages", "cache", "experts"};
constexpr std::string_view libraryWords[] = {"nccl",    "ucx",  "libfabric", "mooncake",
                                             "nvshmem", "gloo", "mpi",       "unknown"};

// Any one of these shows something. Each is NAME=VALUE, or whole words in a row on a command line, as shell patterns.
using Signs = Names;

// Of the rows for one kind of traffic, the first that fits counts.
struct FlowRow {
    Payload payload{};
    Library library{}; // Mpi stands for whatever MPI takes
    Signs when;
    Signs andWhen;
    Signs unless;
    bool isAssumed = false;
};

// How a server's options give its size. Each text holds the blank-separated names of one option.
struct ServerSize {
    Names gpus;         // their product is what one copy of the model takes
    std::string copies; // which work together
    std::string nodes;
    std::string meetsAt;
    Signs joinedBy;            // it spans nodes without being told how many
    std::string moreOptionsIn; // a file
};

// What a program that runs on Ray hands to its workers, beside what `ray start` gave them.
struct RayHandover {
    Names copies; // patterns
    Names neverReplaces;
    Signs copiesAllWhen;
    Names moreIn; // variables that list further names or prefixes
    std::string otherwise;
};

struct Program {
    std::string name;
    Names startedAs;   // a pattern for the program, and perhaps its verb
    Names images;      // patterns, without the tag, of those whose entrypoint is the first of `startedAs`
    Names runsInPairs; // patterns of the programs that take exactly two ranks
    bool startsOwnWorkers = false;
    bool isCluster = false; // it only holds the nodes, for another program's workers
    std::optional<ServerSize> size;
    std::optional<RayHandover> ray;
    std::vector<FlowRow> flows;
    std::optional<Server> server;

    // Its processes find each other through MPI alone.
    bool needsMpi() const;
};

const std::vector<Program>& allPrograms();
// Null for one that Weft does not know.
const Program* programOf(const Invocation& invocation);
// As `ray start` does, which only holds nodes for another program's workers.
bool holdsCluster(const Invocation& invocation);
const Program& unknownProgram();
// The words of its entrypoint, or none.
Names entrypointOf(std::string_view image);
// Python's script or module counts as the program.
Invocation invocationOf(const Names& words);

const Signs& signsOfMpiWithoutUcx();
const Signs& signsOfNcclOverUcx();

} // namespace weft
