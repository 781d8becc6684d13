#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A comment with a checksum, by which Weft knows a file that it wrote and that nobody has edited since.
namespace weft {

enum class Product : std::uint8_t { Export, Plan, Family, Instructions, Report, Picture, Sheet };

// `text` with the comment as its last line; in markup, before its last tag.
std::string sealed(std::string text, Product product);

// Nothing when `text` has no seal, or has changed since it got one.
std::optional<Product> intactSeal(std::string_view text);

} // namespace weft
