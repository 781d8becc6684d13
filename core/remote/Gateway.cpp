#include "remote/Gateway.h"

#include <fmt/format.h>
#include <poll.h>

namespace weft::remote {

Gateway::Gateway(SshTarget target, std::string socket, Process master)
    : m_target(std::move(target)), m_socket(std::move(socket)), m_master(std::move(master)),
      m_follower([this](const std::stop_token& stop) { followLog(stop); }) {}

Names Gateway::clientCommand(Names options) const {
    options.insert(options.end(), {"-oControlMaster=no", "-oBatchMode=yes", "-oPermitLocalCommand=no"});
    if (m_master) // should it die, this keeps each client from logging in for itself
        options.insert(options.end(), {"-oControlPath=" + m_socket, "-oProxyCommand=false"});
    return m_target.command(options, !m_master);
}

Names Gateway::shellCommand() const {
    Names command = clientCommand(plainSessionOptions());
    command.emplace_back(remoteShell);
    return command;
}

Names Gateway::forwardCommand(const SshConfig& to) const {
    return clientCommand({"-W", fmt::format("[{}]:{}", to.value("hostname"), to.value("port"))});
}

std::optional<std::string> Gateway::whyUnreachable(const SshConfig& to) {
    const std::string endpoint = to.value("hostname") + ":" + to.value("port");
    std::unique_lock lock(m_lock);
    if (!m_noted.wait_for(lock, std::chrono::milliseconds(500), [&] { return m_channelFaults.contains(endpoint); }))
        return std::nullopt;
    return fmt::format("{}, from the bastion {}", m_channelFaults[endpoint], quote(m_target.name));
}

void Gateway::followLog(const std::stop_token& stop) {
    const Request request{.mostOutput = SIZE_MAX, .onErrorLine = [this](std::string_view line) { noteLogLine(line); }};
    Collector collector(request);
    while (!stop.stop_requested()) {
        pollfd polled{m_master->errors().get(), POLLIN, 0};
        if (poll(&polled, 1, waitSliceMs) <= 0)
            continue;
        const auto chunk = readAvailable(m_master->errors());
        if (!chunk)
            return;
        collector.takeErrors(*chunk);
    }
}

// debug1: channel_connect_stdio_fwd: gpu01:22
// debug1: channel 2: new stdio-forward [stdio-forward]
// channel 2: open failed: connect failed: Connection refused
void Gateway::noteLogLine(std::string_view line) {
    const auto words = splitWords(line);
    if (words.size() < 3)
        return;
    const std::scoped_lock lock(m_lock);
    if (words[1].starts_with("channel_connect_stdio_fwd")) {
        m_opening = words[2];
    } else if (words[1] == "channel" && hasText(line, ": new ") && hasText(line, "stdio-forward")) {
        m_channels[std::string(words[2])] = m_opening;
    } else if (words[0] == "channel" && hasText(line, "open failed")) {
        m_channelFaults[m_channels[std::string(words[1])]] =
            hasText(line, "prohibited") ? "forwarding is not allowed (try it as a login node)"
                                        : lower(printable(trim(line.substr(line.rfind(':') + 1))));
        m_noted.notify_all();
    }
}

} // namespace weft::remote
