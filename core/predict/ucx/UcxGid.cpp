#include "predict/ucx/UcxGid.h"

#include "catalog/Releases.h"

#include <fmt/format.h>

namespace weft {
namespace {

// In a container /sys hides the entries of others, which UCX's test still finds.
bool showsWholeTable(const View& view, const Port& port) {
    const bool isSeenInside = view.node->seen.in == Place::Pod || view.node->seen.in == Place::Container;
    const bool isOwnTable = port.linkLayer == LinkLayer::InfiniBand || (view.seesNodeGids && !isSeenInside);
    return port.gids && !port.gidsPartial && isOwnTable;
}

// Lower is better: RoCE v2 before v1, then IPv4 before IPv6.
int ucxRankOf(const Gid& gid, Version release) {
    const bool isShunned = release.has(ucxShunsLinkLocalGids) && gid.value.isLinkLocal();
    return (gid.type == GidType::V2 ? 0 : 3) + (gid.value.isV4() ? 0 : isShunned ? 2 : 1);
}

bool passesSubnets(const Gid& gid, const UcxList& subnets) {
    return subnets.admits(std::ranges::any_of(subnets.names, [&](const std::string& text) {
        const auto subnet = Prefix::parse(text);
        return subnet && subnet->address.isV4() == gid.value.isV4() && subnet->contains(gid.value);
    }));
}

std::string flawInSubnets(const UcxSettings& settings) {
    if (settings.subnets.isMalformed)
        return "`UCX_IB_ROCE_SUBNETS` has `all` in front of other entries";
    if (settings.subnets.mode != UcxList::Mode::All && settings.gidIndex)
        return "`UCX_IB_ROCE_SUBNETS` and `UCX_IB_GID_INDEX` are both set, and UCX takes only one of them";
    for (const std::string& text : settings.subnets.names)
        if (!hasText(text, "/") || !Prefix::parse(text))
            return fmt::format("`UCX_IB_ROCE_SUBNETS` has {}, which is no ADDRESS/LENGTH", quote(text));
    return {};
}

} // namespace

std::optional<bool> hasEntryForUcx(const View& view, const UcxSettings& settings, const Port& port) {
    constexpr std::uint64_t largestTable = 1024;
    const std::uint64_t index = settings.gidIndex.value_or(0);
    if (index >= (port.gidSlots ? static_cast<std::uint64_t>(*port.gidSlots) : largestTable))
        return false;
    const bool isListed = port.gid(static_cast<int>(index)) != nullptr;
    if (showsWholeTable(view, port))
        return isListed;
    return index == 0 || isListed ? std::optional(true) : std::nullopt;
}

Choice<int> chooseUcxGid(const View& view, const UcxSettings& settings, const Port& port) {
    const bool isInfiniBand = port.linkLayer == LinkLayer::InfiniBand;
    if (std::string flaw = port.linkLayer == LinkLayer::Ethernet ? flawInSubnets(settings) : ""; !flaw.empty())
        return {Outcome::Fails, 0, std::move(flaw)};
    if (settings.gidIndex)
        return {Outcome::Chosen, static_cast<int>(*settings.gidIndex), "set by `UCX_IB_GID_INDEX`"};
    if (isInfiniBand)
        return {Outcome::Chosen, 0, "InfiniBand's own entry"};
    if (!view.seesNodeGids)
        return {Outcome::Unknown, 0, "the container's GID table was not seen; probe inside it"};
    const Gid* best = nullptr;
    for (const Gid& gid : items(port.gids))
        if (gid.type && passesSubnets(gid, settings.subnets) &&
            (!best || ucxRankOf(gid, settings.release) < ucxRankOf(*best, settings.release)))
            best = &gid;
    const bool sawAll = port.gids && !port.gidsPartial &&
                        std::ranges::any_of(*port.gids, [](const Gid& gid) { return gid.type.has_value(); });
    if (!sawAll && !(best && ucxRankOf(*best, settings.release) == 0))
        return {Outcome::Unknown, 0, "the port's whole GID table was not seen; `show_gids` prints it"};
    if (!best)
        return {Outcome::Fails, 0, "`UCX_IB_ROCE_SUBNETS` admits no GID of a RoCE port that UCX opens"};
    constexpr const char* reasons[] = {"the first RoCE v2 entry with an IPv4 address",
                                       "the first RoCE v2 entry, since none has an IPv4 address",
                                       "link-local, since no RoCE v2 entry has another address"};
    const auto rank = static_cast<std::size_t>(ucxRankOf(*best, settings.release));
    return {Outcome::Chosen, best->index,
            settings.subnets.mode != UcxList::Mode::All ? "the best entry that `UCX_IB_ROCE_SUBNETS` admits"
            : rank < std::size(reasons)                 ? reasons[rank]
                                                        : "RoCE v1, since the port has no v2 entry"};
}

} // namespace weft
