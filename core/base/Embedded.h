#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace weft {

// A file of resources/ or profiles/, compiled in. Its path is as in the source tree.
struct EmbeddedFile {
    std::string_view path;
    std::string_view text;
};

std::span<const EmbeddedFile> embeddedFiles();

inline std::optional<std::string_view> embedded(std::string_view path) {
    for (const EmbeddedFile& file : embeddedFiles())
        if (file.path == path)
            return file.text;
    return std::nullopt;
}

inline std::vector<EmbeddedFile> embeddedUnder(std::string_view folder) {
    std::vector<EmbeddedFile> found;
    for (const EmbeddedFile& file : embeddedFiles())
        if (file.path.starts_with(folder))
            found.push_back(file);
    return found;
}

} // namespace weft
