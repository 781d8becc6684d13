#include "remote/SshConfig.h"

#include "remote/Process.h"

#include <fmt/format.h>
#include <libssh/libssh.h>
#include <pwd.h>
#include <unistd.h>

#include <filesystem>

namespace weft::remote {
namespace {

struct LocalAccount {
    std::string name;
    std::string home;
};

// ssh goes by the password file, not by $HOME.
const LocalAccount& localAccount() {
    static const LocalAccount account = [] {
        const passwd* entry = getpwuid(getuid());
        return entry ? LocalAccount{entry->pw_name, entry->pw_dir} : LocalAccount{};
    }();
    return account;
}

std::string environmentValue(std::string_view name) {
    const char* value = std::getenv(std::string(name).c_str());
    return value ? value : "";
}

bool pathExists(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

// ssh joins these paths with blanks, unquoted, so a word that does not start a path continues the one before.
Names splitPathList(std::string_view list) {
    Names paths;
    for (const std::string_view word : splitWords(list)) {
        if (paths.empty() || hasText("/~%$", word.substr(0, 1)) || pathExists(paths.back()))
            paths.emplace_back(word);
        else
            paths.back().append(" ").append(word);
    }
    return paths;
}

// The last of "[user@]host[:port],...", reached through those before it.
SshTarget lastHop(std::string_view hops, const std::string& configFile) {
    const std::size_t comma = hops.rfind(',');
    std::string_view hop = hops.substr(comma + 1);
    SshTarget target{.jump = std::string(comma == std::string_view::npos ? "" : hops.substr(0, comma))};
    if (!configFile.empty())
        target.options = {"-F", configFile};
    if (hop.starts_with("ssh://"))
        hop.remove_prefix(6);
    if (const std::size_t colon = hop.rfind(':');
        colon != std::string_view::npos && parseNumber(hop.substr(colon + 1))) {
        target.options.insert(target.options.end(), {"-p", std::string(hop.substr(colon + 1))});
        hop = hop.substr(0, colon);
    }
    target.name = replaceAll(replaceAll(hop, "[", ""), "]", "");
    return target;
}

std::optional<SshTarget> hopOfProxyCommand(std::string_view command) {
    const auto words = splitWords(command);
    if (words.empty() || words[0] != "ssh" || command.find_first_of("'\"$`\\;|&<>()") != std::string_view::npos)
        return std::nullopt;
    SshTarget target;
    bool forwards = false;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string_view next = i + 1 < words.size() ? words[i + 1] : "";
        if (words[i] == "-W" && (next == "%h:%p" || next == "[%h]:%p")) {
            forwards = true;
            ++i;
        } else if (contains(Names{"-F", "-i", "-l", "-o", "-p"}, words[i]) && !hasText(next, "%")) {
            target.options.insert(target.options.end(), {std::string(words[i]), std::string(next)});
            ++i;
        } else if (target.name.empty() && isHostName(words[i]) && !hasText(words[i], "%")) {
            target.name = words[i];
        } else if (words[i] != "-q") {
            return std::nullopt;
        }
    }
    return forwards && !target.name.empty() ? std::optional(target) : std::nullopt;
}

} // namespace

SshTarget SshTarget::of(const std::string& host, const SshOptions& options) {
    SshTarget target{.name = host, .jump = options.jump};
    if (!options.configFile.empty())
        target.options = {"-F", options.configFile};
    if (!options.user.empty() && !hasText(host, "@"))
        target.options.insert(target.options.end(), {"-l", options.user});
    for (const std::string& file : options.identityFiles)
        target.options.insert(target.options.end(), {"-i", file});
    return target;
}

Names SshTarget::command(const Names& first, bool withJump) const {
    Names words{"ssh"};
    words.insert(words.end(), first.begin(), first.end());
    words.insert(words.end(), options.begin(), options.end());
    if (withJump && !jump.empty())
        words.insert(words.end(), {"-J", jump});
    words.insert(words.end(), {"--", name});
    return words;
}

Result<SshConfig> SshConfig::resolve(const SshTarget& target, Deadline& deadline) {
    const Outcome outcome = runProcess(target.command({"-G", "-T"}), {}, deadline);
    if (outcome.succeeded())
        return SshConfig(target.name, outcome.output);
    // Its first line names the fault, and its last only counts them.
    const auto lines = splitLines(outcome.errors);
    return fail(!outcome.failure.empty() || lines.empty() ? outcome.cause() : "ssh: " + printable(lines.front()));
}

Result<SshConfig> SshConfig::resolveWithoutSsh(const std::string& host, const SshOptions& options) {
    const std::unique_ptr<ssh_session_struct, void (*)(ssh_session)> session(ssh_new(), ssh_free);
    if (ssh_options_set(session.get(), SSH_OPTIONS_HOST, host.c_str()) != SSH_OK ||
        ssh_options_parse_config(session.get(), options.configFile.empty() ? nullptr : options.configFile.c_str()) !=
            SSH_OK)
        return fail(printable(ssh_get_error(session.get())));
    const auto option = [&](ssh_options_e which, const std::string& otherwise) {
        char* text = nullptr;
        const std::string found = ssh_options_get(session.get(), which, &text) == SSH_OK ? text : otherwise;
        ssh_string_free_char(text);
        return found;
    };
    unsigned port = 22;
    ssh_options_get_port(session.get(), &port);
    std::string listing = fmt::format(
        "hostname {}\nport {}\nuser {}\nuserknownhostsfile {}\nglobalknownhostsfile /etc/ssh/ssh_known_hosts\n"
        "proxycommand {}\nproxyjump {}\n",
        option(SSH_OPTIONS_HOST, host), port,
        options.user.empty() ? option(SSH_OPTIONS_USER, localAccount().name) : options.user,
        option(SSH_OPTIONS_KNOWNHOSTS, "~/.ssh/known_hosts"), option(SSH_OPTIONS_PROXYCOMMAND, ""), options.jump);
    Names keys = options.identityFiles;
    keys.insert(keys.end(), {option(SSH_OPTIONS_IDENTITY, ""), "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"});
    for (const std::string& key : keys)
        listing += "identityfile " + replaceAll(key, "%d/id_", "~/.ssh/id_") + "\n";
    return SshConfig(host, listing);
}

SshConfig::SshConfig(const std::string& alias, std::string_view listing) : m_alias(alias.substr(alias.rfind('@') + 1)) {
    for (const std::string_view line : splitLines(listing))
        if (const std::size_t blank = line.find(' '); blank != std::string_view::npos)
            m_values.emplace(lower(line.substr(0, blank)), line.substr(blank + 1));
}

SshConfig SshConfig::movedTo(std::string alias, const std::string& hostName, const std::string& port) const {
    SshConfig moved = *this;
    moved.m_alias = std::move(alias);
    moved.m_values.erase("hostname");
    moved.m_values.erase("port");
    moved.m_values.insert({{"hostname", hostName}, {"port", port}});
    return moved;
}

std::string SshConfig::value(std::string_view keyword) const {
    const auto found = m_values.find(keyword);
    return found == m_values.end() || found->second == "none" ? "" : found->second;
}

bool SshConfig::isOn(std::string_view keyword) const { return value(keyword) == "yes" || value(keyword) == "true"; }

bool SshConfig::isOff(std::string_view keyword) const { return value(keyword) == "no" || value(keyword) == "false"; }

std::string SshConfig::expand(std::string_view text) const {
    const std::string alias = value("hostkeyalias");
    const std::map<char, std::string> tokens = {{'%', "%"},
                                                {'d', localAccount().home},
                                                {'h', value("hostname")},
                                                {'i', std::to_string(getuid())},
                                                {'k', alias.empty() ? m_alias : alias},
                                                {'n', m_alias},
                                                {'p', value("port")},
                                                {'r', value("user")},
                                                {'u', localAccount().name}};
    std::string expanded = text.starts_with("~/") ? localAccount().home : "";
    for (std::size_t i = text.starts_with("~/") ? 1 : 0; i < text.size(); ++i) {
        const std::string_view rest = text.substr(i);
        if (rest.size() > 1 && rest[0] == '%' && tokens.contains(rest[1])) {
            expanded += tokens.at(text[++i]);
        } else if (rest.starts_with("${") && hasText(rest, "}")) {
            expanded += environmentValue(rest.substr(2, rest.find('}') - 2));
            i += rest.find('}');
        } else {
            expanded += text[i];
        }
    }
    return expanded;
}

Names SshConfig::paths(std::string_view keyword) const {
    Names paths;
    for (auto [entry, end] = m_values.equal_range(keyword); entry != end; ++entry)
        for (const std::string& path :
             keyword.ends_with("hostsfile") ? splitPathList(entry->second) : Names{entry->second})
            if (path != "none" && !path.empty())
                paths.push_back(expand(path));
    return paths;
}

std::optional<SshTarget> SshConfig::bastion(const std::string& configFile) const {
    if (const std::string hops = value("proxyjump"); !hops.empty())
        return lastHop(expand(hops), configFile);
    return hopOfProxyCommand(value("proxycommand"));
}

bool SshConfig::hasRunningMaster() const {
    const Names sockets = paths("controlpath");
    return !sockets.empty() && pathExists(sockets.front());
}

std::optional<std::string_view> SshConfig::keywordBeyondLibssh() const {
    for (const std::string_view keyword : {"BindAddress", "BindInterface", "HostbasedAuthentication",
                                           "KnownHostsCommand", "NoHostAuthenticationForLocalhost", "PKCS11Provider",
                                           "ProxyUseFdpass", "RevokedHostKeys", "VerifyHostKeyDNS"})
        if (!value(lower(keyword)).empty() && !isOff(lower(keyword)))
            return keyword;
    const bool hasAgent = !environmentValue("SSH_AUTH_SOCK").empty() || !value("identityagent").empty();
    if (!value("forwardagent").empty() && !isOff("forwardagent") && (hasAgent || !isOn("forwardagent")))
        return "ForwardAgent";
    for (const char* keyword : {"identityfile", "certificatefile", "identityagent", "userknownhostsfile"})
        for (auto [entry, end] = m_values.equal_range(keyword); entry != end; ++entry)
            for (const std::string_view token : {"%C", "%j", "%L", "%l"}) // those that expand() lacks
                if (hasText(replaceAll(entry->second, "%%", ""), token))
                    return token;
    return std::nullopt;
}

bool matchesHostPatterns(std::string_view name, const Names& patterns) {
    bool matched = false;
    for (const std::string_view pattern : patterns) {
        const bool negated = pattern.starts_with('!');
        if (!matchesPattern(name, replaceAll(pattern.substr(negated ? 1 : 0), "[", "\\[")))
            continue;
        if (negated)
            return false;
        matched = true;
    }
    return matched;
}

bool isHostName(std::string_view name) {
    const auto isAllowed = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || hasText("._-:@%+", {&c, 1});
    };
    return !name.empty() && !name.starts_with('-') && !hasText(name, "@-") && std::ranges::all_of(name, isAllowed);
}

} // namespace weft::remote
