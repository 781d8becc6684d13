#include "remote/Secrets.h"

#include "base/Text.h"

namespace weft::remote {
namespace {

using Kind = LoginQuestion::Kind;
constexpr int mostRefusals = 3;

} // namespace

std::string Secrets::Login::keyOf(const LoginQuestion& question) const {
    if (question.kind == Kind::Passphrase)
        return "passphrase " + question.subject;
    if (question.kind == Kind::Password)
        return "password " + m_realm;
    return "challenge " + m_realm + " " + replaceAll(question.prompt, question.subject, "");
}

std::optional<std::string> Secrets::Login::reuse(const std::string& key) {
    const std::scoped_lock lock(m_secrets.m_lock);
    const Secret& secret = m_secrets.m_secrets[key];
    return secret.proven || m_turn ? secret.text : std::nullopt;
}

void Secrets::Login::reject(const std::string& key) {
    // With a code beside it, there is no telling which of the two was wrong.
    const bool isCertain =
        std::ranges::none_of(m_given, [](const auto& given) { return given.second == Kind::Challenge; });
    const std::scoped_lock lock(m_secrets.m_lock);
    Secret& secret = m_secrets.m_secrets[key];
    if (secret.proven)
        return;
    if (secret.text && isCertain)
        secret.refusedTexts.insert(*secret.text);
    secret.text.reset();
    secret.givenUp = secret.givenUp || ++secret.refusals >= mostRefusals;
}

std::optional<std::string> Secrets::Login::askUser(const std::string& key, LoginQuestion question) {
    std::unique_lock lock(m_secrets.m_lock);
    Secret& secret = m_secrets.m_secrets[key];
    if (secret.givenUp || !m_secrets.m_prompts.ask || m_deadline.stopToken().stop_requested())
        return std::nullopt;
    if (secret.refusals > 0)
        question.prompt = "That was refused. " + question.prompt;
    lock.unlock();
    auto text = m_secrets.m_prompts.ask(question);
    lock.lock();
    secret.givenUp = !text || secret.refusedTexts.contains(*text);
    if (secret.givenUp)
        return std::nullopt;
    if (question.kind != Kind::Challenge)
        secret.text = text;
    return text;
}

std::optional<std::string> Secrets::Login::answer(const LoginQuestion& question) {
    const std::string key = keyOf(question);
    const bool isRepeat = !m_given.emplace(key, question.kind).second;
    if (isRepeat)
        reject(key);
    std::optional<std::string> text = reuse(key);
    if (isRepeat && text)
        return std::nullopt; // right elsewhere, and wrong on this host
    const Deadline::Pause pause(m_deadline);
    if (!text && !m_turn) {
        m_turn = std::unique_lock(m_secrets.m_turn);
        text = reuse(key);
    }
    if (!text)
        text = askUser(key, question);
    if (!text)
        m_given.erase(key);
    return text;
}

void Secrets::Login::accepted() {
    for (const auto& [key, kind] : std::exchange(m_given, {})) {
        const std::scoped_lock lock(m_secrets.m_lock);
        Secret& secret = m_secrets.m_secrets[key];
        secret.proven = secret.text.has_value();
        secret.refusals = 0;
    }
    m_turn = {};
}

void Secrets::Login::refused() {
    for (const auto& [key, kind] : m_given)
        if (kind != Kind::Passphrase) // a wrong one would have been asked for again
            reject(key);
    m_given.clear();
}

LoginQuestion::Kind kindOfServerPrompt(std::string_view prompt) {
    const std::string text = lower(prompt);
    for (const std::string_view sign :
         {"one-time", "one time", "otp", "token", "code", "factor", "new ", "current", "+"})
        if (hasText(text, sign))
            return Kind::Challenge;
    return hasText(text, "password") ? Kind::Password : Kind::Challenge;
}

} // namespace weft::remote
