#pragma once

#include "logs/Causes.h"

// Finds the cause whose phrase a line has. The first that fits wins.
namespace weft::logs {

// The text after "NCCL WARN". Its kind is EventKind::Warning when it is none that Weft knows. `lead` names the source
// file, which tells what a failed call was for.
const Cause& causeOfWarning(std::string_view message, std::string_view lead = {});
// The text after "NCCL INFO", sorted by how it begins before anything is searched for. Null for most.
const Cause* causeOfInfo(std::string_view message);

struct Phrase {
    const Cause* cause = nullptr;
    bool isNccls = false; // one of NCCL's warnings, quoted by another program
};

// A line without NCCL's prefix: of UCX, libibverbs, PyTorch, Gloo, SHARP or a launcher.
std::optional<Phrase> phraseOfOtherLine(std::string_view line);

// The errno whose words the message has.
std::optional<int> errorNumberIn(std::string_view message);

// Gives the event its kind by its cause, or its cause by its kind, and fills in the fields that its message has.
void readFields(Event& event, std::string_view message);

} // namespace weft::logs
