#include "remote/KnownHosts.h"

#include "remote/Descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace weft::remote {
namespace {

constexpr std::size_t largestKnownHosts = 256 * mebibyte;
constexpr std::string_view hashedMark = "|1|";
constexpr std::size_t encodedDigestSize = 28;
using Digest = std::array<unsigned char, 20>; // SHA-1's size, which is also the salt's

const unsigned char* bytesOf(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(std::to_address(text.begin()));
}

std::string encodeDigest(const Digest& digest) {
    std::array<unsigned char, encodedDigestSize + 1> text{};
    EVP_EncodeBlock(text.data(), digest.data(), static_cast<int>(digest.size()));
    return {text.begin(), text.end() - 1};
}

std::string hashedName(std::string_view name, const Digest& salt) {
    Digest digest{};
    HMAC(EVP_sha1(), salt.data(), static_cast<int>(salt.size()), bytesOf(name), name.size(), digest.data(), nullptr);
    return fmt::format("{}{}|{}", hashedMark, encodeDigest(salt), encodeDigest(digest));
}

bool matchesHashed(std::string_view hashed, std::string_view name) {
    const std::string_view encoded = hashed.substr(hashedMark.size(), encodedDigestSize);
    std::array<unsigned char, encodedDigestSize> decoded{};
    if (encoded.size() != encodedDigestSize || EVP_DecodeBlock(decoded.data(), bytesOf(encoded), encodedDigestSize) < 0)
        return false;
    Digest salt{};
    std::copy_n(decoded.begin(), salt.size(), salt.begin());
    return hashedName(name, salt) == hashed;
}

bool namesHost(std::string_view hosts, std::string_view name) {
    if (hosts.starts_with(hashedMark))
        return matchesHashed(hosts, name);
    Names patterns;
    for (const std::string_view pattern : split(hosts, ','))
        patterns.push_back(lower(pattern));
    return matchesHostPatterns(name, patterns);
}

std::string recordedName(const SshConfig& config) {
    if (const std::string alias = config.value("hostkeyalias"); !alias.empty())
        return lower(alias);
    const std::string host = lower(config.value("hostname"));
    return config.value("port") == "22" ? host : fmt::format("[{}]:{}", host, config.value("port"));
}

} // namespace

const std::vector<KnownHosts::Entry>& KnownHosts::entriesOf(const std::string& path) {
    const std::scoped_lock lock(m_lock);
    const auto [file, isNew] = m_files.try_emplace(path);
    const std::string text = isNew ? readFile(path, largestKnownHosts).value_or("") : "";
    for (const std::string_view line : splitLines(text)) {
        const auto words = splitWords(line);
        const std::size_t first = !words.empty() && words[0].starts_with('@') ? 1 : 0;
        if (words.size() >= first + 3 && !words[0].starts_with('#'))
            file->second.push_back({std::string(first > 0 ? words[0] : ""),
                                    std::string(words[first]),
                                    {std::string(words[first + 1]), std::string(words[first + 2])}});
    }
    return file->second;
}

KnownHosts::Judgement KnownHosts::judge(const SshConfig& config, const HostKey& key) {
    // Keys are compared before names, which when hashed cost far more.
    std::vector<const Entry*> sameKey;
    std::vector<const Entry*> otherKeys;
    for (const std::string_view keyword : {"userknownhostsfile", "globalknownhostsfile"})
        for (const std::string& path : config.paths(keyword))
            for (const Entry& entry : entriesOf(path))
                (entry.key.base64 == key.base64 ? sameKey : otherKeys).push_back(&entry);
    const auto has = [](const auto& entries, std::string_view marker, std::string_view name) {
        return std::ranges::any_of(entries,
                                   [&](const Entry* e) { return e->marker == marker && namesHost(e->hosts, name); });
    };

    const std::string name = recordedName(config);
    const std::string withoutPort = config.value("hostkeyalias").empty() ? lower(config.value("hostname")) : name;
    if (has(sameKey, "@revoked", name) || has(sameKey, "@revoked", withoutPort))
        return {Standing::Revoked};
    if (has(sameKey, "", name))
        return {Standing::Known};
    if (has(otherKeys, "@cert-authority", name) || has(otherKeys, "@cert-authority", withoutPort))
        return {Standing::NeedsCertificate};
    Judgement judgement{Standing::Changed};
    for (const Entry* entry : otherKeys)
        if (entry->marker.empty() && namesHost(entry->hosts, name))
            judgement.recordedTypes.insert(entry->key.type);
    if (judgement.recordedTypes.empty())
        judgement.standing = has(sameKey, "", withoutPort) ? Standing::Known : Standing::Unknown;
    return judgement;
}

Result<void> KnownHosts::remember(const SshConfig& config, const HostKey& key) {
    const Names paths = config.paths("userknownhostsfile");
    if (paths.empty())
        return {};
    std::string name = recordedName(config);
    if (Digest salt{}; config.isOn("hashknownhosts") && RAND_bytes(salt.data(), static_cast<int>(salt.size())) == 1)
        name = hashedName(name, salt);

    const std::scoped_lock lock(m_lock);
    const std::string& path = paths.front();
    mkdir(path.substr(0, path.rfind('/')).c_str(), S_IRWXU);
    const Descriptor file(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0644));
    char last = '\n';
    const bool needsBreak =
        file && lseek(file.get(), -1, SEEK_END) >= 0 && read(file.get(), &last, 1) == 1 && last != '\n';
    const std::string line = fmt::format("{}{} {} {}\n", needsBreak ? "\n" : "", name, key.type, key.base64);
    if (!file || write(file.get(), line.data(), line.size()) != static_cast<ssize_t>(line.size()))
        return fail("cannot record the host key: " + systemCause(errno), path);
    return {};
}

} // namespace weft::remote
