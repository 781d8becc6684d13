#include "catalog/Chips.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"

#include <re2/re2.h>

#include <deque>
#include <unordered_map>

namespace weft {
namespace {

YamlFile partsFile(const std::string& name) {
    const std::string path = "resources/hardware/parts/" + name;
    return {embedded(path).value(), path};
}

Technology onlyFabricOf(const YamlFile& yaml, const YAML::Node& row) {
    return row["only"] ? yaml.choice<Technology>(row["only"]) : Technology::Unknown;
}

struct CardTables {
    std::vector<Maker> makers;
    std::vector<CardModel> cards;
    std::unordered_map<std::string, std::size_t> cardById;

    CardTables() {
        const YamlFile yaml = partsFile("cards.yaml");
        for (const YAML::Node& row : yaml.list(yaml.root()["makers"])) {
            yaml.allowKeys(row, {"vendor", "name", "listed", "drivers", "only"});
            makers.push_back({.vendor = yaml.require(row, "vendor"),
                              .listed = yaml.texts(row["listed"]),
                              .drivers = yaml.texts(row["drivers"]),
                              .only = onlyFabricOf(yaml, row)});
            yaml.read(row, "name", makers.back().name);
        }
        for (const std::string table : {"nics", "others"}) {
            for (const YAML::Node& row : yaml.list(yaml.root()[table])) {
                yaml.allowKeys(row, {"name", "vendor", "ids", "listed", "virtual", "only"});
                cards.push_back({yaml.require(row, "name"), yaml.require(row, "vendor"), yaml.texts(row["ids"]),
                                 yaml.require(row, "listed"), table == "nics", yaml.flag(row, "virtual", false),
                                 onlyFabricOf(yaml, row)});
                for (const std::string& id : cards.back().ids)
                    cardById.emplace(cards.back().vendor + id, cards.size() - 1);
            }
        }
    }
};

const CardTables& cardTables() {
    static const CardTables tables;
    return tables;
}

struct GpuTable {
    std::vector<GpuModel> models;
    Names patterns;
    std::unordered_map<std::string, std::size_t> byId;

    GpuTable() {
        const YamlFile yaml = partsFile("gpus.yaml");
        for (const YAML::Node& row : yaml.list(yaml.root()["gpus"])) {
            yaml.allowKeys(row, {"name", "vendor", "ids", "named", "sm", "compute", "baseboard", "superchip",
                                 "gpudirect", "peer-access", "bridges"});
            GpuModel& model = models.emplace_back(GpuModel{
                .vendor = yaml.require(row, "vendor"),
                .ids = yaml.texts(row["ids"]),
                .isCompute = yaml.flag(row, "compute", true),
                .onBaseboard = yaml.flag(row, "baseboard", false),
                .isSuperchip = yaml.flag(row, "superchip", false),
                .hasGpuDirect = yaml.flag(row, "gpudirect", true),
                .hasPeerAccess = yaml.flag(row, "peer-access", true),
                .takesBridges = yaml.flag(row, "bridges", true),
            });
            yaml.read(row, "name", model.name);
            if (row["sm"])
                model.sm = static_cast<int>(yaml.number(row["sm"]));
            patterns.push_back(yaml.require(row, "named"));
            for (const std::string& id : model.ids)
                byId.emplace(id, models.size() - 1);
        }
    }
};

const GpuTable& gpuTable() {
    static const GpuTable table;
    return table;
}

const GpuModel& searchGpuNames(const std::string& model) {
    static const GpuModel unknown;
    static const std::deque<RE2> patterns(gpuTable().patterns.begin(), gpuTable().patterns.end());
    for (std::size_t i = 0; i < patterns.size(); ++i)
        if (RE2::PartialMatch(model, patterns[i]))
            return gpuTable().models[i];
    return unknown;
}

} // namespace

std::span<const std::string_view> spellings(Technology) {
    static constexpr std::string_view names[] = {"unknown", "InfiniBand", "RoCE", "Slingshot", "EFA"};
    return names;
}

std::span<const Maker> makers() { return cardTables().makers; }
std::span<const CardModel> cardModels() { return cardTables().cards; }

const Maker* makerOf(std::string_view vendor) {
    const auto found = std::ranges::find(makers(), vendor, &Maker::vendor);
    return found == makers().end() ? nullptr : &*found;
}

const Maker* makerOf(const Hca& hca) {
    if (hca.vendor)
        return makerOf(*hca.vendor);
    const std::string& name = hca.driver ? *hca.driver : hca.name;
    for (const Maker& maker : makers())
        if (std::ranges::any_of(maker.drivers, [&](const std::string& start) { return name.starts_with(start); }))
            return &maker;
    return nullptr;
}

const CardModel* cardModelOf(const std::optional<std::string>& vendor, const std::optional<std::string>& device) {
    if (!vendor || !device)
        return nullptr;
    const CardTables& tables = cardTables();
    const auto found = tables.cardById.find(*vendor + *device);
    return found == tables.cardById.end() ? nullptr : &tables.cards[found->second];
}

const GpuModel& gpuModelNamed(std::string_view model) {
    // A cluster's GPUs mostly have one name.
    thread_local std::string lastName;
    thread_local const GpuModel* lastFound = nullptr;
    if (!lastFound || model != lastName) {
        lastName = model;
        lastFound = &searchGpuNames(replaceAll(model, "_", " "));
    }
    return *lastFound;
}

const GpuModel& gpuModelOf(const Gpu& gpu) {
    const GpuTable& table = gpuTable();
    if (const auto found = gpu.device ? table.byId.find(*gpu.device) : table.byId.end(); found != table.byId.end())
        if (const GpuModel& model = table.models[found->second]; !gpu.vendor || gpu.vendor == model.vendor)
            return model;
    return gpuModelNamed(gpu.model ? std::string_view(*gpu.model) : "");
}

} // namespace weft
