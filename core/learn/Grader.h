#pragma once

#include "learn/Lab.h"
#include "model/Finding.h"

namespace weft::learn {

// What stands between an attempt and a pass.
struct Objection {
    enum class Kind : std::uint8_t {
        Remains,    // a finding that was there at the start
        Introduced, // one that the attempt brought in, or uncovered
        GivenUp,    // the job no longer does its work
        Shortfall,  // the rules are silent for the wrong reason
        Needless,   // an action that did nothing for the job: trying them all is no diagnosis
    };
    Kind kind = Kind::Remains;
    Finding finding; // without its fix; of the last three kinds, only the message
};

struct Grade {
    bool passed = false;
    std::string summary; // one sentence
    std::string remark;  // the author's words on this very answer, if it was foreseen
    std::vector<Objection> objections;
    // runAgain() adds these.
    bool isMended = false; // even if its cause is not yet named
    Names signs;           // what is left of the symptom
};

constexpr const char* nothingChanged = "Not yet: nothing has been changed.";

// Itself, or as a consequence.
bool reportsRule(const Finding& finding, const std::string& rule);

// An attempt passes when it does the same work as the lab's first solution, and the predictor and the rules find it
// no worse. An error is the lab's, never the learner's.
Result<Grade> gradeAttempt(const Lab& lab, const Attempt& attempt);

// Proves that the start fails for the reasons in `rules`, that every solution passes and that no near miss does.
Result<void> vetLab(const Lab& lab);

std::string_view nameOf(Objection::Kind kind);

} // namespace weft::learn
