#include "probe/Services.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"

#include <map>

namespace weft {
namespace {

std::map<std::string, ServiceSigns> readServiceTable() {
    constexpr const char* path = "resources/hardware/parts/services.yaml";
    const YamlFile yaml(embedded(path).value(), path);
    std::map<std::string, ServiceSigns> table;
    for (const auto& [name, row] : yaml.entries(yaml.root())) {
        yaml.allowKeys(row, {"programs", "unit"});
        table[name] = {yaml.texts(row["programs"]), true, yaml.flag(row, "unit", true)};
    }
    return table;
}

} // namespace

ServiceSigns signsOfService(const std::string& name) {
    constexpr std::size_t longestProcessName = 15;
    static const auto table = readServiceTable();
    const auto found = table.find(name);
    ServiceSigns signs = found == table.end() ? ServiceSigns{.programs = {name}} : found->second;
    for (std::string& program : signs.programs)
        program.resize(std::min(program.size(), longestProcessName));
    return signs;
}

std::optional<bool> unitRuns(std::string_view state) {
    if (state == "active" || state == "reloading" || state == "refreshing")
        return true;
    if (state == "inactive" || state == "failed" || state == "deactivating")
        return false;
    return std::nullopt;
}

} // namespace weft
