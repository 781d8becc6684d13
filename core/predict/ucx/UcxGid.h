#pragma once

#include "predict/ucx/UcxSettings.h"

namespace weft {

// Whether UCX opens this active port: it looks at one entry of the GID table, and drops the port if that is empty.
std::optional<bool> hasEntryForUcx(const View& view, const UcxSettings& settings, const Port& port);

// The entry that it sends from. Failing stops UCX, and the reason is then a flaw's `what`.
Choice<int> chooseUcxGid(const View& view, const UcxSettings& settings, const Port& port);

} // namespace weft
