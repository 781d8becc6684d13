#include "snapshot/Redactor.h"

#include "base/HostRange.h"
#include "snapshot/Fields.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace weft {
namespace {

// Each match of `pattern`'s first group becomes what `change` makes of it.
std::string withMatchesChanged(std::string_view text, const RE2& pattern, const auto& change) {
    std::string changed;
    std::array<re2::StringPiece, 2> found;
    const re2::StringPiece all(text.data(), text.size());
    std::size_t done = 0;
    while (pattern.Match(all, done, text.size(), RE2::UNANCHORED, found.data(), found.size())) {
        const auto start = static_cast<std::size_t>(found[1].data() - text.data());
        changed.append(text.substr(done, start - done)).append(change(text.substr(start, found[1].size())));
        done = start + found[1].size();
    }
    return changed.append(text.substr(done));
}

bool matchesAny(std::string_view text, std::string_view patterns) {
    return std::ranges::any_of(splitWords(patterns), [text](auto pattern) { return matchesPattern(text, pattern); });
}

// The rest of a reason may name a bastion, a user or a key.
std::string causeAlone(const std::string& reason) {
    for (const char* cause : {"connection refused", "timed out", "no route to host", "permission denied", "host key",
                              "cannot be resolved", "cancelled", "connection reset", "connection closed",
                              "connection was closed", "connection was cut", "endless output"})
        if (hasText(lower(reason), cause))
            return std::string(cause) + " (the rest is redacted)";
    return "the reason is redacted";
}

// The lines keep their numbers, which findings cite.
std::string withoutComments(std::string_view text) {
    std::string kept;
    for (const auto line : split(text, '\n'))
        kept.append(trim(line).starts_with('#') ? "#" : line).append("\n");
    kept.pop_back();
    return kept;
}

} // namespace

void Redactor::addAlias(const std::string& name, const std::string& alias) {
    if (name.empty() || name == "localhost")
        return;
    m_aliases.try_emplace(lower(name), alias);
    if (!Address::parse(name))
        m_aliases.try_emplace(lower(split(name, '.').front()), alias);
}

void Redactor::nameHosts(const Cluster& seen) {
    Names names;
    for (const Node& node : seen.nodes)
        names.push_back(node.name);
    for (const UnreachableNode& node : seen.unreachable)
        names.push_back(node.name);
    sortUnique(names);
    // A stand-in must not look like a real name.
    const auto isTaken = [this](const std::string& name) { return hasText(lower(name), m_stem); };
    const auto hasTakenName = [&](const Node& node) { return isTaken(node.jobName()); };
    for (const char* stem : {"host", "anon"})
        if (std::ranges::any_of(names, isTaken) || std::ranges::any_of(seen.nodes, hasTakenName))
            m_stem = stem;
    m_digits = std::max(m_digits, std::to_string(names.size()).size());
    // Every name first: two that differ only in case or in their domain are still two nodes.
    for (const std::string& name : names) {
        const std::string alias = fmt::format("{}{:0{}}", m_stem, ++m_hostCount, m_digits);
        m_aliases[name] = alias;
        m_hostTable += alias + "\t" + printable(name) + "\n";
    }
    for (const std::string& name : names)
        addAlias(name, m_aliases[name]);
    for (const Node& node : seen.nodes)
        for (const auto& other : {node.schedulerName, node.hostname})
            addAlias(other.value_or(""), m_aliases[node.name]);
}

const std::string* Redactor::knownHost(std::string_view name) const {
    for (const std::string& form : {std::string(name), lower(name), lower(split(name, '.').front())})
        if (const auto found = m_aliases.find(form); found != m_aliases.end())
            return &found->second;
    return nullptr;
}

std::string Redactor::host(const std::string& name) {
    if (const std::string* alias = knownHost(name))
        return *alias;
    if (name.empty() || name == "localhost")
        return name;
    std::string alias = fmt::format("{}{:0{}}", m_stem, ++m_hostCount, m_digits);
    addAlias(name, alias);
    m_hostTable += alias + "\t" + printable(name) + "\n";
    return alias;
}

Names Redactor::hosts(Names names) {
    for (std::string& name : names)
        name = host(name);
    return names;
}

std::string Redactor::label(const std::string& value) {
    if (value.empty() || knownHost(value) || Prefix::parse(value))
        return text(value);
    return m_labels.try_emplace(value, fmt::format("label{}", m_labels.size() + 1)).first->second;
}

