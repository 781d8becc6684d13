#include "import/Pattern.h"
#include "import/PortFields.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

void takeIbstatField(PortCursor& cursor, const Field& field) {
    const auto& [key, value] = field;
    if (key == "ca type" || key == "firmware version" || key == "node guid" || key == "system image guid") {
        Hca* hca = cursor.device(key);
        if (hca && key == "ca type")
            setAdapterType(*hca, value);
        else if (hca && key == "firmware version")
            learn(hca->firmware, textIfAny(value));
        else if (hca)
            learn(key == "node guid" ? hca->guid : hca->systemGuid, guidOf(value));
    } else if (key == "state" || key == "physical state" || key == "rate" || key == "base lid" || key == "link layer") {
        Port* port = cursor.port(key);
        if (port && key == "state")
            learn(port->state, portStateOf(value));
        else if (port && key == "physical state")
            learn(port->physicalState, physicalStateOf(value));
        else if (port && key == "rate")
            learn(port->rate, leadingDecimal(value));
        else if (port && key == "base lid")
            learn(port->lid, parseNumber(value));
        else if (port)
            learn(port->linkLayer, linkLayerOf(value));
    }
}

} // namespace

std::optional<Reading> readIbstat(Scan& scan) {
    static const Pattern heading(R"(^CA:? '([^'\s]+)'$)");
    static const Pattern portHeading(R"(^Port (\d+):$)");
    static const Pattern ownField(
        "^(CA type|Number of ports|(Firm|Hard)ware version|(Node|System image|Port) GUID|State|"
        "Physical state|(Real r|R)ate|(Base|SM) lid|LMC|Capability mask|Link layer):");
    if (!heading.isIn(scan.line()))
        return std::nullopt;
    const Pipeline* command = scan.command("ibstat");
    const bool showsAllDevices = scan.showsAll("ibstat", "CA 'x'");
    PortCursor cursor(scan.draft, showsAllDevices);
    bool sawLinkLayer = false;
    for (; !scan.done(); scan.next()) {
        if (const auto device = heading.find(scan.line())) {
            cursor.enterDevice((*device)[0]);
        } else if (const auto port = portHeading.find(scan.line())) {
            cursor.enterPort(portNumberOf((*port)[0]));
        } else if (!ownField.isIn(scan.line())) {
            break;
        } else if (const Field field = *fieldOf(scan.line()); !scan.lineMayBeCut() || field.key == "link layer") {
            sawLinkLayer = sawLinkLayer || field.key == "link layer";
            takeIbstatField(cursor, field);
        }
    }
    // Each port ends with its link layer.
    const bool cut = !cursor.hasSeen("link layer") && (sawLinkLayer || !command || !command->isFiltered());
    const bool gaveUp = scan.line().starts_with("ibpanic:");
    const bool whole = showsAllDevices && !cut && !gaveUp && (!command || command->operands().empty());
    scan.showHcas(whole ? Extent::All : Extent::Some);
    return Reading{"ibstat", listed(cursor.devices().size(), "device", whole)};
}

} // namespace weft::paste
