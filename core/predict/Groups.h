#pragma once

#include "predict/Signs.h"

// How many nodes work together. A job may have more, as when it runs copies of a server.
namespace weft {

struct Group {
    std::optional<int> nodeCount;
    std::optional<bool> spansNodes;
    bool hasOneRank = false;
    bool fillsNode = false; // it leaves no GPU for a peer
};

// As the job's file gives it.
std::optional<int> nodeCountOf(const Job& job);
// Its workload's kind makes one job of its Pods, as a LeaderWorkerSet does.
bool isDeclaredGroup(const Job& job);
// The product of a server's options, each 1 where it is not given.
std::optional<std::int64_t> productOf(const Invocation& server, const Names& options);

// The options whose product is all its GPUs, from the innermost group to the outermost.
Names factorsOf(const Program& program, const Invocation& server);
// Whether each of those groups lies within a node, or takes whole nodes. So it is where that is not known.
bool nestsIn(const Invocation& server, const Names& factors, std::int64_t nodes);
// A word that is known only at run time, and is neither an option's value nor the model, may be any options.
bool mayHaveMoreOptions(const Invocation& server, const ServerSize& size);

Group groupOf(const View& view, const Program& program, const Invocation& invocation, const SignReader& signs);

} // namespace weft
