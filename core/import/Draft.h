#pragma once

#include "import/Kubernetes.h"

#include <set>

namespace weft::paste {

// How much of a list has been shown. Some tools list every device on a host, but not in a container.
enum class Extent : std::uint8_t { Nothing, Some, AllOnHost, All };

// A node while its pastes are read. A later fact replaces an earlier one; lists are joined.
struct Draft {
    explicit Draft(Node known = {});

    Node node; // all but the lists below

    std::map<std::string, Hca, std::less<>> hcas;
    Extent hcasShown = Extent::Nothing;
    Names hcaOrder;
    bool gidsListedAll = false;  // so a RoCE port that was left out has no GID
    bool verbsListedAll = false; // so a device that libibverbs left out cannot be opened

    std::map<std::string, Netdev, std::less<>> netdevs;
    Extent netdevsShown = Extent::Nothing;
    Names netdevOrder;
    std::set<std::string> listedNetdevs; // by `ip`, rather than mentioned by another tool
    bool addressesListedAll = false;

    // nvidia-smi and rocm-smi number GPUs; lspci and topology files give their addresses.
    std::map<int, Gpu> numberedGpus;
    std::map<std::string, Gpu> addressedGpus;
    bool gpusShown = false;

    std::map<std::string, PciDevice> pci; // by address
    bool pciShown = false;

    bool ownsVeth = false; // eth0 is one end of a pair, as in a Pod or a container
    std::optional<Place> statedPlace;
    KubernetesObjects kubernetes;

    Hca& hca(std::string_view name);
    Port& port(std::string_view device, int number);
    Netdev& netdev(std::string_view name);
    PciDevice& pciDevice(const std::string& address);
    void showHcas(Extent extent) { hcasShown = std::max(hcasShown, extent); }
};

// With `whole`, `gids` is the port's entire table. Empty slots are dropped.
void addGids(Port& port, const std::vector<Gid>& gids, bool whole);

// The node, with what follows from putting the tools' outputs side by side.
Node finish(Draft draft);

// "0000:3b:00.0", from that, "3b:00.0" or nvidia-smi's "00000000:3B:00.0".
std::optional<std::string> pciAddressOf(std::string_view text);
// "15b3", from "0x15B3".
std::optional<std::string> hexId(std::string_view text, int digits = 4);
// "027c:a103:0038:1afc", from that or "0x027ca10300381afc".
std::optional<std::string> guidOf(std::string_view text);
// "ACTIVE", "PORT_ACTIVE (4)", "4: ACTIVE" or "Initializing".
std::optional<PortState> portStateOf(std::string_view text);
// "LinkUp", from that, "LINK_UP (5)" or "5: LinkUp".
std::optional<std::string> physicalStateOf(std::string_view text);
std::optional<LinkLayer> linkLayerOf(std::string_view text);
std::optional<int> portNumberOf(std::string_view text);
// From an adapter type such as "MT4129", whose number is the PCI device id.
void setAdapterType(Hca& hca, std::string_view type);

// Keeps what is known when the new value is not.
template <class T, class U> void learn(std::optional<T>& fact, const std::optional<U>& value) {
    if (value)
        fact = value;
}

} // namespace weft::paste
