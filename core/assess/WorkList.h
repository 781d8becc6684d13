#pragma once

#include "assess/Assessment.h"

#include <functional>

// What is to be repaired, by cause, and what has changed since an earlier look.
namespace weft {

// Stands in the place of a rule for a node that did not answer.
constexpr const char* noAnswerCause = "no-answer";

// One cause on one node, or on one of its ports.
struct Fault {
    std::string node;
    std::string port; // empty for the node as a whole
    std::string rule;
    Level level = Level::Warning;
    std::string title;   // the cause in a few words
    std::string message; // as the finding has it
    std::string action;
    bool isNew = false;
    bool isUnconfirmed = false; // the last look could not show whether it is still there
    bool isOfSwitches = false;  // nothing is to be done at the node
    Names findings;             // the messages that it unites
    std::string acceptedFor;

    auto identity() const { return std::tie(node, port, rule); }
};

// A fault that the user has decided to live with. It leaves the work list, and the node's status stays.
struct Acceptance {
    std::string node;
    std::string port;
    std::string rule;
    std::string reason;

    bool operator==(const Acceptance&) const = default;
};

// What the user has written down about a cluster.
struct RepairNotes {
    std::vector<Acceptance> accepted;
    std::map<std::string, std::string> remarks; // by node

    // An empty reason puts them back on the list.
    void accept(std::span<const Fault> faults, const std::string& reason);
    // An empty text removes it.
    void remark(const std::string& node, const std::string& text);
    bool operator==(const RepairNotes&) const = default;
};

struct WorkItem {
    std::vector<Fault> faults; // never empty; the worst first, then by node

    const Fault& lead() const { return faults.front(); }
    Names nodes() const;
};

struct WorkList {
    std::vector<WorkItem> open; // the worst first
    std::vector<WorkItem> accepted;
    std::vector<WorkItem> mended;
    bool hasEarlierLook = false;

    // With an open fault.
    Names nodes() const;
};

// `earlier` may be null.
WorkList makeWorkList(const Assessment& now, const Assessment* earlier = nullptr, const RepairNotes& notes = {});
WorkList narrowed(WorkList work, const std::function<bool(const Fault&)>& admits);

// What someone at the node can do about it.
std::string actionFor(const Finding& finding);

} // namespace weft
