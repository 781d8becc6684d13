#include "fabric/Interfaces.h"
#include "import/Draft.h"
#include "import/Pattern.h"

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

void completePort(Port& port, const Draft& draft) {
    for (const Gid& gid : items(port.gids)) {
        if (!port.linkLayer && (gid.type == GidType::V2 || gid.value.isV4()))
            port.linkLayer = LinkLayer::Ethernet;
        if (!port.netdev && gid.index == 0)
            port.netdev = gid.netdev;
        // A RoCE port is active exactly when its interface runs.
        const Netdev* owner = gid.netdev ? entryFor(draft.netdevs, *gid.netdev) : nullptr;
        if (!port.state && owner && owner->up == true && owner->kind != NetdevKind::Bond)
            port.state = PortState::Active;
    }
    if (!port.linkLayer && port.netdev)
        port.linkLayer = linkLayerBehind(*port.netdev, entryFor(draft.netdevs, *port.netdev));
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
    for (Hca& hca : *node.hcas) {
        if (hca.ports.empty())
            hca.ports.emplace_back();
        for (Port& port : hca.ports)
            completePort(port, draft);
        placeHca(hca, draft);
        if (draft.verbsListedAll && !hca.canOpen)
            hca.canOpen = false;
        if (hca.vendor == "15b3" && contains(splitWords("1014 1016 1018 101a 101c 101e"), hca.device.value_or("")))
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

void finishRoutes(Draft& draft) {
    Node& node = draft.node;
    if (draft.mainRoutesListed || node.routes)
        node.routes = std::move(draft.routes);
    if (draft.mainRoutesListed && node.netdevs)
        markDefaultRoutes(node);
}

std::optional<int> smOfModel(std::string_view model) {
    static const std::pair<Pattern, int> generations[] = {
        {Pattern(R"(\bV100)"), 70},
        {Pattern(R"(\bT4\b|RTX 20[6-8]0)"), 75},
        {Pattern(R"(\b(A100|A800|A30)\b)"), 80},
        {Pattern(R"(\b(A10G?|A40|A[456]000)\b|RTX 30[6-9]0)"), 86},
        {Pattern(R"(\b(L4|L20|L40S?|Ada)\b|RTX 40[6-9]0)"), 89},
        {Pattern(R"(\b(G?H100|G?H200|H800|H20)\b)"), 90},
        {Pattern(R"(\bG?B200\b)"), 100},
        {Pattern(R"(\bG?B300\b)"), 103},
        {Pattern(R"(RTX 50[6-9]0|RTX PRO 6000)"), 120},
    };
    for (const auto& [pattern, sm] : generations)
        if (pattern.isIn(model))
            return sm;
    return std::nullopt;
}

void addToGpu(Gpu& gpu, const Gpu& more) {
    learn(gpu.pci, more.pci);
    learn(gpu.vendor, more.vendor);
    learn(gpu.device, more.device);
    learn(gpu.sm, more.sm);
    learn(gpu.numaNode, more.numaNode);
    learn(gpu.nvlinks, more.nvlinks);
    if (!gpu.model)
        gpu.model = more.model;
}

// nvidia-smi numbers GPUs in PCI order, so equally long lists pair up. A shorter one is a container's share.
std::vector<Gpu> joinGpus(Draft& draft) {
    std::vector<Gpu> gpus;
    if (draft.numberedGpus.empty()) {
        for (const auto& [address, gpu] : draft.addressedGpus)
            gpus.push_back(gpu);
        return gpus;
    }
    const bool pairsUp = draft.numberedGpus.size() == draft.addressedGpus.size();
    auto next = draft.addressedGpus.begin();
    for (auto& [number, gpu] : draft.numberedGpus) {
        const auto twin = gpu.pci                           ? draft.addressedGpus.find(*gpu.pci)
                          : pairsUp && gpu.vendor != "1002" ? next
                                                            : draft.addressedGpus.end();
        if (twin != draft.addressedGpus.end())
            addToGpu(gpu, twin->second);
        if (pairsUp)
            ++next;
        gpus.push_back(gpu);
    }
    return gpus;
}

void keyLinksByAddress(Gpu& gpu, const std::vector<Gpu>& gpus) {
    if (!gpu.nvlinks)
        return;
    std::map<std::string, int> links;
    for (const auto& [peer, count] : *gpu.nvlinks) {
        const auto number = peer.starts_with("GPU") ? parseNumber<std::size_t>(peer.substr(3)) : std::nullopt;
        links[number && *number < gpus.size() ? gpus[*number].pci.value_or(peer) : peer] = count;
    }
    gpu.nvlinks = links;
}

void finishGpus(Draft& draft) {
    if (!draft.gpusShown && draft.numberedGpus.empty() && draft.addressedGpus.empty())
        return;
    std::vector<Gpu> gpus = joinGpus(draft);
    for (Gpu& gpu : gpus) {
        keyLinksByAddress(gpu, gpus);
        if (!gpu.sm && gpu.model && gpu.vendor == "10de")
            gpu.sm = smOfModel(*gpu.model);
    }
    draft.node.gpus = std::move(gpus);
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
    finishRoutes(draft);
    finishGpus(draft);
    finishPci(draft);
    return std::move(draft.node);
}

} // namespace weft::paste
