#pragma once

#include "base/Error.h"
#include "remote/Options.h"

#include <array>
#include <map>

// A way to the nodes as the texts of the Connect dialog, by their fields' names.
namespace weft::ui {

using ConnectFields = std::map<std::string, std::string>;

// In the order of the dialog's tabs.
inline constexpr std::array connectWays{Via::Ssh, Via::Slurm, Via::Kubectl};

ConnectFields fieldsOf(const NodeAccess& access);
// `access` gives the way, and what has no field. Fields of another way are passed over.
Result<NodeAccess> withFields(NodeAccess access, ConnectFields fields);

} // namespace weft::ui
