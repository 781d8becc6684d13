#include "catalog/Chips.h"
#include "fabric/Interfaces.h"
#include "import/Draft.h"
#include "import/Pattern.h"
#include "import/Scan.h"
#include "probe/QosText.h"

#include <fmt/format.h>

// What follows from putting several tools' outputs side by side.
namespace weft::paste {
namespace {

// Those in `order` first, then the rest in natural order.
template <class T> std::vector<T> inOrder(std::map<std::string, T, std::less<>>& things, const Names& order) {
    std::vector<T> list;
    for (const std::string& name : order)
        if (auto entry = things.extract(name))
            list.push_back(std::move(entry.mapped()));
    const auto ordered = std::ssize(list);
    for (auto& [name, thing] : things)
        list.push_back(std::move(thing));
    std::sort(list.begin() + ordered, list.end(), [](const T& a, const T& b) { return naturalLess(a.name, b.name); });
    return list;
}

template <class T> const T* entryFor(const std::map<std::string, T, std::less<>>& things, const std::string& name) {
    const auto found = things.find(name);
    return found == things.end() ? nullptr : &found->second;
}

// Docker's networks are /16 blocks of 172.16/12, and it names a container by twelve hex digits.
bool looksLikeDocker(const Draft& draft) {
    static const Pattern containerId("^[0-9a-f]{12}$");
    if (containerId.isIn(draft.node.hostname.value_or("")))
        return true;
    const Netdev* eth0 = entryFor(draft.netdevs, "eth0");
    return draft.ownsVeth && eth0 && std::ranges::any_of(items(eth0->addresses), [](const Prefix& address) {
               return address.length == 16 && Prefix::parse("172.16.0.0/12")->contains(address.address);
           });
}

std::optional<Place> inferPlace(const Draft& draft) {
    if (draft.statedPlace)
        return draft.statedPlace;
    if (draft.node.seen.in)
        return draft.node.seen.in;
    if (looksLikeDocker(draft))
        return Place::Container;
    if (draft.ownsVeth)
        return Place::Pod;
    return draft.netdevsShown == Extent::All ? std::optional(Place::Host) : std::nullopt;
}

std::optional<LinkLayer> linkLayerBehind(const std::string& name, const Netdev* netdev) {
    // Other names prove nothing: some sites call Ethernet ports ibs0p0.
    static const Pattern ipoib(R"(^ib\d+$)");
    if (netdev && netdev->kind == NetdevKind::InfiniBand)
        return LinkLayer::InfiniBand;
    if ((netdev && netdev->kind == NetdevKind::Ethernet) || name.starts_with("en") || name.starts_with("eth"))
        return LinkLayer::Ethernet;
    return ipoib.isIn(name) ? std::optional(LinkLayer::InfiniBand) : std::nullopt;
}

// Each address's interface; empty if several have it.
using AddressOwners = std::map<std::string, std::string>;

AddressOwners ownersOfAddresses(const Draft& draft) {
    AddressOwners owners;
    for (const auto& [name, netdev] : draft.netdevs)
        for (const Prefix& prefix : items(netdev.addresses))
            if (const auto [entry, isNew] = owners.try_emplace(prefix.address.text(), name); !isNew)
                entry->second.clear();
    return owners;
}

// ibv_devinfo does not name a GID's interface, but on RoCE a GID is one of that interface's addresses.
void traceGids(Port& port, const AddressOwners& owners) {
    if (!port.gids)
        return;
    for (const Gid& gid : *port.gids)
        if (!port.linkLayer && (gid.type == GidType::V2 || gid.value.isV4()))
            port.linkLayer = LinkLayer::Ethernet;
    for (Gid& gid : *port.gids) {
        if (const auto owner = owners.find(gid.value.text());
            !gid.netdev && port.linkLayer == LinkLayer::Ethernet && owner != owners.end())
            gid.netdev = textIfAny(owner->second);
        if (!port.netdev && gid.index == 0)
            port.netdev = gid.netdev;
    }
}

bool isRoceOnly(const Hca& hca) {
    const Maker* maker = makerOf(hca);
    const CardModel* model = cardModelOf(hca.vendor, hca.device);
    return hca.name.starts_with("roce") || (maker && maker->only == Technology::Roce) ||
           (model && model->only == Technology::Roce);
}

// A RoCE port is active exactly when its interface runs. InfiniBand needs no interface.
std::optional<PortState> stateByInterface(const Port& port, const Netdev* own, const Draft& draft) {
    for (const Gid& gid : items(port.gids))
        if (const Netdev* owner = gid.netdev ? entryFor(draft.netdevs, *gid.netdev) : nullptr;
            owner && owner->up == true && owner->kind != NetdevKind::Bond)
            return PortState::Active;
    if (port.linkLayer != LinkLayer::Ethernet || !own || !own->up)
        return std::nullopt;
    return *own->up ? PortState::Active : PortState::Down;
}

void completePort(Port& port, const Hca& hca, const Draft& draft) {
    const Netdev* netdev = port.netdev ? entryFor(draft.netdevs, *port.netdev) : nullptr;
    if (!port.linkLayer && port.netdev)
        port.linkLayer = linkLayerBehind(*port.netdev, netdev);
    if (!port.linkLayer && isRoceOnly(hca))
        port.linkLayer = LinkLayer::Ethernet;
    if (!port.state)
        port.state = stateByInterface(port, netdev, draft);
    if (!port.gids && port.linkLayer == LinkLayer::Ethernet && draft.gidsListedAll)
        port.gids.emplace();
    if (port.gids && port.linkLayer == LinkLayer::InfiniBand)
        for (Gid& gid : *port.gids)
            gid.type = GidType::V1;
}

// udev names a device after its address, as in rocep59s0f1 or enP2p1s0f0np0. Taken only if lspci shows a NIC there.
std::optional<std::string> addressInName(const std::string& name, const Draft& draft) {
    static const Pattern place(R"(^(?:en|ib|roce|rdma)(?:P(\d+))?p(\d+)s(\d+)(?:f(\d))?(?:np\d)?$)");
    const auto found = place.find(name);
    if (!found)
        return std::nullopt;
    const auto part = [&](std::size_t i) { return parseNumber((*found)[i]).value_or(0); };
    const auto device = draft.pci.find(fmt::format("{:04x}:{:02x}:{:02x}.{}", part(0), part(1), part(2), part(3)));
    if (device == draft.pci.end() || !isNicDevice(device->second))
        return std::nullopt;
    return device->first;
}

void placeHca(Hca& hca, const Draft& draft) {
    if (!hca.pci)
        hca.pci = addressInName(hca.name, draft);
    if (const auto& name = hca.ports.front().netdev; !hca.pci && name) {
        const Netdev* netdev = entryFor(draft.netdevs, *name);
        hca.pci = netdev && netdev->pci ? netdev->pci : addressInName(*name, draft);
    }
    if (const auto device = draft.pci.find(hca.pci.value_or("")); device != draft.pci.end()) {
        learn(hca.vendor, device->second.vendor);
        learn(hca.device, device->second.device);
        learn(hca.numaNode, device->second.numaNode);
    }
}

void finishHcas(Draft& draft) {
    Node& node = draft.node;
    if (draft.hcasShown == Extent::Nothing)
        return;
    const bool contained = node.seen.in == Place::Pod || node.seen.in == Place::Container;
    node.hcasPartial = draft.hcasShown < (contained ? Extent::All : Extent::AllOnHost);
    if (draft.hcasListedAnew)
        std::erase_if(draft.hcas, [&](const auto& entry) { return draft.onlyEarlierHcas.contains(entry.first); });
    node.hcas = inOrder(draft.hcas, draft.hcaOrder);
    const AddressOwners owners = ownersOfAddresses(draft);
    for (Hca& hca : *node.hcas) {
        if (hca.ports.empty())
            hca.ports.emplace_back();
        for (Port& port : hca.ports)
            traceGids(port, owners);
        placeHca(hca, draft);
        for (Port& port : hca.ports)
            completePort(port, hca, draft);
        if (draft.verbsListedAll && !hca.canOpen)
            hca.canOpen = false;
        if (const CardModel* model = cardModelOf(hca.vendor, hca.device); model && model->isVirtual)
            hca.virtualFunction = true;
    }
}

void finishNetdevs(Draft& draft) {
    Node& node = draft.node;
    if (draft.netdevsShown == Extent::Nothing)
        return;
    node.netdevsPartial = draft.netdevsShown != Extent::All;
    if (!node.netdevsPartial)
        std::erase_if(draft.netdevs, [&](const auto& entry) { return !draft.listedNetdevs.contains(entry.first); });
    node.netdevs = inOrder(draft.netdevs, draft.netdevOrder);
    for (Netdev& netdev : *node.netdevs)
        if (draft.addressesListedAll && !netdev.addresses)
            netdev.addresses.emplace();
}

void inheritQos(Node& node) {
    if (node.netdevs)
        for (Netdev& netdev : *node.netdevs)
            if (netdev.kind == NetdevKind::Bond)
                learn(netdev.qos, qosOfMembers(node, netdev));
}

void finishRoutes(Draft& draft) {
    Node& node = draft.node;
    if (draft.mainRoutesListed || node.routes)
        node.routes = std::move(draft.routes);
    if (draft.mainRoutesListed && node.netdevs)
        markDefaultRoutes(node);
}

void finishPci(Draft& draft) {
    if (!draft.pciShown)
        return;
    draft.node.pci.emplace();
    for (const auto& [address, device] : draft.pci)
        draft.node.pci->push_back(device);
}

} // namespace

Node finish(Draft draft) {
    draft.node.seen.in = inferPlace(draft);
    finishHcas(draft);
    finishNetdevs(draft);
    inheritQos(draft.node);
    finishRoutes(draft);
    finishGpus(draft);
    finishPci(draft);
    return std::move(draft.node);
}

} // namespace weft::paste
