#pragma once

#include "model/Job.h"

#include <cstdint>

// Who talks to whom. A job is a group of processes, and each of its flows is one kind of traffic over one library.
namespace weft {

// Mpi: over a transport of its own, and not UCX.
enum class Library : std::uint8_t { Nccl, Ucx, Libfabric, Mooncake, Nvshmem, Gloo, Mpi, Unknown };

// GpuMessages: MPI's data, sent from GPU memory. A cache goes to another group, as from prefill to decode.
enum class Payload : std::uint8_t { StartUp, Collectives, Messages, GpuMessages, Cache, Experts };

struct Flow {
    Library library{};
    Payload payload{};
    std::optional<bool> crossesNodes; // unknown where the job does not say how many nodes it has
    bool isAssumed = false;           // nothing shows it, and nothing rules it out
    bool staysOnNvlink = false;       // between nodes too
    std::string reason;               // "it runs `osu_bw`"
    Span where;                       // of the sign, for an unknown flow
    bool operator==(const Flow&) const = default;
};

struct Traffic {
    std::string job;                // its name, where a file holds several
    std::string program;            // as "vLLM"; empty if Weft does not know it
    std::optional<int> nodeCount;   // of one group: 1 for replicas that each stand alone
    std::vector<Flow> flows;        // none: nothing leaves a process
    std::vector<Flow> unknownFlows; // they may cross nodes through Library::Unknown, so no rule judges them

    // The one that asks most of the library, or null where the job does not use it.
    const Flow* over(Library library) const;
    const Flow* of(Payload payload) const;
    bool mayCrossNodes(Library library) const;
    bool operator==(const Traffic&) const = default;
};

// "NCCL", "libfabric"
std::string_view nameOf(Library library);
// "the cache"
std::string_view describe(Payload payload);

} // namespace weft
