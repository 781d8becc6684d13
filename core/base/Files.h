#pragma once

#include "base/Error.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace weft {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

constexpr unsigned blockSize = mebibyte / 16; // small enough to stay in the CPU's cache

enum class Unpacking : std::uint8_t { Sound, CutShort, Damaged };

// Passes on a file, or standard input for "-", unpacking gzip, for as long as `take` returns true.
// Every block but the last is of `blockSize`.
Result<Unpacking> readBlocks(const std::string& path, const std::function<bool(std::string_view)>& take);
// The same whole, as bytes. More than `limit` unpacked bytes is an error.
Result<std::string> readFile(const std::string& path, std::size_t limit);
// The same as UTF-8, however it was saved.
Result<std::string> readText(const std::string& path, std::size_t limit);

// Weft's folder of that name under $XDG_CONFIG_HOME or ~/.config. Empty when there is no home folder.
std::string configFolder(std::string_view name);

// The same under $XDG_DATA_HOME or ~/.local/share.
std::string dataFolder(std::string_view name);

// The line, from 1, that holds byte `offset`.
int lineAt(std::string_view text, std::size_t offset);

} // namespace weft
