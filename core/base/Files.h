#pragma once

#include "base/Error.h"

#include <cstddef>
#include <string_view>

namespace weft {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// Reads a file, or standard input for "-", unpacking gzip. More than `limit` unpacked bytes is an error.
Result<std::string> readFile(const std::string& path, std::size_t limit);

// Replaces the file whole or not at all, keeping its mode and any symlink to it.
// "-" is standard output, and a name ending in .gz is packed.
Result<void> writeFile(const std::string& path, std::string_view text, bool executable = false);

// Weft's folder of that name under $XDG_CONFIG_HOME or ~/.config. Empty when there is no home folder.
std::string configFolder(std::string_view name);

// The line, from 1, that holds byte `offset`.
int lineAt(std::string_view text, std::size_t offset);

} // namespace weft
