#pragma once

#include "model/Error.h"
#include "profile/Recipe.h"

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

Result<Recipe> readRecipe(const ProfileSource& source);

} // namespace weft
