#pragma once

#include "probe/Capture.h"

// Each fills its part of a node, and may use what those above it have filled.
namespace weft::probe {

void readSystem(const Capture& capture, Node& node);
void readInterfaces(const Capture& capture, Node& node);
void readAddressesAndRoutes(const Capture& capture, Node& node);
void readPci(const Capture& capture, Node& node);
void readRdma(const Capture& capture, Node& node);
void readQos(const Capture& capture, Node& node);
void readGpus(const Capture& capture, Node& node);
void readSoftware(const Capture& capture, Node& node);

inline Netdev* netdevToFill(Node& node, std::string_view name) { return const_cast<Netdev*>(node.netdev(name)); }

} // namespace weft::probe
