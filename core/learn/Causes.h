#pragma once

#include "learn/Lab.h"

// The causes among which a learner chooses.
namespace weft::learn {

constexpr std::string_view nothingIsBroken = "Nothing is broken.";

// Puts them in an order that tells nothing and is the same for everyone, and adds that nothing is broken.
void arrangeCauses(Lab& lab);
// For a lab that lists none: what its first rule reports, among what the rules of `others` do.
Result<void> makeUpCauses(Lab& lab, std::span<const Lab> others);

std::string letterOf(const Lab& lab, const Cause& cause);
Result<const Cause*> causeByLetter(const Lab& lab, std::string_view letter);

} // namespace weft::learn
