#include "import/Draft.h"

namespace weft::paste {
namespace {

Extent extentOf(bool seen, bool partial) { return !seen ? Extent::Nothing : partial ? Extent::Some : Extent::All; }

} // namespace

Draft::Draft(Node known) : node(std::move(known)) {
    hcasShown = extentOf(node.hcas.has_value(), node.hcasPartial);
    for (const Hca& device : items(node.hcas)) {
        hcas[device.name] = device;
        hcaOrder.push_back(device.name);
    }
    netdevsShown = extentOf(node.netdevs.has_value(), node.netdevsPartial);
    for (const Netdev& interface : items(node.netdevs)) {
        netdevs[interface.name] = interface;
        netdevOrder.push_back(interface.name);
        listedNetdevs.insert(interface.name);
    }
    routes = node.routes.value_or(std::vector<Route>());
    numberedGpusShown = extentOf(node.gpus.has_value(), node.gpusPartial);
    for (const Gpu& gpu : items(node.gpus))
        numberedGpus.emplace(static_cast<int>(numberedGpus.size()), gpu);
    pciShown = node.pci.list().has_value();
    for (const PciDevice& device : items(node.pci))
        pci[std::string(device.address())] = device;
    lookAgain();
}

Hca& Draft::hca(std::string_view name) {
    hcasShown = std::max(hcasShown, Extent::Some);
    onlyEarlierHcas.erase(std::string(name));
    Hca& device = hcas[std::string(name)];
    device.name = name;
    return device;
}

Port& Draft::port(std::string_view device, int number) {
    listing.ports[std::string(device)].insert(number);
    std::vector<Port>& ports = hca(device).ports;
    auto place = std::ranges::lower_bound(ports, number, {}, &Port::number);
    if (place == ports.end() || place->number != number) {
        place = ports.emplace(place);
        place->number = number;
    }
    return *place;
}

Netdev& Draft::netdev(std::string_view name) {
    netdevsShown = std::max(netdevsShown, Extent::Some);
    Netdev& interface = netdevs[std::string(name)];
    interface.name = name;
    return interface;
}

PciDevice& Draft::pciDevice(const std::string& address) {
    pciShown = true;
    PciDevice& device = pci[address];
    if (device.path.empty())
        device.path = address;
    return device;
}

Gpu& Draft::gpu(const char* vendor, int number, const std::optional<std::string>& address) {
    const auto isThere = [&](const auto& entry) { return address && entry.second.pci == address; };
    if (const auto known = std::ranges::find_if(numberedGpus, isThere); known != numberedGpus.end())
        number = known->first;
    else if (const auto taken = numberedGpus.find(number); address && taken != numberedGpus.end() && taken->second.pci)
        number = numberedGpus.rbegin()->first + 1;
    listing.gpus.insert(number);
    Gpu& found = numberedGpus[number];
    found.vendor = vendor;
    learn(found.pci, address);
    if (address || !found.knownToDriver)
        found.knownToDriver = true;
    return found;
}

void Draft::showGpus(bool whole) {
    listing.hasAllGpus = whole;
    numberedGpusShown = std::max(numberedGpusShown, whole ? Extent::AllOnHost : Extent::Some);
}

void addGids(Port& port, const std::vector<Gid>& gids, bool whole) {
    std::map<int, Gid> before;
    for (const Gid& gid : items(port.gids))
        before[gid.index] = gid;
    std::map<int, Gid> table = whole ? std::map<int, Gid>() : before;
    for (const Gid& gid : gids) {
        const auto old = before.find(gid.index);
        Gid entry = old != before.end() && old->second.value == gid.value ? old->second : gid;
        learn(entry.type, gid.type);
        learn(entry.netdev, gid.netdev);
        table[gid.index] = entry;
    }
    port.gidsPartial = !whole && (!port.gids || port.gidsPartial);
    port.gids.emplace();
    for (const auto& [index, gid] : table)
        if (!gid.value.isZero())
            port.gids->push_back(gid);
}

} // namespace weft::paste
