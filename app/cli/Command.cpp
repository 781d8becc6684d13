#include "cli/Command.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <set>
#include <unistd.h>

namespace weft::cli {

Result<void> checkFiles(const Names& inputs, const Names& outputs) {
    if (std::ranges::count(inputs, "-") > 1)
        return fail("standard input can be read only once");
    if (std::ranges::count_if(outputs, isStandardOutput) > 1)
        return fail("two outputs cannot both go to standard output");
    std::set<std::filesystem::path> written;
    for (const std::string& output : outputs) {
        if (output.empty() || isStream(output))
            continue;
        std::error_code ignored;
        for (const std::string& input : inputs)
            if (std::filesystem::equivalent(input, output, ignored))
                return fail("is an input too, and would be overwritten; write to another file", output);
        const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(output, ignored), ignored);
        if (!path.empty() && !written.insert(path).second)
            return fail("is named for two outputs, which need a file each", output);
    }
    return {};
}

void tell(const std::string& note) {
    if (!note.empty())
        fmt::print(stderr, "{}\n", note);
}

Result<void> told(const Result<Written>& written) {
    return written.map([](const Written& done) { tell(done.note); });
}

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
