#include "remote/SshHosts.h"

#include "base/Decode.h"
#include "base/Words.h"
#include "model/Address.h"
#include "remote/SshConfig.h"

#include <glob.h>

#include <filesystem>
#include <set>

namespace weft::remote {
namespace {

constexpr std::size_t largestHostsFile = 16 * mebibyte;
constexpr std::size_t deepestInclude = 16;
constexpr std::string_view gitForges[] = {"github.com",    "ssh.github.com", "gist.github.com",  "gitlab.com",
                                          "bitbucket.org", "codeberg.org",   "ssh.dev.azure.com"};

std::string homeFolder() {
    const char* home = std::getenv("HOME");
    return home && *home != '\0' ? home : SshConfig("", "").expand("%d");
}

// Up to a word that starts a comment.
Names argumentsOf(std::string_view text) {
    for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1))
        if (at == 0 || text[at - 1] == ' ' || text[at - 1] == '\t')
            if (auto words = readWords(text.substr(0, at)))
                return *words;
    return readWords(text).value_or(Names());
}

// Of a Host line, or of one criterion of a Match line.
struct HostTest {
    enum class Kind : std::uint8_t { Alias, HostName, Undecided };

    Kind kind = Kind::Alias;
    Names patterns;
    bool isNegated = false;
};

using HostTests = std::vector<HostTest>;

HostTests testsOfMatch(const Names& words) {
    HostTests tests;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const bool isNegated = words[i].starts_with('!');
        const std::string criterion = lower(words[i].substr(isNegated ? 1 : 0));
        if (!isNegated && (criterion == "all" || criterion == "final"))
            continue;
        if ((criterion != "host" && criterion != "originalhost") || i + 1 == words.size()) {
            tests.push_back({HostTest::Kind::Undecided});
            break;
        }
        const auto patterns = split(words[++i], ',');
        tests.push_back({criterion == "host" ? HostTest::Kind::HostName : HostTest::Kind::Alias,
                         Names(patterns.begin(), patterns.end()), isNegated});
    }
    return tests;
}

struct ConfigSection {
    HostTests tests; // with those around the Include that led here
    Names names;     // on its Host line, without patterns
    bool hasPatterns = true;
    std::vector<std::pair<std::string, std::string>> settings;

    bool admits(const std::string& alias, const std::string& hostName, bool whenUndecided) const {
        return std::ranges::all_of(tests, [&](const HostTest& test) {
            if (test.kind == HostTest::Kind::Undecided)
                return whenUndecided;
            return matchesHostPatterns(test.kind == HostTest::Kind::Alias ? alias : hostName, test.patterns) !=
                   test.isNegated;
        });
    }
};

class SectionReader {
public:
    // `folder` is where an Include with a relative path leads.
    void read(const std::string& path, const std::string& folder, const HostTests& around = {}) {
        std::error_code ignored;
        const std::string real = std::filesystem::canonical(path, ignored);
        if (!std::filesystem::is_regular_file(real, ignored))
            return;
        if (contains(m_open, real) || m_open.size() > deepestInclude)
            return troubles.push_back(printable(path + ": its Include lines go round in a circle, or too deep"));
        const auto text = readFile(path, largestHostsFile).map(cleanPaste);
        if (!text)
            return troubles.push_back(printable(text.error().text()));
        m_open.push_back(real);
        sections.push_back({around});
        for (const std::string_view line : splitLines(*text))
            takeLine(trim(line), folder, around);
        m_open.pop_back();
    }

    std::vector<ConfigSection> sections;
    Names troubles;

private:
    void takeLine(std::string_view line, const std::string& folder, const HostTests& around) {
        const std::size_t end = std::min(line.find_first_of(" \t="), line.size());
        const std::string keyword = lower(line.substr(0, end));
        std::string_view rest = trim(line.substr(end));
        rest = trim(rest.substr(rest.starts_with('=') ? 1 : 0));
        if (keyword == "host")
            beginHost(argumentsOf(rest), around);
        else if (keyword == "match")
            std::ranges::copy(testsOfMatch(argumentsOf(rest)),
                              std::back_inserter(sections.emplace_back(ConfigSection{around}).tests));
        else if (keyword == "include")
            include(argumentsOf(rest), folder);
        else if (keyword == "proxycommand")
            sections.back().settings.emplace_back(keyword, rest);
        else if (contains(std::array{"hostname", "port", "user", "proxyjump"}, keyword))
            sections.back().settings.emplace_back(keyword, join(argumentsOf(rest), " "));
    }

