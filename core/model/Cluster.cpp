#include "model/Cluster.h"

#include <functional>

namespace weft {
namespace {

template <class T, class Key, class Projection>
const T* findBy(std::span<const T> list, const Key& key, Projection projection) {
    const auto found = std::ranges::find_if(list, [&](const T& item) { return std::invoke(projection, item) == key; });
    return found == list.end() ? nullptr : &*found;
}

} // namespace

const Gid* Port::gid(int index) const { return findBy(items(gids), index, &Gid::index); }

std::string_view PciDevice::address() const { return baseName(path); }

const Netdev* Node::netdev(std::string_view wanted) const { return findBy(items(netdevs), wanted, &Netdev::name); }

const Hca* Node::hca(std::string_view wanted) const { return findBy(items(hcas), wanted, &Hca::name); }

const PciDevice* Node::pciDevice(std::string_view address) const {
    constexpr std::size_t toBus = std::string_view("b:00.0").size(); // where most addresses differ
    const auto mayEndAlike = [&](const std::string& path) {
        return address.size() < toBus ||
               (path.size() >= toBus && path[path.size() - toBus] == address[address.size() - toBus]);
    };
    for (const PciDevice& device : items(pci))
        if (mayEndAlike(device.path) && device.path.ends_with(address) && device.address() == address)
            return &device;
    return nullptr;
}

const LibraryFile* Node::library(std::string_view wanted) const {
    return findBy(items(libraries), wanted, &LibraryFile::name);
}

const Netdev* Node::netdevOf(const Port& port) const {
    if (const Netdev* named = port.netdev ? netdev(*port.netdev) : nullptr)
        return named;
    for (const Gid& gid : items(port.gids))
        if (const Netdev* owner = gid.netdev ? netdev(*gid.netdev) : nullptr)
            return owner;
    return nullptr;
}

std::string Node::jobName() const {
    if (schedulerName)
        return *schedulerName;
    return hostname ? hostname->substr(0, hostname->find('.')) : name;
}

const Node* Cluster::node(std::string_view wanted) const {
    if (const Node* exact = findBy(std::span(nodes), wanted, &Node::name))
        return exact;
    for (const Node& candidate : nodes)
        if (candidate.hostname == wanted || candidate.jobName() == wanted)
            return &candidate;
    return nullptr;
}

std::span<const std::string_view> spellings(PortState) {
    static constexpr std::string_view names[] = {"DOWN", "INIT", "ARMED", "ACTIVE"};
    return names;
}

std::span<const std::string_view> spellings(LinkLayer) {
    static constexpr std::string_view names[] = {"InfiniBand", "Ethernet", "Unknown"};
    return names;
}

std::span<const std::string_view> spellings(GidType) {
    static constexpr std::string_view names[] = {"IB/RoCE v1", "RoCE v2", "hidden"};
    return names;
}

std::span<const std::string_view> spellings(Role) {
    static constexpr std::string_view names[] = {"compute", "storage", "front-end", "nvswitch-management", "unused"};
    return names;
}

std::span<const std::string_view> spellings(Place) {
    static constexpr std::string_view names[] = {"host", "slurm", "container", "pod"};
    return names;
}

std::span<const std::string_view> spellings(NetdevKind) {
    static constexpr std::string_view names[] = {"ethernet", "infiniband", "loopback", "bridge", "veth",
                                                 "bond",     "vlan",       "macvlan",  "other"};
    return names;
}

std::span<const std::string_view> spellings(FabricState) {
    static constexpr std::string_view names[] = {"Not Supported", "Not Started", "In Progress", "Completed"};
    return names;
}

} // namespace weft
