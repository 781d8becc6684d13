#include "predict/nccl/Fusion.h"

#include "catalog/Releases.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/NameList.h"

#include <fmt/format.h>

namespace weft {
namespace {

using PortGroup = std::vector<NetDevice::Member>;
using Fused = Choice<std::vector<NetDevice>>;

std::string fusedName(const PortGroup& group) {
    Names names;
    for (const NetDevice::Member& member : group)
        names.push_back(member.hca->name);
    return join(names, "+");
}

Fused devicesOf(const std::vector<PortGroup>& groups) {
    Fused fused{Outcome::Chosen, {}, {}};
    for (const PortGroup& group : groups)
        fused.value.push_back({fusedName(group), group});
    return fused;
}

std::vector<PortGroup> eachAlone(const PortGroup& ports) {
    std::vector<PortGroup> groups;
    for (const NetDevice::Member& port : ports)
        groups.push_back({port});
    return groups;
}

// NCCL ignores the function number, and with it the device number of a virtual function.
bool onOneCard(const View& view, const Hca& a, const Hca& b) {
    if (&a == &b)
        return true;
    if (!a.pci || !b.pci)
        return a.systemGuid && a.systemGuid == b.systemGuid && a.systemGuid != "0000:0000:0000:0000";
    const bool mergesVfs = view.integer("NCCL_IB_MERGE_VFS") != 0 && !view.nccl.has(keepsVirtualFunctionsApart);
    const auto card = [&](std::string_view address) { return address.substr(0, address.rfind(mergesVfs ? ':' : '.')); };
    return card(*a.pci) == card(*b.pci);
}

bool differInLinkLayer(const NetDevice::Member& a, const NetDevice::Member& b) {
    return a.port->linkLayer && b.port->linkLayer && a.port->linkLayer != b.port->linkLayer;
}

// NCCL 2.20 to 2.23: the verbs transport pairs ports by itself.
Fused pairPorts(const View& view, const PortGroup& ports) {
    std::vector<PortGroup> groups;
    for (const NetDevice::Member& port : ports) {
        const auto partner = std::ranges::find_if(groups, [&](const PortGroup& group) {
            const Hca& first = *group.front().hca;
            return group.size() == 1 && onOneCard(view, first, *port.hca) && !differInLinkLayer(group.front(), port) &&
                   (!first.systemGuid || !port.hca->systemGuid || first.systemGuid == port.hca->systemGuid);
        });
        (partner == groups.end() ? groups.emplace_back() : *partner).push_back(port);
    }
    const bool mixed = groups.size() != ports.size() && groups.size() * 2 != ports.size();
    return devicesOf(mixed && view.nccl.has(pairsAllPortsOrNone) ? eachAlone(ports) : groups);
}

// NCCL 2.24 and later: the topology code groups ports, and the transport may refuse a group.
class Grouper {
public:
    Grouper(const View& view, PortGroup ports)
        : m_view(view), m_waiting(std::move(ports)), m_largest(view.nccl.has(groupsEightPorts) ? 8 : 4) {}

    Fused fuse() {
        if (const std::string* forced = m_view.text("NCCL_NET_FORCE_MERGE"))
            for (const std::string_view names : split(*forced, ';'))
                if (const auto why = names.empty() ? std::nullopt : takeForced(names))
                    return {Outcome::Fails, {}, *why};
        while (!m_waiting.empty()) {
            PortGroup group = nextGroup();
            if (const auto why = whyRefused(group); why && m_view.nccl.has(failsOnRefusedGroup))
                return {Outcome::Fails, {}, *why + "; NCCL 2.24 and 2.25 then stop, unless `NCCL_NET_MERGE_LEVEL=LOC`"};
            else if (why)
                group.resize(1);
            place(group);
        }
        return devicesOf(m_groups);
    }

private:
    std::optional<std::string> takeForced(std::string_view names) {
        const NameList list = NameList::parse("=" + std::string(names), m_largest);
        PortGroup group;
        for (const NetDevice::Member& port : m_waiting)
            if (list.admits(port.hca->name, port.port->number))
                group.push_back(port);
        if (group.size() != list.entries.size())
            return fmt::format("`NCCL_NET_FORCE_MERGE` names {}, and only {} of those are in use", quote(names),
                               group.size());
        auto why = whyRefused(group);
        if (!why && !group.empty())
            place(group);
        return why;
    }

    PortGroup nextGroup() const {
        PortGroup group{m_waiting.front()};
        for (const NetDevice::Member& port : std::span(m_waiting).subspan(1))
            if (group.size() < m_largest && isWithinLevel(*group.front().hca, *port.hca) &&
                sharesRail(group.front(), port))
                group.push_back(port);
        return group;
    }

