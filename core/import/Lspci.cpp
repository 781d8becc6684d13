#include "import/Pattern.h"
#include "import/PciListing.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// "PCI bridge", "PCI bridge [0604]", or with -n "0604".
std::optional<std::string> pciClassOf(std::string_view text) {
    static const Pattern numeric(R"((?:^|\[|^Class )([[:xdigit:]]{4})\]?$)");
    static constexpr std::pair<std::string_view, const char*> classes[] = {{"Ethernet controller", "020000"},
                                                                           {"Infiniband controller", "020700"},
                                                                           {"Fabric controller", "020800"},
                                                                           {"Network controller", "028000"},
                                                                           {"InfiniBand", "0c0600"},
                                                                           {"VGA compatible controller", "030000"},
                                                                           {"3D controller", "030200"},
                                                                           {"Display controller", "038000"},
                                                                           {"Processing accelerators", "120000"},
                                                                           {"PCI bridge", "060400"},
                                                                           {"Bridge", "068000"}};
    if (const auto found = numeric.find(text))
        return lower((*found)[0]) + "00";
    for (const auto& [name, code] : classes)
        if (text == name)
            return code;
    return std::nullopt;
}

class LspciReader {
public:
    explicit LspciReader(Scan& scan) : m_scan(scan) {}

    // With -PP the address comes after those of the bridges above it.
    static const Pattern& heading() {
        static const Pattern pattern(R"(^((?:[[:xdigit:]]{4,8}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2}\.[0-7]))"
                                     R"(((?:/[[:xdigit:]]{2}:[[:xdigit:]]{2}\.[0-7])*) ([^:]+): (.+)$)");
        return pattern;
    }

    Reading read() {
        static const Pattern detail(
            "^(Subsystem|Control|Status|Flags|Bus|NUMA node|Capabilities|Lnk\\w+|ACS\\w+|Kernel \\w.*):");
        const std::size_t margin = m_scan.indent();
        for (; !m_scan.done(); m_scan.next()) {
            if (const auto found = heading().find(m_scan.line()))
                takeHeading(*found);
            else if (m_scan.indent() > margin || detail.isIn(m_scan.line()))
                takeDetail(m_devices.back());
            else
                break;
        }
        const bool whole = isWhole();
        if (whole && m_verbose)
            placeDevices();
        if (whole && m_scan.command("lspci")) {
            m_scan.draft.addressedGpusShown = Extent::All;
            auto& bus = m_scan.draft.listing.wholeBus.emplace();
            for (const PciDevice& device : m_devices)
                bus.emplace(device.address());
        }
        const PciCounts counts = addPciDevices(m_scan.draft, m_devices, showsAllGpus() ? Extent::All : Extent::Some);
        for (const std::string& address : m_fallenOff)
            m_scan.draft.addressedGpus[address].knownToDriver = false;
        return {"lspci", counts.text()};
    }

private:
    struct Buses {
        std::size_t bridge = 0;
        int last = 0;
    };

    static std::string domainOf(std::string_view address) { return std::string(address.substr(0, address.find(':'))); }
    static int busOf(std::string_view address) { return parseNumber(split(address, ':')[1], 16).value_or(0); }

    void takeHeading(const Pattern::Groups& parts) {
        PciDevice& device = m_devices.emplace_back();
        device.path = *pciAddressOf(parts[0]);
        if (const Pipeline* command = m_scan.command("lspci"); !parts[1].empty() || (command && command->has("-PP")))
            device.path = rootPathOf(device.path) + replaceAll(lower(parts[1]), "/", "/" + domainOf(device.path) + ":");
        device.pciClass = pciClassOf(parts[2]);
        describePciDevice(device, parts[3]);
        // A card that no longer answers reads as all ones. So does a laptop's while it sleeps.
        if (hasText(parts[3], "(rev ff)") && isGpuDevice(device) && !hasPciClass(device, "0300"))
            m_fallenOff.emplace_back(device.address());
    }

