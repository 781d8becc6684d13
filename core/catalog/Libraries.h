#pragma once

#include "catalog/Chips.h"
#include "catalog/Programs.h"
#include "model/Finding.h"

// The libraries beside NCCL, from resources/catalog/libraries.yaml. docs/libraries.md has the format.
namespace weft {

// All take whole names. Ports: [^]name[:port],... NamesByGpu: also a JSON map of such lists, or the path of one.
enum class ListSyntax : std::uint8_t { Ports, Names, NamesByGpu, File };

// A variable or an option that narrows the devices.
struct DeviceSource {
    std::string variable;
    std::string option;
    std::string key; // the dotted path to the list, in an option that holds JSON
    ListSyntax syntax{};
    Signs unless;
    bool mustExist = false; // the program refuses a name that the node lacks
};

// What stands for one of NCCL's variables, and has its meaning.
struct Mirror {
    Names reads; // the first that is set
    std::string defaultValue;
};

// Settings that go wrong on some fabrics or hosts.
struct Pitfall {
    enum class Kind : std::uint8_t { Transport, Driver };
    Kind kind{};
    std::vector<Technology> on; // empty for any
    Signs when;                 // empty: whenever the library's defaults count
    Signs unless;
    Names lacks;    // a host with NVIDIA's GPUs and none of these: modules, `peer-mapping`, or `mlx5` rails
    std::string at; // the variable to point at
    Severity severity = Severity::Error;
    std::string message;
    std::string effect;
    Fix fix;
};

struct LibrarySpec {
    std::string name;
    Library library{};
    std::optional<Payload> carries; // the entry is only about this
    bool isOnlyOnNvidia = false;
    Signs namedBy;
    Signs switchedOnBy;
    Signs bypassedBy;                // it then leaves the RDMA devices alone
    std::vector<Technology> fabrics; // whose devices it opens itself; empty for any
    std::vector<DeviceSource> devices;
    std::string prefixVariable; // for what a device's name must hold
    std::string defaultPrefix;
    std::string withoutDevices;
    bool picksFirstRoutableGid = false; // otherwise it picks as NCCL does
    bool readsGidOnInfiniBand = false;
    std::map<std::string, Mirror, std::less<>> mirrors; // by NCCL's variable
    bool takesWholeInterfaceNames = false;
    std::string defaultInterface; // in words, if it does not search as NCCL does
    std::vector<Pitfall> pitfalls;

    // The library's own name for one of NCCL's variables; empty if it has none.
    std::string variableFor(std::string_view ofNccl) const;
};

// A variable that holds what a server tells its peers to connect to.
struct OwnAddress {
    std::string variable;
    std::string of;
    std::vector<Library> flows; // that need it
    std::string defaultValue;   // empty where the program finds an address itself
    Signs defaultWhen;
    Signs defaultUnless;
};

const std::vector<LibrarySpec>& librarySpecs();
const std::vector<OwnAddress>& ownAddresses();
bool isOwnAddress(std::string_view variable);
// A peer that is given this address takes it for itself.
bool meansOwnHost(std::string_view address);

} // namespace weft
