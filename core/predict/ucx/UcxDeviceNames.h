#pragma once

#include "predict/ucx/UcxSettings.h"

// What the entries of UCX_NET_DEVICES name on a node.
namespace weft {

bool namesUcxPort(const UcxSettings& settings, const Hca& hca, const Port& port);

// The address that UCX's TCP binds on it, if any.
const Prefix* ucxAddressOn(const Netdev& netdev, const UcxSettings& settings);
std::optional<bool> isUsableForUcx(const Netdev& netdev, const UcxSettings& settings);

// Whether the list may admit a device that the rank has, and that was not seen. The first is asked only where there may
// be one.
bool mayNameUnseenPort(const View& view, const UcxSettings& settings);
bool mayNameUnseenInterface(const View& view, const UcxSettings& settings);

bool namesOnlyCards(const View& view, const UcxSettings& settings);
// The entries that surely name nothing, and why.
std::optional<UcxFlaw> missingUcxDevices(const View& view, const UcxSettings& settings);
// For a list whose entries are all there, and that admits no RDMA port.
UcxFlaw devicesLeaveNoRdma(const View& view, const UcxSettings& settings);

} // namespace weft
