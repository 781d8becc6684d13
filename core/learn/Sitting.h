#pragma once

#include "learn/Grader.h"

namespace weft::learn {

// How far a learner has got in one go at a lab. The job is kept beside it.
struct Sitting {
    Names actions;
    Names ruledOut; // the texts of the wrong causes that were named
    bool hasNamedCause = false;
    bool askedForFindings = false;
    bool passed = false;

    // While it does, nothing may show a finding, a status, a fix or a plan's values.
    bool holdsBack() const { return !hasNamedCause && !askedForFindings; }
};

// Runs the job again. It passes only once the cause is named too, and tells no more than the sitting allows.
// `folder` is where to look for the files that the job sources.
Result<Grade> runAgain(const Lab& lab, const Sitting& sitting, std::string job, std::string folder);

} // namespace weft::learn
