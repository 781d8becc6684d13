#include "assess/WhatIf.h"

#include "base/Decode.h"
#include "base/HostRange.h"
#include "base/Shell.h"
#include "base/Words.h"

#include <fmt/format.h>

namespace weft {
namespace {

Result<std::vector<Setting>> parseVariables(std::string_view text) {
    const auto words = readWords(text);
    if (!words)
        return fail("a quote is left open");
    std::vector<Setting> settings;
    bool unsets = false;
    for (const std::string& word : *words) {
        if (word == "export" || word == "unset") {
            unsets = word == "unset";
            continue;
        }
        auto setting = unsets && !hasText(word, "=") ? parseUnset(word) : parseAssignment(word);
        if (!setting)
            return fail(setting.error());
        settings.push_back(std::move(*setting));
    }
    return settings;
}

} // namespace

Result<Setting> parseAssignment(std::string_view text) {
    const auto equals = text.find('=');
    if (equals == std::string_view::npos || !isVariableName(text.substr(0, equals)))
        return fail(fmt::format("a variable is set with NAME=VALUE, not {}", quote(text)));
    return Setting{.name = std::string(text.substr(0, equals)), .value = std::string(text.substr(equals + 1))};
}

Result<Setting> parseUnset(std::string_view name) {
    if (!isVariableName(name))
        return fail(fmt::format("{} is not the name of a variable", quote(name)));
    return Setting{.name = std::string(name), .operation = Operation::Unset};
}

Result<PortDown> parsePortDown(std::string_view text) {
    const auto colon = text.find(':');
    if (colon == std::string_view::npos || colon == 0 || colon + 1 == text.size())
        return fail(fmt::format("a port is named as NODES:DEVICE, such as `gpu[01-04]:mlx5_0` or `all:mlx5_0`, not {}",
                                quote(text)));
    const std::string nic(text.substr(colon + 1));
    if (text.substr(0, colon) == "all")
        return PortDown{{}, nic};
    return expandHosts(text.substr(0, colon)).and_then([&](Names nodes) -> Result<PortDown> {
        if (nodes.empty())
            return fail(fmt::format("{} names no node", quote(text)));
        return PortDown{std::move(nodes), nic};
    });
}

Result<WhatIfChanges> parseWhatIfChanges(std::string_view variables, std::string_view ports,
                                         std::optional<Version> nccl, std::optional<Version> ucx) {
    auto settings = parseVariables(cleanPaste(variables));
    if (!settings)
        return fail(settings.error());
    WhatIfChanges wanted{std::move(*settings), nccl, {}, ucx};
    const std::string cleanPorts = cleanPaste(ports);
    for (const std::string_view word : splitWords(cleanPorts)) {
        auto port = parsePortDown(word);
        if (!port)
            return fail(port.error());
        wanted.portsDown.push_back(std::move(*port));
    }
    return wanted;
}

} // namespace weft
