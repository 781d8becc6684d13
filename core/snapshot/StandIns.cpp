#include "snapshot/StandIns.h"

#include "base/HostRange.h"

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

} // namespace

void StandIns::addAlias(const std::string& name, const std::string& alias) {
    if (name.empty() || name == "localhost")
        return;
    m_aliases.try_emplace(lower(name), alias);
    if (!Address::parse(name))
        m_aliases.try_emplace(lower(split(name, '.').front()), alias);
}

void StandIns::nameHosts(const Cluster& seen) {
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
    for (const Switch& one : items(seen.switches))
        m_switchesInLowerCase[lower(one.name)] = switchName(one.name);
    for (const Switch& one : items(seen.switches))
        for (const SwitchPort& port : one.ports) {
            host(port.host.value_or(""));
            portName(port.name);
        }
    for (const PlannedCable& cable : items(seen.cablingPlan))
        for (const std::string* end : {&cable.from, &cable.to})
            hostOrSwitch(*end);
}

std::string StandIns::switchName(const std::string& name) {
    return m_switches.try_emplace(name, fmt::format("switch{:02}", m_switches.size() + 1)).first->second;
}

// Some switches send a port's description, or its MAC address. That is then hidden wherever it stands.
std::string StandIns::portName(const std::string& name) {
    static const RE2 plain(R"(|[A-Za-z_ -]{0,24}\d{1,4}(?:[/:._a-zP]{1,3}\d{1,4}){0,4})", RE2::Latin1);
    if (RE2::FullMatch(name, plain))
        return harmless(name);
    return m_switches.try_emplace(name, fmt::format("port{:02}", m_switches.size() + 1)).first->second;
}

std::string StandIns::hostOrSwitch(const std::string& name) {
    const auto known = m_switchesInLowerCase.find(lower(name));
    return known == m_switchesInLowerCase.end() ? host(name) : known->second;
}

const std::string* StandIns::knownHost(std::string_view name) const {
    for (const std::string& form : {std::string(name), lower(name), lower(split(name, '.').front())})
        if (const auto found = m_aliases.find(form); found != m_aliases.end())
            return &found->second;
    return nullptr;
}

std::string StandIns::host(const std::string& name) {
    if (const std::string* alias = knownHost(name))
        return *alias;
    if (name.empty() || name == "localhost")
        return name;
    std::string alias = fmt::format("{}{:0{}}", m_stem, ++m_hostCount, m_digits);
    addAlias(name, alias);
    m_hostTable += alias + "\t" + printable(name) + "\n";
    return alias;
}

Names StandIns::hosts(Names names) {
    for (std::string& name : names)
        name = host(name);
    return names;
}

std::string StandIns::label(const std::string& value) {
    if (const auto known = m_aliases.find(lower(value)); known != m_aliases.end())
        return known->second;
    if (value.empty() || Prefix::parse(value))
        return replacement(value);
    return m_labels.try_emplace(value, fmt::format("label{}", m_labels.size() + 1)).first->second;
}

std::string StandIns::path(std::string_view real) {
    static const RE2 everywhere(
        R"(|\.{1,2}|~|\$\w+|\$\{\w+\}|usr|local|opt|etc|var|run|tmp|home|share|s?bin|lib(?:64|exec)?|\w+-linux(?:-gnu)?|)"
        R"(targets|(?:site|dist)-packages|amazon|efa|(?:aws-)?ofi-nccl|gib|tcpxo?|mellanox|microsoft|cray|scripts|)"
        R"(nccl_rdma_sharp_plugin|(?:python|cuda|rocm|hpcx|ucx|sharp|ompi|openmpi|libfabric|nvidia|[nr]ccl)[-_]?v?[\d.]*|)"
        R"(lib(?:[nr]ccl|uc[ps]|ibverbs|fabric)[\w-]*\.so[\d.]*|nvidia_nccl_cu\d+-[\d.]+dist-info|(?:\.?[nr]ccl|ucx)\.conf)",
        RE2::Latin1);
    const bool isKernels = real.starts_with("/sys/") || real.starts_with("/proc/") ||
                           (real.starts_with("/dev/") && !real.starts_with("/dev/shm/"));
    Names parts;
    for (const std::string_view piece : split(real, '/')) {
        const std::string part(piece);
        parts.push_back(isKernels ? part : RE2::FullMatch(part, everywhere) ? withoutHosts(part) : label(part));
    }
    return join(parts, "/");
}

