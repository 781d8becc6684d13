#include "remote/Descriptor.h"

#include "base/Text.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace weft::remote {
namespace {

Descriptor notInherited(int number) {
    fcntl(number, F_SETFD, FD_CLOEXEC);
    return Descriptor(number);
}

template <class Open> Result<DescriptorPair> openPair(Open open) {
    const std::scoped_lock lock(inheritanceLock());
    int ends[2] = {};
    if (open(ends) != 0)
        return fail(systemCause(errno));
    return DescriptorPair{notInherited(ends[0]), notInherited(ends[1])};
}

} // namespace

Descriptor::~Descriptor() {
    if (m_number >= 0)
        ::close(m_number);
}

void Descriptor::makeNonBlocking() const { fcntl(m_number, F_SETFL, fcntl(m_number, F_GETFL) | O_NONBLOCK); }

// New descriptors take the lowest free number, so they seldom reach the upper half of the range.
Descriptor Descriptor::duplicateApart() const {
    const auto half = static_cast<int>(std::clamp(sysconf(_SC_OPEN_MAX), 0L, 1024L) / 2);
    const int copy = fcntl(m_number, F_DUPFD_CLOEXEC, half + m_number);
    return Descriptor(copy >= 0 ? copy : fcntl(m_number, F_DUPFD_CLOEXEC, 0));
}

std::mutex& inheritanceLock() {
    static std::mutex lock;
    return lock;
}

Result<DescriptorPair> openPipe() {
    return openPair([](int* ends) { return pipe(ends); });
}

Result<DescriptorPair> openSocketPair() {
    return openPair([](int* ends) { return socketpair(AF_UNIX, SOCK_STREAM, 0, ends); });
}

Result<Descriptor> openSocket(int family) {
    const std::scoped_lock lock(inheritanceLock());
    const int number = socket(family, SOCK_STREAM, 0);
    if (number < 0)
        return fail(systemCause(errno));
    return notInherited(number);
}

std::optional<std::string> readAvailable(const Descriptor& from) {
    char buffer[1U << 16U];
    const auto count = read(from.get(), buffer, sizeof buffer);
    if (count > 0)
        return std::string(buffer, static_cast<std::size_t>(count));
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? std::optional(std::string()) : std::nullopt;
}

std::string systemCause(int code) { return lower(std::generic_category().message(code)); }

PrivateFolder::~PrivateFolder() {
    std::error_code ignored;
    if (!m_path.empty())
        std::filesystem::remove_all(m_path, ignored);
}

Result<std::string> PrivateFolder::newPath() {
    constexpr std::size_t longestParent = 60;
    const std::scoped_lock lock(m_lock);
    if (m_path.empty()) {
        const char* chosen = std::getenv("TMPDIR");
        const std::string parent = chosen ? chosen : "";
        const bool suits = parent.starts_with('/') && parent.size() <= longestParent &&
                           parent.find_first_of(" \t%$'\"\\") == std::string::npos; // ssh would expand these
        std::string path = (suits ? parent : "/tmp") + "/weft-XXXXXX";
        if (!mkdtemp(path.data()))
            return fail("cannot make a temporary folder: " + systemCause(errno));
        m_path = std::move(path);
    }
    return m_path + "/" + std::to_string(++m_count);
}

} // namespace weft::remote
