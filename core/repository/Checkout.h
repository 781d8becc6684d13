#pragma once

#include "base/Text.h"

#include <filesystem>
#include <set>

// Where a path lies, and what git knows of it. git itself is never run, since a repository's settings can name
// programs.
namespace weft {

// Absolute, and behind the links among its folders. A file that is itself a link keeps its name.
std::filesystem::path wholePath(const std::string& path);
// `place` from `folder`, if it lies there; empty for the folder itself.
std::optional<std::string> pathWithin(const std::filesystem::path& folder, const std::filesystem::path& place);

bool isFolder(const std::string& path);
bool isCheckout(const std::filesystem::path& folder);
// The top of the checkout that holds `place`.
std::optional<std::filesystem::path> checkoutAround(std::filesystem::path place);

struct Checkout {
    std::set<std::string> tracked; // files and their folders, which no .gitignore hides
    Names excludeFiles;            // the user's, then the repository's own, which is stronger
    bool ignoresCase = false;
    std::string trouble; // why `tracked` is not known
};

Checkout readCheckout(const std::filesystem::path& top);

} // namespace weft
