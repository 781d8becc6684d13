#include "tasks/FileKind.h"

#include "snapshot/Snapshot.h"
#include "tasks/Import.h"

namespace weft {

Result<FileKind> kindOfFile(const std::string& path) {
    return readFile(path, largestSnapshot).map([&path](const std::string& text) {
        if (hasText(text, "\"weft-snapshot\""))
            return FileKind::Snapshot;
        if (hasText(text, "weft-plan"))
            return FileKind::Plan;
        // A script may run the very tools whose transcripts are imported.
        const bool isScript =
            cleanPaste(std::string_view(text).substr(0, 16)).starts_with("#!") || hasText(text, "#SBATCH");
        return !isScript && importPastes({{.file = path, .text = text}}) ? FileKind::NodeFacts : FileKind::Job;
    });
}

} // namespace weft
