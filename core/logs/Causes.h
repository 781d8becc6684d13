#pragma once

#include "logs/RunLog.h"

#include <span>

// What each message of a log means: the tables in resources/logs, read when first asked for.
namespace weft::logs {

enum class Weight : std::uint8_t {
    Fatal,
    Survivable, // a note when the run goes on after it
    Symptom,    // as Survivable, and any other error explains it
    Slows,
    Remark,
};

// What the job, the nodes or the rest of the log may show, and that rules out a usual cause.
enum class Fact : std::uint8_t {
    MemlockLifted,
    ShmAmple,
    OpenFilesRaised,
    Unset, // variables
    Runs,  // a service
    PeerMemoryLoaded,
    GpuDirectUnused,
    AcsOff,
    MtusAgree,
    InfiniBand,
    GidsRoutable,
    PortsActive,
    WasRunning,
    RanksMet,
};

struct Alternative;

struct Explanation {
    std::string rule;
    std::optional<Weight> weight; // none when a check of its own judges the event
    std::string message;
    std::string effect;
    std::string fix;
    bool quotesLine = false;
    std::vector<Alternative> unless; // the first whose fact holds is said instead
};

struct Alternative {
    Fact fact{};
    Names names; // that the fact is about
    Explanation instead;
};

// In each phrase, `*` stands for any text.
struct Phrases {
    Names warn;     // after "NCCL WARN"
    Names anywhere; // likewise, and distinct enough to be known where another program quotes them
    Names info;     // how the text after "NCCL INFO" begins
    Names other;    // in the lines of other programs
};

struct Cause {
    std::string name;
    std::string source;
    EventKind sign = EventKind::Stated;
    std::vector<int> codes;                          // the statuses or errnos that it stands for
    std::vector<std::pair<int, std::string>> errors; // of the system, with their words
    std::string from;                                // part of the name of the source file that must print the warning
    Phrases phrases;
    Explanation usual;
    std::string normal; // why its lines need no attention when no rule has use for them
};

// In the order in which their phrases are tried.
std::span<const Cause> allCauses();
const Cause& causeNamed(std::string_view name);
// The one for this code, or else the most general of that kind. Null if the kind has none.
const Cause* causeOf(EventKind sign, std::optional<int> code = {});

} // namespace weft::logs
