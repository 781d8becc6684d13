#include "cli/Command.h"

#include <cstdlib>
#include <unistd.h>

namespace weft::cli {

Exit exitFor(const Verdict& verdict, bool strict) {
    if (verdict.count(Severity::Error) > 0)
        return Exit::Failed;
    if (strict && (verdict.count(Severity::Warning) > 0 || !verdict.unchecked.empty()))
        return Exit::Failed;
    return verdict.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
}

bool wantsColour(std::FILE* stream) {
    const char* term = std::getenv("TERM");
    return isatty(fileno(stream)) != 0 && !std::getenv("NO_COLOR") && term && std::string_view(term) != "dumb";
}

} // namespace weft::cli
