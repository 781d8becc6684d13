#include "assess/Assessment.h"

#include "rules/Engine.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

namespace weft {
namespace {

Level levelOf(Severity severity) { return severity == Severity::Error ? Level::Error : Level::Warning; }

void addCause(Status& status, const Finding& finding) {
    status.level = std::max(status.level, levelOf(finding.severity));
    if (std::ranges::find(status.why, &finding) == status.why.end())
        status.why.insert(std::ranges::upper_bound(status.why, finding.severity, std::greater(), &Finding::severity),
                          &finding);
}

// A finding may name a whole device, or the ports of all the nodes that it was merged from. The matrix then tells
// which are meant, if any stands out.
std::vector<const Nic*> portsAtFault(const Finding& finding, const NodeNics& node, const RailRow& row) {
    std::vector<const Nic*> named;
    for (const Nic& nic : node.nics)
        if (isAbout(finding, nic) && !finding.where) // one at a line is the file's fault
            named.push_back(&nic);
    const auto looksUsual = [&row](const Nic* nic) {
        return nic->rail < 0 || !row.cells[static_cast<std::size_t>(nic->rail)].standsOut();
    };
    const bool isLoose = finding.nodes.size() > 1 || named.size() > finding.devices.size();
    if (isLoose && !std::ranges::all_of(named, looksUsual))
        std::erase_if(named, looksUsual);
    return named;
}

std::string portOnRail(const Fabric& fabric, std::size_t place, std::size_t rail) {
    const Nic* nic = nicOnRail(fabric.nodes[place], rail);
    return nic ? nic->label : fabric.rails[rail];
}

AssessmentPtr assessOwned(Cluster&& cluster, bool runsRules) {
    struct Owner {
        Cluster cluster;
        std::optional<Assessment> assessment;
    };
    const auto owner = std::make_shared<Owner>();
    owner->cluster = std::move(cluster);
    auto verdict = runsRules ? std::optional(judge(nullptr, &owner->cluster)) : std::nullopt;
    return {owner, &owner->assessment.emplace(owner->cluster, std::move(verdict))};
}

} // namespace

Assessment::Assessment(const Cluster& seen, std::optional<Verdict> judged, std::vector<Finding> measured)
    : cluster(seen), fabric(surveyFabric(cluster)), domains(findNvlinkDomains(fabric)), verdict(std::move(judged)),
      matrix(compareRails(fabric)) {
    const Status start{verdict ? Level::Good : Level::Unchecked};
    m_nodes.assign(cluster.nodes.size(), {start, start});
    for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
        m_placeOf[cluster.nodes[i].name] = i;
        m_placeOf.emplace(cluster.nodes[i].jobName(), i); // as a measurement names it
    }
    std::vector<const RailRow*> rowOf(m_nodes.size());
    for (const RailRow& row : matrix.rows) {
        for (const std::size_t place : placesOf(row.nodes)) {
            rowOf[place] = &row;
            if (row.worst == Standing::Unknown)
                m_nodes[place] = {{Level::Unchecked}, {Level::Unchecked}};
        }
    }
    if (verdict) {
        for (const Unchecked& rule : verdict->unchecked)
            for (const std::size_t place : placesOf(rule.nodes))
                m_nodes[place] = {{Level::Unchecked}, {Level::Unchecked}};
        for (const Finding& finding : verdict->findings)
            enter(finding, rowOf);
    }
    for (Finding& finding : measured)
        if (!finding.nodes.empty())
            enter(m_findings.emplace_back(std::move(finding)), rowOf);
    for (const RailRow& row : matrix.rows)
        for (std::size_t rail = 0; rail < row.cells.size(); ++rail)
            enterOddCell(row, rail);
    splitRowsByStatus();
    arrangeRows(matrix, cluster, fabric);
}

// What names no node is about all.
std::vector<std::size_t> Assessment::placesOf(const Names& nodes) const {
    std::vector<std::size_t> places(nodes.empty() ? m_nodes.size() : 0);
    std::iota(places.begin(), places.end(), std::size_t(0));
    for (const std::string& name : nodes)
        if (const auto found = m_placeOf.find(name); found != m_placeOf.end())
            places.push_back(found->second);
    return places;
}

