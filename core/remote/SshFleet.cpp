#include "remote/SshFleet.h"

#include "base/Shell.h"
#include "remote/HostQueue.h"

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

template <class Answer, class Question>
std::function<Answer(Question)> inTurn(std::mutex& turn, const std::function<Answer(Question)>& ask) {
    if (!ask)
        return {};
    return [&turn, &ask](Question question) {
        const std::scoped_lock lock(turn);
        return ask(question);
    };
}

} // namespace

std::string faultOfBastion(const std::string& name) { return fmt::format("bastion {}: ", quote(name)); }

void blockBrokenPipeSignal() {
    sigset_t brokenPipe;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);
}

SshFleet::SshFleet(SshOptions options, const RunOptions& runOptions)
    : m_options(std::move(options)), m_runOptions(runOptions), m_configs(m_options.configFile),
      m_prompts{inTurn(m_turnToAsk, runOptions.prompts.trustHostKeys), inTurn(m_turnToAsk, runOptions.prompts.ask)},
      m_secrets(m_prompts), m_systemSsh(m_secrets, m_folder),
      m_libssh(m_secrets, m_options.client == SshClient::Auto, runOptions.onStatus) {}

KeyConsent SshFleet::askAbout(const std::vector<UnknownHostKey>& keys) const {
    KeyConsent consent;
    if (m_prompts.trustHostKeys && !m_runOptions.stop.stop_requested())
        consent.trust = m_prompts.trustHostKeys(keys);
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
    std::vector<KeyConsent> consents;
    for (const std::string& host : hosts)
        consents.push_back(m_trusted.contains(host) ? m_trusted[host] : KeyConsent());
    HostQueue queue(hosts.size());
    const auto finish = [&](std::size_t host, Outcome outcome) {
        onOutcome(host, std::move(outcome));
        queue.finish();
    };
    const auto tryHosts = [&](std::size_t) {
        while (const auto host = queue.next()) {
            AttemptResult result = runOnHost(hosts[*host], consents[*host], requestFor(*host), runOptions);
            if (result.unknownKey && !std::exchange(unknown[*host], result.unknownKey))
                queue.standAside(*host);
            else
                finish(*host, std::move(result.outcome));
        }
    };
    const std::jthread trying([&] {
        forEachInParallel(std::min(hosts.size(), static_cast<std::size_t>(runOptions.fanout)), runOptions.fanout,
                          tryHosts);
    });
    for (auto waiting = queue.nextToAskAbout(); !waiting.empty(); waiting = queue.nextToAskAbout()) {
        std::vector<UnknownHostKey> keys;
        for (const std::size_t host : waiting)
            keys.push_back(*unknown[host]);
        const Trust trust = askAbout(keys).trust;
        for (const std::size_t host : waiting) {
            m_trusted[hosts[host]] = consents[host] = {trust, {unknown[host]->fingerprint}};
            if (trust == Trust::Refuse)
                finish(host, Outcome::failed(std::string(unknownKeyReason)));
            else
                queue.tryAgain(host);
        }
    }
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
        return AttemptResult::failed(fmt::format("libssh cannot honour {}: choose the client `auto`", *beyond));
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
        return error.message == cancelledReason ? error : Error{faultOfBastion(target->name) + error.message};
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
