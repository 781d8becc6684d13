#pragma once

#include "model/Cluster.h"

namespace weft {

// What `mlnx_qos -i INTERFACE` prints. No value when the text shows neither trust mode nor PFC.
std::optional<Qos> readMlnxQos(std::string_view text);

// What `dcb pfc show dev INTERFACE` and `dcb app show dev INTERFACE` print, in one text.
std::optional<Qos> readDcb(std::string_view text);

} // namespace weft
