#include "fabric/WiringSteps.h"

#include <set>

// Sets the cables against the user's plan, which outranks the inferred design.
namespace weft::cabling {
namespace {

class PlanComparer {
public:
    PlanComparer(Wiring& wiring, const NicsOfLinks& nics) : m_wiring(wiring) {
        for (const WiredHost& host : wiring.hosts) {
            m_named.try_emplace(lower(host.name), WireEnd{host.name});
            if (host.node)
                m_named.try_emplace(lower(host.node->jobName()), WireEnd{host.name});
        }
        for (const WiredSwitch& one : wiring.switches) {
            m_named[lower(one.name())] = {one.name(), "", true};
            if (!one.facts->portsPartial)
                m_scanned.insert(one.name());
        }
        for (std::size_t place = 0; place < wiring.links.size(); ++place) {
            const WiredLink& link = wiring.links[place];
            const WireEnd near = wiring.lowerEnd(link);
            m_linkAt[{wiring.switches[link.upper].name(), lower(link.upperPort)}] = place;
            m_linkAt[{near.name, lower(near.port)}] = place;
            if (nics[place] && nics[place]->netdev)
                m_linkAt.try_emplace({near.name, lower(nics[place]->netdev->name)}, place);
        }
    }

    void compare(const PlannedCable& row) {
        WireEnd from = endOf(row.from, row.fromPort);
        WireEnd to = endOf(row.to, row.toPort);
        if (from.isSwitch && (!to.isSwitch || (!linkAt(from) && linkAt(to))))
            std::swap(from, to);
        const auto near = linkAt(from);
        const auto far = linkAt(to);
        if (near && to.isSwitch)
            compareSeen(*near, from, to, far);
        else if (!far && isEmptyPort(to) && (isEmptyPort(from) || (!from.isSwitch && !hasCableTo(from, to))))
            m_cables.push_back({.from = from, .belongs = to});
        else if (!far || m_wiring.lowerEnd(m_wiring.links[*far]).name != from.name)
            ++m_wiring.unjudgedPlanRows;
    }

    void finish() {
        using Kind = WiringFault::Kind;
        std::erase_if(m_wiring.faults, [this](const WiringFault& fault) {
            return (fault.kind == Kind::Swapped || fault.kind == Kind::Misplaced) &&
                   std::ranges::all_of(fault.cables,
                                       [this](const auto& one) { return m_asPlanned.contains(*one.link); });
        });
        std::erase_if(m_wiring.unjudgedHosts, [this](std::size_t host) {
            return std::ranges::all_of(m_wiring.hosts[host].links, [this](auto i) { return m_asPlanned.contains(i); });
        });
        dropWhatIsFoundAlready();
        addFaults();
    }

private:
    WireEnd endOf(const std::string& name, const std::string& port) const {
        auto found = m_named.find(lower(name));
        if (found == m_named.end())
            found = m_named.find(lower(name.substr(0, name.find('.'))));
        WireEnd end = found == m_named.end() ? WireEnd{name} : found->second;
        // A scan numbers the ports, whatever the switch's front says.
        const auto number = parseNumber(port);
        end.port = number ? std::to_string(*number) : m_scanned.contains(end.name) ? "" : port;
        return end;
    }

    std::optional<std::size_t> linkAt(const WireEnd& end) const {
        const auto found = m_linkAt.find({end.name, lower(end.port)});
        return found == m_linkAt.end() || end.port.empty() ? std::nullopt : std::optional(found->second);
    }

    bool isEmptyPort(const WireEnd& end) const {
        return end.isSwitch && !end.port.empty() && m_scanned.contains(end.name) && !linkAt(end);
    }

    // The plan may call a host's port by a name that Weft does not know.
    bool hasCableTo(const WireEnd& from, const WireEnd& to) const {
        const WiredHost* host = m_wiring.host(from.name);
        return host && std::ranges::any_of(host->links, [&](std::size_t link) {
                   return m_wiring.switches[m_wiring.links[link].upper].name() == to.name;
               });
    }

