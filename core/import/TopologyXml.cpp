#include "base/Files.h"
#include "catalog/Chips.h"
#include "import/PciListing.h"
#include "import/Readers.h"
#include "import/TopologyNets.h"

#include <fmt/format.h>
#include <pugixml.hpp>

namespace weft::paste {
namespace {

constexpr int deepestTopology = 32;

// NCCL_TOPO_FILE and NCCL_TOPO_DUMP_FILE, of NCCL and of RCCL.
class TopologyReader {
public:
    explicit TopologyReader(Draft& draft) : m_draft(draft) {}

    // Nothing when it is nested too deeply.
    std::optional<Reading> read(pugi::xml_node system) {
        // With NVLink between nodes, a dump holds every node of the domain.
        const std::string_view host = system.child("cpu").attribute("host_hash").value();
        std::set<std::string_view> otherHosts;
        for (const pugi::xml_node cpu : system.children("cpu")) {
            if (const std::string_view own = cpu.attribute("host_hash").value(); own != host) {
                otherHosts.insert(own);
                continue;
            }
            const std::string arch = cpu.attribute("arch").value();
            learn(m_draft.node.cpuVendor, arch == "arm64" ? "arm" : textIfAny(cpu.attribute("vendor").value()));
            m_numaNode = parseNumber(cpu.attribute("numaid").value());
            for (const pugi::xml_node nic : cpu.children("nic"))
                takeNets(nic, nullptr);
            if (!takeChildren(cpu, "", 0))
                return std::nullopt;
        }
        if (m_devices.empty())
            return Reading{"topology XML", "it lists no PCI device", false};
        const PciCounts counts = addPciDevices(m_draft, m_devices, Extent::Some);
        std::string detail = counts.text();
        if (!m_nets.empty())
            detail += "; its run used " + quotedList(m_nets, 4);
        else if (counts.gpus + counts.nics == 0)
            detail = "bus addresses alone, which do not tell a GPU from a NIC";
        if (!otherHosts.empty())
            detail += fmt::format("; the first of its {} nodes", otherHosts.size() + 1);
        return Reading{"topology XML", detail};
    }

private:
    bool takeChildren(pugi::xml_node parent, const std::string& parentPath, int depth) {
        if (depth > deepestTopology)
            return false;
        for (const pugi::xml_node element : parent.children("pci")) {
            const auto address = pciAddressOf(element.attribute("busid").value());
            if (!address)
                continue;
            PciDevice device = deviceOf(element);
            device.path = addPortAbove(device, parentPath) + "/" + *address;
            if (const pugi::xml_node gpu = element.child("gpu"))
                takeGpu(gpu, device);
            if (!device.pciClass)
                device.pciClass = element.child("nic") ? networkClass : likelyClassOf(device);
            for (const pugi::xml_node nic : element.children("nic"))
                takeNets(nic, &device);
            m_devices.push_back(device);
            if (!takeChildren(element, device.path, depth + 1))
                return false;
        }
        return true;
    }

    PciDevice deviceOf(pugi::xml_node element) const {
        const auto id = [&](const char* name) {
            const auto value = hexId(element.attribute(name).value());
            return value == "0000" || value == "ffff" ? std::nullopt : value;
        };
        PciDevice device;
        device.pciClass = hexId(element.attribute("class").value(), 6);
        device.vendor = id("vendor");
        device.device = id("device");
        device.subsystemVendor = id("subsystem_vendor");
        device.subsystemDevice = id("subsystem_device");
        device.numaNode = m_numaNode;
        if (const auto speed = leadingDecimal(element.attribute("link_speed").value()))
            device.maxLinkSpeed = fmt::format("{:.1f} GT/s PCIe", *speed);
        if (const auto width = parseNumber(element.attribute("link_width").value()); width > 0)
            device.maxLinkWidth = width;
        return device;
    }

    // The file leaves out root ports and downstream ports, which a sysfs path has. They go in a domain of their own.
    std::string addPortAbove(const PciDevice& device, const std::string& parentPath) {
        const std::size_t number = m_devices.size() / 2;
        const std::string address = fmt::format("fffe:{:02x}:{:02x}.{}", number / 256, number / 8 % 32, number % 8);
        PciDevice port;
        port.path = parentPath.empty() ? fmt::format("pcifffe:{:02x}/{}", std::max(m_numaNode.value_or(0), 0), address)
                                       : parentPath + "/" + address;
        port.pciClass = "060400";
        port.description = "a port that the topology file implies";
        port.numaNode = m_numaNode;
        port.maxLinkSpeed = device.maxLinkSpeed;
        port.maxLinkWidth = device.maxLinkWidth;
        m_devices.push_back(port);
        return port.path;
    }

