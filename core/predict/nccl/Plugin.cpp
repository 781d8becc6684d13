#include "predict/nccl/Plugin.h"

#include "catalog/Releases.h"
#include "fabric/Nics.h"

namespace weft {
namespace {

bool isSwitchedOff(const View& view) {
    const std::string* plugin = view.text("NCCL_NET_PLUGIN");
    return plugin && (equalIgnoringCase(*plugin, "none") || (plugin->empty() && view.nccl.has(takesPluginList)));
}

bool hasPluginSettings(const View& view) {
    const std::string* path = view.text("LD_LIBRARY_PATH");
    const auto namesPlugin = [&](const char* word) { return path && hasText(lower(*path), word); };
    const auto belongsToPlugin = [](const auto& variable) {
        const std::string& name = variable.first;
        return name.starts_with("FI_") || name.starts_with("OFI_NCCL_") || name == "NCCL_NET_PLUGIN";
    };
    return std::ranges::any_of(view.environment->variables, belongsToPlugin) ||
           std::ranges::any_of(std::array{"ofi", "plugin", "gib", "hpcx", "tcpx"}, namesPlugin);
}

// Once NCCL_NET_PLUGIN is set, the plugin's usual file name is no longer tried.
bool isAskedFor(const View& view, const LibraryFile& library) {
    const std::string* wanted = view.text("NCCL_NET_PLUGIN");
    if (library.name != "plugin" || !wanted || wanted->empty() || !library.path)
        return library.name == "plugin";
    return std::ranges::any_of(split(*wanted, ','), [&](std::string_view name) {
        return library.path->ends_with("ccl-net-" + std::string(name) + ".so") || library.path->ends_with(name);
    });
}

} // namespace

PluginSign pluginSign(const View& view) {
    if (isSwitchedOff(view))
        return PluginSign::SwitchedOff;
    const bool librariesCarryOver = view.node->libraries && view.seesNodeFiles;
    if (librariesCarryOver && std::ranges::any_of(*view.node->libraries, [&](const LibraryFile& library) {
            return isAskedFor(view, library);
        }))
        return PluginSign::OnNode;
    const bool bringsLibraries = view.variable("LD_LIBRARY_PATH") || view.variable("NCCL_NET_PLUGIN") ||
                                 !view.environment->unreadScripts.empty();
    if (librariesCarryOver && !bringsLibraries)
        return PluginSign::NotOnNode;
    return hasPluginSettings(view) ? PluginSign::Intended : PluginSign::Unknown;
}

bool needsLibfabric(const Node& node) {
    return std::ranges::any_of(items(node.hcas), isEfa) ||
           std::ranges::any_of(items(node.netdevs), [&](const Netdev& netdev) { return isSlingshot(node, netdev); });
}

bool asksForPluginNetwork(const View& view) {
    const std::string* wanted = view.text("NCCL_NET");
    return wanted && !wanted->empty() && !asksForBuiltInNetwork(view);
}

bool asksForBuiltInNetwork(const View& view) {
    const std::string* wanted = view.text("NCCL_NET");
    return wanted && (equalIgnoringCase(*wanted, "IB") || equalIgnoringCase(*wanted, "Socket"));
}

} // namespace weft
