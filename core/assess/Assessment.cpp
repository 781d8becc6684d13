#include "assess/Assessment.h"

#include "rules/Engine.h"
#include "rules/Rules.h"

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
    auto last = runsRules ? assessLastKnown(owner->cluster) : nullptr;
    return {owner, &owner->assessment.emplace(owner->cluster, std::move(verdict), std::move(last))};
}

// A dump of one run, say, lists only the ports that were up.
bool mayHideRails(const Node& node, Technology technology) {
    return node.kept.areRailsUnread || (technology == Technology::Slingshot ? node.netdevsPartial : node.hcasPartial);
}

// Firmware decides nothing, and InfiniBand's MTU is the subnet manager's.
bool showsEnough(const RailRow& row, Technology technology) {
    if (row.cells.empty())
        return row.worst != Standing::Unknown;
    return std::ranges::all_of(row.cells, [technology](const RailCell& cell) {
        const auto isSeen = [&cell](RailFact fact) { return cell.at(fact).standing != Standing::Unknown; };
        return isSeen(RailFact::State) && isSeen(RailFact::Rate) && isSeen(RailFact::Gid) &&
               (isSeen(RailFact::Mtu) || technology != Technology::Roce);
    });
}

} // namespace

std::span<const std::string_view> spellings(Level) {
    static constexpr std::string_view names[] = {"ready", "unknown", "degraded", "unreachable", "broken"};
    return names;
}

Assessment::Assessment(const Cluster& seen, std::optional<Verdict> judged, AssessmentPtr last)
    : cluster(seen), fabric(surveyFabric(cluster)), domains(findNvlinkDomains(fabric)),
      wiring(inferWiring(cluster, fabric)), verdict(std::move(judged)), lastKnown(std::move(last)),
      matrix(compareRails(fabric)), m_isPartlyChecked(cluster.nodes.size()) {
    const Status start{verdict ? Level::Good : Level::Unchecked};
    m_nodes.assign(cluster.nodes.size(), {start, start});
    for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
        m_placeOf[cluster.nodes[i].name] = i;
        m_placeOf.emplace(cluster.nodes[i].jobName(), i); // as a measurement names it
    }
    for (const UnreachableNode& node : cluster.unreachable)
        m_silent[node.name] = {Level::NoAnswer, lastKnown && node.last ? lastKnown->statusOf({node.name}).why
                                                                       : std::vector<const Finding*>()};
    std::vector<const RailRow*> rowOf(m_nodes.size());
    for (const RailRow& row : matrix.rows) {
        const bool isJudged = showsEnough(row, fabric.technology);
        for (const std::size_t place : placesOf(row.nodes)) {
            rowOf[place] = &row;
            if (!isJudged || mayHideRails(cluster.nodes[place], fabric.technology))
                m_nodes[place] = {{Level::Unchecked}, {Level::Unchecked}};
            // Only its GPUs say which ports are rails, and how many it should have.
            if (!cluster.nodes[place].gpus)
                m_nodes[place].own.level = Level::Unchecked;
        }
    }
    if (verdict) {
        for (const Unchecked& rule : verdict->unchecked)
            for (const std::size_t place : placesOf(rule.nodes))
                m_isPartlyChecked[place] = true;
        for (const Finding& finding : verdict->findings)
            enter(finding, rowOf);
    }
    // A node does not become ready because those that it differed from have stopped answering.
    for (std::size_t i = 0; lastKnown && i < m_nodes.size(); ++i)
        if (!m_nodes[i].own.isFaulty() && lastKnown->statusOf({cluster.nodes[i].name}).isFaulty())
            m_nodes[i] = {{Level::Unchecked}, {Level::Unchecked}};
    for (const RailRow& row : matrix.rows)
        for (std::size_t rail = 0; rail < row.cells.size(); ++rail)
            enterOddCell(row, rail);
    splitRowsByStatus();
    arrangeRows(matrix, cluster, fabric, m_silent);
    callRoll();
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

