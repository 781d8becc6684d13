#include "run/Queue.h"

#include "base/Spool.h"
#include "catalog/Secrets.h"

namespace weft::run {

std::string wordsOf(const remote::Outcome& outcome) {
    Names lines;
    for (const std::string_view line : splitLines(outcome.errors))
        if (!trim(line).empty())
            lines.push_back(printable(trim(line)));
    return join(lines, "\n");
}

Result<void> keepOutput(const JobRun& run, const Stream& stream, std::string_view lines) {
    return lines.empty() ? Result<void>() : appendToSpool(run.pathOf(stream), withoutSecrets(lines));
}

} // namespace weft::run
