#pragma once

#include "report/Table.h"
#include "verify/Request.h"

namespace weft {

std::string previewText(const VerifyPreview& preview);
std::string previewJson(const VerifyPreview& preview);
std::string verifyText(const VerifyRun& run);
// The command that starts the Kubernetes jobs that a run wrote.
std::string jobsScriptOf(const VerifyRun& run);
// The nodes that did not answer, by reason.
Names silentNodeLines(const verify::Summary& summary);
bool reachedNoNode(const verify::Summary& summary);
// What matters most in a run, as in "gpu06 mlx5_5 is slow: 96 of 400 Gb/s"; failing that, its headline.
std::string leadOf(const verify::Summary& summary);
Table::Mark markOfStanding(verify::Standing standing);
// A row for each rung or experiment.
Table resultTable(const verify::Summary& summary);
// Of one such row: its conclusions or notes, and its measurements with the worst first.
Names resultRemarks(const verify::Summary& summary, std::size_t row);
std::vector<verify::Measurement> resultMeasurements(const verify::Summary& summary, std::size_t row);

} // namespace weft
