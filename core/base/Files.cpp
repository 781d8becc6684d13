#include "base/Files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <random>

namespace weft {
namespace {

std::string lastSystemError() { return std::generic_category().message(errno); }

bool writeAll(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const auto written = ::write(descriptor, text.data(), text.size());
        if (written < 0 && errno != EINTR)
            return false;
        text.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return true;
}

bool writePacked(int descriptor, std::string_view text) {
    gzFile file = gzdopen(dup(descriptor), "wb");
    if (!file)
        return false;
    const bool whole = gzfwrite(text.data(), 1, text.size(), file) == text.size();
    return gzclose(file) == Z_OK && whole;
}

// A device or a pipe cannot be replaced by renaming.
Result<void> writeInPlace(const std::string& path, std::string_view text) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const bool written = descriptor >= 0 && writeAll(descriptor, text);
    const std::string cause = lastSystemError();
    if (descriptor >= 0)
        ::close(descriptor);
    return written ? Result<void>() : fail("cannot write: " + cause, path);
}

} // namespace

Result<std::string> readFile(const std::string& path, std::size_t limit) {
    const std::string name = path == "-" ? "standard input" : path;
    const int descriptor = path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail("cannot read: " + lastSystemError(), name);
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(descriptor, "rb"), gzclose);
    struct stat status = {};
    if (!file || fstat(descriptor, &status) != 0)
        return fail("cannot read: " + lastSystemError(), name);
    if (S_ISDIR(status.st_mode))
        return fail("is a folder, not a file", name);

    const auto tooLarge = [&] {
        return fail(fmt::format("is larger than the limit of {} MiB", limit / mebibyte), name);
    };
    const auto storedSize = static_cast<std::size_t>(status.st_size);
    if (storedSize > limit)
        return tooLarge();
    constexpr unsigned chunk = 1U << 18U;
    std::string text;
    text.reserve(storedSize + 2 * chunk);
    int code = Z_OK;
    for (int got = 1; got > 0 && code == Z_OK;) {
        const std::size_t had = text.size();
        text.resize(had + chunk);
        got = gzread(file.get(), text.data() + had, chunk);
        gzerror(file.get(), &code); // the next read may clear it
        text.resize(had + static_cast<std::size_t>(std::max(got, 0)));
        if (text.size() > limit)
            return tooLarge();
    }
    if (code == Z_ERRNO)
        return fail("cannot read: " + lastSystemError(), name);
    if (code != Z_OK)
        return fail(code == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged", name);
    return text;
}

Result<void> writeFile(const std::string& path, std::string_view text, bool executable) {
    if (path == "-") {
        if (std::fflush(stdout) != 0 || !writeAll(STDOUT_FILENO, text))
            return fail("cannot write: " + lastSystemError(), "standard output");
        return {};
    }
    struct stat old = {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return writeInPlace(path, text);
    if (exists && ::access(path.c_str(), W_OK) != 0)
        return fail("cannot write: " + lastSystemError(), path);

    std::error_code ignored;
    const std::filesystem::path resolved = exists ? std::filesystem::canonical(path, ignored) : "";
    const std::filesystem::path target = resolved.empty() ? std::filesystem::path(path) : resolved;
    const auto temporary = target.parent_path() / fmt::format(".weft-{:08x}", std::random_device()());
    const int descriptor = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
    if (descriptor < 0)
        return fail("cannot write: " + lastSystemError(), path);

    bool written = (!exists || fchmod(descriptor, old.st_mode & 07777U) == 0) &&
                   (path.ends_with(".gz") ? writePacked(descriptor, text) : writeAll(descriptor, text)) &&
                   fsync(descriptor) == 0;
    written = ::close(descriptor) == 0 && written && std::rename(temporary.c_str(), target.c_str()) == 0;
    if (written)
        return {};
    const std::string cause = lastSystemError();
    ::unlink(temporary.c_str());
    return fail("cannot write: " + cause, path);
}

std::string configFolder(std::string_view name) {
    const char* config = std::getenv("XDG_CONFIG_HOME");
    const char* home = std::getenv("HOME");
    if (config && *config != '\0')
        return fmt::format("{}/weft/{}", config, name);
    return home ? fmt::format("{}/.config/weft/{}", home, name) : "";
}

int lineAt(std::string_view text, std::size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

} // namespace weft
