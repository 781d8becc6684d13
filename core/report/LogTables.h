#pragma once

#include "report/Table.h"
#include "rules/Diagnose.h"

// A diagnosis in rows and columns, for the terminal and the window alike.
namespace weft {

// Ranks that made the same choices.
struct RankGroup {
    Names hosts;
    std::vector<int> ranks;
    Names facts; // by rankFactNames; empty where the log does not tell
    Names odd;   // the facts in which it differs from most ranks of its run
    bool isBlamed = false;
    logs::Line line; // where to start reading about it
};

constexpr std::string_view rankFactNames[] = {"Version", "Bootstrap", "Network", "Plugin",  "Ports",
                                              "GID",     "GPUDirect", "Init",    "Settings"};

// The odd ones first.
std::vector<RankGroup> groupRanks(const Diagnosis& diagnosis);
// A row for each group. Columns that are empty throughout are left out.
Table rankTable(const std::vector<RankGroup>& groups);
Table comparisonTable(const Diagnosis& diagnosis);
Table normalLinesTable(const Diagnosis& diagnosis);
// A row for each of notUnderstood().
Table notUnderstoodTable(const Diagnosis& diagnosis);

// The tests that got as far as a result.
std::vector<JudgedRun> measuredRuns(const Diagnosis& diagnosis);

// "job.log:12"
std::string placeText(logs::Position at, const logs::RunLog& log);

} // namespace weft
