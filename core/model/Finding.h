#pragma once

#include "model/Job.h"
#include "model/Traffic.h"

namespace weft {

// Error: the job fails, hangs or leaves RDMA. Warning: slower or fragile. Note: worth knowing.
enum class Severity : std::uint8_t { Note, Warning, Error };

// What a fix does to the job, in no file's syntax.
struct Change {
    enum class Kind : std::uint8_t {
        Set,     // give `name` this value, adding the setting if the job has none
        Remove,  // drop the setting
        Rename,  // `value` is the new name
        Deliver, // make the setting reach every rank
        Prepend, // `value` goes in front of what the variable holds, instead of replacing it
        Option,  // give the program's option `name`, which it has already, this value
        PodIp,   // have Kubernetes give it the Pod's own address
    };
    Kind kind = Kind::Set;
    std::string name;
    std::string value;
    bool operator==(const Change&) const = default;
};

struct Edit {
    Span where;
    std::string replacement;
    bool operator==(const Edit&) const = default;
};

struct Fix {
    std::string text;
    std::vector<Change> changes;
    bool safe = false;       // it cannot change what the author meant
    std::vector<Edit> edits; // the changes in the file's own syntax, where it allows them
    bool operator==(const Fix&) const = default;
};

// One cause, however many nodes have it.
struct Finding {
    std::string rule;
    Severity severity = Severity::Warning;
    std::string message; // lower case, no full stop, and no node's name: equal findings merge across nodes
    Span where;
    Names nodes;
    Names devices; // the NICs at fault
    Names evidence;
    std::string effect;
    Names consequences; // ids of the rules that merely follow from it
    std::optional<Fix> fix;
    std::string variable;                // the setting at fault, if it is one
    std::optional<int> completionStatus; // of a failed RDMA operation, as in `ibv_wc_status`
    bool preventedStart = false;         // a log shows that NCCL did not start for it
    bool operator==(const Finding&) const = default;
};

// A rule that lacked its input.
struct Unchecked {
    std::string rule;
    std::string reason; // with the command that would supply it
    Names nodes;
    bool operator==(const Unchecked&) const = default;
};

struct Verdict {
    std::vector<Finding> findings; // worst first
    std::vector<Finding> suppressed;
    std::vector<Unchecked> unchecked;
    Names assumptions;
    Names judged;      // nodes
    Names unreachable; // nodes of the job that did not answer the probe
    std::vector<Input> inputs;
    std::vector<Traffic> traffic; // of each job

    std::size_t count(Severity severity) const {
        return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
    }
    bool understoodAll() const { return std::ranges::count(inputs, Input::Fate::NotUnderstood, &Input::fate) == 0; }
};

inline std::string_view nameOf(Severity severity) {
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

} // namespace weft
