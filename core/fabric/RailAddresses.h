#pragma once

#include "fabric/Nics.h"

namespace weft {

// What RoCE rails are addressed by, from the best to the least. The spellings answer the question `addresses`.
enum class Addressing : std::uint8_t { Routable, SelfAssigned, LinkLocal };
std::span<const std::string_view> spellings(Addressing);

// The best that most nodes have. Unknown when no rail's address was seen.
std::optional<Addressing> usualAddressing(const std::vector<const NodeNics*>& nodes);

// Whether a job on such a fabric can use this entry.
bool isFabricGid(const Node& node, const Gid& gid, Addressing addressing, bool ipv6);
// The first index at which each of these ports has such an entry.
std::optional<int> commonFabricGid(const Node& node, const std::vector<const Nic*>& rails, Addressing addressing,
                                   bool ipv6);
// "routable RoCE v2 GID for IPv4"
std::string describeFabricGid(Addressing addressing, bool ipv6);

// Whether every rail has a GID of that family that crosses routers. Unknown when no table was seen.
std::optional<bool> hasRoutableRails(const NodeNics& node, bool ipv6);

} // namespace weft
