#pragma once

#include "profile/Facts.h"
#include "profile/ProfileSpec.h"

// The signs by which a profile is recognised, as sentences in lower case and without a full stop.
namespace weft {

// What the sign asks for: "each node has 2 or more GPUs".
std::string criterionText(const Criterion& criterion);
// What was seen of its fact: "the rails are RoCE, not InfiniBand".
std::string evidenceText(const Criterion& criterion, const Fact& seen, std::size_t nodeCount, bool isMet);

} // namespace weft
