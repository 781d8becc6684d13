#include "remote/SshFleet.h"

#include "base/Shell.h"

#include <fmt/format.h>

#include <csignal>

namespace weft::remote {
namespace {

std::string proxyCommandThrough(const Gateway* bastion, const SshConfig& to) {
    return bastion ? replaceAll(shellWords(bastion->forwardCommand(to)), "%", "%%") : "";
}

bool wasClosedEarly(const AttemptResult& result) {
    return result.outcome.output.empty() && result.outcome.cause() == closedEarlyReason;
}

} // namespace

void blockBrokenPipeSignal() {
    sigset_t brokenPipe;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);
}

SshFleet::SshFleet(SshOptions options, const RunOptions& runOptions)
    : m_options(std::move(options)), m_runOptions(runOptions), m_configs(m_options.configFile),
      m_secrets(runOptions.prompts), m_systemSsh(m_secrets, m_folder),
      m_libssh(m_secrets, m_options.client == SshClient::Auto, runOptions.onStatus) {}

KeyConsent SshFleet::askAbout(const std::vector<UnknownHostKey>& keys) const {
    KeyConsent consent;
    if (m_runOptions.prompts.trustHostKeys && !m_runOptions.stop.stop_requested())
        consent.trust = m_runOptions.prompts.trustHostKeys(keys);
    for (const UnknownHostKey& key : keys)
        consent.fingerprints.insert(key.fingerprint);
    return consent;
}

void SshFleet::runOnEach(const Names& hosts, const Request& request, const OnOutcome& onOutcome) {
    runOnEach(hosts, [&request](std::size_t) { return request; }, m_runOptions, onOutcome);
}

void SshFleet::runOnEach(const Names& hosts, const std::function<Request(std::size_t)>& requestFor,
                         const RunOptions& runOptions, const OnOutcome& onOutcome) {
    std::vector<std::optional<UnknownHostKey>> unknown(hosts.size());
    const auto tryHost = [&](std::size_t host) {
        const auto trusted = m_trusted.find(hosts[host]);
        return runOnHost(hosts[host], trusted == m_trusted.end() ? KeyConsent() : trusted->second, requestFor(host),
                         runOptions);
    };
    forEachInParallel(hosts.size(), runOptions.fanout, [&](std::size_t host) {
        AttemptResult result = tryHost(host);
        unknown[host] = result.unknownKey;
        if (!result.unknownKey)
            onOutcome(host, std::move(result.outcome));
    });

    std::vector<std::size_t> waiting;
    std::vector<UnknownHostKey> keys;
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        if (unknown[host]) {
            waiting.push_back(host);
            keys.push_back(*unknown[host]);
        }
    }
    const Trust trust = keys.empty() ? Trust::Refuse : askAbout(keys).trust;
    for (std::size_t i = 0; i < waiting.size(); ++i)
        m_trusted[hosts[waiting[i]]] = {trust, {keys[i].fingerprint}};
    forEachInParallel(waiting.size(), runOptions.fanout, [&](std::size_t i) {
        onOutcome(waiting[i], trust == Trust::Refuse ? Outcome::failed(std::string(unknownKeyReason))
                                                     : tryHost(waiting[i]).outcome);
    });
}

AttemptResult SshFleet::runOnHost(const std::string& host, const KeyConsent& consent, const Request& request,
                                  const RunOptions& runOptions) {
    Deadline deadline(runOptions.timeout, runOptions.stop);
    const SshTarget target = SshTarget::of(host, m_options);
    auto config = m_configs.resolve(target, deadline);
    if (!config && !deadline.isOver() && m_options.client != SshClient::Openssh && !isInstalled("ssh"))
        config = SshConfig::resolveWithoutSsh(host, m_options);
    if (!config)
        return AttemptResult::failed(config.error().message);
    const auto bastion = bastionOf(*config, deadline);
    if (!bastion)
        return AttemptResult::failed(bastion.error().message);

    // A server past its MaxStartups drops connections at random.
    const Attempt attempt{target, *config, consent, deadline, "nodes " + config->value("user")};
    for (std::chrono::milliseconds pause(100);; pause *= 3) {
        AttemptResult result = runWithClient(attempt, *bastion, request);
        if (!wasClosedEarly(result))
            return result;
        if (const auto why = *bastion ? (*bastion)->whyUnreachable(*config) : std::nullopt)
            return AttemptResult::failed(*why);
        if (pause > std::chrono::seconds(1) || deadline.isOver())
            return result;
        std::this_thread::sleep_for(pause);
    }
}