void Assessment::enter(const Finding& finding, const std::vector<const RailRow*>& rowOf) {
    if (finding.severity == Severity::Note)
        return;
    for (const std::size_t place : placesOf(finding.nodes)) {
        addCause(m_nodes[place].own, finding);
        if (rowOf[place])
            for (const Nic* nic : portsAtFault(finding, fabric.nodes[place], *rowOf[place]))
                addCause(m_nodes[place].ports[nic->label], finding);
    }
}

// It becomes a finding where none says as much of that port.
void Assessment::enterOddCell(const RailRow& row, std::size_t rail) {
    const RailFact fact = row.cells[rail].headline();
    const Reading& own = row.cells[rail].at(fact);
    const bool isPartlyUnseen = std::ranges::count(row.cells[rail].readings, Standing::Unknown, &Reading::standing) > 0;
    if (own.standing < Standing::Odd) {
        for (const std::size_t place : isPartlyUnseen ? placesOf(row.nodes) : std::vector<std::size_t>())
            m_nodes[place].ports.try_emplace(portOnRail(fabric, place, rail), Status{Level::Unchecked});
        return;
    }
    const Reading& usual = matrix.usual[rail].at(fact);
    const Finding& finding = m_findings.emplace_back(
        Finding{.severity = own.standing == Standing::Odd ? Severity::Warning : Severity::Error,
                .message = fmt::format("{}{}{}", fact == RailFact::Firmware ? "firmware " : "", own.text,
                                       usual.standing == Standing::Usual ? ", where its rail has " + usual.text : ""),
                .devices = {fabric.rails[rail]}});
    for (const std::size_t place : placesOf(row.nodes)) {
        Status& port = m_nodes[place].ports[portOnRail(fabric, place, rail)];
        if (port.level < levelOf(finding.severity)) {
            addCause(port, finding);
            addCause(m_nodes[place].own, finding);
        }
    }
}

void Assessment::splitRowsByStatus() {
    for (RailRow& alike : std::exchange(matrix.rows, {})) {
        std::map<NodeStatus, std::size_t> rowOf;
        for (std::string& name : std::exchange(alike.nodes, {})) {
            const std::size_t place = m_placeOf.at(name);
            const auto [found, isNew] = rowOf.try_emplace(m_nodes[place], matrix.rows.size());
            if (isNew) {
                RailRow& row = matrix.rows.emplace_back(alike);
                row.level = m_nodes[place].own.level;
                row.worst = standingAt(row.level, row.worst);
                for (std::size_t rail = 0; rail < row.cells.size(); ++rail)
                    row.cells[rail].level = statusOf({name, portOnRail(fabric, place, rail)}).level;
            }
            matrix.otherFaultyNodes += alike.worst < Standing::Odd && m_nodes[place].own.isFaulty() ? 1U : 0U;
            matrix.rows[found->second].nodes.push_back(std::move(name));
        }
    }
}

const Status& Assessment::statusOf(Part part) const {
    static const Status silent{Level::NoAnswer};
    static const Status unseen{Level::Unchecked};
    const auto place = m_placeOf.find(std::string(part.node));
    if (place == m_placeOf.end())
        return std::ranges::count(cluster.unreachable, part.node, &UnreachableNode::name) > 0 ? silent : unseen;
    const NodeStatus& node = m_nodes[place->second];
    const auto port = node.ports.find(std::string(part.port));
    return part.port.empty() ? node.own : port == node.ports.end() ? node.otherPorts : port->second;
}

std::map<std::string, Status> Assessment::faultyPortsOf(std::string_view node) const {
    auto ports = m_nodes[m_placeOf.at(std::string(node))].ports;
    std::erase_if(ports, [](const auto& port) { return !port.second.isFaulty(); });
    return ports;
}

Level Assessment::level() const {
    return matrix.rows.empty() ? Level::Unchecked : std::ranges::max_element(matrix.rows, {}, &RailRow::level)->level;
}

AssessmentPtr assess(Cluster cluster) { return assessOwned(std::move(cluster), true); }
AssessmentPtr assessWithoutRules(Cluster cluster) { return assessOwned(std::move(cluster), false); }

bool isAbout(const Finding& finding, const Nic& nic) {
    return contains(finding.devices, nic.label) || contains(finding.devices, nic.name);
}

} // namespace weft
