#include "report/TrafficText.h"

#include "catalog/Programs.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::vector<Flow> everyFlow(const Traffic& traffic) {
    std::vector<Flow> flows = traffic.flows;
    flows.insert(flows.end(), traffic.unknownFlows.begin(), traffic.unknownFlows.end());
    return flows;
}

} // namespace

std::string trafficText(const Traffic& traffic) {
    Names parts;
    for (const Flow& flow : everyFlow(traffic)) {
        const std::string part = fmt::format("{}{} over {}{}", flow.isAssumed ? "perhaps " : "", describe(flow.payload),
                                             nameOf(flow.library),
                                             flow.staysOnNvlink   ? " on NVLink"
                                             : !flow.crossesNodes ? ""
                                             : *flow.crossesNodes ? " between nodes"
                                                                  : " within a node");
        if (flow.payload != Payload::StartUp && !contains(parts, part))
            parts.push_back(part);
    }
    return fmt::format("{}: {}", traffic.program, parts.empty() ? "nothing between GPUs" : join(parts, "; "));
}

Names trafficLines(const Verdict& verdict) {
    constexpr std::size_t mostShown = 12;
    Names lines;
    std::size_t more = 0;
    for (const Traffic& traffic : verdict.traffic) {
        if (traffic.program.empty())
            continue;
        if (lines.size() == mostShown)
            ++more;
        else if (std::string line = traffic.job + ", " + trafficText(traffic); !contains(lines, line))
            lines.push_back(std::move(line));
    }
    if (more > 0)
        lines.push_back(fmt::format("and {} more; `--json` lists all", more));
    return lines;
}

Json trafficJson(const Traffic& traffic) {
    Json json{{"job", traffic.job},
              {"program", traffic.program.empty() ? Json() : Json(traffic.program)},
              {"nodes", traffic.nodeCount ? Json(*traffic.nodeCount) : Json()},
              {"flows", Json::array()}};
    for (const Flow& flow : everyFlow(traffic))
        json["flows"].push_back({{"carries", payloadWords[static_cast<std::size_t>(flow.payload)]},
                                 {"over", libraryWords[static_cast<std::size_t>(flow.library)]},
                                 {"between_nodes", flow.crossesNodes ? Json(*flow.crossesNodes) : Json()},
                                 {"on_nvlink", flow.staysOnNvlink},
                                 {"assumed", flow.isAssumed},
                                 {"reason", flow.reason}});
    return json;
}

} // namespace weft
