#include "fabric/CounterGrowth.h"

#include <algorithm>
#include <unordered_map>

namespace weft {
namespace {

void addGrowthOfCard(const std::string& node, const Hca& old, const Hca& now, std::vector<CounterGrowth>& grown) {
    for (const Port& port : now.ports) {
        const auto before = std::ranges::find(old.ports, port.number, &Port::number);
        if (before == old.ports.end())
            continue;
        const std::string label = now.name + (now.ports.size() > 1 ? ":" + std::to_string(port.number) : "");
        for (const auto& [counter, count] : port.counters)
            if (const auto was = before->counters.find(counter);
                was != before->counters.end() && count != was->second && count > 0)
                grown.push_back({node, label, counter, count > was->second ? was->second : 0, count});
    }
}

} // namespace

std::vector<CounterGrowth> grownCounters(const Cluster& earlier, const Cluster& later) {
    std::unordered_map<std::string_view, const Node*> known;
    forEachKnownNode(earlier, [&known](const Node& node) { known[node.name] = &node; });
    std::vector<CounterGrowth> grown;
    for (const Node& node : later.nodes) {
        const Node* old = known[node.name];
        for (const Hca& hca : items(node.hcas))
            if (const Hca* card = old ? old->hca(hca.name) : nullptr; card && card->guid == hca.guid)
                addGrowthOfCard(node.name, *card, hca, grown);
    }
    return grown;
}

} // namespace weft
