#pragma once

#include "predict/ucx/UcxSettings.h"

namespace weft {

constexpr const char* idleUcxPorts = "those ports stay idle, with no message";

// The devices that UCX opens on a node, before any peer is asked for.
struct OpenedUcx {
    View view;
    const UcxSettings* settings = nullptr;
    UcxChoices choices;            // all but the network
    std::string portDoubt;         // why there may be more RDMA ports
    std::string interfaceDoubt;    // and more interfaces
    std::optional<UcxFlaw> noRdma; // why no port carries data, on a node that may have one
};

OpenedUcx openUcx(const View& view, const UcxSettings& settings);

// For a rank that has neither a port nor an interface to another node.
UcxFlaw whyNothingLeaves(const OpenedUcx& opened);

} // namespace weft
