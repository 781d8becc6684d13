#pragma once

#include "model/Error.h"

#include <cstdint>

namespace weft {

enum class FileKind : std::uint8_t { Snapshot, Plan, NodeFacts, Job };

// What a file that comes without a word, as one dropped on the window does, is for.
Result<FileKind> kindOfFile(const std::string& path);

} // namespace weft
