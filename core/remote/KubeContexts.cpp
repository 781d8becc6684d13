#include "remote/KubeContexts.h"

#include "base/Files.h"
#include "base/YamlFile.h"

#include <filesystem>

namespace weft::remote {
namespace {

Names kubeconfigFiles() {
    const char* list = std::getenv("KUBECONFIG");
    const char* home = std::getenv("HOME");
    if (!list || *list == '\0')
        return home ? Names{std::string(home) + "/.kube/config"} : Names();
    Names files;
    for (const std::string_view file : split(list, ':'))
        if (!contains(files, file))
            files.emplace_back(file);
    return files;
}

// The first file that says a thing wins.
void mergeKubeconfig(const YamlFile& yaml, KubeContexts& merged) {
    const auto has = [](const YAML::Node& map, const char* key) {
        return map.IsMap() && map[key] && !map[key].IsNull();
    };
    const auto textAt = [&](const YAML::Node& map, const char* key) {
        return has(map, key) ? yaml.text(map[key]) : "";
    };
    if (merged.current.empty())
        merged.current = textAt(yaml.root(), "current-context");
    if (!has(yaml.root(), "contexts"))
        return;
    for (const YAML::Node& entry : yaml.list(yaml.root()["contexts"])) {
        const std::string name = textAt(entry, "name");
        if (!name.empty() && std::ranges::count(merged.contexts, name, &KubeContext::name) == 0)
            merged.contexts.push_back({name, has(entry, "context") ? textAt(entry["context"], "namespace") : ""});
    }
}

} // namespace

KubeContexts readKubeContexts() {
    constexpr std::size_t largest = 16 * mebibyte;
    KubeContexts merged;
    for (const std::string& path : kubeconfigFiles()) {
        std::error_code ignored;
        if (!std::filesystem::is_regular_file(path, ignored))
            continue;
        const auto read = readText(path, largest).and_then([&](const std::string& text) {
            // The parser's own words may quote a credential.
            return reportingMistakes([&] {
                       if (!trim(text).empty())
                           mergeKubeconfig(YamlFile(text, path), merged);
                       return true;
                   })
                .map_error(
                    [&path](const Error& error) { return Error{"cannot be read as a kubeconfig", path, error.line}; });
        });
        if (!read)
            merged.troubles.push_back(printable(read.error().text()));
    }
    return merged;
}

} // namespace weft::remote
