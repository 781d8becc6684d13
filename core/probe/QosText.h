#pragma once

#include "model/Cluster.h"

namespace weft {

// What `mlnx_qos -i INTERFACE` prints. No value when the text shows neither trust mode nor PFC.
std::optional<Qos> readMlnxQos(std::string_view text);

// What `dcb pfc show dev INTERFACE` and `dcb app show dev INTERFACE` print, in one text.
std::optional<Qos> readDcb(std::string_view text);

// A bonded RDMA device runs on the bond, whose settings are its members', if they agree.
std::optional<Qos> qosOfMembers(const Node& node, const Netdev& bond);

} // namespace weft
