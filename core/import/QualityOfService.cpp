#include "import/Pattern.h"
#include "import/Readers.h"
#include "probe/QosText.h"

namespace weft::paste {
namespace {

// From the command, or for bare output from a file name such as mlnx_qos-ens1.txt.
std::optional<std::string> interfaceAskedFor(const Pipeline* command, std::string_view file) {
    static const Pattern inFileName(R"((?:mlnx_qos|dcb)[-_.]([\w.-]+)\.txt$)");
    static const Pattern named(R"((?:^| )(?:-i ?|--interface[= ]|dev )([^\s$]+))");
    const std::string arguments = command ? join(command->arguments, " ") : "";
    const auto found = command ? named.find(arguments) : inFileName.find(file);
    return found ? textIfAny((*found)[0]) : std::nullopt;
}

std::string takeLinesLike(Scan& scan, const Pattern& ownLine) {
    const std::size_t margin = scan.indent();
    std::string text;
    do {
        text += scan.block.lines[scan.position()].text;
        text += '\n';
        scan.next();
    } while (!scan.done() && !scan.line().starts_with("DCBX mode") &&
             (scan.indent() > margin || ownLine.isIn(scan.line())));
    return text;
}

void addQos(Netdev& netdev, const Qos& shown) {
    Qos& qos = netdev.qos ? *netdev.qos : netdev.qos.emplace();
    learn(qos.trust, shown.trust);
    learn(qos.dscpPriority, shown.dscpPriority);
    learn(qos.pfcPriorities, shown.pfcPriorities);
}

// The run that this output answers, when several were typed on one line.
const Pipeline* mlnxQosRunHere(const Scan& scan) {
    std::vector<const Pipeline*> runs;
    for (const Pipeline& pipeline : scan.block.command->pipelines)
        if (pipeline.program == "mlnx_qos")
            runs.push_back(&pipeline);
    if (runs.size() < 2)
        return runs.empty() ? nullptr : runs.front();
    std::size_t earlier = 0;
    for (std::size_t i = 0; i < scan.position() && earlier < runs.size(); ++i)
        earlier += hasText(scan.block.lines[i].text, "Priority trust state") ? 1U : 0U;
    return earlier < runs.size() ? runs[earlier] : nullptr;
}

} // namespace

std::optional<Reading> readQualityOfService(Scan& scan) {
    static const Pattern opening("^(DCBX mode|Priority trust state|PFC configuration):");
    static const Pattern mlnxLine(R"(^(Priority trust|dscp2prio|prio:|default priority|Receive buffer|Cable len|)"
                                  R"(PFC conf|priority|enabled|buffer|tc: ))");
    static const Pattern dcbLine(R"(^(pfc-cap|prio-pfc|dscp-prio|default-prio|ethtype-prio|pcp-prio) )");
    const bool isDcb = dcbLine.isIn(scan.line());
    if (!isDcb && !opening.isIn(scan.line()))
        return std::nullopt;
    const char* tool = isDcb ? "dcb" : "mlnx_qos";
    const auto interface = interfaceAskedFor(isDcb ? scan.command("dcb") : mlnxQosRunHere(scan), scan.block.file);
    const std::string text = takeLinesLike(scan, isDcb ? dcbLine : mlnxLine);
    const auto qos = isDcb ? readDcb(text) : readMlnxQos(text);
    if (!qos)
        return Reading{tool, "it shows neither the trust mode nor PFC", false};
    if (interface) {
        addQos(scan.draft.netdev(*interface), *qos);
        return Reading{tool, "quality of service on " + printable(*interface)};
    }
    // The output does not name its interface, so it stays unplaced rather than be claimed for every port.
    return Reading{tool, "it does not name its interface; add the command line, or call the file mlnx_qos-NAME.txt",
                   false};
}

} // namespace weft::paste
