#pragma once

#include "collect/Probe.h"

// How a cluster's hosts were reached, so that they can be reached again.
namespace weft {

struct Way {
    NodeAccess access;       // without hosts
    Names hosts;             // that it led to
    bool findsHosts = false; // by a partition or a selector, or by being this machine

    bool operator==(const Way&) const = default;
};

using Ways = std::vector<Way>;

// The probes that read `hosts` again, or with none, all. A host that no way led to is tried in the first.
std::vector<NodeAccess> probesFor(const Ways& ways, const Names& hosts = {});
// With those of `known` that no way has led to, such as pasted ones, among the hosts of the first way over SSH.
Ways widened(Ways ways, const Names& known);
// As probesFor(), with the options that `given` has in place of the remembered ones. Its `via` counts if `isViaGiven`.
std::vector<NodeAccess> probesFor(const Ways& ways, const NodeAccess& given, bool isViaGiven);

// How to log in to that host, or for an empty name to most hosts. Null when nothing is remembered.
const NodeAccess* accessTo(const Ways& ways, const std::string& host = {});

// `given`, logging in as most hosts are logged in to wherever it does not say otherwise.
NodeAccess withLoginOf(const Ways& ways, const NodeAccess& given);

// A way that fails does not replace one that was known.
void rememberWay(Ways& ways, const NodeAccess& access, const Names& answered, const Names& silent);

void forgetHosts(Ways& ways, const Names& hosts);

struct Probed {
    struct Part {
        NodeAccess access;
        Names answered;
        Names silent;
    };

    Cluster cluster;
    std::vector<Part> parts;
    bool isAfresh = false; // its nodes keep no fault from earlier looks

    // Merges its nodes into `earlier`, and its ways into `ways`. A Pod that its selector no longer finds is gone, and
    // so is a node that has left its partition.
    Cluster mergedInto(Cluster earlier, Ways& ways) &&;
};

// One after the other. It is an error only if none could be tried; otherwise the hosts of such a probe did not answer.
Result<Probed> probeAll(const std::vector<NodeAccess>& probes, const std::stop_token& stop = {},
                        const ProbeObserver& observer = {});

} // namespace weft
