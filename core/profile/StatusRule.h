#pragma once

#include "assess/Assessment.h"
#include "profile/Plan.h"

#include <set>

// A plan keeps off nodes by their status and not by their names, so that a mended node returns.
namespace weft {

constexpr const char* leaveOutQuestion = "leave-out";
// A node that did not answer is never used, and a ready one always may be.
inline constexpr std::array optionalLevels{Level::Warning, Level::Error, Level::Unchecked};

std::set<Level> levelsLeftOut(const Plan& plan);
Plan leavingOut(Plan plan, const std::set<Level>& levels);
// What the window's fresh plan leaves out: the faulty nodes, while most are ready.
std::set<Level> levelsToSpare(const Assessment& assessment);

} // namespace weft
