#pragma once

#include "fabric/Nics.h"
#include "profile/Profile.h"

namespace weft {

enum class Fit : std::uint8_t { Yes, Maybe, No };

struct Recommendation {
    Profile profile;
    Fit fits = Fit::No;
    Names reasons;         // the evidence, for and against
    bool isHinted = false; // something seen points to it in particular
};

// Best first.
std::vector<Recommendation> rankProfiles(const std::vector<Profile>& profiles, const Fabric& fabric);

// Why none of `ranked` can be taken unasked, with the command on a node that would settle it. Nothing when the first
// fits.
std::optional<std::string> doubtAboutProfile(const std::vector<Recommendation>& ranked, const Fabric& fabric);

// "yes", "maybe" or "no".
std::string_view nameOf(Fit fit);

} // namespace weft
