#pragma once

#include "model/Cluster.h"
#include "model/Job.h"

namespace weft {

inline bool isUcxConf(std::string_view path) { return baseName(path) == "ucx.conf"; }

// The lines of a ucx.conf that take effect on `node`, read as that release of UCX reads them: blanks are trimmed,
// quotes are kept, and the last line for a name wins. A section may be for some processors or machines only. Where the
// node's facts do not tell, its lines that steer the network have an unknown value, and its others are left out.
std::vector<Setting> readUcxConf(std::string_view text, const std::string& file, const Node& node,
                                 std::optional<Version> ucx = {});

} // namespace weft
