#include "verify/Proof.h"

#include "base/Digest.h"
#include "catalog/Secrets.h"
#include "fabric/NodeFacts.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

#include <chrono>
#include <ctime>
#include <set>

namespace weft::verify {
namespace {

// Switches and cables change unseen, so even a proof of unchanged nodes ends.
constexpr std::chrono::days lifeOfProof(30);
constexpr std::chrono::days lifeOfProofWithoutStates(1);

Names differingVariables(const Names& tested, const Names& present) {
    const std::set<std::string> some(tested.begin(), tested.end());
    const std::set<std::string> others(present.begin(), present.end());
    Names names;
    std::ranges::set_symmetric_difference(some, others, std::back_inserter(names));
    for (std::string& name : names)
        name.resize(std::min(name.find('='), name.size()));
    sortUnique(names);
    return names;
}

// Those of containers come and go.
Node withoutVirtualInterfaces(Node node) {
    if (node.netdevs)
        std::erase_if(*node.netdevs, [](const Netdev& netdev) {
            return contains(std::array{NetdevKind::Bridge, NetdevKind::Veth, NetdevKind::Macvlan, NetdevKind::Other},
                            netdev.kind);
        });
    return node;
}

std::optional<std::time_t> timeOf(const std::string& text) {
    std::tm fields{};
    return strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields) ? std::optional(timegm(&fields)) : std::nullopt;
}

// `then` is null for a run that recorded no states.
std::optional<std::string> whyLapsed(const Summary& run, const NodeState* then, const NodeState& now) {
    Names changed;
    for (const auto& [part, words] : {std::pair{&NodeState::rdma, "RDMA devices"},
                                      {&NodeState::interfaces, "interfaces"},
                                      {&NodeState::gpus, "GPUs"},
                                      {&NodeState::system, "software and limits"}})
        if (then && then->*part != now.*part)
            changed.emplace_back(words);
    if (!changed.empty())
        return fmt::format("not as they were in the run: {}", join(changed, ", "));
    const std::time_t seen = timeOf(now.seenAt).value_or(std::time(nullptr));
    const std::chrono::seconds age(seen - timeOf(run.startedAt).value_or(seen));
    if (age <= (then ? lifeOfProof : lifeOfProofWithoutStates))
        return std::nullopt;
    const auto days = static_cast<std::size_t>(std::chrono::floor<std::chrono::days>(age).count());
    return fmt::format("the run is {} {}", counted(days, "day"),
                       now.seenAt.empty() ? "old" : "older than the snapshot");
}

} // namespace

Names fabricSettingsOn(const Job& job, const std::vector<const Node*>& nodes) {
    const auto bearsOnFabric = [](const std::string& name) {
        return std::ranges::any_of(std::array{"NCCL_", "RCCL_", "UCX_", "FI_", "OFI_", "SHARP_"},
                                   [&name](const char* prefix) { return name.starts_with(prefix); }) &&
               !name.starts_with("NCCL_DEBUG") && !name.ends_with("_DIAGNOSTICS") && mayShowValueOf(name);
    };
    Resolver resolver(job);
    std::set<std::string> settings;
    for (const Node* node : nodes) {
        const View view = resolver.on(*node);
        for (const auto& [name, variable] : view.environment->variables)
            if (bearsOnFabric(name))
                settings.insert(name + "=" + variable.text.value_or("(known only at run time)"));
    }
    return {settings.begin(), settings.end()};
}

std::vector<NodeState> statesOf(const std::vector<const Node*>& nodes) {
    std::vector<NodeState> states;
    for (const Node* node : nodes) {
        std::map<NodePart, std::string> texts;
        for (const auto& [key, fact] : factsOf(withoutVirtualInterfaces(*node), false).byKey)
            if (fact.scope != FactScope::Counter)
                texts[partOfKey(key)] += key + '\0' + fact.value + '\0';
        states.push_back({node->jobName(), node->seen.at.value_or(""), digest(texts[NodePart::Rdma]),
                          digest(texts[NodePart::Interfaces]), digest(texts[NodePart::Gpus]),
                          digest(texts[NodePart::System])});
    }
    return states;
}

Proof proofOf(const Summary& run, const std::vector<NodeState>& nodes, const Names& settings) {
    std::map<std::string_view, const NodeState*> tested;
    for (const std::string& node : run.nodes)
        tested[node] = nullptr;
    for (const NodeState& state : run.states)
        tested[state.node] = &state;
    Proof proof{.otherSettings = differingVariables(run.settings, settings)};
    for (const NodeState& now : nodes) {
        const auto then = tested.find(now.node);
        if (then == tested.end())
            continue;
        if (auto why = whyLapsed(run, then->second, now))
            proof.lapsed.push_back({now.node, std::move(*why)});
        else if (proof.otherSettings.empty())
            proof.holdsFor.push_back(now.node);
    }
    return proof;
}

} // namespace weft::verify
