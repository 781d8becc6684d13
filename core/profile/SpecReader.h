#pragma once

#include "catalog/Families.h"
#include "profile/ProfileSource.h"
#include "profile/ProfileSpec.h"

namespace weft {

// What `machine` needs goes between the built-in files and the site's, and the site's own machine comes last.
Result<ProfileSpec> readSpec(const ProfileSource& source, const Family* machine = nullptr);
// The same without a profile: only what the machine adds.
Result<ProfileSpec> readMachineNeeds(const Family& machine);

} // namespace weft
