#pragma once

#include "profile/Facts.h"
#include "profile/ProfileSpec.h"

namespace weft {

// The class that the rails' own configuration points to: the one forced on the ports, `usual` if PFC covers it,
// or else another that PFC covers. Nothing when that was not seen, or no class is lossless.
std::optional<Prefilled> seenTrafficClass(const NodeList& nodes, const Prefilled& usual);

} // namespace weft
