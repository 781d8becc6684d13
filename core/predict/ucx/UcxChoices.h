#pragma once

#include "model/View.h"

namespace weft {

// What UCX makes of UCX_NET_DEVICES and UCX_TLS.
struct UcxChoices {
    struct NewerSyntax {
        std::string what;
        const Behaviour* neededFor = nullptr;
        std::optional<std::string> withPorts; // the same list, as an older UCX takes it
    };

    std::optional<Version> version;
    std::optional<NewerSyntax> newerSyntax; // the first that this version lacks, or may lack
    Names missingDevices;
    bool findsNoDevice = false;
    bool sawAllDevices = true;
    Names unknownTransports;
    bool leavesTheNode = true; // the listed transports fit the listed devices
};

UcxChoices predictUcx(const View& view);

} // namespace weft
