#pragma once

#include "import/Kubernetes.h"
#include "import/Values.h"

#include <set>

namespace weft::paste {

// How much of a list has been shown. Some tools list every device on a host, but not in a container.
enum class Extent : std::uint8_t { Nothing, Some, AllOnHost, All };

// What one tool's output has named.
struct Listing {
    std::set<int> gpus;
    bool hasAllGpus = false;
    std::map<std::string, std::set<int>, std::less<>> ports; // by device
    Extent hcas = Extent::Nothing;
    std::optional<std::set<std::string>> gpusOnBus; // their addresses, if it shows them all
    std::optional<std::set<std::string>> wholeBus;
};

// A node while its pastes are read. A later fact replaces an earlier one. The lists of one look at the node are joined,
// and replace those of an earlier look.
struct Draft {
    explicit Draft(Node known = {});

    Node node; // all but the lists below

    std::map<std::string, Hca, std::less<>> hcas;
    Extent hcasShown = Extent::Nothing;
    Names hcaOrder;
    bool gidsListedAll = false;            // so a RoCE port that was left out has no GID
    bool verbsListedAll = false;           // so a device that libibverbs left out cannot be opened
    std::set<std::string> onlyEarlierHcas; // known before these pastes, and in none of them so far
    bool hcasListedAnew = false;           // so those are gone

    std::map<std::string, Netdev, std::less<>> netdevs;
    Extent netdevsShown = Extent::Nothing;
    Names netdevOrder;
    std::set<std::string> listedNetdevs; // by `ip`, rather than mentioned by another tool
    bool addressesListedAll = false;

    std::vector<Route> routes;
    bool mainRoutesListed = false; // IPv4's main table, without which the others prove nothing

    // nvidia-smi and rocm-smi number GPUs; lspci and topology files give their addresses.
    std::map<int, Gpu> numberedGpus;
    Extent numberedGpusShown = Extent::Nothing;
    std::map<std::string, Gpu> addressedGpus;
    Extent addressedGpusShown = Extent::Nothing;

    std::map<std::string, PciDevice> pci; // by address
    bool pciShown = false;

    bool ownsVeth = false; // eth0 is one end of a pair, as in a Pod or a container
    std::optional<Place> statedPlace;
    KubernetesObjects kubernetes;

    Listing listing;             // of the output being read
    bool gpusAreEarlier = false; // no whole list of this look has been set against them yet
    bool isLaterLook = false;
    int wholeLists = 0; // of GPUs or ports, read so far

    // What is known so far is of an earlier time, as when a command is run again.
    void lookAgain();
    // Drops what an earlier look saw and `listing` shows to be gone. If that is a GPU, which shifts the numbers of the
    // others, it returns true, and the output must be read again.
    bool dropWhatIsGone();

    Hca& hca(std::string_view name);
    Port& port(std::string_view device, int number);
    Netdev& netdev(std::string_view name);
    PciDevice& pciDevice(const std::string& address);
    // One that a driver's tool lists. Numbers shift once a GPU is lost, so a known address comes first.
    Gpu& gpu(const char* vendor, int number, const std::optional<std::string>& address = {});
    // Notes whether a driver's tool was asked for all its GPUs, and shown whole.
    void showGpus(bool whole);
};

// With `whole`, `gids` is the port's entire table. Empty slots are dropped.
void addGids(Port& port, const std::vector<Gid>& gids, bool whole);

// The node, with what follows from putting the tools' outputs side by side.
Node finish(Draft draft);
// Its part for the GPUs, once the place is known.
void finishGpus(Draft& draft);

// Keeps what is known when the new value is not.
template <class T, class U> void learn(std::optional<T>& fact, const std::optional<U>& value) {
    if (value)
        fact = value;
}

} // namespace weft::paste
