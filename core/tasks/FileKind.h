#pragma once

#include "base/Error.h"

#include <cstdint>
#include <string_view>

namespace weft {

enum class FileKind : std::uint8_t { Snapshot, Plan, NodeFacts, Job, Log };

// What a file that comes without a word, as one dropped on the window does, is for.
// A log may be of any size. Test results count as logs, as does a folder that is no checkout and has no project file.
Result<FileKind> kindOfFile(const std::string& path);
FileKind kindOfText(std::string_view text);

} // namespace weft
