#pragma once

#include "model/Cluster.h"
#include "snapshot/AddressMask.h"

#include <unordered_map>

namespace weft {

// Gives each name, address and GUID a stand-in, always the same one.
class StandIns {
public:
    // Call this first: it is how the hosts' names become known.
    void nameHosts(const Cluster& seen);

    std::string host(const std::string& name);
    Names hosts(Names names);
    std::string switchName(const std::string& name);
    std::string portName(const std::string& name);
    std::string hostOrSwitch(const std::string& name);
    // A name that means something only at the site, such as a rack's.
    std::string label(const std::string& value);
    std::string hardwareId(std::string_view digits);
    std::string nvlinkCluster(const std::string& uuid);
    Address address(const Address& real) { return m_addresses.mask(real); }
    Prefix address(const Prefix& real) { return m_addresses.mask(real); }
    // Only the folders and files that every machine has keep their names.
    std::string path(std::string_view real);

    // The name of a device, a model or a version, which stays but for any host's name or MAC address in it.
    const std::string& harmless(const std::string& name);
    // Free text, with addresses, GUIDs, host ranges, domain names and paths wherever they stand.
    std::string text(std::string_view words);
    // The value of a variable of the fabric.
    std::string value(std::string_view variable, std::string_view real);

    // A line for each host: its stand-in, a tab, and its real name.
    const std::string& hostTable() const { return m_hostTable; }

private:
    void addAlias(const std::string& name, const std::string& alias);
    const std::string* knownHost(std::string_view name) const;
    std::string withoutHosts(std::string_view word);
    std::string replacement(std::string_view token);
    std::string deviceName(std::string_view name);

    AddressMask m_addresses;
    std::map<std::string, std::string> m_aliases; // by a name in lower case
    std::string m_stem = "node";
    std::size_t m_digits = 2;
    std::size_t m_hostCount = 0;
    std::string m_hostTable;
    std::map<std::string, std::string> m_labels;
    std::map<std::string, std::string> m_switches; // and their oddly named ports
    std::map<std::string, std::string> m_switchesInLowerCase;
    std::map<std::string, std::string> m_nvlinkClusters;
    std::unordered_map<std::string, std::string> m_harmless;
};

// The first word in the code of a script or a manifest that looks like a stand-in; empty if there is none.
std::string standInAmong(std::string_view code);

} // namespace weft
