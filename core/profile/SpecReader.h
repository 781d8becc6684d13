#pragma once

#include "base/Error.h"
#include "catalog/Families.h"
#include "profile/ProfileSpec.h"

namespace weft {

struct ProfileSource {
    std::string text;
    std::string file;
    bool builtIn = false;
};

// A path, or an id: that of the user's config folder, or else the built-in one.
Result<ProfileSource> findProfileSource(const std::string& idOrFile);
Names builtInProfileIds();
// Where the user's own profiles are. Empty when there is no home folder.
std::string userProfileFolder();

// What `machine` needs goes between the built-in files and the site's, and the site's own machine comes last.
Result<ProfileSpec> readSpec(const ProfileSource& source, const Family* machine = nullptr);
// The same without a profile: only what the machine adds.
Result<ProfileSpec> readMachineNeeds(const Family& machine);

} // namespace weft
