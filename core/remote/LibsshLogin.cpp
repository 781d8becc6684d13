#include "remote/LibsshLogin.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

namespace weft::remote {
namespace {

// Sets `wasLocked` where libssh would otherwise prompt on the terminal.
Key importPrivateKey(const std::string& path, const char* passphrase, bool& wasLocked) {
    const auto decline = [](const char*, char*, std::size_t, int, int, void* locked) {
        *static_cast<bool*>(locked) = true;
        return -1;
    };
    ssh_key key = nullptr;
    ssh_pki_import_privkey_file(path.c_str(), passphrase, decline, &wasLocked, &key);
    return {key, ssh_key_free};
}

Key importPublicKey(const std::string& path) {
    ssh_key key = nullptr;
    ssh_pki_import_pubkey_file(path.c_str(), &key);
    return {key, ssh_key_free};
}

bool isReadable(const std::string& path) { return access(path.c_str(), R_OK) == 0; }

class Authenticator {
public:
    Authenticator(ssh_session session, const Attempt& attempt, const LoginMeans& means)
        : m_session(session), m_attempt(attempt), m_config(attempt.config), m_means(means),
          m_login(means.secrets, attempt.realm, attempt.deadline) {}

    LoginResult run() {
        constexpr int mostFactors = 4;
        int result = await(ssh_userauth_none);
        for (int factor = 0; factor < mostFactors && result != SSH_AUTH_SUCCESS && result != SSH_AUTH_ERROR; ++factor) {
            result = passOneFactor();
            if (result != SSH_AUTH_PARTIAL)
                break;
            m_login.accepted();
        }
        if (result == SSH_AUTH_SUCCESS) {
            m_login.accepted();
            return LoginResult::LoggedIn;
        }
        if (m_handOver)
            return LoginResult::NeedsSystemSsh;
        return result == SSH_AUTH_ERROR ? LoginResult::Broken : LoginResult::Denied;
    }

private:
    // A blocking call would wait for ever once the server has hung up over "Too many authentication failures".
    template <class Step, class... Arguments> int await(Step step, Arguments... arguments) {
        ssh_set_blocking(m_session, 0);
        int result = SSH_AUTH_AGAIN;
        while ((result = step(m_session, nullptr, arguments...)) == SSH_AUTH_AGAIN) {
            if (ssh_is_connected(m_session) == 0 || m_attempt.deadline.isOver())
                return SSH_AUTH_ERROR;
            const bool isWriting = (ssh_get_poll_flags(m_session) & SSH_WRITE_PENDING) != 0;
            pollfd polled{ssh_get_fd(m_session), static_cast<short>(isWriting ? POLLIN | POLLOUT : POLLIN), 0};
            poll(&polled, 1, waitSliceMs);
        }
        ssh_set_blocking(m_session, 1);
        return result;
    }

    bool allows(int method, std::string_view name, std::string_view keyword) const {
        const std::string preferred = m_config.value("preferredauthentications");
        return (ssh_userauth_list(m_session, nullptr) & method) != 0 && !m_config.isOff(keyword) &&
               (preferred.empty() || contains(split(preferred, ','), name));
    }

    int passOneFactor() {
        int result =
            allows(SSH_AUTH_METHOD_PUBLICKEY, "publickey", "pubkeyauthentication") ? tryKeys() : SSH_AUTH_DENIED;
        if (result != SSH_AUTH_DENIED || m_handOver)
            return result;
        m_handOver =
            m_means.canHandOver && allows(SSH_AUTH_METHOD_GSSAPI_MIC, "gssapi-with-mic", "gssapiauthentication");
        if (m_handOver || m_config.isOn("batchmode"))
            return result;
        if (allows(SSH_AUTH_METHOD_INTERACTIVE, "keyboard-interactive", "kbdinteractiveauthentication"))
            result = tryQuestions();
        if (result == SSH_AUTH_DENIED && allows(SSH_AUTH_METHOD_PASSWORD, "password", "passwordauthentication"))
            result = tryPasswords();
        return result;
    }

    Names certificatesOf(const std::string& keyFile) const {
        Names files = m_config.paths("certificatefile");
        files.push_back(keyFile + "-cert.pub");
        std::erase_if(files, std::not_fn(isReadable));
        return files;
    }

    int tryKeyFile(const std::string& path) {
        for (const std::string& file : certificatesOf(path)) {
            const Key certificate = importPublicKey(file);
            const Key key = m_means.keys.open(path, m_attempt.deadline);
            if (key && certificate && ssh_pki_copy_cert_to_privkey(certificate.get(), key.get()) == SSH_OK)
                if (const int result = await(ssh_userauth_publickey, key.get()); result != SSH_AUTH_DENIED)
                    return result;
        }
        // No passphrase is asked for a key that the server would not take.
        if (m_means.keys.state(path) == KeyRing::State::Locked)
            if (const Key offer = importPublicKey(path + ".pub"))
                if (const int result = await(ssh_userauth_try_publickey, offer.get()); result != SSH_AUTH_SUCCESS)
                    return result;
        const Key key = m_means.keys.open(path, m_attempt.deadline);
        return key ? await(ssh_userauth_publickey, key.get()) : SSH_AUTH_DENIED;
    }

    int tryKeyFiles(const Names& paths) {
        for (const std::string& path : paths)
            if (const int result = tryKeyFile(path); result != SSH_AUTH_DENIED)
                return result;
        return SSH_AUTH_DENIED;
    }

