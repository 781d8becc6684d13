#pragma once

#include "base/Error.h"
#include "model/Cluster.h"

namespace weft {

// Gives `device` the user's role on `nodes`, or on every node when there are none. No role returns it to the
// derived one. Returns the nodes that have the device; it is an error when none does.
Result<Names> setRole(Cluster& cluster, std::string_view device, std::optional<Role> role, const Names& nodes = {});

} // namespace weft