    void beginHost(const Names& patterns, const HostTests& around) {
        ConfigSection& section = sections.emplace_back(ConfigSection{around});
        section.tests.push_back({HostTest::Kind::Alias, patterns});
        std::ranges::copy_if(patterns, std::back_inserter(section.names), [](const std::string& name) {
            return isHostName(name) && !name.starts_with('.') && !hasText(name, "%");
        });
        section.hasPatterns = section.names.size() < patterns.size();
    }

    void include(const Names& patterns, const std::string& folder) {
        const HostTests around = sections.back().tests;
        for (const std::string& given : patterns) {
            const std::string path =
                given.starts_with("~/") ? homeFolder() + given.substr(1) : SshConfig("", "").expand(given);
            glob_t found{};
            glob((path.starts_with('/') ? path : folder + "/" + path).c_str(), 0, nullptr, &found);
            for (const char* file : std::span(found.gl_pathv, found.gl_pathc))
                read(file, folder, around);
            globfree(&found);
        }
        sections.push_back({around});
    }

    Names m_open;
};

// Finds the settings of a name without trying each of thousands of sections.
class SectionIndex {
public:
    explicit SectionIndex(const std::vector<ConfigSection>& sections) {
        for (const ConfigSection& section : sections) {
            if (section.hasPatterns && !section.settings.empty())
                m_general.push_back(&section);
            for (const std::string& name : section.hasPatterns ? Names() : section.names)
                m_own[name].push_back(&section);
        }
    }

    // The first value of each keyword wins, and the first of the two ways to name a proxy.
    SshConfig settingsOf(const std::string& alias) {
        std::vector<const ConfigSection*> sections;
        std::ranges::merge(m_general, m_own[alias], std::back_inserter(sections));
        std::map<std::string, std::string> values;
        const auto hostName = [&] {
            return values.contains("hostname") ? replaceAll(values["hostname"], "%h", alias) : alias;
        };
        for (const ConfigSection* section : sections) {
            if (!section->admits(alias, hostName(), false))
                continue;
            for (const auto& [keyword, value] : section->settings)
                if (!keyword.starts_with("proxy") || !(values.contains("proxyjump") || values.contains("proxycommand")))
                    values.emplace(keyword, value);
        }
        values["hostname"] = hostName();
        std::string listing;
        for (const auto& [keyword, value] : values)
            listing += keyword + " " + value + "\n";
        return {alias, listing};
    }

private:
    std::vector<const ConfigSection*> m_general;
    std::map<std::string, std::vector<const ConfigSection*>> m_own;
};

ConfiguredHost configuredHost(const std::string& name, const SshConfig& config) {
    ConfiguredHost host{name};
    for (auto hop = config.bastion(""); hop; hop = SshConfig(name, "proxyjump " + hop->jump).bastion(""))
        host.jumps.insert(host.jumps.begin(), hop->name.substr(hop->name.rfind('@') + 1));
    host.hasOwnProxy = host.jumps.empty() && !config.value("proxycommand").empty();
    return host;
}

std::vector<ConfiguredHost> hostsOfSections(const std::vector<ConfigSection>& sections) {
    SectionIndex index(sections);
    std::vector<ConfiguredHost> hosts;
    std::set<std::string> met;
    for (const ConfigSection& section : sections) {
        Names names = section.names;
        std::ranges::stable_partition(names, [](const std::string& name) { return !Address::parse(name); });
        std::set<std::string> machines;
        for (const std::string& name : names) {
            if (!section.admits(name, name, true))
                continue;
            const SshConfig config = index.settingsOf(name);
            const bool isAnother = machines.insert(config.value("hostname") + ":" + config.value("port")).second;
            const bool isForGit = config.value("user") == "git" || contains(gitForges, lower(config.value("hostname")));
            if (met.insert(name).second && isAnother && !isForGit)
                hosts.push_back(configuredHost(name, config));
        }
    }
    return hosts;
}

} // namespace

// ssh finds its own file by the password file, so that of another $HOME must be named to it.
ConfiguredHosts readConfiguredHosts(const std::string& file) {
    const std::string folder = homeFolder() + "/.ssh";
    std::error_code ignored;
    const bool isElsewhere = std::filesystem::exists(folder + "/config", ignored) &&
                             !std::filesystem::equivalent(folder, SshConfig("", "").expand("~/.ssh"), ignored);
    const std::string named = file.empty() && isElsewhere ? folder + "/config" : file;
    SectionReader reader;
    if (!file.empty() && file != "none" && !std::filesystem::is_regular_file(file, ignored))
        reader.troubles.push_back(printable(file + ": there is no such file"));
    reader.read(named.empty() ? folder + "/config" : named, folder);
    if (named.empty())
        reader.read("/etc/ssh/ssh_config", "/etc/ssh");
    return {named, hostsOfSections(reader.sections), reader.troubles};
}

} // namespace weft::remote
