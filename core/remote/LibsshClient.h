#pragma once

#include "remote/Attempt.h"

#include <memory>

namespace weft::remote {

class KeyRing;

// Runs a script on a host with libssh: one session, on the caller's thread. Many threads may call it.
class LibsshClient {
public:
    LibsshClient(Secrets& secrets, bool canHandOver, std::function<void(const std::string&)> onStatus);
    ~LibsshClient();

    // `proxy` is the command that leads to the host; without one the connection is direct.
    AttemptResult run(const Attempt& attempt, const Names& proxy, const Request& request);

private:
    class Session;

    // No value means that the login may go on.
    std::optional<AttemptResult> checkHostKey(const Attempt& attempt, const Session& session, Names& typesToTry);

    Secrets& m_secrets;
    bool m_canHandOver;
    std::function<void(const std::string&)> m_onStatus;
    std::unique_ptr<KeyRing> m_keys;
    KnownHosts m_knownHosts;
};

} // namespace weft::remote
