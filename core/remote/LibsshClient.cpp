#include "remote/LibsshClient.h"

#include "remote/LibsshLogin.h"
#include "remote/Link.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <condition_variable>
#include <thread>

namespace weft::remote {
namespace {

std::string hostKeyAlgorithms(const SshConfig& config, const Names& onlyTypes) {
    const std::string configured = config.value("hostkeyalgorithms");
    Names algorithms;
    for (const std::string_view name : split(configured.empty() ? "ssh-ed25519,ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,"
                                                                  "ecdsa-sha2-nistp521,rsa-sha2-512,rsa-sha2-256"
                                                                : std::string_view(configured),
                                             ','))
        if (!hasText(name, "@") &&
            (onlyTypes.empty() || contains(onlyTypes, name.starts_with("rsa-") ? "ssh-rsa" : name)))
            algorithms.emplace_back(name);
    return join(algorithms, ",");
}

std::optional<int> exitStatusOf(ssh_channel channel) {
#if LIBSSH_VERSION_INT >= SSH_VERSION_INT(0, 11, 0)
    std::uint32_t code = UINT32_MAX;
    const int status =
        ssh_channel_get_exit_state(channel, &code, nullptr, nullptr) == SSH_OK ? static_cast<int>(code) : -1;
#else
    const int status = ssh_channel_get_exit_status(channel);
#endif
    return status >= 0 ? std::optional(status) : std::nullopt;
}

std::string takeText(char* text) {
    std::string copy = text ? text : "";
    ssh_string_free_char(text);
    return copy;
}

} // namespace

// libssh closes a socket that it was given on some errors and not otherwise. So it is lent a duplicate,
// which is closed afterwards only if its number still leads to our socket. That number is kept apart, or
// another thread would be given it in between.
class LentSocket {
public:
    explicit LentSocket(const Descriptor& original) : m_original(original), m_copy(original.duplicateApart()) {}
    LentSocket(const LentSocket&) = delete;
    LentSocket& operator=(const LentSocket&) = delete;
    ~LentSocket() {
        if (m_copy && identity(m_copy.get()) != identity(m_original.get()))
            m_copy.release();
    }
    int get() const { return m_copy.get(); }

private:
    static std::pair<ino_t, std::string> identity(int socket) {
        struct stat status = {};
        sockaddr_storage address{};
        socklen_t size = sizeof address;
        if (fstat(socket, &status) != 0 || getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0)
            return {};
        return {status.st_ino, std::string(reinterpret_cast<const char*>(&address), size)};
    }

    const Descriptor& m_original;
    Descriptor m_copy;
};

class LibsshClient::Session {
public:
    Session(Link link, const Attempt& attempt)
        : m_attempt(attempt), m_link(std::move(link)), m_agent(connectToAgent(attempt.config)),
          m_lentSocket(m_link.socket), m_lentAgent(m_agent),
          m_watchdog([this](const std::stop_token& done) { enforceDeadline(done); }) {}

    ssh_session get() const { return m_session.get(); }
    bool hasAgent() const { return static_cast<bool>(m_agent); }
    std::string error() const { return printable(ssh_get_error(get())); }

    // False when libssh has none of the configured algorithms.
    bool configure(const Names& hostKeyTypes) {
        constexpr long longerThanAnyDeadline = 24L * 60 * 60;
        constexpr bool no = false;
        const int socket = m_lentSocket.get();
        ssh_options_set(get(), SSH_OPTIONS_PROCESS_CONFIG, &no);
        ssh_options_set(get(), SSH_OPTIONS_HOST, "node"); // unused, and libssh rejects some real names
        ssh_options_set(get(), SSH_OPTIONS_FD, &socket);
        ssh_options_set(get(), SSH_OPTIONS_TIMEOUT, &longerThanAnyDeadline);
        if (m_agent)
            ssh_set_agent_socket(get(), m_lentAgent.get());
        const SshConfig& config = m_attempt.config;
        const std::pair<ssh_options_e, std::string> settings[] = {
            {SSH_OPTIONS_USER, config.value("user")},
            {SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES, config.value("pubkeyacceptedalgorithms")},
            {SSH_OPTIONS_KEY_EXCHANGE, config.value("kexalgorithms")},
            {SSH_OPTIONS_CIPHERS_C_S, config.value("ciphers")},
            {SSH_OPTIONS_CIPHERS_S_C, config.value("ciphers")},
            {SSH_OPTIONS_HMAC_C_S, config.value("macs")},
            {SSH_OPTIONS_HMAC_S_C, config.value("macs")}};
        const auto apply = [this](const auto& setting) {
            return setting.second.empty() || ssh_options_set(get(), setting.first, setting.second.c_str()) == SSH_OK;
        };
        return std::ranges::all_of(settings, apply) &&
               ssh_options_set(get(), SSH_OPTIONS_HOSTKEYS, hostKeyAlgorithms(config, hostKeyTypes).c_str()) == SSH_OK;
    }