    bool isWithinLevel(const Hca& a, const Hca& b) const {
        const std::string* text = m_view.text("NCCL_NET_MERGE_LEVEL");
        const auto level = text && *text == upper(*text) ? parseEnum<PathType>(*text) : std::nullopt;
        if (level == PathType::Loc)
            return false;
        if (onOneCard(m_view, a, b))
            return true;
        const auto distance = level && a.pci && b.pci ? distanceBetween(*m_view.node, *a.pci, *b.pci) : std::nullopt;
        return distance && distance <= level;
    }

    bool sharesRail(const NetDevice::Member& a, const NetDevice::Member& b) const {
        const std::string* policy = m_view.nccl.has(readsMergePolicy) ? m_view.text("NCCL_NET_MERGE_POLICY") : nullptr;
        if (!policy || !equalIgnoringCase(*policy, "RAIL"))
            return true;
        const std::string rail = railOfPort(m_view, a);
        return !rail.empty() && rail == railOfPort(m_view, b);
    }

    std::optional<std::string> whyRefused(const PortGroup& group) const {
        if (group.size() > 1 && m_view.integer("NCCL_IB_MERGE_NICS") == 0)
            return fmt::format("`NCCL_IB_MERGE_NICS=0` refuses to fuse {}", quote(fusedName(group)));
        if (std::ranges::any_of(group, [&](const auto& port) { return differInLinkLayer(group.front(), port); }))
            return fmt::format("{} cannot be fused, since it mixes InfiniBand and Ethernet", quote(fusedName(group)));
        return std::nullopt;
    }

    void place(PortGroup group) {
        if (group.size() > 1 && m_view.nccl.has(givesEveryPortARail) && m_view.integer("NCCL_IB_SORT_MERGE_NICS") != 0)
            std::ranges::stable_sort(group, {}, [this](const NetDevice::Member& port) {
                return std::pair(planeOfPort(m_view, port), port.hca->pci);
            });
        for (const NetDevice::Member& member : group)
            std::erase_if(m_waiting, [&](const NetDevice::Member& port) { return port.port == member.port; });
        m_groups.push_back(std::move(group));
    }

    const View& m_view;
    PortGroup m_waiting;
    std::size_t m_largest;
    std::vector<PortGroup> m_groups;
};

} // namespace

std::string railOfPort(const View& view, const NetDevice::Member& port) {
    const Hca& hca = *port.hca;
    const NameList list = hcaListOf(view);
    if (const auto* entry = list.entryFor(hca.name, port.port->number); entry && entry->rail)
        return std::to_string(*entry->rail);
    if (!view.nccl.has(givesEveryPortARail))
        return {};
    // The functions of a card share its system image GUID.
    return "card " + hca.systemGuid.value_or(hca.pci ? hca.pci->substr(0, hca.pci->rfind('.')) : hca.name);
}

int planeOfPort(const View& view, const NetDevice::Member& port) {
    const NameList list = hcaListOf(view);
    const auto* entry = list.entryFor(port.hca->name, port.port->number);
    return entry && entry->plane ? *entry->plane : port.port->number;
}

Fused fusePorts(const View& view, const Choices& choices) {
    if (const auto why = whyComputed(view, {"NCCL_IB_MERGE_NICS", "NCCL_NET_MERGE_LEVEL", "NCCL_NET_FORCE_MERGE"}))
        return {Outcome::Unknown, {}, *why};
    PortGroup ports;
    for (const PortChoice& choice : choices.ports)
        ports.push_back({choice.hca, choice.port});
    if (view.nccl.has(groupsPortsByDistance))
        return Grouper(view, std::move(ports)).fuse();
    if (!view.nccl.has(pairsPortsOfACard) || view.integer("NCCL_IB_MERGE_NICS") == 0)
        return devicesOf(eachAlone(ports));
    return pairPorts(view, ports);
}

std::optional<std::string> whyFusionFails(const View& view, const Choices& choices) {
    const bool canFail = view.nccl.has(groupsPortsByDistance) &&
                         (view.nccl.has(failsOnRefusedGroup) || view.text("NCCL_NET_FORCE_MERGE"));
    if (!canFail || !choices.portsKnown || choices.ports.empty())
        return std::nullopt;
    const Fused fused = fusePorts(view, choices);
    return fused.fails() ? std::optional(fused.reason) : std::nullopt;
}

} // namespace weft
