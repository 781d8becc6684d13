#pragma once

#include "assess/Assessment.h"
#include "report/Table.h"
#include "verify/Summary.h"

#include <set>

// What the picture of the fabric shows, before it has a place.
namespace weft {

// The worst that perftest found on some links.
struct LinkFigure {
    verify::Standing standing = verify::Standing::Passed;
    std::optional<double> gigabits;

    bool isWorseThan(const LinkFigure& other) const {
        return standing != other.standing ? standing > other.standing : gigabits < other.gigabits;
    }
};

struct MeasuredLeaf {
    std::optional<LinkFigure> down; // between it and its nodes
    std::optional<LinkFigure> up;   // to other leaves
};

// It points into the assessment.
struct FabricMap {
    const Assessment* assessment = nullptr;
    const Wiring& wiring;
    std::span<const WiringFault> faults; // none where no rule was run
    std::vector<Table::Mark> faultMarks;
    std::vector<Table::Mark> switchMarks;
    std::vector<Table::Mark> hostMarks; // a node's status, or the worst fault of its cables
    std::vector<Table::Mark> unitMarks; // of its cables and leaves alone
    std::map<std::size_t, MeasuredLeaf> measured;
    std::string measuredAt; // of the oldest figure
    std::unordered_map<std::string, std::size_t> switchByName;

    std::optional<std::size_t> switchAt(const WireEnd& end) const;
    // By any of a node's names.
    std::optional<std::size_t> hostNamed(const std::string& name) const;
};

// `runs` are oldest first, and have been entered into the cluster.
FabricMap mapFabric(const Assessment& assessment, const std::vector<const verify::Summary*>& runs);

// What the user has picked. A rail narrows the hosts' paths; the others exclude each other.
struct FabricChoice {
    Places hosts; // one or two
    int rail = -1;
    std::optional<std::size_t> fault;
    std::optional<std::size_t> oneSwitch;
    std::optional<std::size_t> unit;
    bool showsMeasured = true;
};

std::set<std::size_t> litLinks(const FabricMap& map, const FabricChoice& choice);
Table::Mark markOf(const LinkFigure& figure);

} // namespace weft
