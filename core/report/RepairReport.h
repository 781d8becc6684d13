#pragma once

#include "base/Error.h"
#include "base/Json.h"
#include "report/Table.h"
#include "store/Open.h"

// The work list, what to drain, the sheet for the rack, and the history.
namespace weft {

// "Since 09:12 UTC: 1 mended, 1 new, 6 left.", in faults; or without an earlier look, what is to be done.
std::string progressSummary(const WorkList& work, std::string_view since);
// "gpu17 mlx5_4 (new), gpu[20,35] mlx5_0", up to `most` such groups.
std::string placesText(const WorkItem& item, std::size_t most = 6);
// A row for each open cause, then those accepted, then those mended.
Table workTable(const WorkList& work);
// A row for each of its faults.
Table faultTable(const WorkItem& item);
// What no rule could look at; empty if there is nothing.
std::string uncheckedSummary(const Assessment& assessment);
Table growthTable(const std::vector<CounterGrowth>& grown);

std::string repairText(const Assessment& assessment, const WorkList& work, std::string_view since,
                       const std::vector<CounterGrowth>& grown);
Json repairJson(const Assessment& assessment, const WorkList& work, const std::vector<CounterGrowth>& grown);

// Commands that keep jobs off the nodes with open faults, a line for each cause, and as comments their undoing.
// They are for Slurm, unless the nodes are known to Kubernetes. Invented names are refused.
Result<std::string> drainCommands(const Assessment& assessment, std::span<const WorkItem> items);

// One page to print, by rack.
std::string rackSheet(const std::string& title, const Assessment& assessment, const WorkList& work,
                      const RepairNotes& notes);

std::string historyText(const std::string& source, const std::vector<Moment>& moments);
Json historyJson(const std::string& source, const std::vector<Moment>& moments);

} // namespace weft
