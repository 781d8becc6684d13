#include "base/Write.h"

#include "base/Files.h"
#include "base/Replacement.h"
#include "base/Text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <list>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largestComparedFile = 1024 * mebibyte;

struct Destination {
    fs::path file; // behind any symbolic links
    bool isStream = false;
    std::optional<int> descriptor; // of this process
};

// Links are followed one at a time, since the last of /dev/stdout's leads on to whatever the shell opened.
Destination destinationOf(const std::string& path) {
    constexpr int mostLinks = 40;
    if (path == "-")
        return {path, true, STDOUT_FILENO};
    std::error_code ignored;
    fs::path file = fs::absolute(path, ignored);
    for (int links = 0; links < mostLinks; ++links) {
        const fs::path folder = fs::canonical(file.parent_path(), ignored);
        if (!folder.empty() && folder == fs::canonical("/dev/fd", ignored))
            return {file, true, parseNumber(file.filename().string())};
        if (matchesPattern(folder.string(), "/proc/*/fd"))
            return {file, true};
        if (!fs::is_symlink(file, ignored))
            break;
        file = folder / fs::read_symlink(file, ignored);
    }
    const fs::file_type type = fs::symlink_status(file, ignored).type();
    return {file, type != fs::file_type::regular && type != fs::file_type::not_found};
}

Result<void> writeThrough(const std::string& path, const Destination& to, std::string_view text) {
    const int descriptor = to.descriptor ? *to.descriptor : ::open(to.file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    const bool written = descriptor >= 0 && std::fflush(stdout) == 0 && writeAll(descriptor, text);
    const std::string cause = lastSystemError();
    if (descriptor >= 0 && !to.descriptor)
        ::close(descriptor);
    return written ? Result<void>() : fail("cannot write: " + cause, path == "-" ? "standard output" : path);
}

struct Output {
    std::string path;
    std::string_view text;
    WhyKeep whyKeep; // not set for a record
    bool executable = false;
};

std::string reasonToKeep(const Output& output, const fs::path& file) {
    if (std::error_code ignored; !output.whyKeep || !fs::exists(file, ignored))
        return "";
    auto earlier = readFile(file, largestComparedFile);
    if (!earlier)
        return notWeftsOwn;
    return earlier->empty() || *earlier == output.text ? "" : output.whyKeep(std::move(*earlier));
}

// All that can fail is tried before the first file changes; should a later step fail all the same, it is undone.
Result<Written> replaceFiles(const std::vector<Output>& outputs) {
    std::list<Replacement> replacements;
    Names notes;
    for (const Output& output : outputs) {
        const fs::path file = destinationOf(output.path).file;
        Replacement& replacement = replacements.emplace_back(output.path, file);
        if (const auto ready = replacement.prepare(output.text, output.executable, outputs.size() > 1); !ready)
            return fail(ready.error());
        const std::string why = reasonToKeep(output, file);
        if (why.empty())
            continue;
        const auto copy = replacement.keepCopy();
        if (!copy)
            return fail(copy.error());
        notes.push_back(fmt::format("Kept the earlier {} as {}: {}.", quote(output.path), quote(*copy), why));
    }
    for (Replacement& replacement : replacements) {
        const auto done = replacement.commit();
        if (done)
            continue;
        Error error = done.error();
        for (Replacement& other : replacements)
            if (!other.undo())
                error.message += fmt::format("; {} was changed, and could not be put back", quote(other.path()));
        return fail(std::move(error));
    }
    return Written{join(notes, "\n")};
}

Result<Written> writeOutput(const Output& output) {
    if (const Destination to = destinationOf(output.path); to.isStream)
        return writeThrough(output.path, to, output.text).map([] { return Written(); });
    return replaceFiles({output});
}

} // namespace

Result<Written> writeFile(const std::string& path, std::string_view text, bool executable) {
    const auto unlessOwn = [text](const std::string& earlier) {
        const auto product = intactSeal(earlier);
        return !product ? notWeftsOwn : product != intactSeal(text) ? "it is a file of another kind" : "";
    };
    return writeOutput({path, text, unlessOwn, executable});
}

Result<Written> writeFile(const std::string& path, std::string_view text, const WhyKeep& whyKeep) {
    return writeOutput({path, text, whyKeep});
}

Result<void> writeRecord(const std::string& path, std::string_view text) {
    return writeOutput({path, text}).map([](const Written&) {});
}

Result<Written> editFiles(const std::vector<FileEdit>& edits) {
    std::vector<Output> outputs;
    for (const FileEdit& edit : edits) {
        if (isStream(edit.path))
            return fail("is not a plain file, so it cannot be changed", edit.path);
        const auto twin = std::ranges::find_if(outputs, [&edit](const Output& other) {
            std::error_code ignored;
            return fs::equivalent(edit.path, other.path, ignored);
        });
        if (twin != outputs.end() && twin->text != edit.after)
            return fail(fmt::format("is the same file as {}, and would be changed in two ways", quote(twin->path)),
                        edit.path);
        if (twin == outputs.end())
            outputs.push_back({edit.path, edit.after, [&edit](const std::string& earlier) {
                                   return earlier == edit.before ? edit.whyKeep : "it is not as Weft last read it";
                               }});
    }
    return replaceFiles(outputs);
}

bool isStream(const std::string& path) { return destinationOf(path).isStream; }

bool isStandardOutput(const std::string& path) { return destinationOf(path).descriptor == STDOUT_FILENO; }

} // namespace weft
