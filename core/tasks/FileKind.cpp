#include "tasks/FileKind.h"

#include "base/Decode.h"
#include "collect/Import.h"
#include "logs/LogReader.h"
#include "repository/Checkout.h"
#include "repository/Project.h"
#include "snapshot/Snapshot.h"

#include <filesystem>

namespace weft {
namespace {

// A script may quote a log in its comments, or run the very tools whose transcripts are imported.
bool isShellScript(std::string_view text) {
    return cleanPaste(text.substr(0, 16)).starts_with("#!") || hasText(text, "#SBATCH");
}

std::optional<FileKind> kindByMark(std::string_view text) {
    if (hasText(text, "\"weft-snapshot\""))
        return FileKind::Snapshot;
    // A script or a log may well name a file or a folder after a plan.
    const auto namesFormat = [](std::string_view line) {
        return hasText(line, "format") && hasText(line, "weft-plan");
    };
    const bool isPlan = hasText(text, "weft-plan") && std::ranges::any_of(splitLines(text), namesFormat);
    return isPlan ? std::optional(FileKind::Plan) : std::nullopt;
}

bool isJobOutput(std::string_view text) {
    if (isTestReport(text))
        return true;
    if (cleanPaste(text.substr(0, 16)).starts_with("#!"))
        return false;
    const auto log = logs::readLogText(text, "text");
    const auto isFromLibrary = [](const logs::Event& event) {
        return !trim(event.line.text).starts_with('#') && (event.isWarning || event.sign == logs::EventKind::Invented);
    };
    const auto isUncommented = [](const logs::Process& process) { return !trim(process.first.text).starts_with('#'); };
    const bool looksLikeJob = hasText(text, "#SBATCH") || hasText(text, "export ") || hasText(text, "apiVersion:");
    return log && (!log->testRuns.empty() || std::ranges::any_of(log->processes, isUncommented) ||
                   std::ranges::any_of(log->events, isFromLibrary) || (!log->events.empty() && !looksLikeJob));
}

FileKind kindOfNamedText(std::string_view text, const std::string& name) {
    if (const auto kind = kindByMark(text))
        return *kind;
    if (isJobOutput(text))
        return FileKind::Log;
    return !isShellScript(text) && importPastes({{.file = name, .text = std::string(text)}}) ? FileKind::NodeFacts
                                                                                             : FileKind::Job;
}

bool hasNameOfLog(std::string_view path) {
    path.remove_suffix(path.ends_with(".gz") ? 3 : 0);
    return path.ends_with(".log") || path.ends_with(".out") || path.ends_with(".err");
}

} // namespace

Result<FileKind> kindOfFile(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        return isCheckout(path) || std::filesystem::exists(path + "/" + projectFileName, ignored) ? FileKind::Job
                                                                                                  : FileKind::Log;
    std::string head;
    std::ignore = logs::streamLines(
        {path}, [](std::string_view, int, bool) { return false; }, [&head](std::string_view block) { head = block; });
    if (const auto kind = kindByMark(head))
        return *kind;
    const bool isLarge = std::filesystem::file_size(path, ignored) > 64 * mebibyte && !ignored;
    if (isLarge || isJobOutput(head))
        return FileKind::Log;
    return readText(path, largestSnapshot).map([&path](const std::string& text) {
        const FileKind kind = kindOfNamedText(text, path);
        return kind == FileKind::Job && hasNameOfLog(path) ? FileKind::Log : kind;
    });
}

FileKind kindOfText(std::string_view text) { return kindOfNamedText(text, "pasted"); }

} // namespace weft
