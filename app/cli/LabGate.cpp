#include "cli/LabGate.h"

#include "base/Shell.h"
#include "tasks/LearnFolder.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::cli {

Result<void> passLabGate(Command& command, const Names& words) {
    for (const std::string& word : words) {
        const auto folder = learn::folderHoldingBack(word.starts_with("--") ? word.substr(word.find('=') + 1) : word);
        if (!folder || command.keepToFacts())
            continue;
        std::error_code ignored;
        const std::string way = std::filesystem::proximate(*folder, ignored);
        const std::string place = way == "." ? "" : " " + shellWord(way.size() == 1 ? "./" + way : way);
        return fail(fmt::format("in a lab, `weft {0}` waits until you have named the cause\n"
                                "`weft learn cause{1}` lists the choices. `weft learn reveal{1}` lets it run now, and "
                                "counts as a hint.",
                                command.name(), place));
    }
    return {};
}

} // namespace weft::cli
