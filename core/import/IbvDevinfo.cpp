#include "catalog/Chips.h"
#include "import/Pattern.h"
#include "import/PortFields.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

std::optional<Gid> gidOfField(const Field& field) {
    if (!field.key.starts_with("gid[") || !field.key.ends_with(']'))
        return std::nullopt;
    const auto index = parseNumber<std::uint16_t>(trim(std::string_view(field.key).substr(4, field.key.size() - 5)));
    const auto value = Address::parse(field.value.substr(0, field.value.find(',')));
    if (!index || !value)
        return std::nullopt;
    Gid gid{*index, *value, {}, {}};
    if (field.value.ends_with("v1") || field.value.ends_with("v2"))
        gid.type = field.value.ends_with("v2") ? GidType::V2 : GidType::V1;
    return gid;
}

// A port's first GID ends in its device's GUID, but for the bit that marks a local address.
Hca* ownerOfGids(Draft& draft, const Gid& first) {
    const std::string tail = first.value.gidText().substr(22);
    Hca* owner = nullptr;
    for (auto& [name, hca] : draft.hcas) {
        if (!hca.guid || !hca.guid->ends_with(tail))
            continue;
        if (owner)
            return nullptr;
        owner = &hca;
    }
    return first.index == 0 && owner && owner->ports.size() <= 1 ? owner : nullptr;
}

// What `ibv_devinfo -v | grep GID` leaves: tables without their devices' names.
std::optional<Reading> readBareGids(Scan& scan) {
    constexpr std::size_t mostTables = 1024;
    std::vector<std::vector<Gid>> tables;
    for (; scan.line().starts_with("GID[") && tables.size() < mostTables; scan.next()) {
        const auto field = fieldOf(scan.line());
        const auto gid = field ? gidOfField(*field) : std::nullopt;
        if (!gid || (scan.lineMayBeCut() && !gid->type))
            break;
        if (tables.empty() || gid->index <= tables.back().back().index)
            tables.emplace_back();
        tables.back().push_back(*gid);
    }
    if (tables.empty())
        return std::nullopt;
    const bool whole = scan.command("ibv_devinfo") && scan.showsAll("ibv_devinfo", "GID[ 99]:");
    std::size_t placed = 0;
    for (const std::vector<Gid>& table : tables) {
        if (const Hca* hca = ownerOfGids(scan.draft, table.front())) {
            Port& port = scan.draft.port(hca->name, hca->ports.empty() ? 1 : hca->ports.front().number);
            addGids(port, table, whole && (scan.block.closed || &table != &tables.back()));
            ++placed;
        }
    }
    if (placed == 0)
        return Reading{"ibv_devinfo", "these GIDs name no device; use `ibv_devinfo -v | grep -E 'hca_id|GID'`", false};
    return Reading{"ibv_devinfo GIDs", fmt::format("{} of {} placed by GUID", placed, counted(tables.size(), "table"))};
}

class DevinfoReader {
public:
    explicit DevinfoReader(Scan& scan)
        : m_scan(scan), m_showsAllDevices(scan.showsAll("ibv_devinfo", "hca_id:\tx")),
          m_cursor(scan.draft, m_showsAllDevices) {}

    Reading read(const std::string* onlyDevice) {
        static const Pattern ownLine(
            R"(^[a-z_][a-z\d_ ]*(:(\s|$)|not supported)|^GID\[|^Unknown flags|^[A-Z][A-Z_\d ]+$)");
        const std::size_t margin = m_scan.indent();
        if (onlyDevice)
            m_cursor.enterDevice(*onlyDevice);
        for (; !m_scan.done() && (m_scan.indent() > margin || ownLine.isIn(m_scan.line())); m_scan.next()) {
            if (const auto field = fieldOf(m_scan.line()); field && (!m_scan.lineMayBeCut() || isSafeToCut(*field)))
                take(*field);
            else if (m_scan.lineMayBeCut() && !m_cursor.devices().empty())
                m_cutPort = {m_cursor.devices().back(), m_cursor.portNumber()};
        }
        return conclude();
    }

private:
    // Cut anywhere, these no longer parse.
    static bool isSafeToCut(const Field& field) {
        return field.key == "link_layer" || hasText(field.value, ", RoCE v");
    }

    void take(const Field& field) {
        const auto& [key, value] = field;
        if (key == "hca_id" && !value.empty()) {
            m_cursor.enterDevice(value);
            m_scan.draft.hca(value).canOpen = true;
        } else if (key == "port") {
            m_cursor.enterPort(portNumberOf(value));
        } else if (key.starts_with("gid[") && key.ends_with(']')) {
            takeGid(field);
        } else if (contains(splitWords("fw_ver node_guid sys_image_guid vendor_id vendor_part_id"), key)) {
            if (Hca* hca = m_cursor.device(key))
                takeDeviceField(*hca, field);
        } else if (contains(splitWords("state active_mtu port_lid link_layer gid_tbl_len active_width active_speed "
                                       "phys_state"),
                            key)) {
            if (Port* port = m_cursor.port(key))
                takePortField(*port, field);
        }
    }

