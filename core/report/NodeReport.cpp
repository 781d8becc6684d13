#include "report/NodeReport.h"

#include "base/Json.h"
#include "catalog/Families.h"
#include "jobfile/UcxConf.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/Predict.h"
#include "predict/ucx/UcxPredictor.h"
#include "report/NvlinkReport.h"
#include "report/StatusText.h"
#include "report/TopologyFolding.h"
#include "report/UcxReport.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Most of UCX's own ucx.conf is for other processors.
Names linesToShow(const ConfigFile& file, const Node& node) {
    Names lines;
    if (isUcxConf(file.path)) {
        const Job none;
        const View view = resolve(none, node);
        for (const Setting& line : view.environment->fromNodeFiles)
            if (line.nameSpan.file == file.path)
                lines.push_back(line.name + (line.value ? "=" + *line.value : ", if its section is for this node"));
        return lines;
    }
    for (const std::string_view line : splitLines(file.text))
        if (!trim(line).empty() && !trim(line).starts_with('#'))
            lines.emplace_back(trim(line));
    return lines;
}

using Mark = Table::Mark;
using Style = Table::Style;

template <class T> std::string shownFact(const std::optional<T>& fact) {
    return fact ? printable(fmt::format("{}", *fact)) : "unknown";
}

std::string shownLimit(std::optional<std::int64_t> kib) {
    if (!kib || *kib == unlimited)
        return kib ? "unlimited" : "unknown";
    if (*kib >= 1024 * 1024)
        return fmt::format("{} GiB", *kib / 1024 / 1024);
    return *kib % 1024 == 0 ? fmt::format("{} MiB", *kib / 1024) : fmt::format("{} KiB", *kib);
}

const PortChoice* choiceFor(const Choices& choices, const Nic& nic) {
    const auto found = std::ranges::find(choices.ports, nic.port, &PortChoice::port);
    return found == choices.ports.end() ? nullptr : &*found;
}

Table gidTable(const NodeNics& node, const View& view, const Choices& choices, const Nic& nic) {
    Table table{.columns = {{"Index", Style::Number}, {"GID", Style::Code}, {"Kind"}, {"Interface"}, {"For NCCL"}}};
    if (!nic.port)
        return table;
    const PortChoice* used = choiceFor(choices, nic);
    const int* chosen = used ? used->gidIndex.chosen() : nullptr;
    for (const Gid& gid : items(nic.port->gids)) {
        const bool isChosen = chosen && *chosen == gid.index;
        const bool isPoor = isChosen && nic.technology == Technology::Roce && isPoorGid(node, gid);
        table.rows.push_back(
            {{std::to_string(gid.index), gid.value.text(),
              nic.technology == Technology::InfiniBand ? "InfiniBand" : kindOf(gid), printable(gid.netdev.value_or("")),
              used ? (isChosen ? "taken: " : "") + explainGid(view, *nic.port, gid)
                   : "NCCL does not read this port's table"},
             !isChosen ? Mark::Muted
             : isPoor  ? Mark::Warning
                       : Mark::Chosen});
    }
    if (chosen && !nic.port->gid(*chosen) && nic.port->gids && !nic.port->gidsPartial)
        table.rows.push_back({{std::to_string(*chosen), "empty", "", "", used->gidIndex.reason}, Mark::Error});
    return table;
}

void addNicRows(NodeReport& report, const Assessment& assessment, const NodeNics& node, const View& view,
                const Choices& choices) {
    report.nics.columns = {{"NIC"},       {"Role"},     {"Link"},    {"Rate", Style::Number}, {"MTU", Style::Number},
                           {"Interface"}, {"Firmware"}, {"For NCCL"}};
    for (const Nic& nic : node.nics) {
        if (isSparePort(node, nic))
            continue;
        const bool given = nic.hca && nic.hca->role;
        const std::string role = nic.rail >= 0 ? fmt::format("rail {}", nic.rail) : std::string(roleTitle(nic.role));
        const Pick use = pickOfNic(node, view, choices, nic);
        const Status& status = assessment.statusOf({node.node->name, nic.label});
        Names clauses = use.reasons;
        for (const Finding* finding : status.why)
            clauses.push_back(finding->message);
        report.nics.rows.push_back({{printable(nic.label), given ? role + " (set by you)" : role,
                                     fmt::format("{}{}", nameOf(nic.technology), nic.isUp() == false ? ", down" : ""),
                                     nic.rate() ? rateText(*nic.rate()) : "unknown", shownFact(nic.rdmaMtu()),
                                     nic.netdev ? printable(nic.netdev->name) : "",
                                     nic.hca ? shownFact(nic.hca->firmware) : "", joinClauses(clauses)},
                                    status.isFaulty() ? markOf(std::max(use.level, status.level)) : markOf(use)});
        report.nicEntries.push_back({nic.label, nic.hca ? nic.hca->name : "", nic.role, given, std::string(nic.why),
                                     gidTable(node, view, choices, nic)});
    }
}

