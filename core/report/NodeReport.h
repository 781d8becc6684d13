#pragma once

#include "model/View.h"
#include "report/NodeGpus.h"
#include "report/Table.h"
#include "report/TopologyTree.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// One node, and what NCCL would do on it. It points into nothing.
struct NodeReport {
    struct NicEntry {
        std::string label;
        std::string device; // empty for a NIC that is no verbs device, and so cannot be given a role
        Role role = Role::Compute;
        bool roleIsGiven = false;
        std::string whyRole;
        Table gids;
    };

    std::string name;
    std::string family;      // its title; empty when none is known
    std::string state;       // "ready", "broken" and so on
    std::string summary;     // NCCL's choices, and UCX's where it may be used, in a few sentences
    std::string whyNoNvlink; // when the summary says that it lacks NVLink to other nodes, or may
    Names faults;            // why its status is what it is
    Table::Mark mark = Table::Mark::None;
    bool hasRails = false;
    std::vector<TopologyItem> tree;
    Table nics;
    std::vector<NicEntry> nicEntries; // one for each row of `nics`
    Table interfaces;
    Table system;
    GpuReport gpus;
    Table peers; // NVLink or the network to each other node; empty where NVLink stays within each
};

// The node under `job`, which may be empty. Of an assessment without a verdict, only facts and choices.
NodeReport reportNode(const Assessment& assessment, const NodeNics& node, const Job& job);
// Whose settings a node is shown under, and whether that job would run there. Either may be null.
std::string settingsBasis(const Job* job, const Node* node);
std::string nodeText(const NodeReport& report);
// The node as its snapshot holds it, with its family and each NIC's role and rail.
nlohmann::ordered_json nodeJson(const NodeNics& node);

// "8 x H100", "no GPU" or "GPUs not seen".
std::string gpuSummary(const Node& node);

} // namespace weft
