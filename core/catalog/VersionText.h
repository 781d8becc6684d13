#pragma once

#include "base/Error.h"
#include "model/Version.h"

namespace weft {

// The text of an option such as --nccl; nothing when it is empty.
Result<std::optional<Version>> parseNcclVersion(std::string_view text);
Result<std::optional<Version>> parseUcxVersion(std::string_view text);

} // namespace weft
