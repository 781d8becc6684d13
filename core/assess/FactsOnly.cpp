#include "assess/FactsOnly.h"

namespace weft {
namespace {

void pointNothingOut(std::vector<RailRow>& rows) {
    const auto calm = [](Standing& standing) { standing = standing == Standing::Odd ? Standing::Usual : standing; };
    for (RailRow& row : rows) {
        calm(row.worst);
        for (RailCell& cell : row.cells)
            for (Reading& reading : cell.readings)
                calm(reading.standing);
    }
    std::ranges::stable_sort(rows, naturalLess, [](const RailRow& row) { return row.nodes.front(); });
}

} // namespace

AssessmentPtr assessFactsOnly(Cluster cluster) {
    struct Owner {
        Cluster cluster;
        std::optional<Assessment> assessment;
    };
    const auto owner = std::make_shared<Owner>();
    owner->cluster = std::move(cluster);
    RailMatrix& matrix = owner->assessment.emplace(owner->cluster, std::nullopt).matrix;
    pointNothingOut(matrix.rows);
    for (RackRows& rack : matrix.racks)
        pointNothingOut(rack.rows);
    std::ranges::stable_sort(matrix.racks, naturalLess, &RackRows::name);
    return {owner, &*owner->assessment};
}

} // namespace weft
