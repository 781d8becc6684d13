#include "base/Files.h"

#include "base/Decode.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>

namespace weft {
namespace {

std::string nameOfInput(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string ownFolder(const char* variable, std::string_view belowHome, std::string_view name) {
    const char* given = std::getenv(variable);
    const char* home = std::getenv("HOME");
    if (given && *given != '\0')
        return fmt::format("{}/weft/{}", given, name);
    return home ? fmt::format("{}/{}/weft/{}", home, belowHome, name) : "";
}

} // namespace

Result<Unpacking> readBlocks(const std::string& path, const std::function<bool(std::string_view)>& take) {
    const auto cannotRead = [&] {
        return fail("cannot read: " + std::generic_category().message(errno), nameOfInput(path));
    };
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
        constexpr std::size_t parsersPadding = 64; // so that the JSON parser need not copy it
        text.reserve(size + parsersPadding);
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

std::string configFolder(std::string_view name) { return ownFolder("XDG_CONFIG_HOME", ".config", name); }

std::string dataFolder(std::string_view name) { return ownFolder("XDG_DATA_HOME", ".local/share", name); }

int lineAt(std::string_view text, std::size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

} // namespace weft
