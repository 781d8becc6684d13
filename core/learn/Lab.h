#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "model/Version.h"
#include "snapshot/Demos.h"

// An incident: a symptom, and the job and the nodes that show it. docs/learning.md has the file's keys.
namespace weft::learn {

// What a learner hands in.
struct Attempt {
    std::string job; // the text of the job file
    Names actions;   // the ids of those taken
    bool saysNothingIsBroken = false;
    std::string folder; // where to look for the files that the job sources
};

struct PlantedFault {
    DemoFault fault; // without a host, it is on every node
    int line = 0;
};

// Something to do that no job file can: to the nodes, or to the job's software.
struct LabAction {
    std::string id;
    std::string text;
    std::vector<PlantedFault> changes;
    std::optional<Version> nccl;
};

// An answer that the lab's author foresaw.
struct WorkedAttempt {
    Attempt attempt;
    std::string why;
    int line = 0;
};

// A variable without which the job gives up its aim. It must keep the value that it has in the first solution; a
// number may be higher, and a path longer.
struct KeptSetting {
    std::string name;
    std::string why;
};

// One answer to "what is wrong?".
struct Cause {
    std::string text;
    bool isRight = false;
    std::string whyNot; // what rules it out
};

// What the user of the job sees while a rule's fault is there.
struct Sign {
    std::string rule; // empty for any
    std::string text;
};

struct Lab {
    std::string id;
    std::string file;
    bool isBuiltIn = false;
    std::string title;
    std::string chapter;
    std::string lesson;
    Names rules;    // what checking the job reports at the start; none when nothing is broken
    Names logRules; // what reading the log reports
    std::string symptom;
    std::vector<Sign> signs;
    std::vector<Cause> causes; // in the order in which they are offered; the last is that nothing is broken
    Version nccl = newestKnownNccl;

    std::string demo;     // or else
    std::string snapshot; // the path of a file
    Names hosts;
    std::vector<PlantedFault> faults;
    int clusterLine = 0;

    std::string jobName;
    std::string job;
    int jobLine = 0;
    std::string program; // what the job exists to run
    std::string log;

    std::vector<KeptSetting> kept;
    std::vector<LabAction> actions;
    Names hints;
    std::vector<WorkedAttempt> solutions; // the first sets the standard for all attempts
    std::vector<WorkedAttempt> nearMisses;
    std::string debrief;

    const LabAction* action(std::string_view wanted) const;
};

// Cluster::name of its nodes.
inline std::string clusterNameOf(const Lab& lab) { return "lab:" + lab.id; }
// The nodes and the job's NCCL version, once these actions are taken.
Result<Cluster> clusterOfLab(const Lab& lab, const Names& actions);
Version ncclOfLab(const Lab& lab, const Names& actions);

} // namespace weft::learn
