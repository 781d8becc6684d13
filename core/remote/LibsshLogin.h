#pragma once

#include "remote/Attempt.h"

#include <libssh/libssh.h>

#include <memory>

namespace weft::remote {

using Key = std::unique_ptr<ssh_key_struct, void (*)(ssh_key)>;

// Private keys, each read and unlocked once for the whole run.
class KeyRing {
public:
    enum class State : std::uint8_t { Missing, Ready, Locked, Unreadable };

    explicit KeyRing(Secrets& secrets) : m_secrets(secrets) {}
    State state(const std::string& path);
    // A copy for one session, asking for the passphrase if need be. Null when it stays locked.
    Key open(const std::string& path, Deadline& deadline);

private:
    struct Entry {
        State state = State::Missing;
        Key key{nullptr, ssh_key_free};
    };

    Secrets& m_secrets;
    std::mutex m_lock;
    std::map<std::string, Entry> m_keys;
};

enum class LoginResult : std::uint8_t { LoggedIn, Denied, Broken, NeedsSystemSsh };

struct LoginMeans {
    Secrets& secrets;
    KeyRing& keys;
    bool hasAgent = false;
    bool canHandOver = false; // to the system's ssh
};

// Tries key files, the agent, locked keys, and then what the user types.
LoginResult logIn(ssh_session session, const Attempt& attempt, const LoginMeans& means);

} // namespace weft::remote