// A GUID or a MAC address, as the lower half of a link-local GID, so that a port's GID still ends in its GUID.
std::string Redactor::hardwareId(std::string_view digits) {
    Address gid = *Address::parse("fe80::");
    const auto isDigit = [](char c) { return parseNumber(std::string_view(&c, 1), 16).has_value(); };
    std::size_t nibble = 16;
    for (const char c : digits) {
        if (!isDigit(c) || nibble == 32)
            continue;
        gid.bytes[nibble / 2] |= *parseNumber<unsigned>(std::string_view(&c, 1), 16) << (nibble % 2 == 0 ? 4U : 0U);
        ++nibble;
    }
    const std::string masked = replaceAll(m_addresses.mask(gid).gidText(), ":", "");
    std::string id(digits);
    nibble = 16;
    for (char& c : id)
        if (isDigit(c))
            c = nibble < 32 ? masked[nibble++] : '0';
    return id;
}

// All zeros means that NVLink stays within the node, and names nothing.
std::string Redactor::nvlinkCluster(const std::string& uuid) {
    if (uuid.find_first_not_of("0-") == std::string::npos)
        return uuid;
    const std::string standIn = fmt::format("00000000-0000-0000-0000-{:012x}", m_nvlinkClusters.size() + 1);
    return m_nvlinkClusters.try_emplace(lower(uuid), standIn).first->second;
}

// udev can name an interface by its MAC address, and a verbs device by its GUID.
std::string Redactor::deviceName(std::string_view name) {
    static const RE2 namedById(R"((?:en|ib|roce|wl)x([0-9a-f]{12,16}))", RE2::Latin1);
    if (name.size() < 15 || !hasText(name, "x"))
        return std::string(name);
    return withMatchesChanged(name, namedById, [this](std::string_view id) { return hardwareId(id); });
}

// Inside a longer word, as in gpu-07_nccl.log or ip-10-0-0-5. Only a name with a digit is unlikely to be there by
// chance.
std::string Redactor::withoutHosts(std::string_view word) {
    static const RE2 dashedAddress(R"(ip-(\d+-\d+-\d+-\d+))", RE2::Latin1);
    constexpr std::size_t shortest = 5;
    constexpr std::size_t longest = 64;
    constexpr const char* digits = "0123456789";
    if (word.find_first_of(digits) == std::string_view::npos)
        return std::string(word);
    std::string kept;
    while (!word.empty()) {
        auto name = word.substr(0, longest);
        while (name.size() >= shortest && !(name.find_first_of(digits) != name.npos && m_aliases.contains(lower(name))))
            name.remove_suffix(1);
        const bool isHost = name.size() >= shortest;
        kept += isHost ? m_aliases[lower(name)] : std::string(1, word.front());
        word.remove_prefix(isHost ? name.size() : 1);
    }
    return withMatchesChanged(kept, dashedAddress, [this](std::string_view dashed) {
        const auto address = Address::parse(replaceAll(dashed, "-", "."));
        return address ? replaceAll(m_addresses.mask(*address).text(), ".", "-") : std::string(dashed);
    });
}

std::string Redactor::replacement(std::string_view token) {
    static const RE2 hardware(R"((?i)([0-9a-f]{4}:){3}[0-9a-f]{4}|([0-9a-f]{2}:){5,19}[0-9a-f]{2}|(0x)?[0-9a-f]{16})");
    static const RE2 domainName(R"([\w-]+(\.[\w-]+)+\.[a-zA-Z]{2,})");
    static const RE2 uuid(R"((?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})");
    const std::string word(token);
    // A domain is named by its UUID, with its clique after a dot.
    if (const std::string head = word.substr(0, word.find('.')); RE2::FullMatch(head, uuid))
        return nvlinkCluster(head) + word.substr(head.size());
    if (const auto known = m_aliases.find(word); known != m_aliases.end())
        return known->second;
    if (const auto prefix = Prefix::parse(word)) {
        const Prefix masked = m_addresses.mask(*prefix);
        return hasText(word, "/")  ? masked.text()
               : word.size() == 39 ? masked.address.gidText()
                                   : masked.address.text();
    }
    if (RE2::FullMatch(word, hardware))
        return word.starts_with("0x") ? "0x" + hardwareId(token.substr(2)) : hardwareId(word);
    if (hasText(word, "[")) {
        const auto names = expandHosts(word);
        const auto isKnown = [this](const std::string& name) { return knownHost(name) != nullptr; };
        return names && std::ranges::any_of(*names, isKnown) ? foldHosts(hosts(*names)) : word;
    }
    if (const auto colon = word.find_first_of(":/"); colon != std::string::npos) // neither an address nor an id
        return replacement(token.substr(0, colon)) + word[colon] + replacement(token.substr(colon + 1));
    return knownHost(word) || RE2::FullMatch(word, domainName) ? host(word) : deviceName(withoutHosts(word));
}

