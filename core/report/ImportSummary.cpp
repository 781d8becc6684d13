#include "base/HostRange.h"
#include "collect/Import.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

struct ImportGap {
    const char* fact;
    const char* command;
    bool (*isOpen)(const Node&);
};

template <class Test> bool anyPortOf(const Node& node, Test test) {
    return std::ranges::any_of(items(node.hcas), [&](const Hca& hca) { return std::ranges::any_of(hca.ports, test); });
}

constexpr ImportGap importGaps[] = {
    {"all RDMA devices", "ibv_devinfo -v", [](const Node& node) { return !node.hcas || node.hcasPartial; }},
    {"port states and rates", "ibstat",
     [](const Node& node) { return anyPortOf(node, [](const Port& port) { return !port.state || !port.rate; }); }},
    {"GID tables", "show_gids",
     [](const Node& node) {
         return anyPortOf(node, [](const Port& port) {
             return port.linkLayer == LinkLayer::Ethernet && (!port.gids || port.gidsPartial);
         });
     }},
    {"all interfaces and addresses", "ip addr",
     [](const Node& node) {
         return !node.netdevs || node.netdevsPartial ||
                std::ranges::any_of(*node.netdevs, [](const Netdev& netdev) { return !netdev.addresses; });
     }},
    {"GPU models", "nvidia-smi -L",
     [](const Node& node) {
         return !items(node.gpus).empty() && !node.gpus->front().model && !node.gpus->front().device;
     }},
    {"GPU links", "nvidia-smi topo -m",
     [](const Node& node) {
         return !node.gpus || std::ranges::any_of(*node.gpus, [](const Gpu& gpu) { return !gpu.nvlinks; });
     }},
    {"the limit on locked memory", "ulimit -l", [](const Node& node) { return !node.memlockKib; }},
};

std::string importNoteLines(const char* title, const std::vector<ImportNote>& notes) {
    constexpr std::size_t mostShown = 60;
    if (notes.empty())
        return {};
    std::string text = fmt::format("{}:\n", title);
    for (const ImportNote& note : std::span(notes).first(std::min(notes.size(), mostShown)))
        text += fmt::format("  {}:{}: {}{}: {}\n", printable(note.file), note.line,
                            note.node.empty() ? "" : printable(note.node) + ": ", note.what, note.detail);
    if (notes.size() > mostShown)
        text += fmt::format("  and {} more\n", notes.size() - mostShown);
    return text;
}

std::string importGapLines(const std::vector<const Node*>& nodes) {
    std::string text;
    for (const ImportGap& gap : importGaps) {
        Names lacking;
        for (const Node* node : nodes)
            if (gap.isOpen(*node))
                lacking.push_back(node->name);
        if (!lacking.empty())
            text += fmt::format("  {} on {}: add `{}`\n", gap.fact, printable(foldHosts(lacking)), gap.command);
    }
    return text.empty() ? text : "Not seen:\n" + text;
}

std::string importPlaceLines(const std::vector<const Node*>& nodes) {
    std::map<std::optional<Place>, Names> byPlace;
    for (const Node* node : nodes)
        byPlace[node->seen.in].push_back(node->name);
    std::string text;
    for (const auto& [place, names] : byPlace)
        text += fmt::format("{}: {}, seen in: {}\n", counted(names.size(), "node"), printable(foldHosts(names)),
                            place ? nameOf(*place) : "unknown");
    return text;
}

} // namespace

std::string importSummary(const Imported& imported) {
    const std::set<std::string> changed(imported.nodes.begin(), imported.nodes.end());
    std::vector<const Node*> nodes;
    for (const Node& node : imported.cluster.nodes)
        if (changed.contains(node.name))
            nodes.push_back(&node);
    std::vector<ImportNote> damaged;
    std::vector<ImportNote> skipped;
    for (const ImportNote& note : imported.skipped)
        (note.damaged ? damaged : skipped).push_back(note);
    for (ImportNote& note : damaged)
        note.detail.erase(0, note.detail.find(' ') + 1); // the title says it
    return importNoteLines("Understood", imported.understood) + importNoteLines("Damaged", damaged) +
           importNoteLines("Skipped", skipped) + importGapLines(nodes) + importPlaceLines(nodes);
}

std::string_view pasteCommands() {
    return "hostname\n"
           "ip addr\n"
           "ip route\n"
           "ip rule\n"
           "rdma link\n"
           "ibv_devinfo -v\n"
           "ibstat\n"
           "show_gids\n"
           "ls -l /sys/class/infiniband\n"
           "ls /dev/infiniband\n"
           "nvidia-smi -L\n"
           "nvidia-smi topo -m\n"
           "nvidia-smi nvlink -s\n"
           "nvidia-smi -q | grep -A4 '^ *Fabric'\n"
           "systemctl is-active nvidia-fabricmanager nvidia-imex kubelet\n"
           "ls /dev/nvidia-caps-imex-channels\n"
           "cat /proc/net/bonding/*\n"
           "lldpctl -f keyvalue\n"
           "lspci -nn\n"
           "lsmod | grep -E 'peermem|peer_mem'\n"
           "ulimit -l\n"
           "df -k /dev/shm\n"
           "systemd-detect-virt\n";
}

} // namespace weft
