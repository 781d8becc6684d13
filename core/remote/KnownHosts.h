#pragma once

#include "remote/SshConfig.h"

#include <set>

namespace weft::remote {

struct HostKey {
    std::string type;
    std::string base64;
};

// Judges host keys as OpenSSH does. libssh's own check ignores @revoked, HostKeyAlias and all files but one.
class KnownHosts {
public:
    enum class Standing : std::uint8_t { Known, Unknown, Changed, Revoked, NeedsCertificate };
    struct Judgement {
        Standing standing = Standing::Unknown;
        std::set<std::string> recordedTypes; // of the host's other keys
    };

    Judgement judge(const SshConfig& config, const HostKey& key);
    // Appends to the user's first file.
    Result<void> remember(const SshConfig& config, const HostKey& key);

private:
    struct Entry {
        std::string marker;
        std::string hosts;
        HostKey key;
    };

    const std::vector<Entry>& entriesOf(const std::string& path);

    std::mutex m_lock;
    std::map<std::string, std::vector<Entry>> m_files; // each is read once, and then never changed
};

} // namespace weft::remote