    // The key, and its fingerprint.
    std::pair<HostKey, std::string> hostKey() const {
        ssh_key raw = nullptr;
        ssh_get_server_publickey(get(), &raw);
        const Key key(raw, ssh_key_free);
        char* base64 = nullptr;
        unsigned char* hash = nullptr;
        std::size_t size = 0;
        if (!key || ssh_get_publickey_hash(raw, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) != SSH_OK)
            return {};
        std::string fingerprint = takeText(ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size));
        ssh_clean_pubkey_hash(&hash);
        ssh_pki_export_pubkey_base64(raw, &base64);
        return {{ssh_key_type_to_char(ssh_key_type(raw)), takeText(base64)}, fingerprint};
    }

    Outcome execute(const Request& request) {
        Collector collector(request);
        Outcome& outcome = collector.outcome();
        ssh_channel channel = ssh_channel_new(get()); // freed with the session
        if (channel && ssh_channel_open_session(channel) == SSH_OK &&
            ssh_channel_request_exec(channel, remoteShell) == SSH_OK) {
            // A shell that ends at once fails this, and its own words then tell more.
            ssh_channel_write(channel, request.input.data(), static_cast<std::uint32_t>(request.input.size()));
            ssh_channel_send_eof(channel);
            collect(channel, collector);
        } else {
            outcome.failure = "logged in, but cannot run a command: " + error();
        }
        if (m_attempt.deadline.isOver())
            outcome.failure = m_attempt.deadline.lateReason(collector.hasOutput());
        return std::move(outcome);
    }

private:
    // libssh's timeouts restart with every byte and miss the agent. Shutting the sockets ends any call.
    void enforceDeadline(const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        while (!m_attempt.deadline.isOver())
            if (never.wait_for(lock, done, std::chrono::milliseconds(waitSliceMs),
                               [&] { return done.stop_requested(); }))
                return;
        shutdown(m_link.socket.get(), SHUT_RDWR);
        shutdown(m_agent.get(), SHUT_RDWR);
    }

    // Both streams are read, since one that is left unread stalls the other.
    void collect(ssh_channel channel, Collector& collector) {
        char buffer[1U << 16U];
        while (!collector.isDone() && !m_attempt.deadline.isOver()) {
            const int output = ssh_channel_read_nonblocking(channel, buffer, sizeof buffer, 0);
            collector.takeOutput({buffer, static_cast<std::size_t>(std::max(output, 0))});
            const int errors = ssh_channel_read_nonblocking(channel, buffer, sizeof buffer, 1);
            collector.takeErrors({buffer, static_cast<std::size_t>(std::max(errors, 0))});
            if (output > 0 || errors > 0 || ssh_channel_poll(channel, 0) > 0)
                continue;
            if (ssh_channel_is_eof(channel) != 0) {
                collector.outcome().status = exitStatusOf(channel);
                return;
            }
            if (output == SSH_ERROR || ssh_is_connected(get()) == 0 || ssh_channel_is_closed(channel) != 0) {
                collector.outcome().errors.clear(); // a login script's noise is not the cause
                return;
            }
            pollfd polled{m_link.socket.get(), POLLIN, 0};
            poll(&polled, 1, waitSliceMs);
        }
    }

    static void endSession(ssh_session session) {
        ssh_disconnect(session);
        ssh_free(session);
    }

    const Attempt& m_attempt;
    Link m_link;
    Descriptor m_agent;
    LentSocket m_lentSocket;
    LentSocket m_lentAgent;
    std::jthread m_watchdog;
    std::unique_ptr<ssh_session_struct, void (*)(ssh_session)> m_session{ssh_new(), endSession};
};

