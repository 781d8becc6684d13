#include "predict/ucx/UcxTransports.h"

#include "catalog/Releases.h"

namespace weft {
namespace {

using TransportUse = UcxTransports::Use;

struct TransportAlias {
    std::string_view name;
    std::string_view data;
    std::string_view setUp;
    Version since{0, 0, 0};
};

// From ucp/core/ucp_context.c, and in its order. The last rows give the transports that no alias holds.
constexpr TransportAlias transportAliases[] = {
    {"mm", "posix sysv xpmem", ""},
    {"sm", "posix sysv xpmem knem cma", ""},
    {"shm", "posix sysv xpmem knem cma", ""},
    {"ib", "rc_verbs ud_verbs rc_mlx5 ud_mlx5 dc_mlx5", ""},
    {"ib", "gga_mlx5 ud_verbs ud_mlx5", "ud_verbs ud_mlx5", ucxDropsSetUpWithAlias.since},
    {"ib", "srd", "", {1, 20, 0}},
    {"ib", "rc_gda", "", {1, 20, 0}},
    {"ud_v", "ud_verbs", ""},
    {"ud_x", "ud_mlx5", ""},
    {"ud", "ud_mlx5 ud_verbs", ""},
    {"rc_v", "rc_verbs", "ud_verbs"},
    {"rc_x", "rc_mlx5", "ud_mlx5"},
    {"rc", "rc_mlx5 rc_verbs", "ud_mlx5 ud_verbs"},
    {"dc", "dc_mlx5", "ud_mlx5"},
    {"dc_x", "dc_mlx5", "ud_mlx5"},
    {"ugni", "ugni_smsg ugni_rdma", "ugni_udt"},
    {"cuda", "cuda_copy cuda_ipc gdr_copy", ""},
    {"rocm", "rocm_copy rocm_ipc rocm_gdr", ""},
    {"ze", "ze_copy ze_ipc ze_gdr", "", {1, 17, 0}},
    {"gga", "gga_mlx5", "", {1, 19, 0}},
    {"gaudi", "gaudi_gdr", "", {1, 21, 0}},
    {"tcp", "tcp", ""},
    {"self", "self", ""},
};

// How the list names one transport.
struct Naming {
    bool forData = false;
    bool forSetUp = false;                  // with `:aux`
    bool asHelper = false;                  // an alias brings it for set-up
    bool asBoth = false;                    // one alias brings it for data and for set-up
    TransportUse first = TransportUse::Off; // by the entry that releases before 1.15 go by
};

Naming namingOf(std::string_view transport, const Names& names, Version release) {
    Naming naming;
    const auto note = [&](bool forData, bool forSetUp, bool asHelper = false) {
        naming.forData |= forData;
        naming.forSetUp |= forSetUp;
        naming.asHelper |= asHelper;
        naming.asBoth |= forData && asHelper;
        if (naming.first == TransportUse::Off && (forData || forSetUp || asHelper))
            naming.first = forData ? TransportUse::Data : TransportUse::SetUpOnly;
    };
    for (const std::string& name : {"\\" + std::string(transport), std::string(transport)})
        note(contains(names, name), contains(names, name + ":aux"));
    for (const TransportAlias& alias : transportAliases) {
        const bool isData = release >= alias.since && contains(splitWords(alias.data), transport);
        const bool isHelper = release >= alias.since && contains(splitWords(alias.setUp), transport);
        const bool isNamed = contains(names, alias.name);
        const bool isNamedForSetUp = contains(names, std::string(alias.name) + ":aux");
        note(isNamed && isData, isNamedForSetUp && (isData || (isHelper && !release.has(ucxKeepsSetUpTransport))),
             isNamed && isHelper);
    }
    return naming;
}

TransportUse useUnder(const UcxList& list, std::string_view transport, Version release) {
    using enum UcxTransports::Use;
    if (list.mode == UcxList::Mode::All)
        return Data;
    const Naming naming = namingOf(transport, list.names, release);
    if (!release.has(ucxKeepsSetUpTransport))
        return list.mode == UcxList::Mode::Only ? naming.first : naming.first == Off ? Data : Off;
    if (list.mode == UcxList::Mode::Only)
        return naming.forData ? Data : naming.forSetUp || naming.asHelper ? SetUpOnly : Off;
    if (!naming.forData)
        return Data;
    return transport.starts_with("ud_") && !naming.forSetUp && !naming.asBoth ? SetUpOnly : Off;
}

} // namespace

UcxTransports::UcxTransports(const UcxList& list, Version release) {
    std::vector<std::string_view> aliases;
    for (const TransportAlias& alias : transportAliases) {
        if (release < alias.since && list.mode != UcxList::Mode::Except) // excluding a later one does no harm
            continue;
        aliases.push_back(alias.name);
        for (const std::string_view members : {alias.data, alias.setUp})
            for (const std::string_view transport : splitWords(members))
                if (!m_uses.contains(transport))
                    m_uses[transport] = useUnder(list, transport, release);
    }
    for (const std::string_view transport : {"rc_verbs", "ud_verbs", "rc_mlx5", "ud_mlx5", "dc_mlx5"}) {
        for (std::size_t isMlx5 = transport.ends_with("_mlx5") ? 1 : 0; isMlx5 < 2; ++isMlx5) {
            if (useOf(transport) != Use::Off)
                m_opened[isMlx5].emplace_back(transport);
            m_carriesRdma[isMlx5] |= useOf(transport) == Use::Data;
        }
    }
    for (const std::string& entry : list.names) {
        std::string_view name = entry;
        name.remove_suffix(name.ends_with(":aux") ? 4 : 0);
        if (!contains(aliases, name) && !m_uses.contains(name.substr(name.starts_with('\\') ? 1 : 0)))
            m_unknown.push_back(entry);
    }
}

UcxTransports::Use UcxTransports::useOf(std::string_view transport) const {
    const auto found = m_uses.find(transport);
    return found == m_uses.end() ? Use::Off : found->second;
}

UcxTransports::Use UcxTransports::useOn(std::string_view family, bool isMlx5) const {
    Use best = Use::Off;
    for (const std::string& transport : openedOn(isMlx5))
        if (transport.starts_with(family))
            best = std::max(best, useOf(transport));
    return best;
}

bool UcxTransports::carriesWithinNode() const {
    return std::ranges::any_of(std::array{"self", "posix", "sysv", "cma"},
                               [this](const char* transport) { return useOf(transport) == Use::Data; });
}

} // namespace weft