    static void takeDeviceField(Hca& hca, const Field& field) {
        const auto& [key, value] = field;
        if (key == "fw_ver")
            learn(hca.firmware, textIfAny(value));
        else if (key == "vendor_id") // Mellanox gives its IEEE number here, the others their PCI id
            learn(hca.vendor, hexId(value) == "02c9" ? mellanoxVendor : hexId(value));
        else if (key != "vendor_part_id")
            learn(key == "node_guid" ? hca.guid : hca.systemGuid, guidOf(value));
        else if (const auto id = parseNumber<std::uint16_t>(value); id > 0)
            hca.device = fmt::format("{:04x}", *id);
    }

    void takePortField(Port& port, const Field& field) {
        const auto& [key, value] = field;
        const auto number = parseNumber(value.substr(0, value.find_first_of(" X")));
        if (key == "state")
            learn(port.state, portStateOf(value));
        else if (key == "phys_state")
            learn(port.physicalState, physicalStateOf(value));
        else if (key == "link_layer")
            learn(port.linkLayer, linkLayerOf(value));
        else if (key == "active_width")
            m_lanes = number;
        else if (key != "active_speed")
            learn(key == "active_mtu" ? port.activeMtu : key == "port_lid" ? port.lid : port.gidSlots, number);
        else if (const auto laneRate = leadingDecimal(value); laneRate && m_lanes && m_cursor.hasSeen("active_width"))
            port.rate = *laneRate * *m_lanes;
    }

    void takeGid(const Field& field) {
        if (const auto gid = gidOfField(field); gid && m_cursor.port(field.key))
            m_gids[{m_cursor.devices().back(), m_cursor.portNumber()}].push_back(*gid);
    }

    Reading conclude() {
        Draft& draft = m_scan.draft;
        const Pipeline* command = m_scan.command("ibv_devinfo");
        const bool wholeTables = m_scan.showsAll("ibv_devinfo", "GID[ 99]:");
        for (const auto& [port, gids] : m_gids)
            addGids(draft.port(port.first, port.second), gids, wholeTables && port != m_cutPort);
        const bool cut = !m_cursor.hasSeen("link_layer") && (!command || !command->isFiltered());
        const bool narrowed = command && (command->hasLetter('d') || command->has("--ib-dev"));
        const bool whole = m_showsAllDevices && !cut && !narrowed;
        if (whole) {
            m_scan.showHcas(Extent::All);
            draft.hcaOrder = m_cursor.devices();
            draft.verbsListedAll = draft.verbsListedAll || (command && m_scan.block.closed && m_scan.done());
        }
        return {"ibv_devinfo", listed(m_cursor.devices().size(), "device", whole)};
    }

    Scan& m_scan;
    bool m_showsAllDevices;
    PortCursor m_cursor;
    std::optional<int> m_lanes;
    std::map<std::pair<std::string, int>, std::vector<Gid>> m_gids;
    std::pair<std::string, int> m_cutPort; // the one whose last line was not read
};

} // namespace

std::optional<Reading> readIbvDevinfo(Scan& scan) {
    // The second is how older releases say that the kernel has no verbs device.
    if (scan.line() == "No IB devices found" ||
        scan.line() == "Failed to get IB devices list: Function not implemented") {
        scan.next();
        scan.showHcas(Extent::All);
        scan.draft.verbsListedAll = true;
        return Reading{"ibv_devinfo", "no RDMA device"};
    }
    if (scan.word(0) == "hca_id:" && scan.words().size() == 2)
        return DevinfoReader(scan).read(nullptr);
    // As after `ibv_devinfo -v -d mlx5_0 | grep GID`.
    static const Pattern portField(R"(^(GID\[|(port|state|active_mtu|link_layer):))");
    const Pipeline* command = scan.soleCommand("ibv_devinfo");
    if (const std::string* device = command ? command->valueOf("-d") : nullptr; device && portField.isIn(scan.line()))
        return DevinfoReader(scan).read(device);
    return readBareGids(scan);
}

std::optional<Reading> readIbvDevices(Scan& scan) {
    if (scan.words() != Words{"device", "node", "GUID"})
        return std::nullopt;
    std::size_t count = 0;
    for (scan.next(); scan.words().size() == 2 && (scan.word(0).starts_with("--") || guidOf(scan.word(1)));
         scan.next()) {
        if (const auto guid = guidOf(scan.word(1))) {
            scan.draft.hca(scan.word(0)).guid = guid;
            ++count;
        }
    }
    const bool whole = scan.showsAll("ibv_devices", "x 0") && !scan.lineMayBeCut();
    scan.showHcas(whole ? Extent::All : Extent::Nothing);
    return Reading{"ibv_devices", listed(count, "device", whole)};
}

} // namespace weft::paste