// A GUID or a MAC address, as the lower half of a link-local GID, so that a port's GID still ends in its GUID.
std::string StandIns::hardwareId(std::string_view digits) {
    if (digits.find_first_not_of("0123456789abcdefABCDEF:") != std::string_view::npos)
        return label(std::string(digits));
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
std::string StandIns::nvlinkCluster(const std::string& uuid) {
    if (uuid.find_first_not_of("0-") == std::string::npos)
        return uuid;
    const std::string standIn = fmt::format("00000000-0000-0000-0000-{:012x}", m_nvlinkClusters.size() + 1);
    return m_nvlinkClusters.try_emplace(lower(uuid), standIn).first->second;
}

// udev can name an interface by its MAC address, and a verbs device by its GUID.
std::string StandIns::deviceName(std::string_view name) {
    static const RE2 namedById(R"((?:en|ib|roce|wl)x([0-9a-f]{12,16}))", RE2::Latin1);
    if (name.size() < 15 || !hasText(name, "x"))
        return std::string(name);
    return withMatchesChanged(name, namedById, [this](std::string_view id) { return hardwareId(id); });
}

// Inside a longer word, as in gpu-07_nccl.log or ip-10-0-0-5. Only a name with a digit is unlikely to be there by
// chance.
std::string StandIns::withoutHosts(std::string_view word) {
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

std::string StandIns::replacement(std::string_view token) {
    static const RE2 hardware(R"((?i)([0-9a-f]{4}:){3}[0-9a-f]{4}|([0-9a-f]{2}:){5,19}[0-9a-f]{2}|(0x)?[0-9a-f]{16})");
    static const RE2 domainName(R"([\w-]+(\.[\w-]+)+\.[a-zA-Z]{2,})");
    static const RE2 uuid(R"((?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})");
    const std::string word(token);
    // A domain is named by its UUID, with its clique after a dot.
    if (const std::string head = word.substr(0, word.find('.')); RE2::FullMatch(head, uuid))
        return nvlinkCluster(head) + word.substr(head.size());
    if (const auto known = m_aliases.find(word); known != m_aliases.end())
        return known->second;
    if (const auto known = m_switches.find(word); known != m_switches.end())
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

const std::string& StandIns::harmless(const std::string& name) {
    static const RE2 word(R"(([A-Za-z][A-Za-z_]{3,}[A-Za-z\d_]*))", RE2::Latin1);
    const auto [entry, isNew] = m_harmless.try_emplace(name);
    // A name without a digit may be a common word, so it counts only whole and in its own case.
    const auto unlessHost = [this](std::string_view found) {
        const auto known = m_aliases.find(std::string(found));
        return known == m_aliases.end() ? std::string(found) : known->second;
    };
    if (isNew)
        entry->second = deviceName(withMatchesChanged(withoutHosts(name), word, unlessHost));
    return entry->second;
}

std::string StandIns::value(std::string_view variable, std::string_view real) {
    static const RE2 hostOfAddress(R"(^\s*([A-Za-z][\w.-]*)(?::\d+)?\s*$)", RE2::Latin1);
    static const RE2 file(R"(([^\s:,;]+))", RE2::Latin1);
    const std::string name = upper(variable);
    if (contains(splitWords("MASTER_ADDR NCCL_COMM_ID NCCL_RAS_ADDR NCCL_HOSTID"), name) &&
        RE2::FullMatch(std::string(real), hostOfAddress))
        return withMatchesChanged(real, hostOfAddress, [this](auto found) { return host(std::string(found)); });
    if (name == "SOURCE" || name.ends_with("_FILE") || name.ends_with("_DIR") || name.ends_with("PATH"))
        return withMatchesChanged(real, file, [this](std::string_view found) { return path(found); });
    return text(real);
}

std::string StandIns::text(std::string_view words) {
    static const RE2 anyPath(R"((?:^|[\s`'"=:,(])((?:~[\w.-]*|\.{1,2}|\$\w+|\$\{\w+\})?/+[^\s`'":,;()]*[\w/]))",
                             RE2::Latin1);
    static const RE2 token = [] {
        RE2::Options options(RE2::Latin1);
        options.set_longest_match(true);
        return RE2(
            R"(([\w.-]*\[[\d,-]+\](?:[\w.-]*\w)?|(?:[0-9a-fA-F]{0,4}:){2,19}[0-9a-fA-F]{0,4}(?:(?:\.\d+){3})?(?:/\d+)?|)"
            R"(\d+(?:\.\d+){3}(?:/\d+)?|\w(?:[\w.-]*\w)?))",
            options);
    }();
    static const RE2 image(R"((?:^|[\s`'"=])([A-Za-z][\w.-]*(?::\d+)?(?:[/#][\w.-]+)+(?:@sha256)?:[\w.-]+)`)",
                           RE2::Latin1);
    const std::string rest = withMatchesChanged(words, image, [this](auto found) { return label(std::string(found)); });
    return withMatchesChanged(withMatchesChanged(rest, anyPath, [this](std::string_view found) { return path(found); }),
                              token, [this](std::string_view found) { return replacement(found); });
}

std::string standInAmong(std::string_view code) {
    static const RE2 standIn(
        R"(\b((?:node|host|anon)(?:\d{2,}\b|\[[\d,-]+\])|label\d+\b|(?:en|ib|roce|wl)x[0-9a-f]{12,16}))", RE2::Latin1);
    std::string found;
    for (const std::string_view line : splitLines(code))
        if (!trim(line).starts_with("# ") && RE2::PartialMatch(std::string(line), standIn, &found))
            break;
    return found;
}

} // namespace weft
