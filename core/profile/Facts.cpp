#include "profile/Facts.h"

#include "fabric/Interfaces.h"
#include "jobfile/NcclConf.h"

#include <fmt/format.h>

namespace weft {
namespace {

using SeenNames = std::optional<Names>;

constexpr std::pair<std::string_view, std::string_view> gpuFamilies[] = {
    {"20b0 20b2 20f1 20b5", "A100"}, {"2330 2331 2321", "H100"}, {"2335 233b", "H200"},
    {"2901 2909", "B200"},           {"2941", "GB200"},          {"3182", "B300"},
    {"31c2 31c3", "GB300"},          {"7408 740c", "MI250X"},    {"74a1 74b5", "MI300X"},
    {"74a5 74b9", "MI325X"},         {"75a0 75a3", "MI350X"},
};

SeenNames gpuModelOf(const NodeNics& node, std::string_view) {
    if (items(node.node->gpus).empty())
        return std::nullopt;
    const Gpu& gpu = node.node->gpus->front();
    for (const auto& [ids, family] : gpuFamilies)
        if (gpu.device && contains(splitWords(ids), *gpu.device))
            return Names{std::string(family)};
    return gpu.model || gpu.device ? SeenNames({gpu.model ? *gpu.model : *gpu.device}) : std::nullopt;
}

SeenNames gpuVendorOf(const NodeNics& node, std::string_view) {
    if (items(node.node->gpus).empty() || !node.node->gpus->front().vendor)
        return std::nullopt;
    const std::string& vendor = *node.node->gpus->front().vendor;
    return Names{vendor == "10de" ? "nvidia" : vendor == "1002" ? "amd" : vendor};
}

SeenNames nvlinkOf(const NodeNics& node, std::string_view) {
    SeenNames found;
    for (const Gpu& gpu : items(node.node->gpus)) {
        const auto isLinked = [](const auto& distance) { return distance.second.starts_with("NV"); };
        if ((gpu.nvlinks && !gpu.nvlinks->empty()) || std::ranges::any_of(gpu.distances, isLinked))
            return Names{"yes"};
        if (gpu.nvlinks || !gpu.distances.empty())
            found = Names{"no"};
    }
    return found;
}

std::string railVendorOf(const Nic& rail) {
    const std::string vendor = rail.hca ? rail.hca->vendor.value_or("") : "";
    const std::string driver = rail.hca ? rail.hca->driver.value_or(rail.name) : "";
    return vendor == "15b3" || driver.starts_with("mlx")     ? "nvidia"
           : vendor == "14e4" || driver.starts_with("bnxt")  ? "broadcom"
           : vendor == "1dd8" || driver.starts_with("ionic") ? "pensando"
                                                             : vendor;
}

// To have none, a node must have shown all its devices.
bool showsRails(const NodeNics& node) {
    return !node.rails().empty() || (!node.node->hcasPartial && (node.node->hcas || !node.nics.empty()));
}

template <class Describe> SeenNames ofRails(const NodeNics& node, Describe describe) {
    if (!showsRails(node))
        return std::nullopt;
    Names values;
    for (const Nic* rail : node.rails())
        if (std::string value = describe(*rail); !contains(values, value))
            values.push_back(std::move(value));
    return contains(values, "") ? std::nullopt : SeenNames(values);
}

SeenNames technologyFactOf(const NodeNics& node, std::string_view) {
    return ofRails(node, [](const Nic& rail) {
        return std::string(rail.technology == Technology::Unknown ? "" : nameOf(rail.technology));
    });
}

SeenNames railCountOf(const NodeNics& node, std::string_view) {
    return showsRails(node) ? SeenNames({std::to_string(node.rails().size())}) : std::nullopt;
}

SeenNames netdevNamesOf(const NodeNics& node, std::string_view) {
    Names names;
    for (const Nic* rail : node.rails())
        if (rail->netdev)
            names.push_back(rail->netdev->name);
    return names.empty() ? std::nullopt : SeenNames(names);
}

SeenNames interfaceSpeedOf(const NodeNics& node, std::string_view) {
    const Netdev* netdev = managementInterface(node);
    return netdev && netdev->speed ? SeenNames({fmt::format("{}", *netdev->speed)}) : std::nullopt;
}

SeenNames entryOf(const std::map<std::string, std::string>& entries, std::string_view key) {
    if (entries.empty())
        return std::nullopt;
    const auto found = entries.find(std::string(key));
    return found == entries.end() ? Names() : Names{found->second};
}

SeenNames configLineOf(const NodeNics& node, std::string_view name) {
    for (const ConfigFile& file : items(node.node->configFiles))
        for (const Setting& line : readNcclConf(file.text, file.path))
            if (line.name == name && line.value && line.reach == Reach::EveryRank)
                return Names{*line.value};
    return std::nullopt;
}

using FactStyle = FactWording::Style;

struct FactKind {
    std::string_view name; // one that ends in a dot takes a key, which follows its subject
    std::string_view subject;
    FactStyle style;
    std::string_view lead;
    SeenNames (*read)(const NodeNics& node, std::string_view key);
};

const FactKind factKinds[] = {
    {"nodes", "the number of nodes", FactStyle::Count, "node", nullptr},
    {"technology", "the rails' technology", FactStyle::Word, "the rails are", technologyFactOf},
    {"rails", "the number of RDMA rails", FactStyle::Count, "RDMA rail", railCountOf},
    {"rail-name", "the naming of the rails", FactStyle::Name, "the rails are named",
     [](const NodeNics& node, std::string_view) { return ofRails(node, [](const Nic& rail) { return rail.name; }); }},
    {"rail-vendor", "the rails' maker", FactStyle::Word, "the rails' NICs are made by",
     [](const NodeNics& node, std::string_view) { return ofRails(node, railVendorOf); }},
    {"netdev", "the naming of the rails' interfaces", FactStyle::Name, "the rails' interfaces are named",
     netdevNamesOf},
    {"interface-speed", "the main interface's speed", FactStyle::Word, "the main interface's speed in Gb/s is",
     interfaceSpeedOf},
    {"gpus", "the number of GPUs", FactStyle::Count, "GPU",
     [](const NodeNics& node, std::string_view) {
         return node.node->gpus ? SeenNames({std::to_string(node.node->gpus->size())}) : std::nullopt;
     }},
    {"gpu", "the GPU model", FactStyle::Word, "the GPU model is", gpuModelOf},
    {"gpu-vendor", "the GPUs' maker", FactStyle::Word, "the GPUs are made by", gpuVendorOf},
    {"nvlink", "whether the GPUs have NVLink or XGMI", FactStyle::Presence, "NVLink or XGMI", nvlinkOf},
    {"dmi.", "the DMI field", FactStyle::Name, "is",
     [](const NodeNics& node, std::string_view key) { return entryOf(node.node->dmi, key); }},
    {"label.", "the node label", FactStyle::Name, "is",
     [](const NodeNics& node, std::string_view key) { return entryOf(node.node->labels, key); }},
    {"conf.", "the nccl.conf line", FactStyle::Name, "is", configLineOf},
};

const FactKind* findFactKind(std::string_view name) {
    for (const FactKind& kind : factKinds)
        if (kind.name.ends_with('.') ? name.starts_with(kind.name) : name == kind.name)
            return &kind;
    return nullptr;
}

} // namespace

Fact commonFact(std::string_view name, const NodeList& nodes) {
    const FactKind& kind = *findFactKind(name);
    if (!kind.read)
        return {{std::to_string(nodes.size())}, nodes.size(), nodes.size()};
    // A login node in the snapshot says nothing about the fabric.
    const bool someHaveGpus = std::ranges::any_of(nodes, [](auto* node) { return !items(node->node->gpus).empty(); });
    Fact fact;
    std::map<Names, std::size_t> counts;
    for (const NodeNics* node : nodes) {
        if (someHaveGpus && node->node->gpus && node->node->gpus->empty())
            continue;
        if (const auto values = kind.read(*node, name.substr(kind.name.size()))) {
            ++counts[*values];
            ++fact.seenOn;
        }
    }
    for (const auto& [values, count] : counts) {
        const bool winsTie = fact.values.empty() || (!values.empty() && naturalLess(fact.values[0], values[0]));
        if (count > fact.agreeing || (count == fact.agreeing && winsTie))
            fact = {values, count, fact.seenOn};
    }
    return fact;
}

bool isFactName(std::string_view name) { return findFactKind(name) != nullptr; }

FactWording wordingOf(std::string_view name) {
    const FactKind& kind = *findFactKind(name);
    if (!kind.name.ends_with('.'))
        return {std::string(kind.subject), kind.style, std::string(kind.lead)};
    const std::string subject = fmt::format("{} {}", kind.subject, quote(name.substr(kind.name.size())));
    return {subject, kind.style, fmt::format("{} {}", subject, kind.lead)};
}

} // namespace weft
