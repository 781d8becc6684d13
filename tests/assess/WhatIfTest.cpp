#include "assess/WhatIf.h"

#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"
#include "snapshot/Demos.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft {
namespace {

Names wordsOfPicks(const std::vector<Pick>& picks) {
    Names words;
    for (const Pick& pick : picks)
        words.push_back(join({pick.what, pick.text(), std::string(nameOf(pick.level)), join(pick.reasons, ";")}, "|"));
    return words;
}

// With nothing shared between nodes.
std::vector<Pick> picksAlone(const WhatIf& whatIf, const NodePrediction& node) {
    Node copy;
    const NodeNics nics = whatIf.supposedNode(node.view.node->name, copy);
    const View view = resolve(whatIf.job(), copy);
    const Choices choices = predict(view);
    std::vector<Pick> picks = picksOf(nics, view, choices, predictGpuPaths(view, choices));
    picks.insert(picks.end(), {pickOfGpuPairs(view), pickOfNvlink(node.nvlink)});
    picks.push_back(node.ucx ? pickOfUcx(*node.ucx) : whatIf.picksOn(copy.name).back());
    return picks;
}

void checkWhatIf(const Cluster& cluster, const std::string& variables, const std::string& ports) {
    CAPTURE(variables, ports);
    const auto whatIf = test::must(WhatIf::make(cluster, Job(), test::must(parseWhatIfChanges(variables, ports, {}))));
    for (const NodePrediction& node : predictJob(whatIf->job(), whatIf->cluster()).nodes)
        CHECK(wordsOfPicks(whatIf->picksOn(node.view.node->name)) == wordsOfPicks(picksAlone(*whatIf, node)));
    const auto isMarked = [](const RailCell& cell) { return !cell.at(RailFact::State).was.empty(); };
    for (const RailRow& row : whatIf->matrix().rows)
        CHECK(row.isChanged == std::ranges::any_of(row.cells, isMarked));
}

} // namespace

TEST_CASE("alike nodes share only picks that each would have had alone, and every change marks a cell") {
    for (const Demo& demo : demos()) {
        CAPTURE(demo.name);
        const Cluster cluster = test::demo(demo.name);
        for (const char* variables :
             {"", "NCCL_P2P_DISABLE=1", "NCCL_IB_GID_INDEX=0", "NCCL_IB_GID_INDEX=3", "NCCL_NET_GDR_LEVEL=0",
              "NCCL_IB_ADDR_RANGE=10.20.1.0/24", "NCCL_COMM_ID=10.0.1.11:5000", "NCCL_IB_DISABLE=1"})
            checkWhatIf(cluster, variables, "");
        const Fabric fabric = surveyFabric(cluster);
        for (const Nic& nic :
             std::span(fabric.nodes.front().nics).first(std::min<std::size_t>(fabric.nodes.front().nics.size(), 2)))
            for (const std::string& nodes : {cluster.nodes.front().name, std::string("all")})
                checkWhatIf(cluster, "", nodes + ":" + nic.name);
    }
}

} // namespace weft