    int tryKeys() {
        std::map<KeyRing::State, Names> files;
        for (const std::string& path : m_config.paths("identityfile"))
            files[m_means.keys.state(path)].push_back(path);
        if (const int result = tryKeyFiles(files[KeyRing::State::Ready]); result != SSH_AUTH_DENIED)
            return result;

        // libssh can neither pick one key of the agent's, nor pair it with a certificate file, nor use a hardware key.
        const bool onlyNamed = m_config.isOn("identitiesonly");
        const Names& locked = files[KeyRing::State::Locked];
        const bool isCertified = m_config.has("certificatefile") || std::ranges::any_of(locked, [&](const auto& path) {
                                     return !certificatesOf(path).empty();
                                 });
        m_handOver = m_means.canHandOver &&
                     (!files[KeyRing::State::Unreadable].empty() || (m_means.hasAgent && (onlyNamed || isCertified)));
        if (m_handOver)
            return SSH_AUTH_DENIED;
        if (m_means.hasAgent && !onlyNamed) {
            const int result = await(ssh_userauth_agent);
            // Too many keys, perhaps: ssh offers the configured ones first.
            m_handOver = m_means.canHandOver && result == SSH_AUTH_ERROR;
            if (result != SSH_AUTH_DENIED)
                return result;
        }
        return m_config.isOn("batchmode") ? SSH_AUTH_DENIED : tryKeyFiles(locked);
    }

    LoginQuestion questionAt(unsigned number) const {
        char echo = 0;
        const char* prompt = ssh_userauth_kbdint_getprompt(m_session, number, &echo);
        const char* instruction = ssh_userauth_kbdint_getinstruction(m_session);
        const std::string_view text = trim(prompt ? prompt : "");
        return {.kind = kindOfServerPrompt(text),
                .subject = m_config.login(),
                .instruction = printable(replaceAll(trim(instruction ? instruction : ""), "\n", " ")),
                .prompt = printable(fmt::format("({}) {}", m_config.login(), replaceAll(text, "\n", " "))),
                .echo = echo != 0};
    }

    // A refusal is followed by a new round, until the user has no more answers.
    int tryQuestions() {
        int result = SSH_AUTH_DENIED;
        for (bool answered = true; answered && result == SSH_AUTH_DENIED;) {
            answered = false;
            while ((result = await(ssh_userauth_kbdint, nullptr)) == SSH_AUTH_INFO) {
                for (unsigned i = 0; static_cast<int>(i) < ssh_userauth_kbdint_getnprompts(m_session); ++i) {
                    const auto answer = m_login.answer(questionAt(i));
                    if (!answer)
                        return SSH_AUTH_AGAIN; // a round that is left open allows no other method
                    ssh_userauth_kbdint_setanswer(m_session, i, answer->c_str());
                    answered = true;
                }
            }
        }
        return result;
    }

    int tryPasswords() {
        const LoginQuestion question{.subject = m_config.login(),
                                     .prompt = printable(m_config.login()) + "'s password:"};
        while (const auto password = m_login.answer(question))
            if (const int result = await(ssh_userauth_password, password->c_str()); result != SSH_AUTH_DENIED) {
                if (result == SSH_AUTH_ERROR && hasText(ssh_get_error(m_session), "Too many"))
                    m_login.refused();
                return result;
            }
        return SSH_AUTH_DENIED;
    }

    ssh_session m_session;
    const Attempt& m_attempt;
    const SshConfig& m_config;
    const LoginMeans& m_means;
    Secrets::Login m_login;
    bool m_handOver = false;
};

} // namespace

KeyRing::State KeyRing::state(const std::string& path) {
    const std::scoped_lock lock(m_lock);
    const auto [entry, isNew] = m_keys.try_emplace(path);
    if (isNew && isReadable(path)) {
        bool isLocked = false;
        Key key = importPrivateKey(path, nullptr, isLocked);
        const bool isInHardware =
            key && std::string_view(ssh_key_type_to_char(ssh_key_type(key.get()))).starts_with("sk-");
        const State state = key && !isInHardware ? State::Ready : isLocked ? State::Locked : State::Unreadable;
        entry->second = {state, std::move(key)};
    }
    return entry->second.state;
}

Key KeyRing::open(const std::string& path, Deadline& deadline) {
    Secrets::Login login(m_secrets, "", deadline);
    const LoginQuestion question{.kind = LoginQuestion::Kind::Passphrase,
                                 .subject = path,
                                 .prompt = fmt::format("Enter passphrase for key '{}':", printable(path))};
    while (state(path) == State::Locked) {
        const auto passphrase = login.answer(question);
        if (!passphrase)
            break;
        const std::scoped_lock lock(m_lock);
        Entry& entry = m_keys[path];
        bool ignored = false;
        if (!entry.key)
            entry.key = importPrivateKey(path, passphrase->c_str(), ignored);
        if (entry.key)
            entry.state = State::Ready;
    }
    login.accepted();
    const std::scoped_lock lock(m_lock);
    const Key& key = m_keys[path].key;
    return {key ? ssh_key_dup(key.get()) : nullptr, ssh_key_free};
}

LoginResult logIn(ssh_session session, const Attempt& attempt, const LoginMeans& means) {
    return Authenticator(session, attempt, means).run();
}

} // namespace weft::remote