Table interfaceTable(const Node& node, const Choices& choices) {
    Table table{.columns = {{"Interface"}, {"State"}, {"MTU", Style::Number}, {"Addresses", Style::Code}, {"Note"}}};
    for (const Netdev& netdev : items(node.netdevs)) {
        Names addresses;
        for (const Prefix& prefix : items(netdev.addresses))
            addresses.push_back(prefix.text());
        const bool bootstraps = choices.bootstrap.chosen() && choices.bootstrap.value == netdev.name;
        Names notes;
        if (netdev.defaultRoute == true)
            notes.emplace_back("default route");
        if (bootstraps)
            notes.push_back("NCCL bootstraps here: " + choices.bootstrap.reason);
        table.rows.push_back(
            {{printable(netdev.name), netdev.up ? (*netdev.up ? "up" : "down") : "unknown", shownFact(netdev.mtu),
              netdev.addresses ? join(addresses, " ") : "unknown", join(notes, "; ")},
             bootstraps ? Mark::Chosen : Mark::None});
    }
    return table;
}

std::string acsSummary(const Node& node) {
    const auto count = [&node](bool redirects) {
        return static_cast<std::size_t>(std::ranges::count(items(node.pci), redirects, &PciDevice::acsRedirects));
    };
    return count(true) > 0 ? "on at " + counted(count(true), "bridge") : count(false) > 0 ? "off" : "unknown";
}

Table systemTable(const NodeNics& nics) {
    const Node& node = *nics.node;
    Table table{.columns = {{"Fact"}, {"Value"}}};
    const auto add = [&table](std::string_view fact, const std::string& value) {
        table.rows.push_back({{printable(fact), printable(value)}, value == "unknown" ? Mark::Muted : Mark::None});
    };
    add("Host name", shownFact(node.hostname));
    add("Seen in", node.seen.in ? std::string(nameOf(*node.seen.in)) : "unknown");
    add("Seen at", shownFact(node.seen.at));
    const auto product = node.dmi.find("product_name");
    add("Product", product == node.dmi.end() ? "unknown" : product->second);
    add("Family", nics.family ? nics.family->title : "unknown");
    add("GPUs", gpuSummary(node));
    add("GPU driver", shownFact(node.gpuDriver));
    add("Kernel", shownFact(node.kernel));
    add("Modules", !node.modules ? "unknown" : node.modules->empty() ? "none of note" : join(*node.modules, ", "));
    add("IOMMU", shownFact(node.iommu));
    add("PCIe ACS", acsSummary(node));
    add("DMA-BUF", !node.dmabuf ? "unknown" : *node.dmabuf ? "offered" : "not offered");
    add("Locked memory", shownLimit(node.memlockKib));
    add("/dev/shm", shownLimit(node.shmKib));
    for (const LibraryFile& library : items(node.libraries))
        add("Library " + library.name,
            std::string(trim(library.version.value_or("") + " " + library.path.value_or(""))));
    for (const ConfigFile& file : items(node.configFiles))
        for (const std::string& line : linesToShow(file, node))
            add(file.path, line);
    for (const auto& [key, reason] : node.unknown)
        table.rows.push_back({{"Not seen: " + printable(key), printable(reason)}, Mark::Unknown});
    return table;
}

void summariseGpuPairs(NodeReport& report, const std::string& library) {
    const auto& rows = report.gpus.pairs.rows;
    const std::string& transports = report.gpus.pairTransports;
    const Mark worst = std::ranges::max_element(rows, {}, &Table::Row::mark)->mark;
    report.summary = fmt::format("{} will join the GPUs by {}{}. Any other node would be reached over TCP.", library,
                                 transports.empty() ? "paths that were not all seen" : transports,
                                 worst >= Mark::Warning ? "; some of these paths may be slow or hang" : "");
}

