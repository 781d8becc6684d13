#include "predict/nccl/InterfaceChoice.h"

#include "catalog/Releases.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/NameList.h"

#include <fmt/format.h>

namespace weft {
namespace {

using Interfaces = std::vector<const Netdev*>;
using Search = Choice<Interfaces>;

// Interfaces in the order of getifaddrs: those with an IPv4 address, then those with only IPv6.
// One whose addresses were not seen stands where it might.
Interfaces candidateInterfaces(const View& view) {
    const std::string* family = view.text("NCCL_SOCKET_FAMILY");
    Interfaces found;
    for (const bool v4 : {true, false}) {
        if (family && *family == (v4 ? "AF_INET6" : "AF_INET"))
            continue;
        const auto qualifies = [v4](const Prefix& own) {
            return own.address.isV4() == v4 && (v4 || !own.address.isLoopback());
        };
        for (const Netdev& netdev : *view.netdevs) {
            const bool skippedAsDown = view.nccl.has(skipsDownInterfaces) && netdev.up == false;
            const bool addressed = !netdev.addresses || std::ranges::any_of(*netdev.addresses, qualifies);
            if (addressed && !skippedAsDown && !contains(found, &netdev))
                found.push_back(&netdev);
        }
    }
    return found;
}

Interfaces interfacesAdmitted(const Interfaces& candidates, std::string_view listText) {
    const NameList list = interfaceListOf(listText);
    Interfaces found;
    for (const Netdev* netdev : candidates)
        if (found.size() < mostInterfaces && list.admits(netdev->name))
            found.push_back(netdev);
    return found;
}

struct RootAddress {
    Outcome outcome = Outcome::Fails; // Unknown for a host name
    Address address;
    std::string scope;
};

RootAddress parseRootAddress(std::string_view text) {
    if (text.starts_with('[')) {
        const auto parts = split(text.substr(1, text.find(']') - 1), '%');
        const auto address = hasText(text, "]") ? Address::parse(parts.front()) : std::nullopt;
        return address ? RootAddress{Outcome::Chosen, *address, std::string(parts.size() > 1 ? parts[1] : "")}
                       : RootAddress{};
    }
    const NameList list = NameList::parse(text, 1);
    if (list.entries.empty())
        return {};
    const auto address = Address::parse(list.entries.front().name);
    return address ? RootAddress{Outcome::Chosen, *address} : RootAddress{Outcome::Unknown};
}

Choice<const Netdev*> interfaceTowardsRoot(const View& view, const std::string& commId) {
    const RootAddress root = parseRootAddress(commId);
    if (root.outcome == Outcome::Fails)
        return {Outcome::Fails, {}, "`NCCL_COMM_ID` is not an address and port"};
    if (root.outcome == Outcome::Unknown || !view.seesNodeNetwork)
        return {Outcome::Unknown, {}, "it depends on which interface shares a subnet with the host in `NCCL_COMM_ID`"};
    const bool v4 = root.address.isV4();
    const bool inverted = v4 && view.nccl.has(invertsSubnetTest);
    for (const Netdev& netdev : *view.netdevs) {
        if (!netdev.addresses)
            return {Outcome::Unknown, {}, fmt::format("the addresses of {} were not seen", quote(netdev.name))};
        for (const Prefix& own : *netdev.addresses) {
            const bool sameScope = v4 || root.scope == (own.address.isLinkLocal() ? netdev.name : "");
            if (own.address.isV4() == v4 && sameScope && own.contains(root.address) != inverted)
                return {Outcome::Chosen, &netdev,
                        inverted ? "NCCL 2.29 has its subnet test backwards, and takes the first interface that is "
                                   "not on the subnet of `NCCL_COMM_ID`"
                                 : "the first interface on the subnet of `NCCL_COMM_ID`"};
        }
    }
    return {Outcome::Fails, {}, "no interface is on the subnet of `NCCL_COMM_ID`"};
}

Search searchWithoutIfname(const View& view, const Interfaces& candidates) {
    if (auto found = interfacesAdmitted(candidates, "ib"); !found.empty())
        return {Outcome::Chosen, found, "with `NCCL_SOCKET_IFNAME` unset, names starting with `ib` come first"};
    if (const std::string* commId = view.text("NCCL_COMM_ID"); commId && commId->size() > 1) {
        const auto towards = interfaceTowardsRoot(view, *commId);
        if (!towards.fails())
            return {towards.outcome, towards.value ? Interfaces{towards.value} : Interfaces{}, towards.reason};
    }
    const bool shunsVirbr = view.nccl.has(shunsVirtualBridges);
    if (auto found = interfacesAdmitted(candidates, shunsVirbr ? "^docker,lo,virbr" : "^docker,lo"); !found.empty())
        return {Outcome::Chosen, found,
                "with `NCCL_SOCKET_IFNAME` unset, the first interface with an address, `docker*` and `lo*` aside"};
    for (const char* lastResort : {"docker", "lo", "virbr"})
        if (auto found = interfacesAdmitted(candidates, lastResort); !found.empty())
            return {Outcome::Chosen, found, "no better interface has an address"};
    return {Outcome::Fails, {}, "no interface has an address"};
}

// Turns a result into "unknown" where it rests on interfaces that were not fully seen.
Search heldToWhatWasSeen(const View& view, Search search) {
    if (!view.seesNodeNetwork) {
        if (search.fails() && view.job->container->attachment != Attachment::Private)
            return {Outcome::Unknown, {}, "the container's interfaces were not seen; probe from inside it"};
        return search;
    }
    if (!search.value.empty() && !search.value.front()->addresses)
        return {Outcome::Unknown, {}, fmt::format("the addresses of {} were not seen", quote(search.value[0]->name))};
    const std::string* ifname = effectiveIfname(view);
    if (view.node->netdevsPartial && (search.fails() || !ifname || ifname->starts_with('^')))
        return {Outcome::Unknown, {}, "only some interfaces were seen; `ip addr` shows them all"};
    return search;
}

} // namespace

const std::string* effectiveIfname(const View& view) {
    const std::string* ifname = view.text("NCCL_SOCKET_IFNAME");
    return ifname && ifname->size() > 1 ? ifname : nullptr;
}

Search searchInterfaces(const View& view) {
    if (const auto why = whyComputed(view, {"NCCL_SOCKET_IFNAME", "NCCL_SOCKET_FAMILY"}))
        return {Outcome::Unknown, {}, *why};
    if (!view.netdevs)
        return {Outcome::Unknown, {}, "the interfaces were not seen; `ip addr` shows them"};
    const Interfaces candidates = candidateInterfaces(view);
    const std::string* ifname = effectiveIfname(view);
    if (!ifname)
        return heldToWhatWasSeen(view, searchWithoutIfname(view, candidates));
    const Interfaces found = interfacesAdmitted(candidates, *ifname);
    if (found.empty())
        return heldToWhatWasSeen(view,
                                 {Outcome::Fails, {}, "`NCCL_SOCKET_IFNAME` matches no interface with an address"});
    return heldToWhatWasSeen(view, {Outcome::Chosen, found, "the first match of `NCCL_SOCKET_IFNAME` with an address"});
}

Choice<std::string> chooseBootstrap(const View& view, const Search& search) {
    if (const auto why = whyComputed(view, {"NCCL_COMM_ID"}))
        return {Outcome::Unknown, {}, *why};
    if (const std::string* commId = view.text("NCCL_COMM_ID"); commId && view.netdevs) {
        const auto towards = interfaceTowardsRoot(view, *commId);
        return {towards.outcome, towards.value ? towards.value->name : "", towards.reason};
    }
    return {search.outcome, search.value.empty() ? "" : search.value.front()->name, search.reason};
}

} // namespace weft
