#include "import/IpCommand.h"

namespace weft::paste {

std::optional<IpCommand> ipCommandFor(const Scan& scan, std::string_view object) {
    for (const Pipeline& pipeline : scan.block.command->pipelines) {
        Names words = pipeline.operands();
        // "r" is short for route, not for rule.
        if (pipeline.program != "ip" || words.empty() || !object.starts_with(words.front()) ||
            (object == "rule" && words.front() == "r"))
            continue;
        words.erase(words.begin());
        if (!words.empty() && contains(splitWords("s sh sho show l ls list lst"), words.front()))
            words.erase(words.begin());
        return IpCommand{&pipeline, words};
    }
    return std::nullopt;
}

} // namespace weft::paste