std::string Redactor::text(std::string_view words) {
    static const RE2 home(R"(/(?:home|[Uu]sers)/([^/\s`'"]+))", RE2::Latin1);
    static const RE2 token = [] {
        RE2::Options options(RE2::Latin1);
        options.set_longest_match(true);
        return RE2(
            R"(([\w.-]*\[[\d,-]+\](?:[\w.-]*\w)?|(?:[0-9a-fA-F]{0,4}:){2,19}[0-9a-fA-F]{0,4}(?:(?:\.\d+){3})?(?:/\d+)?|)"
            R"(\d+(?:\.\d+){3}(?:/\d+)?|\w(?:[\w.-]*\w)?))",
            options);
    }();
    return withMatchesChanged(withMatchesChanged(words, home, [](std::string_view) { return "user"; }), token,
                              [this](std::string_view found) { return replacement(found); });
}

// Addresses and device names, wherever the snapshot has them.
template <class T> void Redactor::redactField(T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        value = deviceName(value);
    } else if constexpr (std::is_same_v<T, Address> || std::is_same_v<T, Prefix>) {
        value = m_addresses.mask(value);
    } else if constexpr (requires { value.has_value(); }) {
        if (value)
            redactField(*value);
    } else if constexpr (requires { typename T::mapped_type; }) {
        T renamed;
        for (auto& [key, entry] : value)
            renamed.emplace(deviceName(key), std::move(entry));
        value = std::move(renamed);
    } else if constexpr (requires { value.begin(); }) {
        for (auto& item : value)
            redactField(item);
    } else if constexpr (std::is_class_v<T>) {
        snapshot::fields(value, [this](auto, auto& member) { this->redactField(member); });
    }
}

// Values stay only where they describe hardware, and keys only where a vendor, not the site, chose them.
void Redactor::redactLabels(Node& node) {
    std::map<std::string, std::string> labels;
    for (const auto& [key, value] : node.labels) {
        const bool isHardware = matchesAny(key, "feature.node.kubernetes.io/* nvidia.com/cuda.* nvidia.com/gpu.count "
                                                "nvidia.com/gpu.product */flavor */instance-type */arch */os");
        const auto slash = key.find('/');
        const bool isVendors = slash == std::string::npos ||
                               matchesAny(key, "*kubernetes.io/* *k8s.io/* *k8s.aws/* *nvidia.com/* *amd.com/* slurm/* "
                                               "*coreweave.*/* *oraclecloud.com/* *google.com/* *azure.com/*");
        labels[withoutHosts(isVendors ? key : label(key.substr(0, slash)) + ".example" + key.substr(slash))] =
            isHardware                     ? value
            : key.ends_with("/gpu.clique") ? text(value)
            : key.ends_with("/hostname")   ? host(value)
                                           : label(value);
    }
    node.labels = std::move(labels);
}

void Redactor::redactNode(Node& node) {
    // Set aside, since a device named in them must be replaced only once.
    auto files = std::exchange(node.configFiles, std::nullopt);
    redactField(node);
    node.configFiles = std::move(files);

    node.name = host(node.name);
    for (auto* other : {&node.hostname, &node.schedulerName})
        if (*other)
            *other = host(**other);
    redactLabels(node);
    const auto each = [](auto& seen) { return seen ? std::span(*seen) : decltype(std::span(*seen))(); };
    for (Hca& hca : each(node.hcas))
        for (auto* guid : {&hca.guid, &hca.systemGuid})
            if (*guid)
                *guid = hardwareId(**guid);
    for (Gpu& gpu : each(node.gpus))
        if (gpu.fabric && gpu.fabric->cluster)
            gpu.fabric->cluster = nvlinkCluster(*gpu.fabric->cluster);
    for (Library& library : each(node.libraries))
        if (library.path && matchesAny(*library.path, "*/home/* */[Uu]sers/*"))
            library.path = text(*library.path);
    for (ConfigFile& file : each(node.configFiles)) {
        const std::string name(baseName(file.path));
        file.path = name.starts_with('.') ? "/home/user/" + name : text(file.path);
        file.text = text(withoutComments(file.text));
    }
    static const RE2 quoted(R"re("([^"]+)")re", RE2::Latin1);
    for (auto& [key, reason] : node.unknown)
        reason = text(withMatchesChanged(reason, quoted, [](std::string_view) { return "redacted"; }));
    for (auto& [field, value] : node.dmi)
        value = withoutHosts(value);
    // An asset tag names one machine, except on the two clouds that are recognised by theirs.
    if (const auto tag = node.dmi.find("chassis_asset_tag");
        tag != node.dmi.end() && !matchesAny(tag->second, "OracleCloud.com 7783-7084-3265-9085-8269-3286-77"))
        tag->second = label(tag->second);
}

Cluster Redactor::cluster(Cluster seen) {
    nameHosts(seen);
    seen.name = "redacted";
    seen.redacted = true;
    seen.description.reset();
    for (Node& node : seen.nodes)
        redactNode(node);
    for (UnreachableNode& node : seen.unreachable)
        node = {host(node.name), causeAlone(node.reason)};
    redactField(seen.networkAttachments);
    return seen;
}

} // namespace weft
