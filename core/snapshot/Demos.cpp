#include "snapshot/Demos.h"

#include "base/Embedded.h"
#include "base/HostRange.h"
#include "base/YamlFile.h"
#include "snapshot/DemoNode.h"
#include "snapshot/DemoSwitches.h"

#include <fmt/format.h>

// A demo is a blueprint of one node, repeated for each of its hosts; resources/demos/README.md has the keys.
namespace weft {
namespace {

constexpr std::string_view demoFolder = "resources/demos/";
constexpr const char* demoDefaults = "parts/defaults";

std::vector<NetworkAttachment> macvlansOnRails(const YAML::Node& blueprint, const std::string& inNamespace) {
    std::vector<NetworkAttachment> attachments;
    for (const YAML::Node& slot : childOf(blueprint, "slots"))
        for (const YAML::Node& nic : childOf(slot, "nics"))
            if (const auto netdev = Overrides({nic}).find<std::string>("netdev"); netdev && !nic["like"])
                attachments.push_back({*netdev + "-macvlan", inNamespace, "macvlan", netdev});
    return attachments;
}

std::optional<YAML::Node> demoBlueprint(std::string_view name) {
    const auto text = embedded(fmt::format("{}{}.yaml", demoFolder, name));
    if (!text)
        return std::nullopt;
    YAML::Node blueprint = YamlFile(*text, std::string(name)).root();
    if (name != demoDefaults) {
        const YAML::Node inherited = demoBlueprint(Overrides({blueprint}).text("extends", demoDefaults)).value();
        for (const auto& entry : inherited)
            if (!blueprint[entry.first.Scalar()])
                blueprint[entry.first.Scalar()] = entry.second;
    }
    return blueprint;
}

void plantFault(YAML::Node& blueprint, const DemoFault& fault) {
    YAML::Node host = blueprint["faults"][fault.host];
    YAML::Node place = fault.device.empty() ? host : host[fault.device];
    place[fault.key] = YAML::Load(fault.value);
}

} // namespace

std::vector<Demo> demos() {
    std::vector<Demo> found;
    for (const EmbeddedFile& file : embeddedUnder(demoFolder)) {
        if (!file.path.ends_with(".yaml") || hasText(file.path, demoDefaults))
            continue;
        const auto name = file.path.substr(demoFolder.size(), file.path.rfind('.') - demoFolder.size());
        found.push_back({std::string(name), childOf(demoBlueprint(name).value(), "description").Scalar()});
    }
    std::ranges::sort(found, {}, &Demo::name);
    return found;
}

Result<Cluster> demoCluster(std::string_view name, const DemoVariation& variation) {
    auto blueprint = demoBlueprint(name);
    if (!blueprint || name == demoDefaults) {
        Names names;
        for (const Demo& demo : demos())
            names.push_back(demo.name);
        return fail(fmt::format("no demo cluster is named {}; there are {}", quote(name), quotedList(names, 100)));
    }
    for (const DemoFault& fault : variation.faults)
        plantFault(*blueprint, fault);
    const Overrides facts({*blueprint});
    Cluster cluster{.name = std::string(name), .description = facts.text("description"), .synthetic = true};
    const Names hosts = variation.hosts.empty() ? expandHosts(facts.text("hosts")).value() : variation.hosts;
    for (const std::string& host : hosts)
        cluster.nodes.push_back(demoNode(*blueprint, host, static_cast<int>(cluster.nodes.size())));
    if (const auto inNamespace = facts.find<std::string>("macvlan_namespace"))
        cluster.networkAttachments = macvlansOnRails(*blueprint, *inNamespace);
    addDemoSwitches(*blueprint, cluster);
    return cluster;
}

} // namespace weft
