#pragma once

#include "snapshot/StandIns.h"

namespace weft {

// A cluster that can be shown to outsiders, and is still judged alike. Of its texts, only those that snapshot/Fields.h
// calls harmless stay. The same cluster always gets the same stand-ins, which `standIns` then has for other texts.
Cluster redacted(Cluster seen, StandIns& standIns);
Cluster redacted(Cluster seen);

} // namespace weft
