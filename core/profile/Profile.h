#pragma once

#include "base/Error.h"
#include "base/Text.h"

#include <memory>

namespace weft {

struct Family;
struct Plan;
struct ProfileSource;
struct ProfileSpec;

// A kind of fabric, and what a job on it should set. docs/profiles.md describes its file.
struct Profile {
    std::string id;
    std::string title;
    std::string summary; // a sentence or two
    std::string file;    // empty when it is built in
    Names targets;       // the ids of those that it offers
    std::shared_ptr<const ProfileSpec> spec;
    std::shared_ptr<const ProfileSource> source;
};

// The built-in profiles and those in the user's config folder, by id. A mistake in a file is an error with its line.
Result<std::vector<Profile>> allProfiles();
Result<Profile> loadProfile(const std::string& idOrFile);
// The profile with what a machine of that family needs. A mistake in the family's `job` is an error with its line.
Result<Profile> profileOnMachine(Profile profile, const Family& machine);

// Whether it has that question, on any machine.
bool mayAsk(const Profile& profile, std::string_view question);
// Without the answers to other profiles' questions.
Plan planWithin(Plan plan, const Profile& profile);

// For `weft explain`: how it is recognised, what it asks, and each setting with its reason and source.
std::string profileText(const Profile& profile);
// The same for the settings that a machine family adds.
Result<std::string> machineSettingsText(const Family& machine);

} // namespace weft
