#include "fabric/WiringVotes.h"

namespace weft::cabling {
namespace {

class VoteTaker {
public:
    VoteTaker(const Wiring& wiring, const Fabric& fabric, const NicsOfLinks& nics)
        : m_wiring(wiring), m_fabric(fabric), m_nics(nics) {
        for (const std::string& rail : fabric.rails)
            slotNamed(rail);
        m_railSlots = m_votes.slotNames.size();
    }

    Votes take() && {
        for (const WiredHost& host : m_wiring.hosts)
            m_votes.hosts.push_back(plugsOf(host));
        sortIntoBuilds();
        dropNarrowHosts();
        count();
        return std::move(m_votes);
    }

private:
    std::size_t slotNamed(const std::string& name) {
        const auto [entry, isNew] = m_slotByName.try_emplace(name, m_slotByName.size());
        if (isNew)
            m_votes.slotNames.push_back(name);
        return entry->second;
    }

    PluggedHost plugsOf(const WiredHost& host) {
        const NodeNics* node = host.node ? &m_fabric.of(*host.node) : nullptr;
        const bool isFullBuild = node && node->expectedRails == std::ssize(m_fabric.rails);
        const auto isNic = [this](std::size_t link) { return m_nics[link] != nullptr; };
        PluggedHost plugged{.hasRoles = std::ranges::any_of(host.links, isNic)};
        for (const std::size_t place : host.links) {
            const WiredLink& link = m_wiring.links[place];
            const Nic* nic = m_nics[place];
            const bool isInterface = m_wiring.switches[link.upper].facts->linkLayer == LinkLayer::Ethernet;
            if (nic ? nic->rail < 0 : plugged.hasRoles || (isInterface && !m_fabric.rails.empty()))
                continue;
            const bool isNumbered = nic && isFullBuild && nic->label == link.lowerPort;
            const std::string& name = isNumbered ? m_fabric.rails[static_cast<std::size_t>(nic->rail)] : link.lowerPort;
            plugged.plugs.push_back({place, link.upper, slotNamed(name)});
        }
        // A host that only the scan shows may be built like the snapshot's, whose other ports are no rails.
        const auto isOnRail = [this](const Plug& plug) { return plug.slot < m_railSlots; };
        if (!plugged.hasRoles && m_railSlots > 1 &&
            static_cast<std::size_t>(std::ranges::count_if(plugged.plugs, isOnRail)) == m_railSlots)
            std::erase_if(plugged.plugs, std::not_fn(isOnRail));
        std::ranges::sort(plugged.plugs, {}, &Plug::slot);
        return plugged;
    }

    // A host that lacks some cables counts with the commoner build that has all of its slots.
    void sortIntoBuilds() {
        std::map<Places, Places> hostsBySlots;
        for (std::size_t host = 0; host < m_votes.hosts.size(); ++host) {
            Places slots;
            for (const Plug& plug : m_votes.hosts[host].plugs)
                slots.push_back(plug.slot);
            if (!slots.empty() && std::ranges::adjacent_find(slots) == slots.end())
                hostsBySlots[slots].push_back(host);
        }
        std::vector<std::pair<Places, Places>> kinds(hostsBySlots.begin(), hostsBySlots.end());
        std::ranges::stable_sort(kinds, std::greater(),
                                 [](const auto& kind) { return std::pair(kind.second.size(), kind.first.size()); });
        constexpr std::size_t mostBuildsSearched = 16;
        std::vector<HostBuild>& builds = m_votes.builds;
        for (const auto& [slots, hosts] : kinds) {
            const auto common = std::span(builds).first(std::min(builds.size(), mostBuildsSearched));
            const auto wider = std::ranges::find_if(common, [&own = slots](const HostBuild& build) {
                return 2 * own.size() > build.slots.size() && std::ranges::includes(build.slots, own);
            });
            const bool isWhole = wider == common.end();
            const std::size_t build = isWhole ? builds.size() : static_cast<std::size_t>(wider - common.begin());
            if (isWhole)
                builds.push_back({slots});
            builds[build].hosts += hosts.size();
            for (const std::size_t host : hosts) {
                m_votes.hosts[host].build = build;
                m_votes.hosts[host].isWhole = isWhole;
            }
        }
        for (HostBuild& build : builds)
            std::ranges::sort(build.slots, naturalLess,
                              [this](std::size_t slot) -> const std::string& { return m_votes.slotNames[slot]; });
    }

    // Storage servers and managers have an adapter or two, wherever there was room.
    void dropNarrowHosts() {
        std::size_t widest = 0;
        for (const HostBuild& build : m_votes.builds)
            if (build.hosts > 1 || widest == 0)
                widest = std::max(widest, build.slots.size());
        for (PluggedHost& host : m_votes.hosts)
            if (!host.hasRoles && host.plugs.size() <= 2 && 2 * host.plugs.size() <= widest)
                host = {};
    }

    void count() {
        std::map<std::pair<std::size_t, std::size_t>, std::map<std::size_t, std::size_t>> tallies;
        for (const PluggedHost& host : m_votes.hosts)
            for (const Plug& plug : host.build ? std::span(host.plugs) : std::span<const Plug>())
                ++tallies[{plug.leaf, *host.build}][plug.slot];
        for (const auto& [where, bySlot] : tallies) {
            std::size_t all = 0;
            for (const auto& [slot, times] : bySlot)
                all += times;
            for (const auto& [slot, times] : bySlot)
                if (2 * times > all)
                    m_votes.majorities[where] = {slot, times};
        }
    }

    const Wiring& m_wiring;
    const Fabric& m_fabric;
    const NicsOfLinks& m_nics;
    std::unordered_map<std::string, std::size_t> m_slotByName;
    std::size_t m_railSlots = 0; // the first slots are the snapshot's rails
    Votes m_votes;
};

} // namespace

Votes takeVotes(const Wiring& wiring, const Fabric& fabric, const NicsOfLinks& nics) {
    return VoteTaker(wiring, fabric, nics).take();
}

} // namespace weft::cabling
