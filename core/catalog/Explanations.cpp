#include "catalog/Explanations.h"

#include "base/Embedded.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace weft {
namespace {

std::vector<VariableText> readVariableTexts() {
    std::vector<VariableText> texts;
    for (const auto& entry : YAML::Load(std::string(embedded("resources/catalog/explanations.yaml").value()))) {
        const auto field = [&](const char* key) { return entry.second[key].as<std::string>(""); };
        texts.push_back({entry.first.as<std::string>(), field("reader"), field("does"), field("when"), field("traps")});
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
