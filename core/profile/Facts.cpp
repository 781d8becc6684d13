#include "profile/Facts.h"

#include "catalog/Recognise.h"
#include "fabric/Interfaces.h"
#include "jobfile/NcclConf.h"
#include "jobfile/UcxConf.h"

#include <fmt/format.h>

namespace weft {
namespace {

using SeenNames = std::optional<Names>;

std::string makerName(const Maker* maker, const std::optional<std::string>& vendor) {
    return !maker ? vendor.value_or("") : maker->name.empty() ? maker->vendor : maker->name;
}

SeenNames gpuModelFactOf(const NodeNics& node, std::string_view) {
    const auto name = gpuNameOf(*node.node);
    return name ? SeenNames({*name}) : std::nullopt;
}

SeenNames gpuVendorOf(const NodeNics& node, std::string_view) {
    if (items(node.node->gpus).empty() || !node.node->gpus->front().vendor)
        return std::nullopt;
    const auto& vendor = node.node->gpus->front().vendor;
    return Names{makerName(makerOf(*vendor), vendor)};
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

std::string railVendorOf(const Nic& rail) { return rail.hca ? makerName(makerOf(*rail.hca), rail.hca->vendor) : ""; }

// To have none, a node must have shown all its devices.
bool showsRails(const NodeNics& node) {
    return !node.rails().empty() ||
           (!node.node->hcasPartial && (node.node->hcas || !node.nics.empty()) && node.onBus.rails == 0);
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
    if (node.onBus.technology != Technology::Unknown)
        return Names{std::string(nameOf(node.onBus.technology))};
    if (std::ranges::any_of(node.nics, [](const Nic& nic) { return nic.isGuess && nic.role != Role::Compute; }))
        return std::nullopt;
    return ofRails(node, [](const Nic& rail) {
        return std::string(rail.technology == Technology::Unknown ? "" : nameOf(rail.technology));
    });
}

SeenNames railCountOf(const NodeNics& node, std::string_view) {
    if (node.onBus.rails > 0)
        return Names{std::to_string(node.onBus.rails)};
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
        for (const Setting& line : isUcxConf(file.path) ? std::vector<Setting>() : readNcclConf(file.text, file.path))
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
    {"gpu", "the GPU model", FactStyle::Word, "the GPU model is", gpuModelFactOf},
    {"machine", "the machine family", FactStyle::Name, "the machine family is",
     [](const NodeNics& node, std::string_view) { return node.family ? SeenNames({node.family->id}) : std::nullopt; }},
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