LibsshClient::LibsshClient(Secrets& secrets, bool canHandOver, std::function<void(const std::string&)> onStatus)
    : m_secrets(secrets), m_canHandOver(canHandOver), m_onStatus(std::move(onStatus)),
      m_keys(std::make_unique<KeyRing>(secrets)) {}

LibsshClient::~LibsshClient() = default;

std::optional<AttemptResult> LibsshClient::checkHostKey(const Attempt& attempt, const Session& session,
                                                        Names& typesToTry) {
    using Standing = KnownHosts::Standing;
    const auto [key, fingerprint] = session.hostKey();
    if (key.base64.empty())
        return AttemptResult::failed("its host key cannot be read");
    const auto judgement = m_knownHosts.judge(attempt.config, key);
    switch (judgement.standing) {
    case Standing::Known: return std::nullopt;
    case Standing::Revoked: return AttemptResult::failed(revokedKeyReason);
    case Standing::NeedsCertificate:
        return AttemptResult{.outcome = Outcome::failed("its host certificate needs --ssh-client openssh"),
                             .needsSystemSsh = true};
    case Standing::Changed:
        if (!judgement.recordedTypes.contains(key.type)) // it may still have a key of the type on record
            typesToTry.assign(judgement.recordedTypes.begin(), judgement.recordedTypes.end());
        return AttemptResult::failed(changedKeyReason);
    case Standing::Unknown: break;
    }
    const SshConfig& config = attempt.config;
    const bool acceptsNew =
        config.isOff("stricthostkeychecking") || config.value("stricthostkeychecking") == "accept-new";
    if (!acceptsNew && !attempt.consent.covers(fingerprint)) {
        AttemptResult result = AttemptResult::failed(unknownKeyReason);
        if (!config.isOn("stricthostkeychecking") && !config.isOn("batchmode"))
            result.unknownKey = {attempt.target.name, key.type, fingerprint};
        return result;
    }
    if (acceptsNew || attempt.consent.trust == Trust::Remember)
        if (const auto recorded = m_knownHosts.remember(config, key); !recorded)
            m_onStatus(printable(recorded.error().text()));
    return std::nullopt;
}

AttemptResult LibsshClient::run(const Attempt& attempt, const Names& proxy, const Request& request) {
    Deadline& deadline = attempt.deadline;
    std::optional<Session> session;
    Names hostKeyTypes;
    for (bool isFirst = true;; isFirst = false) {
        auto link = proxy.empty() ? connectDirectly(attempt.config, deadline) : connectThrough(proxy);
        if (!link)
            return AttemptResult::failed(link.error().message);
        session.emplace(std::move(*link), attempt);
        const bool isConfigured = session->configure(hostKeyTypes);
        if (!isConfigured || ssh_connect(session->get()) != SSH_OK) {
            if (deadline.isOver())
                return AttemptResult::failed(deadline.reason("timed out: no SSH greeting"));
            if (!isFirst)
                return AttemptResult::failed(changedKeyReason);
            const bool wasClosed = isConfigured && !hasText(session->error(), "kex error");
            return wasClosed ? AttemptResult::failed(closedEarlyReason)
                             : AttemptResult{.outcome = Outcome::failed(session->error()), .needsSystemSsh = true};
        }
        auto refusal = checkHostKey(attempt, *session, hostKeyTypes);
        if (!refusal)
            break;
        if (!isFirst || hostKeyTypes.empty())
            return std::move(*refusal);
    }

    const LoginResult login = logIn(session->get(), attempt, {m_secrets, *m_keys, session->hasAgent(), m_canHandOver});
    if (login == LoginResult::LoggedIn)
        return {session->execute(request)};
    if (deadline.isOver())
        return AttemptResult::failed(deadline.reason("timed out: not logged in"));
    if (login == LoginResult::Broken) {
        // PAM's reason for refusing an account comes as a banner.
        const std::unique_ptr<char, void (*)(char*)> banner(ssh_get_issue_banner(session->get()), ssh_string_free_char);
        if (banner && !trim(banner.get()).empty())
            return {.outcome = Outcome::failed(
                        Outcome{.errors = fmt::format("{}\nConnection closed by the server", banner.get())}.cause())};
        return AttemptResult::failed("cannot log in: " + session->error());
    }
    return {.outcome = Outcome::failed(fmt::format("permission denied for {}", printable(attempt.config.login()))),
            .needsSystemSsh = login == LoginResult::NeedsSystemSsh};
}

} // namespace weft::remote