void summarise(NodeReport& report, const NodeNics& node, const View& view, const Choices& choices) {
    const std::string library =
        fmt::format("{} {}{}", view.isRccl ? "RCCL" : "NCCL", view.nccl.text(), view.job->nccl ? "" : " (assumed)");
    const std::string* network = choices.network.chosen();
    if (choices.bootstrap.fails() || choices.network.fails() || report.gpus.stopsNccl) {
        report.summary = fmt::format("{} will fail to start: {}.", library,
                                     choices.bootstrap.fails() ? choices.bootstrap.reason
                                     : choices.network.fails() ? choices.network.reason
                                                               : report.gpus.whyNoPaths);
        return;
    }
    if (!network) {
        report.summary = fmt::format("What {} will choose is unknown: {}.", library, choices.network.reason);
        return;
    }
    if (worksAlone(node, view, choices))
        return summariseGpuPairs(report, library);
    const std::string transport = *network == "Socket" ? "TCP sockets between nodes"
                                  : *network != "IB"   ? "the plugin " + printable(*network)
                                  : choices.portsKnown ? "RDMA on " + counted(choices.ports.size(), "port")
                                                       : "RDMA";
    const std::string* bootstrap = choices.bootstrap.chosen();
    const auto troubled =
        std::ranges::count_if(report.nics.rows, [](const auto& row) { return row.mark >= Mark::Warning; });
    report.summary = fmt::format(
        "{} will use {}{}{}.", library, transport, bootstrap ? ", and bootstrap on " + printable(*bootstrap) : "",
        troubled > 0 ? fmt::format("; {} to look at", counted(static_cast<std::size_t>(troubled), "NIC")) : "");
}

void summariseNvlink(NodeReport& report, const NvlinkUse& use) {
    if (!use.matters())
        return;
    const Level level = pickOfNvlink(use).level;
    report.summary += level == Level::Good      ? " Within its domain it will use NVLink."
                      : level == Level::Error   ? " A job on several nodes will fail."
                      : level == Level::Warning ? " It will not use NVLink between nodes."
                                                : " NVLink between nodes is unknown.";
    report.whyNoNvlink = level == Level::Good ? "" : use.link.reason;
}

// What only the other nodes can tell: its NVLink domain, and how it reaches each of them.
void addDomain(NodeReport& report, const Assessment& assessment, const Job& job) {
    const NvlinkDomains& domains = assessment.domains;
    if (domains.isEmpty())
        return;
    const NodeNics& node = assessment.fabric.of(*assessment.cluster.node(report.name));
    report.peers = peerTable(assessment.fabric, node, job);
    const std::string standing = domainOfNode(domains, node);
    const auto switches = std::ranges::find(report.tree, TopologyItem::Kind::NvlinkSwitches, &TopologyItem::kind);
    if (switches != report.tree.end() && domains.of(*node.node))
        switches->details = {standing};
    if (!standing.empty())
        report.system.rows.push_back({{"NVLink", standing}});
}

void addUcx(NodeReport& report, const NodeNics& node, const UcxChoices& choices) {
    report.summary += " " + ucxSummary(choices);
    report.mark = std::max(report.mark, choices.fails() ? Mark::Warning : Mark::None);
    report.nics.columns.push_back({"For UCX"});
    for (std::size_t row = 0; row < report.nicEntries.size(); ++row) {
        NodeReport::NicEntry& entry = report.nicEntries[row];
        const Nic& nic = *std::ranges::find(node.nics, entry.label, &Nic::label);
        const auto opened = std::ranges::find(choices.ports, nic.port, &UcxPort::port);
        const int* index = opened == choices.ports.end() ? nullptr : opened->gidIndex.chosen();
        report.nics.rows[row].cells.push_back(index ? fmt::format("opened, with GID {}", *index)
                                              : opened != choices.ports.end() ? "opened"
                                              : choices.deviceDoubt.empty()   ? "not opened"
                                                                              : "unknown");
        entry.gids.columns.push_back({"For UCX"});
        for (Table::Row& gid : entry.gids.rows)
            gid.cells.push_back(
                index && gid.cells.front() == std::to_string(*index) ? "taken: " + opened->gidIndex.reason : "");
    }
}

// What NCCL does stays, as its log would show it. Why, and whether that is bad, goes.
void dropJudgements(NodeReport& report) {
    const auto plain = [](Table& table, bool endsInWhy) {
        if (endsInWhy && !table.columns.empty())
            table.columns.pop_back();
        for (Table::Row& row : table.rows) {
            row.cells.resize(table.columns.size());
            row.mark = row.mark > Mark::Chosen ? Mark::None : row.mark;
        }
    };
    for (Table* table : {&report.nics, &report.gpus.paths, &report.gpus.pairs, &report.peers})
        plain(*table, true);
    for (NodeReport::NicEntry& nic : report.nicEntries)
        plain(nic.gids, true);
    for (Table::Row& row : report.interfaces.rows)
        row.cells.back().erase(std::min(row.cells.back().find(": "), row.cells.back().size()));
    for (GpuReport::Route& route : report.gpus.routes)
        route.caption = route.caption.substr(0, route.caption.find(": "));
    report.gpus.whyNoPaths = "the job uses none";
    report.gpus.pairSummary.clear();
    report.summary = report.summary.substr(0, report.summary.find_first_of(":;"));
    report.summary += report.summary.ends_with('.') ? "" : ".";
    report.whyNoNvlink.clear();
    report.state = "not judged";
    report.mark = Mark::None;
}

} // namespace

