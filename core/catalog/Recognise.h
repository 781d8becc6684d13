#pragma once

#include "catalog/Families.h"

namespace weft {

// The most specific family that fits, or null. `cloud` counts where the node does not show its own.
const Family* recogniseFamily(const Node& node, std::string_view cloud = {});

// "oci", "azure" and so on; empty when the node's DMI names none, or was not seen.
std::string_view cloudOf(const Node& node);
Names cloudIds();

// The name of its GPUs' model: "H100", or for one that the tables do not name, the driver's name or its PCI id.
std::optional<std::string> gpuNameOf(const Node& node);

// Whether a family's `recognise` can test it.
bool isMachineFact(std::string_view name);

} // namespace weft
