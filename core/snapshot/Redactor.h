#pragma once

#include "model/Cluster.h"
#include "snapshot/AddressMask.h"

namespace weft {

// Replaces host names, addresses and GUIDs, each always by the same stand-in, so that a cluster can be shown to
// outsiders and is still judged alike. The same cluster always gets the same stand-ins.
class Redactor {
public:
    // Call this first: it is how the hosts' names become known.
    Cluster cluster(Cluster seen);

    std::string host(const std::string& name);
    Names hosts(Names names);
    // Free text, with addresses, GUIDs, host ranges, domain names and home folders wherever they stand.
    std::string text(std::string_view words);
    // A name that means something only at the site, such as a rack's.
    std::string label(const std::string& value);

    // A line for each host: its stand-in, a tab, and its real name.
    const std::string& hostTable() const { return m_hostTable; }

private:
    void nameHosts(const Cluster& seen);
    void addAlias(const std::string& name, const std::string& alias);
    const std::string* knownHost(std::string_view name) const;
    std::string withoutHosts(std::string_view word);
    std::string replacement(std::string_view token);
    std::string hardwareId(std::string_view digits);
    std::string nvlinkCluster(const std::string& uuid);
    std::string deviceName(std::string_view name);
    void redactNode(Node& node);
    void redactLabels(Node& node);
    template <class T> void redactField(T& value);

    AddressMask m_addresses;
    std::map<std::string, std::string> m_aliases; // by a name in lower case
    std::string m_stem = "node";
    std::size_t m_digits = 2;
    std::size_t m_hostCount = 0;
    std::string m_hostTable;
    std::map<std::string, std::string> m_labels;
    std::map<std::string, std::string> m_nvlinkClusters;
};

} // namespace weft