std::string gpuSummary(const Node& node) {
    if (!node.gpus || node.gpus->empty())
        return node.gpus ? "no GPU" : "GPUs not seen";
    const auto& model = node.gpus->front().model;
    if (model && std::ranges::all_of(*node.gpus, [&](const Gpu& gpu) { return gpu.model == model; }))
        return fmt::format("{} x {}", node.gpus->size(), printable(*model));
    const std::string& name = gpuModelOf(node.gpus->front()).name;
    if (!name.empty() && std::ranges::all_of(*node.gpus, [&](const Gpu& gpu) { return gpuModelOf(gpu).name == name; }))
        return fmt::format("{} x {}", node.gpus->size(), name);
    return counted(node.gpus->size(), "GPU");
}

NodeReport reportNode(const Assessment& assessment, const NodeNics& node, const Job& job) {
    const View view = resolve(job, *node.node);
    const Choices choices = predict(view);
    NodeReport report{
        .name = node.node->name, .hasRails = !node.rails().empty(), .tree = topologyTree(assessment, node)};
    report.family = node.family ? printable(node.family->title) : "";
    addNicRows(report, assessment, node, view, choices);
    report.interfaces = interfaceTable(*node.node, choices);
    report.system = systemTable(node);
    report.gpus = reportGpus(node, view, choices);
    const Status& status = assessment.statusOf({report.name});
    report.state = nameOf(status.level);
    report.faults = reasonsOf(status);
    report.mark = markOf(std::max(status.level, levelOfChoices(node, view, choices)));
    summarise(report, node, view, choices);
    if (!choices.bootstrap.fails() && !choices.network.fails() && !report.gpus.stopsNccl)
        summariseNvlink(report, predictNvlinkUse(view, membershipOf(node)));
    addDomain(report, assessment, job);
    if (!assessment.verdict)
        dropJudgements(report);
    else if (mayUseUcx(view))
        addUcx(report, node, predictUcx(job, assessment.cluster, *node.node));
    return report;
}

std::string settingsBasis(const Job* job, const Node* node) {
    if (!job)
        return "with no job's settings: these are NCCL's defaults";
    const bool leftOut = node && nodesOfJob(*job, Cluster{.nodes = {*node}}).empty();
    return fmt::format("with the settings of {}{}", quote(baseName(job->file)),
                       leftOut ? ", which does not run on this node" : "");
}

std::string nodeText(const NodeReport& report) {
    std::string text = fmt::format("{}{}\nStatus: {}.\nWith no settings, {}\n", printable(report.name),
                                   report.family.empty() ? "" : ": " + report.family, report.state, report.summary);
    text += report.whyNoNvlink.empty() ? "" : "Why: " + report.whyNoNvlink + ".\n";
    for (const std::string& fault : report.faults)
        text += "Fault: " + fault + ".\n";
    const auto addTable = [&text](const std::string& title, const Table& table) {
        if (!table.rows.empty())
            text += fmt::format("\n{}\n{}", title, tableText(table));
    };
    addTable("Topology", topologyTable(report.tree));
    addTable("NICs", report.nics);
    for (const NodeReport::NicEntry& nic : report.nicEntries)
        if (nic.role == Role::Compute)
            addTable("GIDs of " + printable(nic.label), nic.gids);
    addTable("Interfaces", report.interfaces);
    addTable("GPU to NIC", report.gpus.paths);
    addTable("GPU to GPU", report.gpus.pairs);
    addTable("To other nodes", report.peers);
    addTable("System", report.system);
    return text;
}

Json nodeJson(const NodeNics& node) {
    Json json = Json::parse(nodeJsonText(*node.node));
    if (node.family)
        json["family"] = {{"id", node.family->id}, {"title", node.family->title}};
    if (const Membership own = membershipOf(node); own.hasJoined())
        json["nvlink_domain"] = {{"cluster_uuid", own.domain.cluster}, {"clique_id", own.domain.clique}};
    if (!node.hasRdmaHardware())
        return json;
    json["nics"] = Json::array();
    for (const Nic& nic : node.nics) {
        Json& entry =
            json["nics"].emplace_back(Json{{"name", nic.label}, {"role", nameOf(nic.role)}, {"why", nic.why}});
        if (nic.rail >= 0)
            entry["rail"] = nic.rail;
    }
    return json;
}

} // namespace weft
