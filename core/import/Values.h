#pragma once

#include "probe/Pci.h"

// Single values, in each of the spellings that tools give them.
namespace weft::paste {

// 15b3, from 0x15B3.
std::optional<std::string> hexId(std::string_view text, int digits = 4);
// "027c:a103:0038:1afc", from that or "0x027ca10300381afc".
std::optional<std::string> guidOf(std::string_view text);
// "ACTIVE", "PORT_ACTIVE (4)", "4: ACTIVE" or "Initializing".
std::optional<PortState> portStateOf(std::string_view text);
// "LinkUp", from that, "LINK_UP (5)" or "5: LinkUp".
std::optional<std::string> physicalStateOf(std::string_view text);
std::optional<LinkLayer> linkLayerOf(std::string_view text);
std::optional<int> portNumberOf(std::string_view text);
// From an adapter type such as "MT4129", whose number is the PCI device id.
void setAdapterType(Hca& hca, std::string_view type);

} // namespace weft::paste
