#include "jobfile/UcxConf.h"

#include "base/Shell.h"
#include "catalog/Releases.h"
#include "jobfile/Source.h"

#include <array>
#include <utility>

namespace weft {
namespace {

constexpr std::size_t longestUcxLine = 199; // the rest is read as another line

enum class Applies : std::uint8_t { No, Perhaps, Yes };

// UCX's names for the processors that the kernel files under one vendor (ucs/arch/cpu.c).
struct Processors {
    std::string_view vendor;
    std::string_view vendorNames;
    std::string_view modelNames;
};
constexpr Processors processorNames[] = {
    {"GenuineIntel", "Intel",
     "unknown,IvyBridge,SandyBridge,Nehalem,Westmere,Haswell,Broadwell,Skylake,Icelake,Emerald Rapids"},
    {"AuthenticAMD", "AMD", "unknown,Naples,Rome,Milan,Genoa,Turin"},
    {"arm", "Generic ARM,Fujitsu ARM,Nvidia", "ARM 64-bit,Grace,Vera,FUJITSU-A64FX,FUJITSU-MONAKA"},
};

Applies fitAmong(const std::vector<std::string_view>& possible, std::string_view pattern) {
    const auto fits = [&](std::string_view name) { return matchesPattern(lower(name), lower(pattern)); };
    return std::ranges::all_of(possible, fits)   ? Applies::Yes
           : std::ranges::any_of(possible, fits) ? Applies::Perhaps
                                                 : Applies::No;
}

// A line that is no condition holds everywhere.
Applies fitOfCondition(std::string_view name, std::string_view pattern, const Node& node) {
    if (name == "Product name") {
        const auto product = node.dmi.find("product_name");
        return product == node.dmi.end() ? Applies::Perhaps : fitAmong({trim(product->second)}, pattern);
    }
    if (name != "CPU vendor" && name != "CPU model")
        return Applies::Yes;
    const auto* known = std::ranges::find(processorNames, node.cpuVendor.value_or(""), &Processors::vendor);
    if (known == std::end(processorNames))
        return Applies::Perhaps;
    return fitAmong(split(name == "CPU vendor" ? known->vendorNames : known->modelNames, ','), pattern);
}

// UCX's own file tunes estimates for each processor. That those are unknown must not cast doubt on every job.
bool steersUcxNetwork(std::string_view name) {
    constexpr std::array patterns{"UCX_TLS", "UCX_NET_DEVICES", "*_GID_INDEX",       "*_ROCE_*",       "*_SL",
                                  "*_PKEY",  "*_TRAFFIC_CLASS", "*_GPU_DIRECT_RDMA", "*_BRIDGE_ENABLE"};
    return std::ranges::any_of(patterns, [name](const char* pattern) { return matchesPattern(name, pattern); });
}

std::string_view withoutIniRemark(std::string_view text) {
    return text.substr(0, std::min(text.find(" ;"), text.find("\t;")));
}

struct IniEntry {
    std::string_view section;
    std::string_view name;
    std::string_view value;
};

std::vector<IniEntry> iniEntriesOf(const Source& source) {
    std::vector<IniEntry> entries;
    IniEntry last;
    const auto read = [&](std::string_view line) {
        const auto text = trim(line);
        if (text.empty() || text.starts_with('#') || text.starts_with(';'))
            return;
        const auto bare = withoutIniRemark(text);
        const auto equals = bare.find_first_of("=:");
        // An indented line replaces the value above it.
        if (!last.name.empty() && text.begin() != line.begin())
            entries.push_back({last.section, last.name, text});
        else if (bare.starts_with('['))
            last = hasText(bare, "]") ? IniEntry{bare.substr(1, bare.find(']') - 1)} : last;
        else if (equals != std::string_view::npos)
            entries.push_back(last = {last.section, trim(bare.substr(0, equals)), trim(bare.substr(equals + 1))});
    };
    for (const std::string_view line : source.lines())
        for (std::size_t at = 0; at < line.size(); at += longestUcxLine)
            read(line.substr(at, longestUcxLine));
    return entries;
}

} // namespace

std::vector<Setting> readUcxConf(std::string_view text, const std::string& file, const Node& node,
                                 std::optional<Version> ucx) {
    const Source source(file, std::string(text));
    std::vector<Setting> settings;
    std::string_view section;
    Applies applies = Applies::Yes;
    for (const IniEntry& entry : iniEntriesOf(source)) {
        if (std::exchange(section, entry.section) != entry.section)
            applies = Applies::Yes;
        if (!ucx || ucx->has(ucxHeedsConditions))
            applies = std::min(applies, fitOfCondition(entry.name, entry.value, node));
        if (!entry.name.starts_with("UCX_") || !isVariableName(entry.name) || applies == Applies::No ||
            (applies == Applies::Perhaps && !steersUcxNetwork(entry.name)))
            continue;
        std::erase_if(settings, [&](const Setting& earlier) { return earlier.name == entry.name; });
        settings.push_back({.name = std::string(entry.name),
                            .value = applies == Applies::Yes ? std::optional(std::string(entry.value)) : std::nullopt,
                            .layer = Layer::ConfigFile,
                            .nameSpan = source.span(entry.name),
                            .valueSpan = source.span(entry.value)});
    }
    return settings;
}

} // namespace weft
