#pragma once

#include "remote/KnownHosts.h"
#include "remote/Secrets.h"

// What the two ssh clients share.
namespace weft::remote {

// The command that every login shell runs alike. It reads the script from standard input.
constexpr const char* remoteShell = "sh -s";

// The user's word on a host's unknown keys.
struct KeyConsent {
    Trust trust = Trust::Refuse;
    std::set<std::string> fingerprints;

    bool covers(const std::string& fingerprint) const {
        return trust != Trust::Refuse && fingerprints.contains(fingerprint);
    }
};

// One try at one host.
struct Attempt {
    const SshTarget& target;
    const SshConfig& config;
    const KeyConsent& consent;
    Deadline& deadline;
    std::string realm;
};

struct AttemptResult {
    Outcome outcome;
    std::optional<UnknownHostKey> unknownKey; // worth asking about, and then trying again
    bool needsSystemSsh = false;

    static AttemptResult failed(std::string_view why) { return {Outcome::failed(std::string(why))}; }
};

} // namespace weft::remote
