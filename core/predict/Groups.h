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

Group groupOf(const View& view, const Program& program, const Invocation& invocation, const SignReader& signs);

} // namespace weft
