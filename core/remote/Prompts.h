#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft {

struct UnknownHostKey {
    std::string host;
    std::string type;        // "ssh-ed25519"
    std::string fingerprint; // "SHA256:..."
};

enum class Trust : std::uint8_t { Refuse, ThisTime, Remember };

struct LoginQuestion {
    enum class Kind : std::uint8_t { Passphrase, Password, Challenge };

    Kind kind = Kind::Password;
    std::string subject;     // the key file, or user@host
    std::string instruction; // the server's own words, often none
    std::string prompt;      // printable, and complete without the other two
    bool echo = false;       // the answer is no secret
};

// How logging in reaches the user. A prompt that is not set counts as a refusal.
struct Prompts {
    // For all the unknown hosts met so far, without waiting for a silent one. A bastion is asked about alone, first.
    std::function<Trust(const std::vector<UnknownHostKey>&)> trustHostKeys;
    // No value declines, and the question is not put again. Answers stay in memory, for this run only.
    std::function<std::optional<std::string>(const LoginQuestion&)> ask;
};

} // namespace weft
