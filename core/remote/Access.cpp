#include "remote/Access.h"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::remote {
namespace {

constexpr int mostFanout = 1024;
constexpr std::chrono::hours longestTimeout(12);

} // namespace

Result<void> checkAccess(const NodeAccess& access) {
    if (access.fanout < 1 || access.fanout > mostFanout)
        return fail(fmt::format("the fan-out must be from 1 to {}", mostFanout));
    if (access.timeout < std::chrono::seconds(1) || access.timeout > longestTimeout)
        return fail(fmt::format("the timeout must be from 1 second to {} hours", longestTimeout.count()));
    Names names = access.hosts;
    if (!access.login.empty())
        names.push_back(access.login);
    if (const auto odd = std::ranges::find_if_not(names, isHostName); odd != names.end())
        return fail(fmt::format("{} is not a host name", quote(*odd)));
    if (access.via == Via::Local && !names.empty())
        return fail("--via local probes this machine, and takes no hosts and no --login");
    if (access.via == Via::Ssh && access.hosts.empty() && access.slurm.partition.empty())
        return fail("name the hosts to probe, as in `gpu[01-04]`, or give --hostfile, --partition or --via");
    Names files = access.ssh.identityFiles;
    if (!access.ssh.configFile.empty() && access.ssh.configFile != "none")
        files.push_back(access.ssh.configFile);
    for (const std::string& file : files)
        if (::access(file.c_str(), R_OK) != 0)
            return fail("cannot read: " + systemCause(errno), file);
    return {};
}

std::string nameOfThisMachine() {
    char buffer[256] = {};
    gethostname(buffer, sizeof buffer - 1);
    return std::string(split(buffer, '.').front());
}

std::string faultOfLoginNode(const std::string& name) { return fmt::format("login node {}: ", quote(name)); }

Result<Gateway*> openLoginNode(SshFleet& fleet, const NodeAccess& access) {
    if (access.login.empty())
        return nullptr;
    return fleet.gatewayTo(SshTarget::of(access.login, access.ssh)).map_error([&access](const Error& error) {
        return Error{faultOfLoginNode(access.login) + error.message};
    });
}

Names sshFromLoginNode(const std::string& host) {
    Names options = plainSessionOptions();
    options.emplace_back("-oBatchMode=yes");
    Names command = SshTarget{.name = host}.command(options);
    command.emplace_back(remoteShell);
    return command;
}

} // namespace weft::remote

namespace weft {

std::span<const std::string_view> spellings(Via) {
    static constexpr std::string_view names[] = {"ssh", "slurm", "kubectl", "local"};
    return names;
}

std::span<const std::string_view> spellings(SshClient) {
    static constexpr std::string_view names[] = {"auto", "libssh", "openssh"};
    return names;
}

} // namespace weft
