#pragma once

#include "model/View.h"

namespace weft {

// What job and node show about a network plugin. It ships with the job's software, so often they show nothing.
enum class PluginSign : std::uint8_t {
    SwitchedOff, // by NCCL_NET_PLUGIN
    NotOnNode,   // the node's libraries were seen, and the job brings none of its own
    Unknown,
    Intended, // the job's settings are a plugin's
    OnNode,
};

PluginSign pluginSign(const View& view);

// Slingshot or EFA, which NCCL reaches only through the libfabric plugin.
bool needsLibfabric(const Node& node);

// NCCL_NET names neither of the built-in networks.
bool asksForPluginNetwork(const View& view);
// It names one of them, which passes over every plugin.
bool asksForBuiltInNetwork(const View& view);

} // namespace weft
