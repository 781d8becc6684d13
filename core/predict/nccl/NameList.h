#pragma once

#include "base/Text.h"
#include "model/Version.h"

namespace weft {

// The list syntax of NCCL_IB_HCA and NCCL_SOCKET_IFNAME: [^][=]name[:port],...
struct NameList {
    static constexpr int anyPort = -1;

    struct Entry {
        std::string text; // as written
        std::string name;
        int port = anyPort;
        std::optional<int> rail; // which follow the port from NCCL 2.30.7
        std::optional<int> plane;
    };

    bool excludes = false;
    bool exact = false;
    std::vector<Entry> entries;
    std::size_t dropped = 0; // entries past the limit, which NCCL ignores in silence

    // Before NCCL 2.30.7 an empty port, as in "mlx5_0:", is port 0; from then on it is any port.
    static NameList parse(std::string_view text, std::size_t mostEntries, bool emptyPortIsAny = false);

    bool matches(const Entry& entry, std::string_view name, int port = anyPort) const;
    // The first that matches, or null.
    const Entry* entryFor(std::string_view name, int port = anyPort) const;
    bool admits(std::string_view name, int port = anyPort) const;
};

// Limits on both the entries of a list and the devices that NCCL takes.
constexpr std::size_t mostInterfaces = 16;
std::size_t mostPorts(Version nccl);

struct View;
// Empty, and so admitting everything, when the variable is unset.
NameList hcaListOf(const View& view);
NameList interfaceListOf(std::string_view text);

} // namespace weft
