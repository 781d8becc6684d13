#include "export/HostNames.h"

#include "base/HostRange.h"
#include "base/Words.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

bool showsOwnHostName(const Node& node) {
    return node.hostname && node.seen.in != Place::Pod && node.seen.in != Place::Container;
}

// As `hostname -s` prints it. Where it was not seen, the node's name stands for it.
std::string shortHostName(const Node& node) {
    const std::string name = showsOwnHostName(node) ? *node.hostname : node.jobName();
    return isPlainName(name) && !Address::parse(name) ? name.substr(0, name.find('.')) : node.jobName();
}

Result<void> addHostNamesTo(PerNode& values, const std::vector<const Node*>& nodes, std::set<std::string>& guessed) {
    std::map<std::string, std::size_t> placeOf;
    for (std::size_t place = 0; place < values.size(); ++place)
        for (const std::string& name : values[place].nodes)
            placeOf[name] = place;
    const std::size_t others = values.size() - 1;
    std::map<std::string, std::pair<std::size_t, const Node*>> taken;
    for (const Node* node : nodes) {
        const auto named = placeOf.find(node->jobName());
        const std::size_t place = named == placeOf.end() ? others : named->second;
        for (const std::string& name : {node->jobName(), shortHostName(*node)})
            if (const auto [first, holder] = taken.try_emplace(name, place, node).first->second; first != place)
                return fail(fmt::format("{} and {} need different values, and both go by the name {}; export for each "
                                        "with `--nodelist`",
                                        quote(holder->name), quote(node->name), quote(name)));
        if (place == others)
            continue;
        values[place].nodes.push_back(shortHostName(*node));
        if (!showsOwnHostName(*node))
            guessed.insert(shortHostName(*node));
    }
    for (Branch& branch : values)
        sortUnique(branch.nodes);
    return {};
}

} // namespace

Result<void> addHostNames(ResolvedPlan& resolved) {
    std::vector<PerNode*> all{&resolved.ports, &resolved.health, &resolved.netdev};
    for (Instruction& instruction : resolved.instructions)
        all.push_back(&instruction.values);
    std::set<std::string> guessed;
    for (PerNode* values : all)
        if (auto added = values->size() > 1 ? addHostNamesTo(*values, resolved.included, guessed) : Result<void>();
            !added)
            return added;
    if (!guessed.empty())
        resolved.notes.push_back(
            fmt::format("Some values go by the host's name, which was not seen: `hostname -s` must "
                        "print {} on the nodes so named.",
                        printable(foldHosts({guessed.begin(), guessed.end()}))));
    return {};
}

} // namespace weft