// A cell that stands out with no finding of its own follows from the node's, or keeps the node from being called
// ready, or is harmless.
void Assessment::enterOddCell(const RailRow& row, std::size_t rail) {
    const RailCell& cell = row.cells[rail];
    const Standing standing = cell.at(cell.headline()).standing;
    const bool mayHarm =
        cell.at(RailFact::Rate).standing == Standing::Odd || cell.at(RailFact::Mtu).standing == Standing::Odd;
    if (standing < Standing::Absent && !mayHarm)
        return;
    for (const std::size_t place : placesOf(row.nodes)) {
        NodeStatus& node = m_nodes[place];
        const std::string port = portOnRail(fabric, place, rail);
        if (node.ports.contains(port))
            continue;
        const auto cause = std::ranges::find_if(node.own.why, [standing](const Finding* finding) {
            return standing == Standing::Absent && finding->rule == rules::railMissing;
        });
        if (cause != node.own.why.end()) {
            addCause(node.ports[port], **cause);
        } else if (standing == Standing::Broken || (mayHarm && m_isPartlyChecked[place])) {
            node.ports[port].level = Level::Unchecked;
            node.own.level = std::max(node.own.level, Level::Unchecked);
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
                for (std::size_t rail = 0; rail < row.cells.size(); ++rail) {
                    RailCell& cell = row.cells[rail];
                    cell.level = statusOf({name, portOnRail(fabric, place, rail)}).level;
                    for (Reading& reading : cell.readings)
                        reading.isHarmless = cell.level == Level::Good && reading.standing >= Standing::Odd;
                }
            }
            matrix.otherFaultyNodes += alike.worst < Standing::Odd && m_nodes[place].own.isFaulty() ? 1U : 0U;
            matrix.rows[found->second].nodes.push_back(std::move(name));
        }
    }
}

void Assessment::callRoll() {
    std::unordered_map<std::string_view, std::string_view> rackOf;
    for (const RackRows& rack : (lastKnown ? *lastKnown : *this).matrix.racks)
        for (const RailRow& row : rack.rows)
            for (const std::string& node : row.nodes)
                rackOf[node] = rack.name;
    for (std::size_t i = 0; i < m_nodes.size(); ++i) {
        const Node& node = cluster.nodes[i];
        roster.push_back({node.name, &m_nodes[i].own, &node, nullptr, std::string(rackOf[node.name]),
                          m_isPartlyChecked[i], verdict.has_value()});
    }
    for (const UnreachableNode& node : cluster.unreachable)
        roster.push_back({node.name, &m_silent.at(node.name), node.last ? &*node.last : nullptr, &node,
                          std::string(rackOf[node.name])});
    std::ranges::stable_sort(roster, naturalLess, &RosterEntry::name);
}

const Status& Assessment::statusOf(Part part) const {
    static const Status unseen{Level::Unchecked};
    const auto place = m_placeOf.find(std::string(part.node));
    if (const auto silent = m_silent.find(std::string(part.node)); silent != m_silent.end())
        return silent->second;
    if (place == m_placeOf.end())
        return unseen;
    const NodeStatus& node = m_nodes[place->second];
    const auto port = node.ports.find(std::string(part.port));
    return part.port.empty() ? node.own : port == node.ports.end() ? node.otherPorts : port->second;
}

std::map<std::string, Status> Assessment::faultyPortsOf(std::string_view node) const {
    const auto place = m_placeOf.find(std::string(node));
    if (place == m_placeOf.end())
        return lastKnown ? lastKnown->faultyPortsOf(node) : std::map<std::string, Status>();
    auto ports = m_nodes[place->second].ports;
    std::erase_if(ports, [](const auto& port) { return !port.second.isFaulty(); });
    return ports;
}

Level Assessment::level() const {
    return roster.empty() ? Level::Unchecked : std::ranges::max_element(roster, {}, &RosterEntry::level)->level();
}

std::size_t Assessment::count(Level wanted) const {
    return static_cast<std::size_t>(std::ranges::count(roster, wanted, &RosterEntry::level));
}

const RosterEntry* Assessment::entry(std::string_view node) const {
    const auto alike = std::ranges::equal_range(roster, node, naturalLess, &RosterEntry::name);
    const auto found = std::ranges::find(alike, node, &RosterEntry::name);
    return found == alike.end() ? nullptr : &*found;
}

const NodeNics* Assessment::nicsOf(std::string_view node) const {
    const auto place = m_placeOf.find(std::string(node));
    return place != m_placeOf.end() ? &fabric.nodes[place->second] : lastKnown ? lastKnown->nicsOf(node) : nullptr;
}

AssessmentPtr assessLastKnown(const Cluster& cluster) {
    if (std::ranges::none_of(cluster.unreachable, [](const UnreachableNode& node) { return node.last.has_value(); }))
        return nullptr;
    Cluster whole{.synthetic = cluster.synthetic,
                  .redacted = cluster.redacted,
                  .nodes = cluster.nodes,
                  .switches = cluster.switches,
                  .cablingPlan = cluster.cablingPlan};
    for (const UnreachableNode& node : cluster.unreachable) {
        if (node.last)
            whole.nodes.push_back(*node.last);
        else
            whole.unreachable.push_back(node);
    }
    return assess(std::move(whole));
}

AssessmentPtr assess(Cluster cluster) { return assessOwned(std::move(cluster), true); }
AssessmentPtr assessWithoutRules(Cluster cluster) { return assessOwned(std::move(cluster), false); }

bool isAbout(const Finding& finding, const Nic& nic) {
    return contains(finding.devices, nic.label) || contains(finding.devices, nic.name);
}

} // namespace weft
