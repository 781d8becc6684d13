#pragma once

#include "remote/SystemSsh.h"

#include <condition_variable>
#include <thread>

namespace weft::remote {

// One login to a bastion or a login node, which any number of connections then share. It is OpenSSH's
// ControlMaster, so every way of logging in works, and so does a master that the user already has.
class Gateway {
public:
    // Through the user's own master.
    explicit Gateway(SshTarget target) : m_target(std::move(target)) {}
    Gateway(SshTarget target, std::string socket, Process master);

    // The command that runs a script on this host, given on standard input.
    Names shellCommand() const;
    // The command whose standard input and output lead to a host behind this one.
    Names forwardCommand(const SshConfig& to) const;
    // Why this host could not connect to that one, if it has said.
    std::optional<std::string> whyUnreachable(const SshConfig& to);

private:
    Names clientCommand(Names options) const;
    void followLog(const std::stop_token& stop);
    void noteLogLine(std::string_view line);

    SshTarget m_target;
    std::string m_socket;
    std::optional<Process> m_master;

    std::mutex m_lock;
    std::condition_variable m_noted;
    std::string m_opening;                              // host:port of the channel that is being opened
    std::map<std::string, std::string> m_channels;      // number to host:port
    std::map<std::string, std::string> m_channelFaults; // host:port to cause
    std::jthread m_follower;
};

} // namespace weft::remote
