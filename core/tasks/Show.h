#pragma once

#include "assess/RailMatrix.h"
#include "base/Error.h"
#include "fabric/NvlinkDomains.h"
#include "model/Finding.h"
#include "report/NodeReport.h"

namespace weft {

// A cluster with what follows from it alone. Its parts point into each other, so it stays where it is made.
struct Survey {
    explicit Survey(Cluster seen);
    Survey(const Survey&) = delete;
    Survey& operator=(const Survey&) = delete;

    const Cluster cluster;
    const Fabric fabric;
    const RailMatrix matrix;
    const NvlinkDomains domains;
};

// The error tells a node that did not answer from one that was never asked.
Result<const NodeNics*> findNode(const Survey& survey, std::string_view name);

// The node under `job`, which may be empty.
NodeReport showNode(const Survey& survey, const NodeNics& node, const Job& job);
// Whose settings a node is shown under, and whether that job would run there. Either may be null.
std::string settingsBasis(const Job* job, const Node* node);

// What a verdict on a cluster says of one node.
Verdict verdictOn(const Verdict& verdict, const std::string& node);

// "2026-12-25T10:00:00Z" as "2026-12-25 10:00:00 UTC".
std::string timeText(std::string_view time);

} // namespace weft
