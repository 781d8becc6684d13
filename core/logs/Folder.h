#pragma once

#include "logs/RunLog.h"

namespace weft::logs {

constexpr std::string_view notText = "not text; of packed files, Weft reads only gzip";

// Everything in and below a folder is in one of the two, both sorted by name.
struct FolderFiles {
    Names toRead;
    std::vector<SkippedFile> skipped;
};

Result<FolderFiles> filesIn(const std::string& folder);

} // namespace weft::logs
