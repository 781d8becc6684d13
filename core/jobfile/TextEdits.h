#pragma once

#include "model/Finding.h"

// Edits to the text of one file, which refer to the text as it was before any of them.
namespace weft {

std::string applyEdits(std::string_view text, std::vector<Edit> edits);
// Whether applying both could spoil either.
bool conflict(const Edit& a, const Edit& b);

} // namespace weft
