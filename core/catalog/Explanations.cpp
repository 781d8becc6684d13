#include "catalog/Explanations.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"

#include <algorithm>

namespace weft {
namespace {

std::vector<VariableText> readVariableTexts() {
    constexpr const char* path = "resources/catalog/explanations.yaml";
    const YamlFile yaml(embedded(path).value(), path);
    std::vector<VariableText> texts;
    for (const auto& [name, entry] : yaml.entries(yaml.root())) {
        yaml.allowKeys(entry, {"reader", "does", "when", "traps"});
        VariableText& text = texts.emplace_back(
            VariableText{.name = name, .does = yaml.require(entry, "does"), .when = yaml.require(entry, "when")});
        yaml.read(entry, "reader", text.reader);
        yaml.read(entry, "traps", text.traps);
    }
    std::ranges::sort(texts, {}, &VariableText::name);
    return texts;
}

} // namespace

std::span<const VariableText> variableTexts() {
    static const std::vector<VariableText> texts = readVariableTexts();
    return texts;
}

const VariableText* findVariableText(std::string_view name) {
    const auto texts = variableTexts();
    const auto found = std::ranges::find(texts, name, &VariableText::name);
    return found == texts.end() ? nullptr : &*found;
}

} // namespace weft
