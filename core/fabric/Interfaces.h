#pragma once

#include "fabric/Nics.h"

namespace weft {

// Why other nodes cannot reach this one through `netdev` ("the loopback", "a container bridge"), if they cannot.
std::optional<std::string_view> whyVirtual(const Netdev& netdev);

// The address that NCCL would bind on it: its first IPv4 one, or else its first.
const Prefix* firstAddress(const Netdev& netdev);

// The interface to bootstrap on: one that is up, real and addressed; best the default route's, and off the rails.
// Null when there is none, or the interfaces were not seen.
const Netdev* managementInterface(const NodeNics& node);

// Sets each interface's `defaultRoute` from the routes; both lists must have been seen.
// Router advertisements give rails IPv6 default routes too, so those count only where there is no other.
void markDefaultRoutes(Node& node);

} // namespace weft
