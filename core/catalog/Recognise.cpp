#include "catalog/Recognise.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"

namespace weft {
namespace {

constexpr std::string_view dmiPrefix = "dmi.";
constexpr std::string_view labelPrefix = "label.";

struct CloudSign {
    std::string cloud;
    std::string field;
    std::string pattern;
};

const std::vector<CloudSign>& cloudSigns() {
    static const auto signs = [] {
        constexpr const char* path = "resources/hardware/parts/clouds.yaml";
        const YamlFile yaml(embedded(path).value(), path);
        std::vector<CloudSign> found;
        for (const auto& [cloud, fields] : yaml.entries(yaml.root()))
            for (const auto& [field, pattern] : yaml.entries(fields))
                found.push_back({cloud, field, yaml.text(pattern)});
        return found;
    }();
    return signs;
}

Names entryAsFact(const std::map<std::string, std::string>& entries, std::string_view key) {
    const auto found = entries.find(std::string(key));
    return found == entries.end() ? Names() : Names{found->second};
}

Names cardNamesOf(const Node& node) {
    Names names;
    const auto add = [&names](const auto& part) {
        if (const CardModel* card = cardModelOf(part.vendor, part.device); card && !contains(names, card->name))
            names.push_back(card->name);
    };
    std::ranges::for_each(items(node.hcas), add);
    std::ranges::for_each(items(node.pci), add);
    return names;
}

Names deviceNamesOf(const Node& node) {
    Names names;
    for (const Hca& hca : items(node.hcas))
        names.push_back(hca.name);
    return names;
}

// Each gives no value when the fact was not seen.
constexpr std::pair<std::string_view, Names (*)(const Node&)> machineFacts[] = {
    {"gpu",
     [](const Node& node) {
         return items(node.gpus).empty() ? Names()
                                         : Names{gpuNameOf(node).value_or(""), node.gpus->front().model.value_or("")};
     }},
    {"gpus", [](const Node& node) { return node.gpus ? Names{std::to_string(node.gpus->size())} : Names(); }},
    {"baseboard",
     [](const Node& node) {
         return items(node.gpus).empty() ? Names() : Names{gpuModelOf(node.gpus->front()).onBaseboard ? "yes" : "no"};
     }},
    {"card", cardNamesOf},
    {"device", deviceNamesOf},
};

class MachineFacts {
public:
    MachineFacts(const Node& node, std::string_view assumedCloud) : m_node(node), m_assumedCloud(assumedCloud) {}

    bool meet(const Condition& sign) {
        return std::ranges::all_of(sign, [this](const Clause& clause) {
            return std::ranges::any_of(valuesOf(clause.name),
                                       [&](const std::string& value) { return meetsPattern(value, clause.pattern); });
        });
    }

private:
    const Names& valuesOf(std::string_view fact) {
        const auto [slot, isNew] = m_values.try_emplace(fact);
        if (isNew)
            slot->second = read(fact);
        return slot->second;
    }

    Names read(std::string_view fact) const {
        if (fact.starts_with(dmiPrefix))
            return entryAsFact(m_node.dmi, fact.substr(dmiPrefix.size()));
        if (fact.starts_with(labelPrefix))
            return entryAsFact(m_node.labels, fact.substr(labelPrefix.size()));
        for (const auto& [name, reader] : machineFacts)
            if (name == fact)
                return reader(m_node);
        const std::string_view own = cloudOf(m_node);
        return {std::string(own.empty() ? m_assumedCloud : own)};
    }

    const Node& m_node;
    std::string_view m_assumedCloud;
    std::map<std::string_view, Names> m_values;
};

} // namespace

const Family* recogniseFamily(const Node& node, std::string_view cloud) {
    MachineFacts facts(node, cloud);
    const Family* best = nullptr;
    std::tuple<bool, std::size_t, std::size_t> bestRank;
    for (const Family& family : families()) {
        for (const Condition& sign : family.signs) {
            const std::tuple rank(!family.file.empty(), family.lineage.size(), sign.size());
            if ((!best || rank > bestRank) && facts.meet(sign)) {
                best = &family;
                bestRank = rank;
            }
        }
    }
    return best;
}

std::string_view cloudOf(const Node& node) {
    for (const CloudSign& sign : cloudSigns())
        if (const auto found = node.dmi.find(sign.field); found != node.dmi.end())
            if (meetsPattern(found->second, sign.pattern))
                return sign.cloud;
    return {};
}

Names cloudIds() {
    Names ids;
    for (const CloudSign& sign : cloudSigns())
        ids.push_back(sign.cloud);
    sortUnique(ids);
    return ids;
}

std::optional<std::string> gpuNameOf(const Node& node) {
    if (items(node.gpus).empty())
        return std::nullopt;
    const Gpu& gpu = node.gpus->front();
    const std::string& name = gpuModelOf(gpu).name;
    return !name.empty() ? name : gpu.model ? gpu.model : gpu.device;
}

bool isMachineFact(std::string_view name) {
    return name == "cloud" || name.starts_with(dmiPrefix) || name.starts_with(labelPrefix) ||
           std::ranges::any_of(machineFacts, [name](const auto& fact) { return fact.first == name; });
}

} // namespace weft
