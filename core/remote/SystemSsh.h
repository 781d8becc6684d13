#pragma once

#include "remote/Attempt.h"
#include "remote/Process.h"

namespace weft::remote {

// Runs OpenSSH's ssh, whose prompts come to us through SSH_ASKPASS.
class SystemSsh {
public:
    SystemSsh(Secrets& secrets, PrivateFolder& folder) : m_secrets(secrets), m_folder(folder) {}

    // `proxy` is the ProxyCommand that leads through a shared bastion, if there is one.
    AttemptResult run(const Attempt& attempt, const std::string& proxy, const Request& request);
    // Logs in and stays, serving other ssh commands at `socket` for as long as `master` lives.
    AttemptResult startMaster(const Attempt& attempt, const std::string& proxy, const std::string& socket,
                              std::optional<Process>& master);

private:
    Result<Names> loginOptions(const Attempt& attempt, const std::string& proxy);
    AttemptResult converse(const Attempt& attempt, const Names& command, const Request& request,
                           std::optional<Process>& process);
    Result<std::string> askpassProgram();

    Secrets& m_secrets;
    PrivateFolder& m_folder;
    std::once_flag m_askpassWritten;
    Result<std::string> m_askpass;
};

// Sets aside what the user's configuration adds for interactive sessions.
Names plainSessionOptions();

} // namespace weft::remote
