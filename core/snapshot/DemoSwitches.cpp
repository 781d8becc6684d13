#include "snapshot/DemoSwitches.h"

#include "snapshot/DemoNode.h"
#include "snapshot/Switches.h"

#include <fmt/format.h>

namespace weft {
namespace {

class DemoCabler {
public:
    explicit DemoCabler(const YAML::Node& blueprint)
        : m_faults(childOf(blueprint, "faults")), m_design({childOf(blueprint, "switches")}),
          m_perUnit(m_design.get("nodes_per_unit", 8)) {}

    void cableNode(const Node& node, int index) {
        int rail = 0;
        for (const Hca& hca : items(node.hcas)) {
            if (hca.ports.front().linkLayer != LinkLayer::InfiniBand)
                continue;
            const std::string own = fmt::format("leaf-{}-{}", index / m_perUnit + 1, rail++);
            if (!m_switches.contains(own))
                cableUplinks(own);
            const Overrides fault({childOf(childOf(m_faults, node.name), hca.name)});
            if (hca.ports.front().state != PortState::Down)
                m_hostCables.emplace_back(
                    fault.get("leaf", own),
                    SwitchPort{.name = fault.get("leaf_port", std::to_string(index % m_perUnit + 1)),
                               .host = node.name,
                               .device = hca.name,
                               .farPort = "1",
                               .lanes = 4,
                               .speed = m_design.text("speed")});
        }
    }

    std::vector<Switch> finish() && {
        for (auto& [leaf, port] : m_hostCables)
            m_switches[leaf].push_back(std::move(port));
        std::vector<Switch> switches;
        for (auto& [name, ports] : m_switches) {
            std::ranges::sort(ports, naturalLess, &SwitchPort::name);
            switches.push_back({.name = name,
                                .model = m_design.find<std::string>("model"),
                                .linkLayer = LinkLayer::InfiniBand,
                                .ports = std::move(ports)});
        }
        return switches;
    }

private:
    // As many up as a full leaf has down, from port 33 on.
    void cableUplinks(const std::string& leaf) {
        for (int up = 0; up < m_perUnit; ++up) {
            const std::string spine = fmt::format("spine-{}", up % m_design.get("spines", 4) + 1);
            const std::string near = std::to_string(33 + up);
            const std::string far = std::to_string(++m_portsUsed[spine]);
            const Overrides fault({childOf(childOf(m_faults, leaf), near)});
            const int lanes = fault.get("lanes", 4);
            const std::string speed = fault.get("speed", m_design.text("speed"));
            if (lanes == 0)
                continue;
            m_switches[leaf].push_back(
                {.name = near, .toSwitch = spine, .farPort = far, .lanes = lanes, .speed = speed});
            m_switches[spine].push_back(
                {.name = far, .toSwitch = leaf, .farPort = near, .lanes = lanes, .speed = speed});
        }
    }

    YAML::Node m_faults;
    Overrides m_design;
    int m_perUnit;
    std::map<std::string, std::vector<SwitchPort>> m_switches;
    std::map<std::string, int> m_portsUsed;
    std::vector<std::pair<std::string, SwitchPort>> m_hostCables;
};

} // namespace

void addDemoSwitches(const YAML::Node& blueprint, Cluster& cluster) {
    if (!childOf(blueprint, "switches").IsMap())
        return;
    DemoCabler cabler(blueprint);
    for (int index = 0; const Node& node : cluster.nodes)
        cabler.cableNode(node, index++);
    cluster.switches = std::move(cabler).finish();
    joinSwitches(cluster);
}

} // namespace weft
