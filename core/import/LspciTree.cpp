#include "import/Pattern.h"
#include "import/PciListing.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// `lspci -tv` draws each bus to the right of its bridge, so a device's column tells which bus it is on.
class TreeReader {
public:
    explicit TreeReader(Scan& scan) : m_scan(scan) {}

    Reading read() {
        static const Pattern branch(R"(^[|\s]*[-+\\][-+\\]*(\[[[:xdigit:]]{4,}:|[[:xdigit:]]{2}\.[0-7]))");
        for (; branch.isIn(m_scan.line()); m_scan.next())
            takeLine(m_scan.block.lines[m_scan.position()].text);
        const Pipeline* command = m_scan.command("lspci");
        if (m_scan.block.elided || (command && command->isFiltered()))
            return {"lspci -t", "with lines missing, the tree cannot be followed", false};
        return {"lspci -t", addPciDevices(m_scan.draft, m_devices, Extent::All).text()};
    }

private:
    struct Bus {
        std::size_t column = 0;
        std::string name; // "0000:3b"
        std::string path;
    };

    void takeLine(std::string_view line) {
        static const Pattern step(R"(^([-+\\|\s]*)(?:\[([[:xdigit:]]{4,8}:[[:xdigit:]]{2})\]|)"
                                  R"(([[:xdigit:]]{2}\.[0-7])(?:-\[([[:xdigit:]]{2})(?:-[[:xdigit:]]{2})?\])?)(.*)$)");
        constexpr std::size_t deepest = 64;
        std::string_view rest = line;
        while (const auto found = step.find(rest)) {
            const auto& [lead, bus, slot, behind] = std::tie((*found)[0], (*found)[1], (*found)[2], (*found)[3]);
            const std::size_t column = line.size() - rest.size() + lead.size();
            rest = (*found)[4];
            while (!m_buses.empty() && m_buses.back().column >= column)
                m_buses.pop_back();
            if (m_buses.size() > deepest || (bus.empty() && m_buses.empty()))
                return;
            if (!bus.empty()) {
                m_buses.push_back(
                    {column, std::string(bus), m_buses.empty() ? fmt::format("pci{}", bus) : m_buses.back().path});
                continue;
            }
            PciDevice& device = m_devices.emplace_back();
            device.path = fmt::format("{}/{}:{}", m_buses.back().path, m_buses.back().name, slot);
            if (behind.empty()) {
                describeLeaf(device, trim(rest));
                return;
            }
            device.pciClass = "060400";
            const std::string domain = m_buses.back().name.substr(0, m_buses.back().name.find(':'));
            m_buses.push_back({column, fmt::format("{}:{}", domain, behind), device.path});
        }
    }

    // The tree gives no class.
    void describeLeaf(PciDevice& device, std::string_view text) const {
        describePciDevice(device, text);
        const auto known = m_scan.draft.pci.find(std::string(device.address()));
        const bool isKnown = known != m_scan.draft.pci.end() && known->second.pciClass;
        device.pciClass = isKnown ? known->second.pciClass : likelyClassOf(device);
    }

    Scan& m_scan;
    std::vector<Bus> m_buses;
    std::vector<PciDevice> m_devices;
};

} // namespace

std::optional<Reading> readLspciTree(Scan& scan) {
    static const Pattern root(R"(^-(\+-)?\[[[:xdigit:]]{4,8}:[[:xdigit:]]{2}\]-)");
    return root.isIn(scan.line()) ? std::optional(TreeReader(scan).read()) : std::nullopt;
}

} // namespace weft::paste
