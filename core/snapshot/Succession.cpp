#include "snapshot/Succession.h"

#include "base/HostRange.h"
#include "snapshot/Fields.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

namespace weft {
namespace {

template <class T>
constexpr bool isHardware = std::is_same_v<T, Hca> || std::is_same_v<T, Gpu> || std::is_same_v<T, Port>;

// Finds the first fact of a record that its successor lacks.
class LossFinder {
public:
    bool takesNewValues = false;
    bool takesNewRoles = false;
    std::string_view key; // of the fact that is lost

    template <class T> bool loses(const std::optional<T>& old, const std::optional<T>& now) {
        if constexpr (std::is_same_v<T, Role>)
            return old && old != now && !takesNewRoles;
        else
            return old && (!now || loses(*old, *now));
    }

    template <class T> bool loses(const std::map<std::string, T>& old, const std::map<std::string, T>& now) {
        return takesNewValues ? now.empty() && !old.empty() : !std::ranges::includes(now, old);
    }

    // Interfaces, routes and the like come and go; hardware that is gone is worth a record.
    template <class T> bool loses(const std::vector<T>& old, const std::vector<T>& now) {
        for (std::size_t i = 0; i < old.size() && (i > 0 || old != now); ++i) {
            const T* same = counterpart(old[i], i, now);
            if (same ? loses(old[i], *same) : isHardware<T> || !takesNewValues)
                return true;
        }
        return false;
    }

    template <class T> bool loses(const T& old, const T& now) {
        if constexpr (!std::is_aggregate_v<T> || std::is_same_v<T, Address> || std::is_same_v<T, Prefix>) {
            return !takesNewValues && old != now;
        } else {
            std::vector<const void*> members;
            snapshot::fields(now, [&members](auto, const auto& member, auto...) { members.push_back(&member); });
            auto next = members.begin();
            bool lost = false;
            snapshot::fields(old, [&]<class Member>(auto name, const Member& member, auto...) {
                const auto& successor = *static_cast<const Member*>(*next++);
                if (lost || !isFact(snapshot::keyOf(name)))
                    return;
                lost = loses(member, successor);
                key = lost && key.empty() ? snapshot::keyOf(name) : key;
            });
            return lost;
        }
    }

private:
    static bool isFact(std::string_view name) {
        return name != "seen" && name != "kept" && name != "unknown" && !name.ends_with("_partial");
    }

    template <class T> static const T* counterpart(const T& item, std::size_t place, const std::vector<T>& list) {
        const auto found = std::ranges::find_if(list, [&](const T& other) {
            if constexpr (std::is_same_v<T, Hca> || std::is_same_v<T, Netdev>)
                return other.name == item.name;
            else if constexpr (std::is_same_v<T, PciDevice>)
                return other.address() == item.address();
            else if constexpr (isHardware<T>)
                return static_cast<std::size_t>(&other - list.data()) == place;
            else
                return other == item;
        });
        return found == list.end() ? nullptr : &*found;
    }
};

std::string lostOfNode(const Node& old, const Node& now, Lineage lineage) {
    const bool areDated = old.seen.at && now.seen.at;
    if (areDated && *old.seen.at > *now.seen.at)
        return fmt::format("it has newer facts of {}", quote(old.name));
    if (old.seen.in && now.seen.in && old.seen.in != now.seen.in)
        return fmt::format("it has {} as seen in a {}", quote(old.name), nameOf(*old.seen.in));
    LossFinder finder{.takesNewValues = lineage == Lineage::Revision || (areDated && *old.seen.at < *now.seen.at),
                      .takesNewRoles = lineage == Lineage::Revision};
    if (now.netdevsPartial && items(old.netdevs).size() > items(now.netdevs).size())
        finder.key = "netdevs";
    else if (!finder.loses(old, now))
        return "";
    return fmt::format("it has facts of {} that the new one lacks, under {}", quote(old.name), quote(finder.key));
}

} // namespace

void keepRoles(std::span<const Hca> earlier, Node& fresh) {
    if (!fresh.hcas)
        return;
    for (Hca& hca : *fresh.hcas)
        for (const Hca& old : earlier)
            if (!hca.role && (old.pci && hca.pci ? old.pci == hca.pci : old.name == hca.name))
                hca.role = old.role;
}

void carryOver(const Cluster& earlier, Cluster& fresh) {
    if (earlier.synthetic != fresh.synthetic || earlier.redacted != fresh.redacted)
        return;
    std::unordered_map<std::string, const Node*> known;
    forEachKnownNode(earlier, [&known](const Node& node) { known[node.name] = &node; });
    // A host that was probed by an alias is pasted under its own name.
    forEachKnownNode(earlier, [&known](const Node& node) { known.try_emplace(node.jobName(), &node); });
    for (Node& node : fresh.nodes) {
        if (const auto old = known.find(known.contains(node.name) ? node.name : node.jobName()); old != known.end())
            keepRoles(items(old->second->hcas), node);
    }
    for (UnreachableNode& node : fresh.unreachable)
        if (const auto old = known.find(node.name);
            old != known.end() && old->second->name == node.name &&
            (!node.last || (!node.last->netdevs && node.last->schedulerName == old->second->schedulerName)))
            node.last = *old->second;
}

std::string whatIsLost(const Cluster& earlier, const Cluster& later, Lineage lineage) {
    if (earlier.hasRealNames() && !later.hasRealNames())
        return "it has the real names";
    std::unordered_map<std::string_view, const Node*> nodes;
    for (const UnreachableNode& node : later.unreachable)
        nodes[node.name] = nullptr;
    for (const Node& node : later.nodes)
        nodes[node.name] = &node;
    Names gone;
    for (const Node& node : earlier.nodes)
        if (const auto found = nodes.find(node.name); found == nodes.end() || !found->second)
            gone.push_back(node.name);
    for (const UnreachableNode& node : earlier.unreachable)
        if (!nodes.contains(node.name))
            gone.push_back(node.name);
    if (!gone.empty())
        return "it has " + quote(foldHosts(gone));
    for (const Node& node : earlier.nodes)
        if (std::string lost = lostOfNode(node, *nodes[node.name], lineage); !lost.empty())
            return lost;
    LossFinder finder{.takesNewValues = lineage == Lineage::Revision};
    if (finder.loses(earlier.networkAttachments, later.networkAttachments))
        return "it has network attachments that the new one lacks";
    if (earlier.cablingPlan && !later.cablingPlan)
        return "it has a cabling plan";
    if (std::ranges::count(items(earlier.switches), LinkLayer::InfiniBand, &Switch::linkLayer) > 0 &&
        std::ranges::count(items(later.switches), LinkLayer::InfiniBand, &Switch::linkLayer) == 0)
        return "it has a scan of the fabric";
    const bool losesWords =
        finder.loses(earlier.name, later.name) || finder.loses(earlier.description, later.description);
    return losesWords ? "it has a name or a description that the new one lacks" : "";
}

} // namespace weft
