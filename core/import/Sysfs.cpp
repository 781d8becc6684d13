#include "catalog/Chips.h"
#include "import/Pattern.h"
#include "import/Readers.h"
#include "model/PciPath.h"

namespace weft::paste {
namespace {

// Files under /sys/class/infiniband, /sys/class/net and /sys/class/dmi, as `grep -r .` or `cat` shows them.
class SysfsReader {
public:
    explicit SysfsReader(Draft& draft) : m_draft(draft) {}

    std::size_t taken = 0;

    void take(std::string_view path, std::string_view value) {
        static const Pattern portFile(R"(/infiniband/([^/]+)/+ports/(\d+)/+(.+)$)");
        static const Pattern deviceFile(R"(/infiniband/([^/]+)/+(.+)$)");
        static const Pattern netFile(R"(/net/([^/]+)/+(.+)$)");
        static const Pattern dmiFile(R"(/dmi/id/(sys_vendor|product_name|board_name|board_vendor|chassis_asset_tag)$)");
        if (const auto port = portFile.find(path)) {
            if (const auto number = portNumberOf((*port)[1]))
                takePortFile((*port)[0], *number, (*port)[2], value);
        } else if (const auto device = deviceFile.find(path)) {
            takeDeviceFile((*device)[0], (*device)[1], value);
        } else if (const auto netdev = netFile.find(path)) {
            takeNetFile((*netdev)[0], (*netdev)[1], value);
        } else if (const auto dmi = dmiFile.find(path)) {
            m_draft.node.dmi[std::string((*dmi)[0])] = value;
            ++taken;
        }
    }

    // A link of `ls -l /sys/class/infiniband` or /sys/class/net, which gives the device's place in the PCI tree.
    void takeLink(std::string_view path, std::string_view kind, std::string_view name) {
        const auto address = pciAddressOf(baseName(path));
        learn(kind == "net" ? m_draft.netdev(name).pci : m_draft.hca(name).pci, address);
        if (address)
            m_draft.pciDevice(*address).path = fromPciRoot(path);
        ++taken;
    }

    // A table counts as whole once an empty slot after its entries was shown.
    void addGidTables() {
        for (auto& [key, table] : m_tables) {
            Port& port = m_draft.port(key.first, key.second);
            std::vector<Gid> gids;
            for (auto& [index, slot] : table) {
                if (const Gid* known = port.gid(index); known && !slot.value)
                    slot.value = known->value;
                if (slot.value)
                    gids.push_back({index, *slot.value, slot.type, slot.netdev});
            }
            const bool whole = !gids.empty() && gids.back().value.isZero() && gids.back().index + 1 == std::ssize(gids);
            if (!gids.empty())
                addGids(port, gids, whole);
        }
    }

private:
    struct Slot {
        std::optional<Address> value;
        std::optional<GidType> type;
        std::optional<std::string> netdev;
    };

    void takePortFile(std::string_view device, int number, std::string_view file, std::string_view value) {
        static const Pattern gidFile(R"(^(gids|gid_attrs/types|gid_attrs/ndevs)/(\d{1,4})$)");
        Port& port = m_draft.port(device, number);
        ++taken;
        if (const auto found = gidFile.find(file)) {
            Slot& slot = m_tables[{std::string(device), number}][*parseNumber((*found)[1])];
            if ((*found)[0] == "gids")
                slot.value = Address::parse(value);
            else if ((*found)[0].ends_with("types"))
                slot.type = parseEnum<GidType>(value);
            else
                slot.netdev = textIfAny(value);
        } else if (file == "state") {
            learn(port.state, portStateOf(value));
        } else if (file == "phys_state") {
            learn(port.physicalState, physicalStateOf(value));
        } else if (file == "link_layer") {
            learn(port.linkLayer, linkLayerOf(value));
        } else if (file == "rate") {
            learn(port.rate, leadingDecimal(value));
        } else if (file == "lid" && value.starts_with("0x")) {
            learn(port.lid, parseNumber(value.substr(2), 16));
        } else {
            --taken;
        }
    }

    void takeDeviceFile(std::string_view name, std::string_view file, std::string_view value) {
        Hca& hca = m_draft.hca(name);
        ++taken;
        if (file == "fw_ver")
            learn(hca.firmware, textIfAny(value));
        else if (file == "hca_type")
            setAdapterType(hca, value);
        else if (file == "node_guid" || file == "sys_image_guid")
            learn(file == "node_guid" ? hca.guid : hca.systemGuid, guidOf(value));
        else if (file == "device/vendor" || file == "device/device")
            learn(file == "device/vendor" ? hca.vendor : hca.device, hexId(value));
        else if (file == "device/numa_node")
            learn(hca.numaNode, parseNumber(value));
        else if (file == "device/uevent" && value.starts_with("PCI_SLOT_NAME="))
            learn(hca.pci, pciAddressOf(value.substr(value.find('=') + 1)));
        else
            --taken;
    }

