#pragma once

#include "fabric/Nics.h"
#include "model/Job.h"
#include "profile/Notes.h"
#include "profile/Profile.h"

namespace weft {

enum class Fit : std::uint8_t { Yes, Maybe, No };

struct Recommendation {
    Profile profile;
    Fit fits = Fit::No;
    Names reasons;         // the evidence, for and against
    bool isHinted = false; // something seen points to it in particular
};

struct RankedProfile {
    Recommendation recommendation;
    std::optional<std::string> doubt; // why no profile can be taken unasked
    // With the pre-filled answers, on the host's network. Empty for a profile that does not fit.
    std::vector<Setting> settings;
    std::vector<Departure> departures;
    Names nodes; // the job names of those that a setting without a filter applies to
    std::vector<LeftOut> leftOut;
    Names notes;
};

// Best first.
std::vector<Recommendation> rankProfiles(const std::vector<Profile>& profiles, const Fabric& fabric);

// Why none of `ranked` can be taken unasked, with the command on a node that would settle it. Nothing when the first
// fits.
std::optional<std::string> doubtAboutProfile(const std::vector<Recommendation>& ranked, const Fabric& fabric);

// "yes", "maybe" or "no".
std::string_view nameOf(Fit fit);

} // namespace weft
