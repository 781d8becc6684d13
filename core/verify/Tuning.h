#pragma once

#include "verify/Ladder.h"
#include "verify/RungPlan.h"

namespace weft::verify {

// One thing to try. Each setting is NAME=VALUE, or NAME to unset it.
struct Knob {
    std::string name;
    Names baseline; // beyond the plan's own
    Names changed;
    bool needsSharp = false;
    Names notes;
};

struct Tuning {
    std::vector<Knob> knobs;
    int repeats = 5;
    std::string program = collectivePrograms[0];
};

constexpr int fewestRepeats = 3;
constexpr int mostRepeats = 30;

// "sharp" or "pcie".
Result<std::vector<Knob>> recipeKnobs(std::string_view recipe);
StepPreview describeKnob(const TestedNodes& tested, const Tuning& tuning, const Knob& knob,
                         const Conditions& conditions);

// Adds an experiment for each knob to `summary`.
void tuneByMeasurement(Rounds& rounds, const Members& members, const Tuning& tuning, Summary& summary,
                       const OnProgress& onProgress);

// As shares of the baseline's mean, in percent.
struct Difference {
    double gain = 0;
    double noise = 0;
};

// The figures are paired by repeat. The noise is half of the 99% confidence interval of their differences, and at
// least 1%.
Difference differenceOf(const std::vector<double>& baseline, const std::vector<double>& changed);

} // namespace weft::verify
