#pragma once

#include "logs/RunLog.h"

// Which message stands for which event, in every release's wording.
namespace weft::logs {

// The text after "NCCL WARN". EventKind::Warning when it is none that Weft knows. `lead` names the source file, which
// tells what a failed call was for.
EventKind signOfWarning(std::string_view message, std::string_view lead);
// The text after "NCCL INFO", sorted by how it begins before anything is searched for.
std::optional<EventKind> signOfInfo(std::string_view message);

struct Phrase {
    EventKind sign = EventKind::Warning;
    bool isNccls = false; // one of NCCL's warnings, quoted by another program
};

// A line without NCCL's prefix: of UCX, libibverbs, PyTorch, Gloo, SHARP or a launcher.
std::optional<Phrase> phraseOfOtherLine(std::string_view line);

// Fills in the fields that the message of such an event has.
void readFields(Event& event, std::string_view message);

} // namespace weft::logs
