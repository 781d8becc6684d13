#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

// What -v adds: the PCI address before the name, and the adapter's type and firmware after it.
void takeAdapterDetail(Hca& hca, std::string_view address, std::string_view detail) {
    static const Pattern type(R"(^\s*\((\w+))");
    learn(hca.pci, pciAddressOf(address));
    if (const auto found = type.find(detail))
        setAdapterType(hca, (*found)[0]);
    learn(hca.firmware, textIfAny(after(splitWords(detail), "fw")));
}

} // namespace

std::optional<Reading> readIbdev2netdev(Scan& scan) {
    static const Pattern row(R"(^(?:([[:xdigit:]:]+\.\d)\s+)?(\S+)(\s.*)?\sport\s+(\d+)\s+(?:\((\w+)\s*\)\s+)?)"
                             R"(==>\s+(\S+)\s+\((\w+)\)$)");
    std::size_t count = 0;
    while (const auto found = row.find(scan.line())) {
        const auto& [address, name, detail, state, netdev, carrier] =
            std::tie((*found)[0], (*found)[1], (*found)[2], (*found)[4], (*found)[5], (*found)[6]);
        const auto number = portNumberOf((*found)[3]);
        if (!number)
            break;
        takeAdapterDetail(scan.draft.hca(name), address, detail);
        Port& port = scan.draft.port(name, *number);
        if (!port.netdev || !netdev.starts_with(*port.netdev + ".")) // a VLAN or a partition follows its parent
            port.netdev = netdev;
        // (Down) is about the IP interface. It overrules an earlier state on RoCE, and says nothing on InfiniBand.
        if (carrier == "Up")
            port.state = PortState::Active;
        else if (carrier == "Down" && port.netdev == netdev && port.linkLayer == LinkLayer::Ethernet)
            port.state = PortState::Down;
        learn(port.state, portStateOf(state));
        if (carrier == "Up" || carrier == "Down")
            scan.draft.netdev(netdev).up = carrier == "Up";
        ++count;
        scan.next();
    }
    if (count == 0)
        return std::nullopt;
    const bool whole = scan.showsAll("ibdev2netdev", "x port 9 ==> x") && !scan.lineMayBeCut();
    scan.showHcas(whole ? Extent::AllOnHost : Extent::Some);
    return Reading{"ibdev2netdev", listed(count, "port", whole)};
}

} // namespace weft::paste
