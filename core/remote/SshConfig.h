#pragma once

#include "remote/Exchange.h"
#include "remote/Options.h"

#include <map>

namespace weft::remote {

// A host as the system's ssh would be told of it.
struct SshTarget {
    std::string name;
    Names options;
    std::string jump; // kept apart, since a shared bastion takes its place

    static SshTarget of(const std::string& host, const SshOptions& options);
    // `ssh`, the `first` options, which win over all others, then the host's own.
    Names command(const Names& first, bool withJump = true) const;
};

// All of the user's ssh configuration for one host.
class SshConfig {
public:
    // Asks `ssh -G`, because libssh reads Match, Include and patterns differently, and skips many keywords.
    static Result<SshConfig> resolve(const SshTarget& target, Deadline& deadline);
    // libssh's own reading, for a machine without ssh.
    static Result<SshConfig> resolveWithoutSsh(const std::string& host, const SshOptions& options);
    SshConfig(const std::string& alias, std::string_view listing);
    // The same settings, for another host.
    SshConfig movedTo(std::string alias, const std::string& hostName, const std::string& port) const;

    // By keyword in lower case. Empty when it is unset or "none".
    std::string value(std::string_view keyword) const;
    bool has(std::string_view keyword) const { return m_values.contains(keyword); }
    bool isOn(std::string_view keyword) const;
    bool isOff(std::string_view keyword) const;
    // With ~, ${NAME} and %h and its like replaced.
    std::string expand(std::string_view text) const;
    Names paths(std::string_view keyword) const;

    std::string login() const { return value("user") + "@" + m_alias; }
    // The bastion directly before this host: by ProxyJump, or a ProxyCommand that is a plain `ssh -W`.
    std::optional<SshTarget> bastion(const std::string& configFile) const;
    bool hasRunningMaster() const;
    // A setting that only the system's ssh honours, if there is one.
    std::optional<std::string_view> keywordBeyondLibssh() const;

private:
    std::string m_alias;
    std::multimap<std::string, std::string, std::less<>> m_values;
};

// Whether it is safe as a word of ssh's command line and of a ProxyCommand.
bool isHostName(std::string_view name);
// Whether one of ssh's patterns matches, and none that starts with "!".
bool matchesHostPatterns(std::string_view name, const Names& patterns);

} // namespace weft::remote
