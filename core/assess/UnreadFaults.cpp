#include "assess/UnreadFaults.h"

#include "assess/Assessment.h"
#include "rules/Engine.h"
#include "snapshot/Switches.h"
#include "snapshot/UnreadFacts.h"

#include <algorithm>
#include <iterator>

namespace weft {
namespace {

struct NodeFault {
    std::string node;
    std::string rule;
    std::string message; // empty for one that was folded into its cause
    Severity severity = Severity::Note;

    auto operator<=>(const NodeFault&) const = default;
};

using NodeFaults = std::set<NodeFault>;

NodeFaults nodeFaultsIn(const Verdict& verdict) {
    NodeFaults faults;
    for (const Finding& finding : verdict.findings) {
        if (finding.severity == Severity::Note)
            continue;
        for (const std::string& node : finding.nodes.empty() ? verdict.judged : finding.nodes) {
            faults.insert({node, finding.rule, finding.message, finding.severity});
            for (const std::string& rule : finding.consequences)
                faults.insert({node, rule});
        }
    }
    return faults;
}

NodeFaults nodeFaultsIn(const Cluster& cluster) { return nodeFaultsIn(judge(nullptr, &cluster)); }

NodeFaults faultsOnlyIn(const NodeFaults& faults, const NodeFaults& others) {
    NodeFaults left;
    std::ranges::set_difference(faults, others, std::inserter(left, left.end()));
    return left;
}

bool hasFaultOfRule(const NodeFaults& faults, const NodeFault& like) {
    const auto found = faults.lower_bound({like.node, like.rule});
    return found != faults.end() && found->node == like.node && found->rule == like.rule;
}

// A job or a Pod may be given less than its host has.
void markLostGpus(const Node& old, Node& fresh) {
    if (!fresh.gpus || !fresh.gpus->empty() || fresh.gpusPartial || fresh.seen.in.value_or(Place::Host) != Place::Host)
        return;
    for (const Gpu& gpu : items(old.gpus))
        fresh.gpus->push_back(
            {.pci = gpu.pci, .vendor = gpu.vendor, .device = gpu.device, .model = gpu.model, .knownToDriver = false});
    fresh.kept.hasLostGpus = !fresh.gpus->empty();
}

// A node of which the later look read less.
struct Lapse {
    const Node* old = nullptr;
    std::size_t place = 0; // in the later cluster
    UnreadFacts unread;
};

void fillLapses(Cluster& later, const std::vector<Lapse>& lapses) {
    for (const Lapse& lapse : lapses) {
        if (lapse.unread.keys.empty())
            continue;
        Node old = *lapse.old;
        moveUnreadFacts(old, later.nodes[lapse.place], &lapse.unread.keys);
    }
    joinSwitches(later);
}

NodeFaults faultsWhenFilled(Cluster later, const std::vector<Lapse>& lapses) {
    fillLapses(later, lapses);
    return nodeFaultsIn(later);
}

// The earlier faults that would not have shown to a look which read as little as the later one. Any other, such as an
// MTU that two tools show, would show if it were still there.
NodeFaults faultsOutOfSight(const Cluster& earlier, const Cluster& later, const std::vector<Lapse>& lapses) {
    Cluster known{.synthetic = earlier.synthetic, .redacted = earlier.redacted};
    std::unordered_map<std::string_view, std::size_t> placeOf;
    forEachKnownNode(earlier, [&](const Node& node) {
        placeOf[node.name] = known.nodes.size();
        known.nodes.push_back(node);
    });
    takeCabling(known, earlier);
    joinSwitches(known);
    const NodeFaults all = nodeFaultsIn(known);
    std::set<std::string_view> patchy;
    for (const Lapse& lapse : lapses) {
        Node fresh = later.nodes[lapse.place];
        moveUnreadFacts(known.nodes[placeOf.at(fresh.name)], fresh);
        if (lapse.unread.isPatchy)
            patchy.insert(lapse.old->name);
    }
    joinSwitches(known);
    NodeFaults inSight = nodeFaultsIn(known);
    // One finding may stand for a part that was read and for one that was not.
    std::erase_if(inSight, [&patchy](const NodeFault& fault) { return patchy.contains(fault.node); });
    return faultsOnlyIn(all, inSight);
}

// An old fact that no fault needs must not pass for a new one. A fault may need its peers' facts, to differ from them.
void narrowToNeeded(std::vector<Lapse>& lapses, const Cluster& later, const NodeFaults& wanted) {
    FactKeys keys;
    for (const Lapse& lapse : lapses)
        keys.insert(lapse.unread.keys.begin(), lapse.unread.keys.end());
    for (const std::string_view key : keys) {
        std::set<std::string> needy;
        for (int trial = 0; trial < 2; ++trial) {
            std::vector<Lapse> fewer = lapses;
            for (Lapse& lapse : fewer)
                if (!needy.contains(lapse.old->name))
                    lapse.unread.keys.erase(key);
            const NodeFaults missing = faultsOnlyIn(wanted, faultsWhenFilled(later, fewer));
            if (missing.empty()) {
                lapses = std::move(fewer);
                break;
            }
            for (const NodeFault& fault : missing)
                needy.insert(fault.node);
        }
    }
}

std::vector<Lapse> findLapses(const Cluster& earlier, Cluster& later) {
    std::unordered_map<std::string_view, const Node*> known;
    forEachKnownNode(earlier, [&known](const Node& node) { known[node.name] = &node; });
    std::vector<Lapse> lapses;
    for (std::size_t place = 0; place < later.nodes.size(); ++place) {
        Node& node = later.nodes[place];
        const auto found = known.find(node.name);
        if (found == known.end() || *found->second == node)
            continue;
        markLostGpus(*found->second, node);
        Node old = *found->second;
        Node filled = node;
        if (UnreadFacts unread = moveUnreadFacts(old, filled); !unread.keys.empty())
            lapses.push_back({found->second, place, std::move(unread)});
    }
    return lapses;
}

void recordWhatIsKept(Cluster& later, const std::vector<Lapse>& lapses, const NodeFaults& unseen,
                      const std::set<std::string>& unjudged) {
    for (const Lapse& lapse : lapses) {
        Node& node = later.nodes[lapse.place];
        if (!lapse.unread.keys.empty()) {
            node.kept.facts = Names(lapse.unread.keys.begin(), lapse.unread.keys.end());
            node.kept.areRailsUnread = unjudged.contains(node.name);
        }
        const auto& before = lapse.old->kept.faults;
        for (auto fault = unseen.lower_bound({node.name}); fault != unseen.end() && fault->node == node.name; ++fault)
            node.kept.faults[fault->rule] =
                before.contains(fault->rule) ? before.at(fault->rule) : lapse.old->seen.at.value_or("");
    }
}

} // namespace

void keepUnreadFaults(const Cluster& earlier, Cluster& later) {
    std::vector<Lapse> lapses = findLapses(earlier, later);
    if (lapses.empty())
        return;
    Verdict asRead = judge(nullptr, &later);
    const NodeFaults seen = nodeFaultsIn(asRead);
    NodeFaults wanted = faultsOnlyIn(faultsWhenFilled(later, lapses), seen);
    if (wanted.empty())
        return;
    const NodeFaults outOfSight = faultsOutOfSight(earlier, later, lapses);
    std::erase_if(wanted, [&outOfSight](const NodeFault& fault) { return !hasFaultOfRule(outOfSight, fault); });
    if (wanted.empty())
        return;
    narrowToNeeded(lapses, later, wanted);
    std::set<std::string> unjudged;
    for (const Assessment alone(later, std::move(asRead)); const RosterEntry& node : alone.roster)
        if (node.level() == Level::Unchecked)
            unjudged.insert(node.name);
    fillLapses(later, lapses);
    std::erase_if(wanted, [&seen](const NodeFault& fault) { return hasFaultOfRule(seen, fault); });
    recordWhatIsKept(later, lapses, wanted, unjudged);
}

} // namespace weft
