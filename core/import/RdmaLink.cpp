#include "catalog/Chips.h"
#include "import/JsonReaders.h"
#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

template <class Lookup> void takeRdmaLink(Draft& draft, std::string_view name, int number, Lookup valueOf) {
    const Maker* maker = makerOf(Hca{.name = std::string(name)});
    const bool mayBeRoce = maker ? maker->only != Technology::Efa : name.starts_with("roce") || name.starts_with("rxe");
    Port& port = draft.port(name, number);
    learn(port.state, portStateOf(valueOf("state")));
    learn(port.physicalState, physicalStateOf(valueOf("physical_state")));
    learn(port.netdev, textIfAny(valueOf("netdev")));
    learn(port.lid, parseNumber(valueOf("lid")));
    // The kernel gives a LID for InfiniBand ports alone. EFA has neither that nor an interface.
    if (!valueOf("lid").empty() || !valueOf("subnet_prefix").empty())
        port.linkLayer = LinkLayer::InfiniBand;
    else if (!port.linkLayer && (port.netdev || mayBeRoce))
        port.linkLayer = LinkLayer::Ethernet;
}

// The words after `rdma link`, when that is what was typed.
std::optional<Names> rdmaLinkOperands(const Scan& scan) {
    for (const Pipeline& pipeline : scan.block.command->pipelines) {
        Names operands = pipeline.operands();
        if (pipeline.program != "rdma" || operands.empty() || !std::string_view("link").starts_with(operands.front()))
            continue;
        operands.erase(operands.begin());
        std::erase_if(operands,
                      [](const std::string& word) { return word == "show" || word == "list" || word == "ls"; });
        return operands;
    }
    return std::nullopt;
}

Reading concludeRdmaLink(Scan& scan, std::size_t count, bool cut) {
    const bool whole = !cut && scan.showsAll("rdma", "link x/9") && rdmaLinkOperands(scan).value_or(Names{}).empty();
    scan.showHcas(whole ? Extent::All : Extent::Nothing);
    return {"rdma link", listed(count, "port", whole)};
}

} // namespace

std::optional<Reading> readRdmaLink(Scan& scan) {
    // Before iproute2 5.0 a row began "1/1: mlx5_0/1:".
    static const Pattern row(R"(^(?:link|\d+/\d+:)\s+([^\s/]+)/(\d+):?\s.*\bphysical_state\s)");
    if (scan.done()) {
        const Pipeline* command = scan.soleCommand("rdma");
        if (!command || command->isFiltered() || rdmaLinkOperands(scan) != Names{})
            return std::nullopt;
        return concludeRdmaLink(scan, 0, false);
    }
    std::size_t count = 0;
    for (;; scan.next()) {
        const auto found = row.find(scan.line());
        if (const auto number = found ? portNumberOf((*found)[1]) : std::nullopt) {
            takeRdmaLink(scan.draft, (*found)[0], *number, [&](const char* key) { return after(scan.words(), key); });
            ++count;
        } else if (count == 0 || scan.word(0) != "caps:") {
            break;
        }
    }
    return count == 0 ? std::nullopt : std::optional(concludeRdmaLink(scan, count, scan.lineMayBeCut()));
}

Reading readRdmaLinkJson(Scan& scan, const Json& links) {
    std::size_t count = 0;
    for (const Json& link : elementsOf(links)) {
        const std::string name = textOf(member(link, "ifname"));
        if (const auto number = portNumberOf(textOf(member(link, "port"))); number && !name.empty()) {
            takeRdmaLink(scan.draft, name, *number, [&](const char* key) { return textOf(member(link, key)); });
            ++count;
        }
    }
    return concludeRdmaLink(scan, count, false);
}

std::optional<Reading> readRdmaSystem(Scan& scan) {
    const std::string mode(scan.word(1));
    if (scan.word(0) != "netns" || (mode != "shared" && mode != "exclusive"))
        return std::nullopt;
    scan.draft.node.rdmaNamespaceMode = mode;
    scan.next();
    return Reading{"rdma system", "namespace mode " + mode};
}

} // namespace weft::paste
