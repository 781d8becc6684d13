#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace weft::jobfile {

using Number = std::optional<std::int64_t>;

struct NumberStore {
    std::function<Number(const std::string& name)> get;
    std::function<void(const std::string& name, Number value)> set;
};

// The value of a shell's $((expression)), if it can be known.
Number evaluateArithmetic(std::string_view expression, const NumberStore& store);

} // namespace weft::jobfile
