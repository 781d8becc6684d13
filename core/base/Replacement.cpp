#include "base/Replacement.h"

#include "base/Text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <fstream>
#include <limits>
#include <map>
#include <random>
#include <utility>

namespace weft {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> gzipped(std::string_view text) {
    constexpr int windowWithGzipHeader = 15 + 16;
    constexpr int usualMemoryLevel = 8;
    z_stream stream{};
    if (text.size() > std::numeric_limits<int>::max() ||
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, windowWithGzipHeader, usualMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return std::nullopt;
    std::string packed(deflateBound(&stream, text.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    stream.avail_in = static_cast<uInt>(text.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    const bool whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return whole ? std::optional(std::move(packed)) : std::nullopt;
}

// Not unpacked.
std::optional<std::string> storedBytes(const fs::path& file) {
    std::error_code error;
    const auto size = fs::file_size(file, error);
    std::string bytes(error ? 0 : size, '\0');
    if (error || !std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
        return std::nullopt;
    return bytes;
}

// Access lists and security labels are among them.
std::map<std::string, std::string> extendedAttributes([[maybe_unused]] const fs::path& file) {
    std::map<std::string, std::string> attributes;
#ifdef __linux__
    const auto fetch = [](const auto& get) {
        std::string bytes(static_cast<std::size_t>(std::max<ssize_t>(get(nullptr, 0), 0)), '\0');
        return bytes.empty() || get(bytes.data(), bytes.size()) < 0 ? std::string() : bytes;
    };
    const std::string names = fetch([&](char* into, std::size_t size) { return listxattr(file.c_str(), into, size); });
    for (const std::string_view piece : split(names, '\0'))
        if (const std::string name(piece); !name.empty())
            attributes[name] =
                fetch([&](char* into, std::size_t size) { return getxattr(file.c_str(), name.c_str(), into, size); });
#endif
    return attributes;
}

// Returns whether `file` now has the owner, group and mode of `model`. If not, it is closed to its group.
bool makeAlike(const fs::path& file, const struct stat& model) {
    const bool sameOwner = ::chown(file.c_str(), model.st_uid, model.st_gid) == 0;
    const bool sameGroup = sameOwner || ::chown(file.c_str(), static_cast<uid_t>(-1), model.st_gid) == 0;
    return ::chmod(file.c_str(), model.st_mode & (sameOwner ? 07777U : sameGroup ? 0777U : 0707U)) == 0 && sameOwner;
}

} // namespace

std::string lastSystemError() { return std::generic_category().message(errno); }

bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return true;
}

Replacement::Replacement(std::string path, fs::path file) : m_path(std::move(path)), m_file(std::move(file)) {}

Replacement::~Replacement() {
    if (!m_staged.empty())
        ::unlink(m_staged.c_str());
    if (!m_newCopy.empty() && !m_changed)
        ::unlink(m_newCopy.c_str());
}

tl::unexpected<Error> Replacement::cannotWrite() const { return fail("cannot write: " + lastSystemError(), m_path); }

bool Replacement::stage(bool executable) {
    const fs::path staged = m_file.parent_path() / fmt::format(".weft-{:08x}", std::random_device()());
    const mode_t mode = m_exists ? 0600 : executable ? 0777 : 0666;
    const int descriptor = ::open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    m_staged = staged;
    const bool written = writeAll(descriptor, m_bytes) && fsync(descriptor) == 0;
    return ::close(descriptor) == 0 && written;
}

Result<void> Replacement::prepare(std::string_view text, bool executable, bool mayBeUndone) {
    m_bytes = text;
    if (m_path.ends_with(".gz")) {
        auto packed = gzipped(text);
        if (!packed)
            return fail("cannot write: it is too large to pack", m_path);
        m_bytes = m_packed = std::move(*packed);
    }
    struct stat old = {};
    m_exists = ::stat(m_file.c_str(), &old) == 0;
    if (m_exists && ::access(m_file.c_str(), W_OK) != 0)
        return cannotWrite();
    // Staged even when it will be overwritten, which shows that there is room.
    const bool isFolderClosed = m_exists && ::access(m_file.parent_path().c_str(), W_OK) != 0;
    if (!isFolderClosed && !stage(executable))
        return cannotWrite();
    m_inPlace = m_exists && (isFolderClosed || old.st_nlink > 1 || !makeAlike(m_staged, old) ||
                             extendedAttributes(m_staged) != extendedAttributes(m_file));
    if (m_exists && (m_inPlace || mayBeUndone))
        m_earlier = storedBytes(m_file);
    return {};
}

Result<std::string> Replacement::keepCopy() {
    std::error_code error;
    const std::string stem = fs::is_symlink(m_path, error) ? m_file.string() : m_path;
    for (int number = 1;; ++number) {
        std::string copy = fmt::format("{}.~{}~", stem, number);
        const int claim = ::open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (claim < 0 && errno == EEXIST) {
            const bool mayBeSame = fs::is_regular_file(fs::symlink_status(copy, error)) &&
                                   !fs::equivalent(copy, m_file, error) &&
                                   fs::file_size(copy, error) == fs::file_size(m_file, error);
            if (const auto bytes = mayBeSame ? storedBytes(copy) : std::nullopt; bytes && bytes == storedBytes(m_file))
                return copy;
            continue;
        }
        struct stat old = {};
        if (claim >= 0)
            m_newCopy = copy;
        const auto bytes = claim >= 0 && ::stat(m_file.c_str(), &old) == 0 ? storedBytes(m_file) : std::nullopt;
        const bool written = bytes && writeAll(claim, *bytes) && fsync(claim) == 0;
        if (claim < 0 || ::close(claim) != 0 || !written)
            return fail(
                fmt::format("was left as it is, since no copy can be kept as {}: {}", quote(copy), lastSystemError()),
                m_path);
        makeAlike(copy, old);
        fs::last_write_time(copy, fs::last_write_time(m_file, error), error);
        return copy;
    }
}

// Cut to size last, so that the file keeps the room that undo() needs.
bool Replacement::overwrite(std::string_view bytes) {
    const int descriptor = ::open(m_file.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    m_changed = true;
    const bool written =
        writeAll(descriptor, bytes) && ftruncate(descriptor, std::ssize(bytes)) == 0 && fsync(descriptor) == 0;
    return ::close(descriptor) == 0 && written;
}

Result<void> Replacement::commit() {
    if (!m_inPlace && std::rename(m_staged.c_str(), m_file.c_str()) == 0) {
        m_staged.clear();
        m_changed = true;
        return {};
    }
    if (!m_inPlace && errno != EBUSY) // as for a file that is mounted into a container
        return cannotWrite();
    if (!m_earlier)
        m_earlier = storedBytes(m_file);
    if (!m_staged.empty())
        ::unlink(std::exchange(m_staged, {}).c_str());
    return overwrite(m_bytes) ? Result<void>() : cannotWrite();
}

bool Replacement::undo() {
    if (m_changed && !m_exists)
        m_changed = ::unlink(m_file.c_str()) != 0;
    else if (m_changed && m_earlier)
        m_changed = !overwrite(*m_earlier) && storedBytes(m_file) != m_earlier;
    return !m_changed;
}

} // namespace weft
