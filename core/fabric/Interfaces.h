#pragma once

#include "fabric/Nics.h"

namespace weft {

// Why other nodes cannot reach this one through `netdev` ("the loopback", "a container bridge"), if they cannot.
std::optional<std::string_view> whyVirtual(const Netdev& netdev);
// The same, knowing that 169.254 is a real address on the cable of a RoCE port.
std::optional<std::string_view> whyVirtual(const NodeNics& node, const Netdev& netdev);
// A tunnel, a container network's overlay, or the link to a BMC.
bool isOverlay(const Netdev& netdev);
// Outside the ranges that are kept for private networks and single links.
bool isPublic(const Address& address);
// Whether a route that was seen leads through `netdev` to a router.
bool hasGateway(const Node& node, const Netdev& netdev);
// Whether the routes were seen, and none of them leads through `netdev` to `peer`.
bool lacksRouteTo(const Node& node, const Netdev& netdev, const Address& peer);
// Null when it belongs to no RDMA port.
const Nic* nicBehind(const NodeNics& node, const Netdev& netdev);

// The address that NCCL would bind on it: its first IPv4 one, or else its first.
const Prefix* firstAddress(const Netdev& netdev);

// What BootstrapPicker picks on a node whose peers are not known.
const Netdev* managementInterface(const NodeNics& node);

// Sets each interface's `defaultRoute` from the routes; both lists must have been seen.
// Router advertisements give rails IPv6 default routes too, so those count only where there is no other.
void markDefaultRoutes(Node& node);

} // namespace weft
