#pragma once

#include "assess/WhatIf.h"
#include "report/NodeReport.h"

namespace weft {

// One sentence.
std::string changesSummary(const WhatIf& whatIf);
std::string changesText(const WhatIf& whatIf);
nlohmann::ordered_json changesJson(const WhatIf& whatIf);
// Alike changes share a row.
Table pickChangeTable(const std::vector<PickChange>& changes);
// The node as supposed, with the picks on its picture.
NodeReport reportSupposedNode(const Assessment& real, const WhatIf& whatIf, const std::string& name);

} // namespace weft
