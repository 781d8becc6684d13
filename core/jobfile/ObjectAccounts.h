#pragma once

#include "jobfile/Objects.h"

namespace weft::jobfile {

// Accounts for an object, and for all in it that its `jobs` were not read from. `containers` are those that were.
void accountForObject(Ledger& ledger, const Objects::Object& object, const std::vector<Job>& jobs,
                      const std::vector<Yaml>& containers);

} // namespace weft::jobfile
