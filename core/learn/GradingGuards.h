#pragma once

#include "learn/Run.h"

namespace weft::learn {

// The ways to silence the rules without fixing anything. Each returns lower-case sentences, and measures the
// attempt against `model`, the lab's first solution.

// The job no longer does its work: it starts nothing, or is smaller.
Names workGivenUp(const Lab& lab, const Run& attempt, const Run& model);

// No finding says so, but NCCL would do worse, or what it would do can no longer be told.
Names shortfalls(const Lab& lab, const Run& attempt, const Run& model);

// It looks mended, but would do less: it runs something else, on fewer GPUs, or outside the lossless queue.
Names handicaps(const Lab& lab, const Run& attempt, const Run& model);

} // namespace weft::learn
