#pragma once

#include "jobfile/Objects.h"
#include "jobfile/ShellState.h"

// What Pods an object makes, by the table in resources/kinds.
namespace weft::jobfile {

// Pods of one template, as the operator makes them.
struct Role {
    std::string name;
    Yaml pod;
    Yaml container; // that holds the ranks; missing where the kind leaves it open
    std::optional<int> count = 1;
    std::vector<Yaml> origins; // the parts of the object that describe it

    // What the operator adds.
    Yaml gives;     // variables by name, before the container's own
    Yaml givesLast; // and after them
    bool givesMore = false;
    Yaml variables; // mappings that the object keeps outside the template
    Yaml flags;     // of the program, by name
    Yaml shm;
    bool hasImexChannel = false;
};

// The Pods of one job.
struct Group {
    std::string name;
    std::vector<Role> roles;
    bool mayBeCopies = false;
    bool isOneRun = false;  // its templates must agree
    bool isOpen = false;    // another object may start more of its Pods
    bool isPartial = false; // something that was not given has a say in its Pods
    std::optional<int> completions;
    Yaml waitsForFirst; // what makes its other Pods start only once the first is ready
    Yaml mpi;
    Yaml starts; // the words of what joins its Pods
    Yaml driver; // a script that runs once, on the first template
};

struct Shape {
    std::vector<Group> groups;
    std::vector<Yaml> used; // other objects that it is made from
    Fields unread;          // those that were not given
    bool isKnown = true;    // the table says what its kind does
    bool isAgent = false;   // it runs on every node
    bool hasPeers = false;  // other objects of its kind may be the rest of its job
    std::string advice;     // for a kind that only describes how manifests are made
};

// Throws Refusal.
Shape shapeOf(const Sources& sources, const Objects& objects, Yaml object);

} // namespace weft::jobfile
