#pragma once

#include "base/Error.h"
#include "base/Text.h"

namespace weft {

constexpr std::size_t mostHostsInRange = 100'000;

// "gpu[01-03,07],login" as names, in the order given, each once. Commas and blanks separate.
Result<Names> expandHosts(std::string_view text);

// The reverse, in natural order: Slurm's and pdsh's notation.
std::string foldHosts(Names names);

} // namespace weft
