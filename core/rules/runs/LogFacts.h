#pragma once

#include "logs/Causes.h"
#include "rules/LoggedRun.h"

// A message's usual cause is not given where the job, the nodes or the rest of the log rule it out.
namespace weft::logs {

// What a finding is about: some events, or a process and perhaps some of its devices.
struct Subject {
    Events events;
    const Process* process = nullptr;
    Names devices;
};

// How the fact is shown, if it is. What was not seen shows nothing.
std::optional<std::string> proofOf(Fact fact, const LoggedRun& logged, const Subject& subject, const Names& names = {});

// The usual explanation, or the one that takes its place; then `evidence` gains the reason.
const Explanation& likeliest(const Cause& cause, const LoggedRun& logged, const Subject& subject, Names& evidence);

} // namespace weft::logs