    void compareSeen(std::size_t place, const WireEnd& from, const WireEnd& to, std::optional<std::size_t> far) {
        FaultyCable cable = cableAsItIs(m_wiring, place);
        if (cable.from.name != from.name)
            std::swap(cable.from, *cable.to);
        const bool isPortsOwnName = parseNumber(to.port).has_value() == parseNumber(cable.to->port).has_value();
        if (far == place || (cable.to->name == to.name && (to.port.empty() || !isPortsOwnName))) {
            m_asPlanned.insert(place);
        } else if (m_offPlan.insert(place).second) {
            cable.belongs = to;
            m_cables.push_back(std::move(cable));
        }
    }

    // The inferred fault stays, and learns the port from the plan.
    void dropWhatIsFoundAlready() {
        std::map<WireEnd, FaultyCable*> found;
        std::set<std::pair<std::string, std::string>> lacking;
        for (WiringFault& fault : m_wiring.faults) {
            for (FaultyCable& cable : fault.cables) {
                if (cable.belongs || !cable.link)
                    found[cable.from] = &cable;
                if (cable.belongs && !cable.link)
                    lacking.insert(std::minmax(cable.from.name, cable.belongs->name));
            }
        }
        std::erase_if(m_cables, [&](const FaultyCable& cable) {
            const auto same = found.find(cable.from);
            if (same != found.end())
                same->second->belongs = cable.belongs;
            return same != found.end() ||
                   (!cable.link && lacking.contains(std::minmax(cable.from.name, cable.belongs->name)));
        });
    }

    // Cables that sit in each other's ports are one fault.
    void addFaults() {
        std::map<WireEnd, std::size_t> sittingIn;
        for (std::size_t i = 0; i < m_cables.size(); ++i)
            if (m_cables[i].to)
                sittingIn[*m_cables[i].to] = i;
        Groups groups(m_cables.size());
        for (std::size_t i = 0; i < m_cables.size(); ++i)
            if (const auto other = sittingIn.find(*m_cables[i].belongs); other != sittingIn.end())
                groups.join(i, other->second);
        std::map<std::string_view, std::size_t> switchByName;
        for (const WiredSwitch& one : m_wiring.switches)
            switchByName.emplace(one.name(), switchByName.size());
        std::map<std::size_t, WiringFault> faults;
        for (std::size_t i = 0; i < m_cables.size(); ++i) {
            WiringFault& fault = faults[groups.of(i)];
            fault.kind = WiringFault::Kind::OffPlan;
            const FaultyCable& cable = fault.cables.emplace_back(m_cables[i]);
            if (cable.from.isSwitch) {
                const Places ends{switchByName.at(cable.from.name), switchByName.at(cable.belongs->name)};
                const auto tierOf = [this](std::size_t end) { return m_wiring.switches[end].tier; };
                std::ranges::copy(hostsBelow(m_wiring, std::ranges::min(ends, {}, tierOf)),
                                  std::back_inserter(fault.hosts));
            } else if (m_wiring.host(cable.from.name)) {
                fault.hosts.push_back(m_wiring.hostByName.at(cable.from.name));
            }
        }
        for (auto& [group, fault] : faults) {
            sortOnce(fault.hosts);
            m_wiring.faults.push_back(std::move(fault));
        }
    }

    Wiring& m_wiring;
    std::map<std::string, WireEnd> m_named; // by its name in lower case
    std::set<std::string> m_scanned;        // the switches of which all ports were seen
    std::map<std::pair<std::string, std::string>, std::size_t> m_linkAt;
    std::set<std::size_t> m_asPlanned;
    std::set<std::size_t> m_offPlan;
    std::vector<FaultyCable> m_cables;
};

} // namespace

void compareWithPlan(Wiring& wiring, const NicsOfLinks& nics, std::span<const PlannedCable> plan) {
    PlanComparer comparer(wiring, nics);
    for (const PlannedCable& row : plan)
        comparer.compare(row);
    comparer.finish();
}

} // namespace weft::cabling
