#include "import/Pattern.h"
#include "import/PortFields.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

void takeIbstatusField(Port& port, const Field& field) {
    const auto& [key, value] = field;
    if (key == "state")
        learn(port.state, portStateOf(value));
    else if (key == "phys state")
        learn(port.physicalState, physicalStateOf(value));
    else if (key == "rate" && hasText(value, "Gb"))
        learn(port.rate, leadingDecimal(value));
    else if (key == "base lid" && value.starts_with("0x"))
        learn(port.lid, parseNumber(value.substr(2), 16));
    else if (key == "link_layer")
        learn(port.linkLayer, linkLayerOf(value));
    else if (const auto gid = Address::parse(value); key == "default gid" && gid && !gid->isZero())
        addGids(port, {Gid{0, *gid, {}, {}}}, false);
}

} // namespace

std::optional<Reading> readIbstatus(Scan& scan) {
    static const Pattern heading(R"(^Infini[bB]and device '([^'\s]+)' port (\d+) status:$)");
    static const Pattern ownField("^(default gid|base lid|sm lid|state|phys state|rate|link_layer):");
    if (!heading.isIn(scan.line()))
        return std::nullopt;
    PortCursor cursor(scan.draft, false);
    for (; !scan.done(); scan.next()) {
        if (const auto found = heading.find(scan.line())) {
            cursor.enterDevice((*found)[0]);
            cursor.enterPort(portNumberOf((*found)[1]));
        } else if (!ownField.isIn(scan.line())) {
            break;
        } else if (const Field field = *fieldOf(scan.line()); !scan.lineMayBeCut() || field.key == "link_layer") {
            if (Port* port = cursor.port(field.key))
                takeIbstatusField(*port, field);
        }
    }
    const Pipeline* command = scan.command("ibstatus");
    const bool cut = !cursor.hasSeen("link_layer") && (!command || !command->isFiltered());
    const bool whole = !cut && scan.showsAll("ibstatus", "Infiniband device 'x' port 9 status:") &&
                       (!command || command->operands().empty());
    scan.showHcas(whole ? Extent::All : Extent::Some);
    return Reading{"ibstatus", listed(cursor.devices().size(), "device", whole)};
}

} // namespace weft::paste
