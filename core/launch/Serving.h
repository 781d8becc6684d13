#pragma once

#include "base/Lines.h"
#include "launch/Launch.h"

// Shell code that starts a model server on one of its nodes.
namespace weft::launch {

// Gives the node's own address to the variables that need it. Empty in a Pod, whose `env` does that.
Lines ownAddressCode(const Launch& launch, std::string_view nodeName);

// `nodeRank` is a shell expression that counts the nodes of all instances. MASTER_ADDR and MASTER_PORT are set, and
// with two instances DECODE_ADDR.
Lines serverCode(const Launch& launch, std::string_view nodeRank);

} // namespace weft::launch
