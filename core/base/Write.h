#pragma once

#include "base/Error.h"
#include "base/Seal.h"

#include <functional>
#include <vector>

// The one way in which Weft writes a file. A file is replaced whole or not at all, and keeps its owner, group, mode
// and links. What would be lost with it is first kept beside it, as NAME.~1~, NAME.~2~ and so on.
// "-", a descriptor's path, a pipe and a device are written through. A file whose name ends in .gz is packed.
namespace weft {

struct Written {
    std::string note; // a printable sentence on each copy that was kept, which the user must be told; else empty
};

// Why the text that is there must be kept, as in "it has `gpu03`"; empty if nothing would be lost.
using WhyKeep = std::function<std::string(std::string earlier)>;

constexpr const char* notWeftsOwn = "Weft did not write it, or it has been edited";

// Keeps a copy, unless what is there has an intact seal of the same product as `text`.
Result<Written> writeFile(const std::string& path, std::string_view text, bool executable = false);
Result<Written> writeFile(const std::string& path, std::string_view text, const WhyKeep& whyKeep);

// For a record that Weft alone keeps up to date, in a folder of its own. No copy is kept.
Result<void> writeRecord(const std::string& path, std::string_view text);

struct FileEdit {
    std::string path;
    std::string before; // as it was read; a file that has changed since is kept as a copy
    std::string after;
    std::string whyKeep; // if a copy is to be kept in any case
};
// Changes all of these files, or none.
Result<Written> editFiles(const std::vector<FileEdit>& edits);

// What is written there replaces nothing, and cannot be read back.
bool isStream(const std::string& path);
bool isStandardOutput(const std::string& path);

} // namespace weft