AttemptResult SshFleet::runWithClient(const Attempt& attempt, Gateway* bastion, const Request& request) {
    const SshConfig& config = attempt.config;
    const std::string ownProxy = bastion ? "" : config.value("proxycommand");
    const auto beyond = config.keywordBeyondLibssh();
    const bool onlyLibssh = m_options.client == SshClient::Libssh;
    if (onlyLibssh && beyond)
        return AttemptResult::failed(fmt::format("libssh cannot honour {}: use --ssh-client auto", *beyond));
    if (onlyLibssh ||
        (m_options.client == SshClient::Auto && !beyond && ownProxy.empty() && !config.hasRunningMaster())) {
        const Names proxy = bastion            ? bastion->forwardCommand(config)
                            : ownProxy.empty() ? Names()
                                               : Names{"sh", "-c", config.expand(ownProxy)};
        AttemptResult result = m_libssh.run(attempt, proxy, request);
        if (onlyLibssh || !result.needsSystemSsh || attempt.deadline.isOver())
            return result;
    }
    return m_systemSsh.run(attempt, proxyCommandThrough(bastion, config), request);
}

Result<Gateway*> SshFleet::bastionOf(const SshConfig& config, Deadline& deadline) {
    const auto target = config.bastion(m_options.configFile);
    if (!target || (config.hasRunningMaster() && m_options.client != SshClient::Libssh))
        return nullptr;
    const Deadline::Pause pause(deadline); // the bastion has a deadline of its own
    return gatewayTo(*target).map_error([&](const Error& error) {
        return error.message == cancelledReason
                   ? error
                   : Error{fmt::format("bastion {}: {}", quote(target->name), error.message)};
    });
}

Result<Gateway*> SshFleet::gatewayTo(const SshTarget& target) {
    const std::scoped_lock lock(m_gatewayLock);
    const auto [entry, isNew] = m_gateways.try_emplace(target.command({}), fail("it is its own bastion"));
    if (isNew)
        entry->second = openGateway(target);
    return entry->second.map([](const std::unique_ptr<Gateway>& gateway) { return gateway.get(); });
}

Result<std::unique_ptr<Gateway>> SshFleet::openGateway(const SshTarget& target) {
    Deadline deadline(m_runOptions.timeout, m_runOptions.stop);
    const auto config = SshConfig::resolve(target, deadline);
    if (!config)
        return fail(config.error());
    if (!config->value("controlpath").empty() && runProcess(target.command({"-O", "check"}), {}, deadline).succeeded())
        return std::make_unique<Gateway>(target);
    const auto bastion = bastionOf(*config, deadline);
    const auto socket = m_folder.newPath();
    if (!bastion || !socket)
        return fail(bastion ? socket.error() : bastion.error());

    KeyConsent consent;
    std::optional<Process> master;
    const Attempt attempt{target, *config, consent, deadline, "gateway " + config->login()};
    const std::string proxy = proxyCommandThrough(*bastion, *config);
    AttemptResult result = m_systemSsh.startMaster(attempt, proxy, *socket, master);
    if (result.unknownKey) {
        const Deadline::Pause pause(deadline);
        consent = askAbout({*result.unknownKey});
    }
    if (consent.trust != Trust::Refuse)
        result = m_systemSsh.startMaster(attempt, proxy, *socket, master);
    if (!master)
        return fail(result.outcome.cause());
    return std::make_unique<Gateway>(target, *socket, std::move(*master));
}

} // namespace weft::remote
