#pragma once

#include "predict/nccl/Prediction.h"
#include "report/Table.h"

namespace weft {

// What NCCL and UCX pick on some nodes, in few enough words to stand beside an editor.
struct ChoiceGroup {
    struct Line {
        std::string title; // "Network"
        std::string value;
        std::string reason;
        Table::Mark mark = Table::Mark::None;
    };
    Names nodes;
    std::vector<Line> lines; // NCCL's
    std::string ucxTitle;    // empty where the job has nothing to do with it
    std::vector<Line> ucxLines;
};

// Nodes that get the same values share a group. The largest group comes first.
std::vector<ChoiceGroup> groupChoices(const Prediction& prediction);

} // namespace weft
