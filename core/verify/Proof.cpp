#include "verify/TestedSettings.h"

#include "resolve/Resolver.h"

#include <set>

namespace weft::verify {

Names fabricSettingsOn(const Job& job, const std::vector<const Node*>& nodes) {
    const auto bearsOnFabric = [](const std::string& name) {
        return std::ranges::any_of(std::array{"NCCL_", "RCCL_", "UCX_", "FI_", "OFI_", "SHARP_"},
                                   [&name](const char* prefix) { return name.starts_with(prefix); }) &&
               !name.starts_with("NCCL_DEBUG");
    };
    Resolver resolver(job);
    std::set<std::string> settings;
    for (const Node* node : nodes) {
        const View view = resolver.on(*node);
        for (const auto& [name, variable] : view.environment->variables)
            if (bearsOnFabric(name))
                settings.insert(name + "=" + variable.text.value_or("(known only at run time)"));
    }
    return {settings.begin(), settings.end()};
}

Names differingVariables(const Names& tested, const Names& present) {
    const std::set<std::string> some(tested.begin(), tested.end());
    const std::set<std::string> others(present.begin(), present.end());
    Names names;
    std::ranges::set_symmetric_difference(some, others, std::back_inserter(names));
    for (std::string& name : names)
        name.resize(std::min(name.find('='), name.size()));
    sortUnique(names);
    return names;
}

} // namespace weft::verify
