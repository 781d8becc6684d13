#pragma once

#include "model/Finding.h"

namespace weft::jobfile {

using Rewrite = std::vector<Edit>;

// Ways in which a change might be written, the most natural first. A setting can lie under several layers of
// quoting (YAML, bash -c, a word), so these are only guesses: reading the result back is what decides.
// `setting` is the one to be changed, or null to add one.
std::vector<Rewrite> rewritesFor(const Job& job, const Change& change, const Setting* setting);

} // namespace weft::jobfile