    // Only the first of each: after grep, a second one belongs to a device whose heading is gone.
    void takeDetail(PciDevice& device) {
        static const Pattern link(R"(^Lnk(Cap|Sta):.*Speed ([\d.]+)GT/s.*Width x(\d+))");
        static const Pattern buses(R"(^Bus: primary=\w+, secondary=(\w+), subordinate=(\w+))");
        static const Pattern numa(R"(^(?:Flags:.*)?NUMA node:? (\d+))");
        static const Pattern subsystem(R"(^(?:Capabilities: \[\w+\] )?Subsystem: (.+)$)");
        const std::string_view line = m_scan.line();
        if (line.starts_with("ACSCtl:") && !device.acsRedirects) {
            device.acsRedirects = showsAcsRedirect(line);
        } else if (const auto speed = link.find(line)) {
            takeLink(device, *speed);
        } else if (const auto range = buses.find(line)) {
            m_verbose = true;
            const int first = parseNumber((*range)[0], 16).value_or(0);
            if (first > busOf(device.address()))
                m_buses[{domainOf(device.address()), first}] = {m_devices.size() - 1,
                                                                parseNumber((*range)[1], 16).value_or(0)};
        } else if (const auto node = numa.find(line); node && !device.numaNode) {
            device.numaNode = parseNumber((*node)[0]);
        } else if (const auto name = subsystem.find(line); name && !device.subsystemVendor) {
            describeSubsystem(device, (*name)[0]);
        }
        m_verbose = m_verbose || line.starts_with("Flags:") || line.starts_with("Control:");
    }

    static void takeLink(PciDevice& device, const Pattern::Groups& parts) {
        const bool isLimit = parts[0] == "Cap";
        auto& speed = isLimit ? device.maxLinkSpeed : device.linkSpeed;
        if (speed)
            return;
        speed = fmt::format("{:.1f} GT/s PCIe", leadingDecimal(parts[1]).value_or(0));
        (isLimit ? device.maxLinkWidth : device.linkWidth) = parseNumber(parts[2]);
    }

    bool isWhole() const {
        if (m_scan.block.elided || m_scan.lineMayBeCut())
            return false;
        if (const Pipeline* command = m_scan.command("lspci"))
            return !command->isFiltered() && !command->hasLetter('s') && !command->hasLetter('d');
        return m_devices.size() > 1 && m_devices.front().address().starts_with("0000:00:");
    }

    bool showsAllGpus() const {
        const Pipeline* command = m_scan.command("lspci");
        return !(command && command->hasLetter('s')) &&
               (m_scan.showsAll("lspci", "00:00.0 3D controller: NVIDIA Corporation [10de:") ||
                m_scan.showsAll("lspci",
                                "00:00.0 Processing accelerators: Advanced Micro Devices, Inc. [AMD/ATI] [1002:"));
    }

    // The bridge whose range of buses starts nearest below: virtual functions spill over into later buses.
    const PciDevice* bridgeAbove(std::string_view address) const {
        const int bus = busOf(address);
        for (int first = bus; first > 0; --first)
            if (const auto found = m_buses.find({domainOf(address), first});
                found != m_buses.end() && found->second.last >= bus)
                return &m_devices[found->second.bridge];
        return nullptr;
    }

    // lspci lists devices by bus, so a bridge is placed before what lies behind it.
    void placeDevices() {
        for (PciDevice& device : m_devices) {
            const std::string address(device.address());
            const PciDevice* bridge = bridgeAbove(address);
            if (!bridge)
                device.path = rootPathOf(address);
            else if (hasText(bridge->path, "/"))
                device.path = bridge->path + "/" + address;
        }
    }

    Scan& m_scan;
    std::vector<PciDevice> m_devices;
    std::map<std::pair<std::string, int>, Buses> m_buses; // by domain and first bus
    Names m_fallenOff;
    bool m_verbose = false;
};

} // namespace

std::optional<Reading> readLspci(Scan& scan) {
    if (LspciReader::heading().isIn(scan.line()))
        return LspciReader(scan).read();
    if (scan.done()) {
        // That no line names an adapter is worth knowing.
        const Pipeline* command = scan.soleCommand("lspci");
        if (!command || !command->operands().empty() || !command->keeps("Infiniband controller: Mellanox Technologies"))
            return std::nullopt;
        scan.draft.pciShown = true;
        return Reading{"lspci", "no such device"};
    }
    if (!scan.line().starts_with("ACSCtl:"))
        return std::nullopt;
    while (scan.line().starts_with("ACSC"))
        scan.next();
    return Reading{"lspci", "these lines name no device; use `lspci -vvv | grep -E '^[0-9a-f]|ACSCtl'`", false};
}

} // namespace weft::paste
