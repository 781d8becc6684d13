#pragma once

#include "verify/Summary.h"

namespace weft::verify {

// One rung by node and rail, or one experiment by repeat.
struct ResultGrid {
    struct Row {
        std::string name;
        std::vector<const Measurement*> cells; // the worst test that counts against it; null for none
    };

    Names columns;         // the rails; one empty name for a rung that is not of single rails
    std::vector<Row> rows; // a rung's worst first
    std::string_view unit;
    double scale = 0; // the most that was measured or expected
};

// `step` counts the rungs, then the experiments. The grid points into `summary`.
// A test that failed because of another node says nothing of this one.
ResultGrid gridOf(const Summary& summary, std::size_t step);

// Whether the run put a fault of that rung down to that node.
bool blames(const NodeNote& note, Rung rung);

} // namespace weft::verify
