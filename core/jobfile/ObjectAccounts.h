#pragma once

#include "jobfile/Workload.h"

namespace weft::jobfile {

// Accounts for an object, and for all in it that the workload's jobs were not read from. False if the object as a whole
// is not understood.
bool accountForObject(Ledger& ledger, const Objects::Object& object, const Shape& shape, const Workload& workload);

} // namespace weft::jobfile
