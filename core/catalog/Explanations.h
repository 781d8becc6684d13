#pragma once

#include <span>
#include <string>
#include <string_view>

namespace weft {

// A variable in words, from resources/catalog/explanations.yaml.
struct VariableText {
    std::string name;
    std::string reader; // who reads it, if the catalog does not list it
    std::string does;   // one sentence
    std::string when;
    std::string traps; // may be empty
};

// By name.
std::span<const VariableText> variableTexts();
const VariableText* findVariableText(std::string_view name);

} // namespace weft
