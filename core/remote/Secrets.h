#pragma once

#include "remote/Exchange.h"
#include "remote/Prompts.h"

#include <map>
#include <set>

namespace weft::remote {

// The user's answers, shared by all logins of a run. A new answer is tried on one host while the others wait,
// so a wrong password costs one failed login, not one for each node.
class Secrets {
public:
    explicit Secrets(const Prompts& prompts) : m_prompts(prompts) {}

    // One login's use of them. Hosts with the same `realm` are taken to share a password.
    class Login {
    public:
        Login(Secrets& secrets, std::string realm, Deadline& deadline)
            : m_secrets(secrets), m_realm(std::move(realm)), m_deadline(deadline) {}

        // A question that comes again means that its answer was refused.
        std::optional<std::string> answer(const LoginQuestion& question);
        void accepted();
        void refused();

    private:
        std::string keyOf(const LoginQuestion& question) const;
        std::optional<std::string> reuse(const std::string& key);
        std::optional<std::string> askUser(const std::string& key, LoginQuestion question);
        void reject(const std::string& key);

        Secrets& m_secrets;
        std::string m_realm;
        Deadline& m_deadline;
        std::unique_lock<std::mutex> m_turn;
        std::map<std::string, LoginQuestion::Kind> m_given;
    };

private:
    struct Secret {
        std::optional<std::string> text;
        bool proven = false;
        bool givenUp = false;
        int refusals = 0;
        std::set<std::string> refusedTexts;
    };

    const Prompts& m_prompts;
    std::mutex m_turn; // held by the one login that is asking, or trying an answer
    std::mutex m_lock;
    std::map<std::string, Secret> m_secrets;
};

// A password can serve many hosts; a code cannot.
LoginQuestion::Kind kindOfServerPrompt(std::string_view prompt);

} // namespace weft::remote
