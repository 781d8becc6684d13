#include "remote/ConfigCache.h"

#include "remote/Process.h"

#include <glob.h>

namespace weft::remote {
namespace {

constexpr std::size_t largestSshConfig = 64 * mebibyte;
constexpr std::size_t mostConfigFiles = 1000;

} // namespace

ConfigCache::ConfigCache(const std::string& configFile) {
    const std::string userFolder = SshConfig("", "").expand("~/.ssh/");
    m_isPlain = configFile.empty() ? readConfig(userFolder + "config", userFolder, {}) &&
                                         readConfig("/etc/ssh/ssh_config", "/etc/ssh/", {})
                                   : configFile != "-" && readConfig(configFile, userFolder, {});
}

bool ConfigCache::readConfig(const std::string& path, const std::string& includeBase,
                             const std::vector<Names>& around) {
    if (!m_files.insert(path).second || m_files.size() > mostConfigFiles)
        return false;
    const std::string text = readFile(path, largestSshConfig).value_or("");
    std::vector<Names> conditions = around;
    m_blocks.push_back({conditions});
    for (const std::string_view raw : splitLines(text)) {
        const std::string_view line = trim(raw);
        if (line.empty() || line.starts_with('#'))
            continue;
        const std::string keyword = lower(line.substr(0, line.find_first_of(" \t=")));
        const std::string value(line.substr(std::min(line.find_first_not_of(" \t=", keyword.size()), line.size())));
        const bool isOurs = keyword == "host" || keyword == "hostname" || keyword == "port" || keyword == "include";
        if (keyword == "match" || keyword.starts_with("canonical") || hasText(keyword, "\"") ||
            (isOurs && value.find_first_of("\"'\\#$") != std::string::npos))
            return false;
        Block& block = m_blocks.back();
        if (keyword == "host") {
            const auto patterns = splitWords(value);
            conditions = around;
            conditions.emplace_back(patterns.begin(), patterns.end());
            m_blocks.push_back({conditions});
        } else if (keyword == "include") {
            if (!readIncluded(value, includeBase, conditions))
                return false;
            m_blocks.push_back({conditions});
        } else if (!isOurs) {
            block.otherLines.append(line).push_back('\n');
        } else if (std::string& first = keyword == "port" ? block.port : block.hostName; first.empty()) {
            first = value;
        }
    }
    return true;
}

bool ConfigCache::readIncluded(std::string_view patterns, const std::string& includeBase,
                               const std::vector<Names>& around) {
    for (const std::string_view word : splitWords(patterns)) {
        const std::string pattern = SshConfig("", "").expand(word);
        glob_t found{};
        glob(((pattern.starts_with('/') ? "" : includeBase) + pattern).c_str(), 0, nullptr, &found);
        const Names paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
        globfree(&found);
        if (hasText(word, "%") ||
            !std::ranges::all_of(paths, [&](const auto& path) { return readConfig(path, includeBase, around); }))
            return false;
    }
    return true;
}

std::optional<ConfigCache::Block> ConfigCache::linesFor(const std::string& host) const {
    if (!m_isPlain || lower(host) != host || hasText(host, "@"))
        return std::nullopt;
    Block all;
    for (const Block& block : m_blocks) {
        if (!std::ranges::all_of(block.conditions,
                                 [&](const Names& patterns) { return matchesHostPatterns(host, patterns); }))
            continue;
        all.hostName = all.hostName.empty() ? replaceAll(block.hostName, "%h", host) : all.hostName;
        all.port = all.port.empty() ? block.port : all.port;
        all.otherLines += block.otherLines;
    }
    all.hostName = all.hostName.empty() ? host : lower(all.hostName);
    all.port = all.port.empty() ? "22" : all.port;
    // ssh fills in tokens by the host, and respells IPv6 addresses.
    const bool isShared = !hasText(all.otherLines, "%") && isHostName(all.hostName) &&
                          all.hostName.find_first_of(":%") == std::string::npos &&
                          parseNumber<std::uint16_t>(all.port) > 0;
    return isShared ? std::optional(all) : std::nullopt;
}

// This ssh may have been built to read other files than we did.
std::optional<SshConfig> ConfigCache::resolveForAll(const SshTarget& target, Deadline& deadline) const {
    constexpr std::string_view reading = "debug1: Reading configuration data ";
    bool readOthers = false;
    const auto check = [&](std::string_view line) {
        readOthers = readOthers || (line.starts_with(reading) && !m_files.contains(trim(line.substr(reading.size()))));
    };
    const Outcome outcome = runProcess(target.command({"-G", "-T", "-v"}), {.onErrorLine = check}, deadline);
    return outcome.succeeded() && !readOthers ? std::optional(SshConfig(target.name, outcome.output)) : std::nullopt;
}

Result<SshConfig> ConfigCache::resolve(const SshTarget& target, Deadline& deadline) {
    const auto lines = linesFor(target.name);
    if (!lines)
        return SshConfig::resolve(target, deadline);
    std::promise<std::optional<SshConfig>> promise;
    std::unique_lock lock(m_lock);
    const auto [entry, isFirst] = m_shared.try_emplace(lines->otherLines, promise.get_future());
    const auto shared = entry->second;
    lock.unlock();
    if (isFirst)
        promise.set_value(resolveForAll(target, deadline));
    if (!shared.get() || deadline.isOver())
        return SshConfig::resolve(target, deadline);
    return shared.get()->movedTo(target.name, lines->hostName, lines->port);
}

} // namespace weft::remote
