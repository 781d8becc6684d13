#pragma once

#include "verify/Pairs.h"

// What bad pairs say of the leaves that their nodes hang from. Without switches it says nothing.
namespace weft::verify {

using PairTestList = std::vector<const PairTest*>;

struct BlamedLeaf {
    std::size_t zone = 0;
    bool isOnlyUplinks = false; // its nodes reach each other
    Members members;            // of its own, that did badly
    PairTestList pairTests;     // that it explains
};

std::vector<BlamedLeaf> blamedLeaves(const TestedNodes& tested, const PairTests& done, std::size_t rail);
// A leaf that reached no other is tried with two that did.
PairTests furtherLeafTests(const TestedNodes& tested, const PairTests& done, std::size_t rail);

} // namespace weft::verify
