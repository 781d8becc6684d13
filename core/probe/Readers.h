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
void readNeighbours(const Capture& capture, Node& node);
void readGpus(const Capture& capture, Node& node);
void readNvidiaGpus(const Capture& capture, Node& node);
void readAmdGpus(const Capture& capture, Node& node);
void readServices(const Capture& capture, Node& node);
void readSoftware(const Capture& capture, Node& node);

inline Netdev* netdevToFill(Node& node, std::string_view name) { return const_cast<Netdev*>(node.netdev(name)); }
Gpu* gpuToFill(Node& node, const std::optional<std::string>& address);
// False for a GPU that is kept for a guest, and for one that may only drive a screen.
bool driverShouldList(const Capture& capture, const Node& node, const Gpu& gpu);

} // namespace weft::probe
