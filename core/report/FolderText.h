#pragma once

#include "model/Finding.h"
#include "report/Table.h"

#include <nlohmann/json_fwd.hpp>

// What became of the files of a folder. Each takes one entry for each file.
namespace weft {

// "12 judged, 2 not understood, 340 harmless".
std::string filesSummary(const std::vector<Input>& files);
nlohmann::ordered_json filesJson(const std::vector<Input>& files);

struct FileStanding {
    std::string name;
    Table::Mark mark = Table::Mark::None; // of its worst finding; Unknown if not understood, and Muted if harmless
};

// Worst first.
std::vector<FileStanding> fileStandings(const std::vector<Input>& files, const Verdict& verdict);

} // namespace weft
