#include "predict/nccl/GidChoice.h"

#include "catalog/Releases.h"
#include "predict/nccl/Doubts.h"

#include <fmt/format.h>

#include <cstdlib>

namespace weft {
namespace {

constexpr int usualGidSlots = 256;

Choice<int> selectGid(const View& view, const Port& port) {
    const GidWish wish(view);
    const auto slot = [&port](int index) {
        const Gid* used = port.gid(index);
        return used ? Gid{index, used->value, used->type} : Gid{index};
    };
    // One empty slot past the last entry stands for all the rest.
    const int slots = port.gidSlots.value_or(usualGidSlots);
    const int last = std::min(slots - 2, port.gids->empty() ? 0 : std::min(port.gids->back().index, 4096)) + 1;
    Gid present = slot(0);
    for (int index = 1; index <= last; ++index) {
        const Gid candidate = slot(index);
        if (!wish.hasFamily(candidate) || !wish.inRange(candidate))
            continue;
        if (!wish.hasFamily(present)) {
            present = candidate;
        } else if (candidate.isOfAddress()) {
            if (present.value.isZero() && view.nccl.has(failsOnEmptyGidSlot))
                return {Outcome::Fails, {}, "NCCL 2.21 to 2.25 fail when they read the type of an empty slot"};
            if ((present.type == GidType::Hidden || candidate.type == GidType::Hidden) &&
                view.nccl.has(failsOnEmptyGidSlot))
                return {Outcome::Fails, {}, meetsHiddenGid};
            if (!candidate.type)
                return {Outcome::Unknown, {}, gidTypesNotSeen};
            if (wish.hasVersion(candidate) && (present.type != candidate.type || !present.isOfAddress()))
                present = candidate;
        }
    }
    if (wish.isMetBy(present))
        return {Outcome::Chosen, present.index, "the first " + wish.text()};
    return {Outcome::Chosen, present.index,
            "there is no " + wish.text() + ", and NCCL settles for this one in silence"};
}

// From the host's table, whose entries come before the Pod's own. Only NVIDIA's kernel modules hide them.
Choice<int> selectGidOfPod(const View& view, const Port& port) {
    const GidWish wish(view);
    const auto isRead = [&](const Gid& gid) {
        return !wish.v4 || (wish.hasFamily(gid) && wish.inRange(gid) && gid.isOfAddress());
    };
    if (mayMeetHiddenGid(view) && contains(items(view.node->modules), "mlx_compat") &&
        !whyComputed(view, {"NCCL_IB_ADDR_FAMILY"}) && std::ranges::any_of(items(port.gids), isRead))
        return {Outcome::Fails, {}, meetsHiddenGid};
    return {Outcome::Unknown, {}, "a container has its own GIDs; probe from inside it"};
}

// NCCL keeps an index in an int.
std::optional<int> indexSetBy(const View& view, std::string_view variable) {
    const auto value = view.integer(variable);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

constexpr const char* anyIndexServes = "InfiniBand addresses by LID, and the index does not matter";

Choice<int> chooseInfiniBandGid(const View& view, const Port& port) {
    const int index = indexSetBy(view, "NCCL_IB_ROUTABLE_FLID_GID_INDEX").value_or(1);
    if (index < 0)
        return {
            Outcome::Fails, {}, fmt::format("`NCCL_IB_ROUTABLE_FLID_GID_INDEX` is {}, outside the GID table", index)};
    const Gid* gid = port.gid(index);
    if (gid && (gid->value.bytes[4] != 0 || gid->value.bytes[5] != 0))
        return {Outcome::Chosen, gid->index, "it carries the FLID that routes between InfiniBand subnets"};
    return {Outcome::Chosen, 0, anyIndexServes};
}

} // namespace

GidWish::GidWish(const View& view) {
    const std::string* family = view.text("NCCL_IB_ADDR_FAMILY");
    v4 = !family || *family != "AF_INET6";
    version = view.integer("NCCL_IB_ROCE_VERSION_NUM").value_or(2);
    const std::string* text = view.text("NCCL_IB_ADDR_RANGE");
    const auto slash = text ? text->find('/') : std::string::npos;
    if (slash == std::string::npos)
        return;
    const auto address = Address::parse(text->substr(0, slash));
    const long length = std::strtol(text->c_str() + slash + 1, nullptr, 10);
    if (address && address->isV4() == v4 && length >= 0 && length <= (v4 ? 32 : 128))
        range = Prefix{*address, static_cast<int>(length)};
}

std::string GidWish::text() const {
    return fmt::format("RoCE v{} {} entry{}", version, v4 ? "IPv4" : "IPv6", range ? " in " + range->text() : "");
}

Choice<int> chooseGid(const View& view, const Port& port) {
    if (!port.linkLayer)
        return {Outcome::Unknown, {}, "the link layer was not seen; `ibv_devinfo` shows it"};
    const bool isInfiniBand = port.linkLayer == LinkLayer::InfiniBand;
    if (isInfiniBand && view.nccl.has(ignoresGidIndexOnInfiniBand))
        return chooseInfiniBandGid(view, port);
    if (const auto why = whyComputed(view, {"NCCL_IB_GID_INDEX"}))
        return {Outcome::Unknown, {}, *why};

    const auto forced = indexSetBy(view, "NCCL_IB_GID_INDEX");
    const bool selects = view.nccl.has(picksGidItself);
    if (forced && (*forced >= 0 || !selects)) {
        if (*forced < 0 || *forced >= port.gidSlots.value_or(usualGidSlots))
            return {Outcome::Fails, {}, fmt::format("index {} is outside the GID table", *forced)};
        return {Outcome::Chosen, *forced, "`NCCL_IB_GID_INDEX` forces it"};
    }
    if (!selects)
        return {Outcome::Chosen, 0, "before NCCL 2.21 an unset index means 0"};
    if (isInfiniBand && !port.gids)
        return {Outcome::Chosen, 0, anyIndexServes};
    if (!isInfiniBand && !view.seesNodeGids)
        return selectGidOfPod(view, port);
    if (!port.gids || port.gidsPartial)
        return {Outcome::Unknown, {}, gidTableNotSeen};
    if (const auto why = whyComputed(view, {"NCCL_IB_ADDR_FAMILY", "NCCL_IB_ADDR_RANGE", "NCCL_IB_ROCE_VERSION_NUM"}))
        return {Outcome::Unknown, {}, *why};
    if (const std::string* range = view.text("NCCL_IB_ADDR_RANGE");
        range && !range->empty() && !hasText(*range, "/") && view.nccl.has(crashesOnRangeWithoutLength))
        return {Outcome::Fails, {}, "NCCL 2.21 and 2.22 crash on an `NCCL_IB_ADDR_RANGE` without a prefix length"};
    auto selected = selectGid(view, port);
    if (isInfiniBand && selected.chosen())
        selected.reason = anyIndexServes;
    else if (selected.chosen() && mayMeetHiddenGid(view, &port))
        selected.reason += ", unless NCCL first fails on an entry that is hidden from the Pod";
    return selected;
}

bool mayMeetHiddenGid(const View& view, const Port* port) {
    if (!view.nccl.has(failsOnEmptyGidSlot) || whyComputed(view, {"NCCL_IB_GID_INDEX", "NCCL_IB_ADDR_RANGE"}) ||
        indexSetBy(view, "NCCL_IB_GID_INDEX") >= 0)
        return false;
    if (const GidWish wish(view); wish.v4 && wish.range && wish.range->length == 32) // the Pod's own address
        return false;
    if (!port || !view.seesNodeGids)
        return view.sharesGidTables;
    // A port's first entry is its own interface's, which a Pod on a macvlan does not have.
    const bool isInside = view.node->seen.in == Place::Pod || view.node->seen.in == Place::Container;
    return isInside && !items(port->gids).empty() && !port->gidsPartial && !port->gid(0);
}

bool isEmptySlot(const View& view, const Port& port, const Choice<int>& index) {
    return index.chosen() && view.seesNodeGids && port.linkLayer == LinkLayer::Ethernet && port.gids &&
           !port.gidsPartial && !port.gid(index.value);
}

std::string kindOf(const Gid& gid) {
    const char* version = gid.type == GidType::V2 ? "RoCE v2" : gid.type == GidType::V1 ? "RoCE v1" : "RoCE";
    return fmt::format("{}, {}", version, gid.value.isLinkLocal() ? "link-local" : gid.value.isV4() ? "IPv4" : "IPv6");
}

std::string explainGid(const View& view, const Port& port, const Gid& gid) {
    const auto choice = chooseGid(view, port);
    const bool isInfiniBand = port.linkLayer == LinkLayer::InfiniBand;
    const char* flaw = isInfiniBand                  ? nullptr
                       : gid.type == GidType::Hidden ? "it belongs to the host or to another Pod"
                       : gid.value.isLinkLocal()     ? "link-local, so it cannot cross a router"
                       : gid.type == GidType::V1     ? "RoCE v1 has no IP header, so it cannot cross a router"
                                                     : nullptr;
    if (choice.chosen() && choice.value == gid.index)
        return flaw ? fmt::format("{}; but {}", choice.reason, flaw) : choice.reason;
    if (flaw)
        return flaw;
    if (isInfiniBand)
        return "not used";
    if (!gid.type)
        return "its RoCE version was not seen";
    if (!choice.chosen())
        return "routable; " + choice.reason;
    if (!view.nccl.has(picksGidItself) || view.integer("NCCL_IB_GID_INDEX").value_or(-1) >= 0)
        return fmt::format("routable; `NCCL_IB_GID_INDEX={}` would take it", gid.index);
    const GidWish wish(view);
    if (!wish.hasFamily(gid))
        return fmt::format("routable; `NCCL_IB_ADDR_FAMILY={}` would admit it", wish.v4 ? "AF_INET6" : "AF_INET");
    if (!wish.inRange(gid))
        return "routable, but outside `NCCL_IB_ADDR_RANGE`";
    return wish.hasVersion(gid) ? "routable, but an earlier entry fits too"
                                : "routable, but `NCCL_IB_ROCE_VERSION_NUM` asks for another version";
}

} // namespace weft
