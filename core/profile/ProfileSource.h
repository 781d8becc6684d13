#pragma once

#include "base/Error.h"
#include "base/Text.h"

namespace weft {

struct ProfileSource {
    std::string text;
    std::string file;
    bool builtIn = false;
};

// A path, or an id: that of the user's config folder, or else the built-in one.
Result<ProfileSource> findProfileSource(const std::string& idOrFile);
bool namesFile(std::string_view idOrFile);
Result<ProfileSource> builtInSource(const std::string& id);
Names builtInProfileIds();
// Where the user's own profiles are. Empty when there is no home folder.
std::string userProfileFolder();

} // namespace weft
