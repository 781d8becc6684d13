#pragma once

#include "profile/Facts.h"

// What the Kubernetes API said about the cluster, where it was asked.
namespace weft {

// How much of a resource most nodes offer; 0 when that was not seen.
std::int64_t usualAllocatable(const NodeList& nodes, const std::string& resource);
// The resources on offer whose names suggest RDMA.
Names rdmaResources(const NodeList& nodes);
// Those of them that are a seat on the host's devices, and not a count of virtual functions.
Names sharedDeviceResources(const NodeList& nodes);

// Why no Pod with these tolerations, each KEY[=VALUE][:EFFECT], is put on the node. Empty if one is.
std::string whyTaintsRepel(const Node& node, const Names& tolerations);

// By [NAMESPACE/]NAME.
const NetworkAttachment* findAttachment(const Cluster& cluster, std::string_view reference);
// The SR-IOV networks, or else those that sit on a rail's interface.
std::vector<const NetworkAttachment*> fabricAttachments(const Cluster& cluster, const NodeList& nodes, bool sriov);

} // namespace weft
