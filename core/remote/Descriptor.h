#pragma once

#include "base/Error.h"

#include <mutex>
#include <optional>
#include <utility>

namespace weft::remote {

class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : m_number(number) {}
    Descriptor(Descriptor&& other) noexcept : m_number(other.release()) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor();

    int get() const { return m_number; }
    int release() { return std::exchange(m_number, -1); }
    void close() { const Descriptor closing(release()); }
    void makeNonBlocking() const;
    // At a number that nothing else is likely to be given while this one is open.
    Descriptor duplicateApart() const;
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number = -1;
};

struct DescriptorPair {
    Descriptor ours;
    Descriptor theirs;
};

// No child inherits what these make. POSIX marks a descriptor so only in a second step, hence the lock,
// which starting a child also takes.
std::mutex& inheritanceLock();
Result<DescriptorPair> openPipe(); // we read
Result<DescriptorPair> openSocketPair();
Result<Descriptor> openSocket(int family);

// What can be read now, or no value at the end.
std::optional<std::string> readAvailable(const Descriptor& from);

// errno as a phrase: "connection refused".
std::string systemCause(int code);

// Readable by this user alone, and short enough for a socket's path. Removed with all that it holds.
class PrivateFolder {
public:
    PrivateFolder() = default;
    PrivateFolder(const PrivateFolder&) = delete;
    PrivateFolder& operator=(const PrivateFolder&) = delete;
    ~PrivateFolder();

    // A path that no other call has returned. The first call makes the folder.
    Result<std::string> newPath();

private:
    std::mutex m_lock;
    std::string m_path;
    int m_count = 0;
};

} // namespace weft::remote