    void takeGpu(pugi::xml_node element, PciDevice& device) {
        // RCCL's `sm` counts compute units.
        const bool isAmd = !element.attribute("gcn").empty() || device.vendor == amdGpuVendor;
        device.vendor = isAmd ? amdGpuVendor : nvidiaVendor;
        device.pciClass = device.pciClass.value_or("030200");
        Gpu& gpu = m_draft.addressedGpus[std::string(device.address())];
        gpu.pci = device.address();
        if (!isAmd)
            learn(gpu.sm, parseNumber(element.attribute("sm").value()));
        if (!element.attribute("rank") && !element.first_child())
            return; // a written file, which leaves the links for NCCL to find
        gpu.nvlinks.emplace();
        for (const pugi::xml_node link : element.children(isAmd ? "xgmi" : "nvlink")) {
            const auto peer = pciAddressOf(link.attribute("target").value());
            const bool toSwitch = hexId(link.attribute("tclass").value(), 6) == "068000";
            if (peer ? peer != gpu.pci : toSwitch)
                (*gpu.nvlinks)[peer ? nvlinkPeerAt(*peer) : "nvswitch"] +=
                    parseNumber<std::uint8_t>(link.attribute("count").value()).value_or(1);
        }
    }

    void takeNets(pugi::xml_node nic, const PciDevice* above) {
        std::vector<TopologyNet> nets;
        for (const pugi::xml_node net : nic.children("net")) {
            const auto text = [&](const char* name) { return net.attribute(name).value(); };
            if (std::string_view(text("name")).empty())
                continue;
            nets.push_back({text("name"), parseNumber(text("dev")), parseNumber(text("port")),
                            leadingDecimal(text("speed")), text("guid")});
            m_nets.push_back(nets.back().name);
        }
        addTopologyNets(m_draft, std::move(nets), above, m_numaNode);
    }

    Draft& m_draft;
    std::optional<int> m_numaNode;
    std::vector<PciDevice> m_devices;
    Names m_nets;
};

// Takes a declaration and comments, as long as they lead up to <system>.
bool skipToSystem(Scan& scan) {
    constexpr std::size_t longestPreamble = 200;
    const std::size_t start = scan.position();
    if (!scan.line().starts_with("<?xml") && !scan.line().starts_with("<!--"))
        return scan.line().starts_with("<system");
    for (std::size_t i = start; i < std::min(start + longestPreamble, scan.block.lines.size()); ++i) {
        if (hasText(scan.block.lines[i].text, "<system ") || hasText(scan.block.lines[i].text, "<system>")) {
            scan.moveTo(i);
            return true;
        }
    }
    return false;
}

} // namespace

std::optional<Reading> readTopologyXml(Scan& scan) {
    if (!skipToSystem(scan))
        return std::nullopt;
    const int firstLine = scan.lineNumber();
    std::string text;
    bool ended = false;
    for (; !scan.done() && !ended; scan.next()) {
        text += scan.line();
        text += '\n';
        ended = hasText(scan.line(), "</system>");
    }
    if (scan.block.elided || (!ended && std::ranges::any_of(scan.block.command->pipelines, &Pipeline::isFiltered)))
        return Reading{"topology XML", "parts of it are left out", false};
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
    if (!parsed) {
        const int line =
            firstLine + lineAt(text, std::min(static_cast<std::size_t>(parsed.offset), text.size() - 1)) - 1;
        scan.error = Error{ended ? "the XML is malformed: " + lower(parsed.description()) : "the XML is cut short",
                           scan.block.file, line};
        return std::nullopt;
    }
    auto reading = TopologyReader(scan.draft).read(document.child("system"));
    if (!reading)
        scan.error = Error{fmt::format("the XML is nested more than {} levels deep", deepestTopology), scan.block.file,
                           firstLine};
    return reading;
}

} // namespace weft::paste
