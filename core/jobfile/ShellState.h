#pragma once

#include "jobfile/ShellSyntax.h"
#include "model/Job.h"

#include <span>

namespace weft::jobfile {

// A word after expansion.
struct Field {
    Traced text;
    Place word;
    Place lastQuoted;
    std::shared_ptr<const std::vector<Field>> elements; // of name=(...)

    const std::string& chars() const { return text.chars(); }
    Place place() const { return word ? word : text.extent(); }
    Field from(std::size_t index) const { return {text.slice(index), word, lastQuoted}; }
};
using Fields = std::vector<Field>;
using Arguments = std::span<const Field>;

Traced joined(Arguments words);

struct Assignment {
    std::string name;
    std::optional<Traced> value; // none for `unset`
    Place namePlace;
    Place valuePlace;
    NodeFilter nodes;
    Layer layer = Layer::Environment;
    int order = 0;
};

// NAME=VALUE, with the value's place as it is written, quotes included.
std::optional<Assignment> assignmentIn(const Field& field);

struct Variable {
    std::vector<Assignment> assignments; // several when nodes differ; the last that admits a node holds
    std::vector<Assignment> possible;    // of a fabric variable whose value is unknown: those that it has on some path
    std::shared_ptr<const Fields> elements;
    bool exported = false;
    bool isGiven = false; // by the scheduler or the shell, so it is no setting of the job
    // Otherwise it was lost on the way to this process, which cannot see it.
    Reach reach = Reach::EveryRank;
    std::string whyNotReached;

    bool isPerNode() const;
    bool isUnset() const { return assignments.size() == 1 && !assignments.front().value && !isPerNode(); }
};

struct State;

// How a process was started.
// What the launchers have said so far of the ranks that they start.
struct Ranks {
    std::string command;
    std::vector<std::shared_ptr<const Invocation>> invocations; // launchers first
    std::optional<int> tasks;
    std::optional<int> tasksPerNode;
    std::optional<int> tasksOfStep; // on each node, where srun is sure to start so many
    int gpusPerTask = 1;
    std::optional<int> mostGpusPerNode; // that a container is given
    bool isCounted = true;

    std::optional<int> gpusDriven(std::optional<int> nodes) const;
};

struct Placement {
    Scheduler scheduler = Scheduler::None;
    Launcher launcher = Launcher::None;
    Place launch;
    int launchOrder = 0; // among the assignments
    std::optional<int> nodeCount;
    bool nodesMayBeCopies = false;
    bool staysInNvlinkDomain = false;
    Names nodes;
    Names excludedNodes;
    std::optional<int> gpusPerNode;
    Ranks ranks;
    std::optional<Container> container;
    Limits limits;
    bool inOtherBatchSystem = false; // PBS, LSF or an allocation made elsewhere, through which mpirun starts its ranks
    bool mpiIsHydra = false;
    bool runsOnRay = false;
    std::optional<int> podsAtOnce;           // where no more than these can meet
    std::optional<int> clashingAllocation;   // its nodes, when torchrun expects another number
    bool isOnChosenNode = false;             // a step on one node of a larger allocation
    std::string meeting;                     // the rendezvous, if this launch is only one of those that join it
    std::shared_ptr<const State> mpiWorkers; // what an operator's workers give the ranks that mpirun starts on them

    // Docker and Kubernetes give a container its own files and, off the host's network, its own name.
    bool isIsolated() const;
};

// Likely: a command that is there to do something rather than to ask, and so is expected to succeed.
enum class Status : std::uint8_t { Success, Failure, Likely, Unknown };

// What is known about a shell at one point of its script.
struct State {
    struct Function {
        const Command* definition = nullptr;
        bool exported = false;
    };

    std::map<std::string, std::shared_ptr<const Variable>, std::less<>> variables;
    std::map<std::string, Function, std::less<>> functions;
    std::shared_ptr<const Fields> arguments; // null when they are unknown
    std::vector<Assignment> unreadScripts;
    Placement placement;
    Traced folder;
    Traced script;
    Traced output; // so far, while it is being captured
    Status status = Status::Success;
    int firstTask = 0; // of those that were put in the background since the last `wait`
    bool exportsAll = false;
    bool isReached = true; // not after exit, return, break or continue

    // Null unless this process can see it.
    const Variable* find(std::string_view name) const;
    std::optional<std::string> knownValue(std::string_view name) const;
    // A copy of its own to change, empty if there was none.
    Variable& change(const std::string& name);
    // Calls `edit` on a copy of each variable that this process can see and `wanted` accepts.
    template <class Wanted, class Edit> void changeEach(Wanted wanted, Edit edit) {
        for (auto& [name, variable] : variables)
            if (variable->reach == Reach::EveryRank && wanted(name, *variable))
                edit(change(name));
    }
    // The variables that `isLost` accepts go no further.
    template <class IsLost> void lose(IsLost isLost, Reach reach, std::string_view why) {
        changeEach(isLost, [&](Variable& variable) {
            variable.reach = reach;
            variable.whyNotReached = why;
        });
    }
    // What it costs to copy.
    std::size_t weight() const;
};

// Leaves only that the variable is set somehow, or that it is a path that was extended somehow, and its possible
// values.
void makeUnknown(Variable& variable);
// What holds whichever of the two paths was taken.
void mergeInto(State& state, State other);
void mergeInto(std::optional<State>& state, State other);

} // namespace weft::jobfile
