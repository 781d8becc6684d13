#pragma once

#include "rules/PredictedJob.h"
#include "rules/Rule.h"

// How much a rule's findings matter to a job, given its traffic.
namespace weft {

constexpr const char* unlessCacheOnNvlink =
    "unless NVLink carries the cache, which takes one domain and fabric memory, ";
constexpr const char* ifCacheIsSent = "if the job sends a cache, ";

struct Stakes {
    Severity most = Severity::Error;
    std::string words;      // a note's effect, or what goes in front of a warning's
    bool needsLine = false; // a finding is worth its note only where it is about a line of the job

    void limit(Finding& finding) const;
};

Stakes stakesOf(const Rule::OnJob& rule, const PredictedJob& predicted);

} // namespace weft
