#pragma once

#include "remote/ConfigCache.h"
#include "remote/Gateway.h"
#include "remote/LibsshClient.h"

namespace weft::remote {

// What a whole run goes by.
struct RunOptions {
    int fanout = 1;
    std::chrono::seconds timeout{};
    std::stop_token stop;
    Prompts prompts; // called from any thread
    std::function<void(const std::string&)> onStatus;
};

// Called once for each host or command, with its place in the list, from any thread.
using OnOutcome = std::function<void(std::size_t, Outcome)>;

// What stands before the cause when logging in there fails.
std::string faultOfBastion(const std::string& name);

// libssh writes to the agent without guarding against SIGPIPE. Threads that this one starts inherit the guard.
void blockBrokenPipeSignal();

// Reaches many hosts over ssh. It picks each one's client, shares bastions, and asks about unknown keys together.
class SshFleet {
public:
    SshFleet(SshOptions options, const RunOptions& runOptions);

    // Runs `request.input` with sh on each host.
    void runOnEach(const Names& hosts, const Request& request, const OnOutcome& onOutcome);
    // The same with a request for each host, and with the fan-out, time limit and stop of `runOptions`.
    // A key that was trusted in an earlier call is not asked about again.
    void runOnEach(const Names& hosts, const std::function<Request(std::size_t)>& requestFor,
                   const RunOptions& runOptions, const OnOutcome& onOutcome);
    // Logs in once, however often it is asked.
    Result<Gateway*> gatewayTo(const SshTarget& target);

private:
    AttemptResult runOnHost(const std::string& host, const KeyConsent& consent, const Request& request,
                            const RunOptions& runOptions);
    AttemptResult runWithClient(const Attempt& attempt, Gateway* bastion, const Request& request);
    Result<Gateway*> bastionOf(const SshConfig& config, Deadline& deadline);
    Result<std::unique_ptr<Gateway>> openGateway(const SshTarget& target);
    KeyConsent askAbout(const std::vector<UnknownHostKey>& keys) const;

    SshOptions m_options;
    const RunOptions& m_runOptions;
    ConfigCache m_configs;
    PrivateFolder m_folder;
    std::mutex m_turnToAsk;
    Prompts m_prompts; // one question at a time
    Secrets m_secrets;
    SystemSsh m_systemSsh;
    LibsshClient m_libssh;
    std::map<std::string, KeyConsent> m_trusted; // by host
    std::recursive_mutex m_gatewayLock;          // a bastion may be behind another
    std::map<Names, Result<std::unique_ptr<Gateway>>> m_gateways;
};

} // namespace weft::remote
