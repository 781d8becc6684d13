#pragma once

#include "model/Finding.h"

namespace weft {

class PredictedJob;
class Reporter;
namespace logs {
class LoggedRun;
}

struct RuleText {
    std::string id;
    std::string summary;     // one line
    std::string explanation; // why it matters and what to do, in plain paragraphs
    std::string bad;         // example lines; may be empty
    std::string good;
    std::string demo; // the cluster on which the examples are bad and good, if they need one
};

// A rule that needs nodes and has none is listed as unchecked. One that needs a job and has none is not run.
enum class Needs : std::uint8_t { Job, Nodes, JobAndNodes, JobOrNodes };
// The traffic that a rule is about. Where the job has none such, its findings are only notes.
// OnFabric: between nodes, and not over NVLink.
enum class Scope : std::uint8_t { AnyJob, BetweenNodes, OnFabric };
// A log is checked in this order. Of two causes, the one from the earlier stage is the likelier.
enum class Stage : std::uint8_t {
    Settings,
    Network,
    Paths,
    Ports,
    StartUp,
    Transport,
    Faults,
    Tests,
    Prediction,
    Coverage
};
// What an error in a log does to its run. A rank that ends also explains why its peers got no answer.
enum class Harm : std::uint8_t { MayEndRun, EndsRank, Survivable };

struct Rule;

// An effect that may merely follow from a rule's finding, if `holds` is null or says so.
struct Lead {
    using Test = bool (*)(const Finding& cause, const Finding& effect);
    Lead(const Rule* rule, Test test = nullptr) : effect(rule), holds(test) {}
    const Rule* effect;
    Test holds;
};

// A check reports findings of its own rule, unless it names another that the same evidence shows.
struct Rule {
    struct OnJob {
        void (*check)(const PredictedJob&, Reporter&) = nullptr;
        Needs needs = Needs::Job;
        Scope scope = Scope::AnyJob;
        std::optional<Library> library; // whose traffic counts; otherwise that of any
    };
    struct OnLog {
        Stage stage = Stage::Faults;
        void (*check)(logs::LoggedRun&) = nullptr;
        std::optional<Fix> (*exactFix)(const PredictedJob&) = nullptr; // given a snapshot
    };

    RuleText text;
    OnJob onJob; // or on a cluster alone
    OnLog onLog;
    // A rule that leads to itself does so in a log, from a setting to its result.
    std::vector<Lead> leadsTo;
    Harm harm = Harm::MayEndRun;
    // On a job it is asked after the others, and leaves out what they explain.
    bool isLastResort = false;

    const std::string& id() const { return text.id; }
    friend bool operator==(const std::string& id, const Rule& rule) { return id == rule.id(); }
};

} // namespace weft
