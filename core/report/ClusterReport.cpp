#include "report/ClusterReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "base/Shell.h"
#include "catalog/Families.h"
#include "report/NodeReport.h"
#include "report/NvlinkReport.h"

#include <fmt/format.h>

namespace weft {
namespace {

void addMatrixRows(Table& table, const RailMatrix& matrix, const std::vector<RailRow>& rows,
                   const std::string& indent) {
    for (const RailRow& row : rows) {
        if (row.unreachable)
            continue;
        Names cells{indent + row.label};
        for (std::size_t column = 0; column < matrix.columns.size(); ++column) {
            const Reading reading = readColumn(matrix, row, column).reading;
            cells.push_back((reading.isHarmless ? "~" : reading.standing >= Standing::Odd ? "!" : "") + reading.text);
        }
        table.rows.push_back({std::move(cells), markOf(row.level)});
    }
}

Table matrixTable(const RailMatrix& matrix, bool byRack) {
    Table table{.columns = {{"Nodes"}}};
    for (const RailColumn& column : matrix.columns)
        table.columns.push_back({printable(column.title), Table::Style::Number});
    if (!byRack || matrix.racks.empty()) {
        addMatrixRows(table, matrix, matrix.rows, "");
        return table;
    }
    for (const RackRows& rack : matrix.racks) {
        if (rack.rows.front().unreachable)
            continue;
        table.rows.push_back({Names(table.columns.size())});
        table.rows.back().cells.front() = rackTitle(rack);
        addMatrixRows(table, matrix, rack.rows, "  ");
    }
    return table;
}

std::string rackLine(const RailMatrix& matrix, bool byRack) {
    if (matrix.racks.empty())
        return byRack ? "Nothing in the snapshot divides the nodes into racks.\n" : "";
    return fmt::format("Racks are told apart by {}{}.\n", matrix.rackBasis, byRack ? "" : "; --by-rack groups by them");
}

Json racksJson(const RailMatrix& matrix) {
    Json json = Json::array();
    for (const RackRows& rack : matrix.racks) {
        Names nodes;
        for (const RailRow& row : rack.rows)
            if (!row.unreachable)
                std::ranges::copy(row.nodes, std::back_inserter(nodes));
        sortUnique(nodes);
        if (!nodes.empty())
            json.push_back({{"name", rack.name}, {"nodes", nodes}, {"standing", nameOf(rack.rows.front().worst)}});
    }
    return json;
}

std::string oddCellLines(const RailMatrix& matrix, const RailRow& row) {
    std::string text;
    for (std::size_t rail = 0; rail < row.cells.size(); ++rail) {
        std::string_view previous;
        for (const RailFact fact : railFacts) {
            const Reading& own = row.cells[rail].at(fact);
            const Reading& usual = matrix.usual[rail].at(fact);
            if (own.standing < Standing::Odd || own.text == previous)
                continue;
            previous = own.text;
            text += fmt::format("  {} {}: {}{}{}\n", row.label, printable(matrix.rails[rail]),
                                fact == RailFact::Firmware ? "firmware " : "", own.text,
                                usual.standing == Standing::Usual ? " (rail: " + usual.text + ")" : "");
        }
    }
    return text;
}

// Why rows are marked, where their cells do not say.
std::string findingLines(const Verdict& verdict) {
    std::string text;
    for (const Finding& finding : verdict.findings)
        if (finding.severity != Severity::Note)
            text += fmt::format("{} {}: {} [{}]\n", finding.severity == Severity::Error ? 'x' : '!',
                                finding.nodes.empty() ? "all" : printable(foldHosts(finding.nodes)), finding.message,
                                finding.rule);
    if (!verdict.unchecked.empty())
        text += "? Some rules lacked their input; `weft check --cluster` lists them.\n";
    return text.empty() ? "" : "\n" + text;
}

std::string stateLines(const Assessment& assessment) {
    std::map<Level, Names> byLevel;
    std::map<std::string_view, Names> byMark;
    for (const RosterEntry& node : assessment.roster) {
        byLevel[node.level()].push_back(node.name);
        if (node.isMeasured())
            byMark["measured"].push_back(node.name);
        if (node.isDrained())
            byMark["drained"].push_back(node.name);
    }
    std::string text;
    for (const Level level : nodeLevels)
        if (byLevel.contains(level))
            text += fmt::format("{} {:<12}{}\n", signOf(level), nameOf(level), printable(foldHosts(byLevel[level])));
    for (const auto& [mark, nodes] : byMark)
        text += fmt::format("  {:<12}{}\n", mark, printable(foldHosts(nodes)));
    return text;
}

std::string lastFaultLines(const Assessment& assessment) {
    std::map<std::string, Names> byFault;
    for (const RosterEntry& node : assessment.roster)
        for (const Finding* finding : node.status->why)
            if (node.silence)
                byFault[fmt::format("when last seen: {} [{}]", finding->message, finding->rule)].push_back(node.name);
            else if (node.hasNotSeenAgain(*finding))
                byFault[fmt::format("{} [{}]", whyNotSeenAgain(*node.facts), finding->rule)].push_back(node.name);
    std::string text;
    for (const auto& [fault, nodes] : byFault)
        text += fmt::format("  {}, {}\n", printable(foldHosts(nodes)), fault);
    return text;
}

Json statusJson(const RosterEntry& node) {
    Names reasons;
    for (const Finding* finding : node.status->why)
        if (!contains(reasons, finding->rule))
            reasons.push_back(finding->rule);
    return {{"node", node.name},
            {"state", nameOf(node.level())},
            {"reasons", reasons},
            {"measured", node.isMeasured()},
            {"drained", node.isDrained()}};
}

// In the order of their first nodes.
std::vector<std::pair<const Family*, Names>> nodesByFamily(const Fabric& fabric) {
    std::vector<std::pair<const Family*, Names>> groups;
    for (const NodeNics& node : fabric.nodes) {
        const auto same = std::ranges::find_if(groups, [&](const auto& group) { return group.first == node.family; });
        (same == groups.end() ? groups.emplace_back(node.family, Names()) : *same).second.push_back(node.node->name);
    }
    std::erase_if(groups, [](const auto& group) { return !group.first; });
    return groups;
}

Json cellJson(const RailCell& cell) {
    Json json = Json::object();
    for (const RailFact fact : railFacts) {
        const Reading& reading = cell.at(fact);
        if (reading.standing != Standing::Unknown)
            json[std::string(nameOf(fact))] = {{"text", reading.text}, {"standing", nameOf(reading.standing)}};
    }
    return json;
}

} // namespace

std::string_view factTitle(RailFact fact) {
    constexpr std::array titles{"State", "Rate", "MTU", "GID", "Firmware"};
    return titles[static_cast<std::size_t>(fact)];
}

std::string rackTitle(const RackRows& rack) {
    std::size_t nodes = 0;
    for (const RailRow& row : rack.rows)
        nodes += row.nodes.size();
    return fmt::format("Rack {} ({})", printable(rack.name), counted(nodes, "node"));
}

std::string timeText(std::string_view time) { return printable(replaceAll(replaceAll(time, "T", " "), "Z", " UTC")); }

std::string oldestSighting(const Cluster& cluster) {
    std::string oldest;
    for (const Node& node : cluster.nodes)
        if (node.seen.at && (oldest.empty() || *node.seen.at < oldest))
            oldest = *node.seen.at;
    return oldest;
}

std::string clusterShape(const Cluster& cluster, const Fabric& fabric) {
    Names parts{counted(cluster.nodes.size(), "node")};
    Names gpus;
    for (const Node& node : cluster.nodes)
        gpus.push_back(gpuSummary(node));
    sortUnique(gpus);
    if (gpus.size() == 1)
        parts.push_back(gpus.front() +
                        (cluster.nodes.size() > 1 && !items(cluster.nodes.front().gpus).empty() ? " each" : ""));
    else if (gpus.size() > 1)
        parts.emplace_back("GPUs differ");
    if (!fabric.rails.empty()) {
        const bool named = fabric.technology != Technology::Unknown;
        parts.push_back(
            counted(fabric.rails.size(), named ? fmt::format("{} rail", nameOf(fabric.technology)) : "rail"));
    }
    return join(parts, ", ");
}

std::string familySummary(const Fabric& fabric) {
    Names parts;
    std::size_t known = 0;
    for (const auto& [family, nodes] : nodesByFamily(fabric)) {
        known += nodes.size();
        parts.push_back(printable(family->title) +
                        (nodes.size() == fabric.nodes.size() ? "" : " (" + counted(nodes.size(), "node") + ")"));
    }
    if (known > 0 && known < fabric.nodes.size())
        parts.push_back(counted(fabric.nodes.size() - known, "node") + " of no known family");
    return parts.empty() ? "" : "Hardware: " + join(parts, "; ") + ".";
}

std::string matrixSummary(const Cluster& cluster, const RailMatrix& matrix) {
    if (cluster.nodes.empty())
        return "No node answered.";
    Names parts;
    if (matrix.rails.empty()) {
        const bool allSeen =
            std::ranges::all_of(cluster.nodes, [](const Node& node) { return node.hcas && !node.hcasPartial; });
        parts.emplace_back(allSeen ? "No RDMA rail was found" : "RDMA devices were not seen, so the rails are unknown");
    } else if (matrix.oddPorts > 0) {
        parts.push_back(
            fmt::format("{} of {} {}", matrix.oddPorts, counted(matrix.ports, "port"),
                        matrix.oddPorts == 1 ? "is down or unlike its rail" : "are down or unlike their rail"));
    } else if (matrix.unseenPorts > 0) {
        parts.emplace_back("No port differs from its rail in what was seen");
    } else if (cluster.nodes.size() == 1) {
        parts.emplace_back("Every rail is active, with no other node to compare");
    } else {
        parts.push_back(fmt::format("All {} {}are active and match their rail", counted(matrix.ports, "port"),
                                    cluster.unreachable.empty() ? "" : "that were seen "));
    }
    if (const std::size_t faulty = matrix.otherFaultyNodes; faulty > 0 && matrix.oddPorts > 0) {
        parts.push_back(counted(faulty, "other node") + (faulty == 1 ? " has a fault" : " have a fault"));
    } else if (faulty > 0) {
        if (!parts.front().starts_with("RDMA"))
            parts.front().front() = lower(parts.front()).front();
        parts.insert(parts.begin(), counted(faulty, "node") + (faulty == 1 ? " has a fault" : " have a fault"));
    }
    if (matrix.unseenPorts > 0)
        parts.push_back("some facts are unknown for " + counted(matrix.unseenPorts, "port"));
    if (!cluster.unreachable.empty())
        parts.push_back(counted(cluster.unreachable.size(), "node") + " did not answer");
    return join(parts, "; ") + ".";
}

Table cellTable(const RailMatrix& matrix, const RailCell& cell, std::size_t rail) {
    Table table{.columns = {{"Fact"}, {"Here"}, {"Rail"}}};
    const Reading& state = cell.at(RailFact::State);
    for (const RailFact fact : railFacts) {
        const Reading& own = cell.at(fact);
        const bool merelyFollows = fact != RailFact::State && own == state && state.standing > Standing::Odd;
        table.rows.push_back(
            {{std::string(factTitle(fact)), merelyFollows ? "" : own.text, matrix.usual[rail].at(fact).text},
             merelyFollows ? Table::Mark::Muted : markOf(own)});
    }
    return table;
}

std::string portCommand(const Node& node, const Nic& nic, const NodeAccess* access) {
    const std::string folder = nic.port ? fmt::format("/sys/class/infiniband/{}/ports/{}", nic.name, nic.port->number)
                                        : "/sys/class/net/" + nic.name;
    std::string read = fmt::format("cd {} && grep . {}", shellWord(folder),
                                   nic.port ? "state phys_state rate" : "operstate speed mtu");
    if (node.seen.via != "ssh")
        return read;
    const NodeAccess way = access ? *access : NodeAccess();
    Names words{"ssh"};
    for (const auto& [flag, value] : {std::pair{"-F", way.ssh.configFile}, {"-l", way.ssh.user}, {"-J", way.ssh.jump}})
        if (!value.empty())
            words.insert(words.end(), {flag, value});
    for (const std::string& key : way.ssh.identityFiles)
        words.insert(words.end(), {"-i", key});
    const Names target{"--", node.name, read};
    const Names throughLogin{"--", way.login, "ssh " + shellWords(target)};
    return shellWords(words) + " " + shellWords(way.login.empty() ? target : throughLogin);
}

std::string clusterText(const Assessment& assessment, bool byRack) {
    const Cluster& cluster = assessment.cluster;
    const Fabric& fabric = assessment.fabric;
    const RailMatrix& matrix = assessment.matrix;
    std::string text =
        fmt::format("{}{}{}\n{}\n", cluster.name ? printable(*cluster.name) + ": " : "", clusterShape(cluster, fabric),
                    cluster.synthetic ? " (synthetic)" : "", readinessSummary(assessment));
    text += assessment.verdict ? matrixSummary(cluster, matrix) + "\n" : "";
    if (const std::string families = familySummary(fabric); !families.empty())
        text += families + "\n";
    constexpr std::size_t mostRacksUnasked = 16;
    byRack = byRack || (!matrix.racks.empty() && matrix.racks.size() <= mostRacksUnasked);
    text += rackLine(matrix, byRack);
    if (!matrix.rails.empty() || (byRack && !matrix.racks.empty()))
        text += "\n" + tableText(matrixTable(matrix, byRack));
    text += assessment.verdict ? "\n" + stateLines(assessment) : "";
    std::string details;
    for (const RailRow& row : matrix.rows)
        details += row.unreachable ? fmt::format("  {} did not answer: {}\n", row.label, *row.unreachable)
                                   : oddCellLines(matrix, row);
    text += details.empty() ? "" : "\n" + details;
    text += lastFaultLines(assessment);
    text += assessment.verdict ? findingLines(*assessment.verdict) : "";
    const NvlinkDomains& domains = assessment.domains;
    return domains.isEmpty() ? text
                             : fmt::format("{}\n{}\n{}", text, domainSummary(domains), tableText(domainTable(domains)));
}

Table statusTable(const Assessment& assessment, const NodeQuery& query) {
    std::map<std::pair<Level, std::string>, Names, std::greater<>> alike;
    for (const RosterEntry& node : assessment.roster)
        if (query.admits(node))
            alike[{node.level(), statusText(node)}].push_back(node.name);
    Table table{.columns = {{"Nodes"}, {"Status"}}};
    for (const auto& [status, nodes] : alike)
        table.rows.push_back({{printable(foldHosts(nodes)), status.second}, markOf(status.first)});
    return table;
}

Json clusterJson(const Assessment& assessment, const NodeQuery& query) {
    const Cluster& cluster = assessment.cluster;
    const Fabric& fabric = assessment.fabric;
    const RailMatrix& matrix = assessment.matrix;
    Json json = Json::object();
    if (cluster.name)
        json["name"] = *cluster.name;
    json["synthetic"] = cluster.synthetic;
    json["summary"] = assessment.verdict ? matrixSummary(cluster, matrix) : readinessSummary(assessment);
    if (fabric.technology != Technology::Unknown)
        json["technology"] = nameOf(fabric.technology);
    json["status"] = Json::array();
    for (const RosterEntry& node : assessment.roster)
        if (query.admits(node))
            json["status"].push_back(statusJson(node));
    json["rails"] = matrix.rails;
    json["rows"] = Json::array();
    for (const RailRow& row : matrix.rows) {
        if (row.unreachable)
            continue;
        Json cells = Json::array();
        for (const RailCell& cell : row.cells)
            cells.push_back(cellJson(cell));
        json["rows"].push_back({{"nodes", row.nodes}, {"standing", nameOf(row.worst)}, {"cells", std::move(cells)}});
    }
    if (!matrix.racks.empty()) {
        json["racks"] = racksJson(matrix);
        json["rack_basis"] = matrix.rackBasis;
    }
    for (const auto& [family, nodes] : nodesByFamily(fabric))
        json["families"].push_back({{"id", family->id}, {"title", family->title}, {"nodes", nodes}});
    putDomains(json, assessment.domains);
    json["unreachable"] = Json::array();
    for (const UnreachableNode& node : cluster.unreachable)
        json["unreachable"].push_back({{"name", node.name}, {"reason", node.reason}});
    return json;
}

} // namespace weft
