#pragma once

#include "remote/SshConfig.h"

#include <future>
#include <set>

namespace weft::remote {

// Running `ssh -G` for each host would cost more than connecting to it. Hosts to which the same lines apply,
// apart from HostName and Port, share one run. Where that cannot be told for sure, each gets its own.
class ConfigCache {
public:
    explicit ConfigCache(const std::string& configFile);

    // Any thread may call it, for targets that differ only in their names.
    Result<SshConfig> resolve(const SshTarget& target, Deadline& deadline);

private:
    struct Block {
        std::vector<Names> conditions; // its own Host line, and those around the Include that leads to it
        std::string hostName;
        std::string port;
        std::string otherLines;
    };

    // False when the file has something whose effect on a host only ssh can tell.
    bool readConfig(const std::string& path, const std::string& includeBase, const std::vector<Names>& around);
    bool readIncluded(std::string_view patterns, const std::string& includeBase, const std::vector<Names>& around);
    std::optional<Block> linesFor(const std::string& host) const;
    std::optional<SshConfig> resolveForAll(const SshTarget& target, Deadline& deadline) const;

    std::vector<Block> m_blocks;
    std::set<std::string, std::less<>> m_files;
    bool m_isPlain = true;
    std::mutex m_lock;
    std::map<std::string, std::shared_future<std::optional<SshConfig>>> m_shared;
};

} // namespace weft::remote
