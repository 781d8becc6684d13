#include "base/Files.h"

#include "base/Decode.h"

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

std::string nameOfInput(const std::string& path) { return path == "-" ? "standard input" : path; }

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

Result<Unpacking> readBlocks(const std::string& path, const std::function<bool(std::string_view)>& take) {
    const auto cannotRead = [&] { return fail("cannot read: " + lastSystemError(), nameOfInput(path)); };
    const int descriptor = path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(descriptor < 0 ? nullptr : gzdopen(descriptor, "rb"),
                                                          gzclose);
    if (!file)
        return cannotRead();
    gzbuffer(file.get(), blockSize / 4);
    std::string block(blockSize, '\0');
    int code = Z_OK;
    while (code == Z_OK) {
        const int got = gzread(file.get(), block.data(), blockSize);
        gzerror(file.get(), &code); // the next read may clear it
        if (got <= 0 || !take({block.data(), static_cast<std::size_t>(got)}))
            break;
    }
    if (code == Z_ERRNO)
        return errno == EISDIR ? fail("is a folder, not a file", path) : cannotRead();
    return code == Z_OK ? Unpacking::Sound : code == Z_BUF_ERROR ? Unpacking::CutShort : Unpacking::Damaged;
}

Result<std::string> readFile(const std::string& path, std::size_t limit) {
    const std::string name = nameOfInput(path);
    std::error_code isNoFile;
    std::size_t size = path == "-" ? 0 : std::filesystem::file_size(path, isNoFile);
    size = isNoFile ? 0 : size;
    std::string text;
    Result<Unpacking> read = Unpacking::Sound;
    if (size <= limit) {
        text.reserve(size + blockSize);
        read = readBlocks(path, [&](std::string_view block) { return text.append(block).size() <= limit; });
    }
    if (!read)
        return fail(read.error());
    if (std::max(size, text.size()) > limit)
        return fail(fmt::format("is larger than the limit of {} MiB", limit / mebibyte), name);
    if (*read != Unpacking::Sound)
        return fail(*read == Unpacking::CutShort ? "the gzip data is cut short" : "the gzip data is damaged", name);
    return text;
}

Result<std::string> readText(const std::string& path, std::size_t limit) { return readFile(path, limit).map(decode); }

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
