#pragma once

#include "model/Cluster.h"
#include "model/Version.h"

namespace weft {

// Whether it gets DC and the `_mlx5` transports. A card that is newer than the release has only the generic ones.
bool isMlx5ForUcx(const Hca& hca, Version release);

} // namespace weft
