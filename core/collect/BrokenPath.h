#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "remote/Options.h"

#include <stop_token>

namespace weft {

// The hops from the user to a host that did not answer.
struct BrokenPath {
    Names hops;            // "you", "bastion", "gpu01"; printable, as is all else
    std::size_t broke = 0; // those before it were reached
    std::string cause;
    std::string advice;         // empty where the cause says it all
    std::size_t otherHosts = 0; // that failed too

    // "you > [bastion] > gpu01", with the hop that broke in brackets.
    std::string text() const;
};

// For a probe in which nothing answered: `failures` are its hosts, or why none could be tried. It asks `ssh -G` for
// the bastions, and contacts nothing.
BrokenPath traceFailure(const NodeAccess& access, const Result<std::vector<UnreachableNode>>& failures,
                        const std::stop_token& stop = {});

} // namespace weft