    void takeNetFile(std::string_view name, std::string_view file, std::string_view value) {
        const auto number = parseNumber(value);
        if (file == "mtu")
            learn(m_draft.netdev(name).mtu, number);
        else if (file == "operstate")
            m_draft.netdev(name).up = value == "up" || value == "unknown";
        else if (file == "speed" && number > 0)
            m_draft.netdev(name).speed = *number / 1000.0;
        else
            return;
        ++taken;
    }

    Draft& m_draft;
    std::map<std::pair<std::string, int>, std::map<int, Slot>> m_tables;
};

// The one file that a lone `cat` names.
std::optional<std::string> catenatedSysfsFile(const Scan& scan) {
    const Pipeline* command = scan.soleCommand("cat");
    if (!command || command->arguments.size() != 1 || scan.block.lines.size() != 1 || scan.line().starts_with("cat:"))
        return std::nullopt;
    const std::string& path = command->arguments.front();
    return path.starts_with("/sys/") && path.find_first_of("*?[{$") == std::string::npos ? std::optional(path)
                                                                                         : std::nullopt;
}

bool listsDeviceFolder(const Scan& scan) {
    const Pipeline* command = scan.soleCommand("ls");
    return command && !command->isFiltered() && scan.position() == 0 &&
           (command->operands() == Names{"/sys/class/infiniband"} ||
            command->operands() == Names{"/sys/class/infiniband/"});
}

// Not prose, nor what an unknown command printed after a root prompt that looked like a remark.
bool holdsDeviceNames(const Scan& scan) {
    static const Pattern name(R"(^(\.\.?/?|[a-zA-Z][\w.-]*[\d_][\w.-]*@?)$)");
    static const Pattern usual("^(roce|ib|rdma|rxe|siw|smi)");
    const bool isDoubtful = scan.position() > 0 && scan.block.lines[scan.position()].followsRemark;
    return std::ranges::all_of(scan.words(), [&](std::string_view word) {
        return name.isIn(word) && (!isDoubtful || usual.isIn(word) || makerOf(Hca{.name = std::string(word)}));
    });
}

} // namespace

std::optional<Reading> readSysfs(Scan& scan) {
    // A PCI address in the path has colons of its own.
    static const Pattern grepLine(R"(^(/sys/(?:\S*/)?(?:infiniband|net|dmi)/[^:\s]+):(.*)$)");
    static const Pattern linkLine(R"(^l.* -> (?:\.\./)+devices/(\S+)/(infiniband|net)/([^/\s]+)$)");
    static const Pattern noise(R"(^grep: /sys/|^total \d+$|^d[rwx-]{9}.* \.\.?$)");
    const bool listsDevices = listsDeviceFolder(scan) && !scan.line().starts_with("ls:");
    const std::size_t start = scan.position();
    SysfsReader reader(scan.draft);
    if (const auto path = catenatedSysfsFile(scan)) {
        reader.take(*path, scan.line());
        scan.next();
    }
    for (; !scan.done(); scan.next()) {
        if (const auto file = grepLine.find(scan.line())) {
            reader.take((*file)[0], trim((*file)[1]));
        } else if (const auto link = linkLine.find(scan.line())) {
            reader.takeLink((*link)[0], (*link)[1], (*link)[2]);
        } else if (noise.isIn(scan.line()) && (listsDevices || scan.position() > start || scan.word(0) == "grep:")) {
            continue;
        } else if (listsDevices && !scan.soleCommand("ls")->hasLetter('l') && holdsDeviceNames(scan)) {
            for (const std::string_view name : scan.words())
                if (!name.starts_with('.'))
                    reader.takeLink("", "infiniband", name.substr(0, name.find('@')));
        } else {
            break;
        }
    }
    const bool isWhole = !scan.block.elided && (scan.done() || scan.block.lines[scan.position()].followsRemark);
    if (listsDevices && (reader.taken > 0 || (scan.done() && isWhole)))
        scan.showHcas(isWhole ? Extent::All : Extent::Some);
    else if (scan.position() == start)
        return std::nullopt;
    reader.addGidTables();
    if (reader.taken == 0 && !listsDevices)
        return Reading{"sysfs", "none of these files bears on NCCL", false};
    return Reading{"sysfs", counted(reader.taken, "file")};
}

} // namespace weft::paste
