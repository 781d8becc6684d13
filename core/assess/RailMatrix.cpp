#include "assess/RailMatrix.h"

#include "base/HostRange.h"
#include "base/Tally.h"
#include "fabric/Racks.h"

#include <fmt/format.h>

#include <unordered_map>

namespace weft {
namespace {

constexpr std::string_view notApplicable = "n/a";

Reading seenAs(std::string text) { return {std::move(text), Standing::Usual}; }
Reading notSeen() { return {"unknown", Standing::Unknown}; }

Reading stateReading(const Nic& nic) {
    const auto up = nic.isUp();
    if (!up)
        return notSeen();
    if (*up)
        return seenAs("active");
    return {nic.port && nic.port->state ? lower(nameOf(*nic.port->state)) : "down", Standing::Broken};
}

bool anyRailHasAddress(const Fabric& fabric) {
    return std::ranges::any_of(fabric.nodes, [](const NodeNics& node) {
        return std::ranges::any_of(node.nics, [](const Nic& nic) {
            return nic.role == Role::Compute && nic.port &&
                   std::ranges::any_of(items(nic.port->gids), &Gid::isOfAddress);
        });
    });
}

// Where the entry that crosses routers sits in the table: a job that names an index needs it equal on all nodes.
// A fabric on which no rail has an address runs on the link-local entries.
Reading gidReading(const Nic& nic, bool areAddressed) {
    if (!nic.port || nic.technology == Technology::Efa)
        return seenAs(std::string(notApplicable));
    if (nic.technology == Technology::InfiniBand)
        return seenAs("GID 0");
    const Gid* best = nullptr;
    bool wholeTableSeen = nic.technology == Technology::Roce && nic.port->gids && !nic.port->gidsPartial;
    for (const Gid& gid : items(nic.port->gids)) {
        wholeTableSeen = wholeTableSeen && gid.type;
        if (gid.type == GidType::V2 && gid.isOfAddress() && (!best || (gid.value.isV4() && !best->value.isV4())))
            best = &gid;
    }
    if (best)
        return seenAs(fmt::format("GID {}{}", best->index, best->value.isV4() ? "" : " (IPv6)"));
    if (wholeTableSeen && !areAddressed && !nic.port->gids->empty())
        return seenAs("link-local");
    return wholeTableSeen ? Reading{"no address", Standing::Broken} : notSeen();
}

Reading firmwareReading(const Nic& nic) {
    if (!nic.hca || nic.hca->firmware == "")
        return seenAs(std::string(notApplicable));
    return nic.hca->firmware ? seenAs(printable(*nic.hca->firmware)) : notSeen();
}

RailCell readCell(const NodeNics& node, std::size_t rail, bool areAddressed) {
    const Nic* nic = nicOnRail(node, rail);
    if (!nic)
        return uniformCell(missingRailReading(node));
    const Reading state = stateReading(*nic);
    // What a dead port says of its rate, MTU and GIDs merely follows from its being dead.
    if (state.standing == Standing::Broken)
        return {{state, state, state, state, firmwareReading(*nic)}};
    const auto rate = nic->rate();
    const auto mtu = nic->rdmaMtu();
    return {{state, rate ? seenAs(rateText(*rate)) : notSeen(), mtu ? seenAs(fmt::format("MTU {}", *mtu)) : notSeen(),
             gidReading(*nic, areAddressed), firmwareReading(*nic)}};
}

std::vector<RailRow> foldAlikeNodes(const Fabric& fabric) {
    std::vector<RailRow> rows;
    std::unordered_map<std::string, std::size_t> rowOf;
    const bool areAddressed = anyRailHasAddress(fabric);
    for (const NodeNics& node : fabric.nodes) {
        RailRow row{.worst = fabric.rails.empty() && !node.node->hcas ? Standing::Unknown : Standing::Usual};
        std::string key(nameOf(row.worst));
        for (std::size_t rail = 0; rail < fabric.rails.size(); ++rail)
            for (const Reading& reading : row.cells.emplace_back(readCell(node, rail, areAddressed)).readings)
                key.append(reading.text).push_back('\n');
        const auto [found, isNew] = rowOf.try_emplace(std::move(key), rows.size());
        if (isNew)
            rows.push_back(std::move(row));
        rows[found->second].nodes.push_back(node.node->name);
    }
    return rows;
}

// The commonest value. A tie goes to the healthier one: the higher rate, MTU or firmware, or the earlier GID.
Reading usualReading(const std::vector<RailRow>& rows, std::size_t rail, RailFact fact) {
    const auto isWorse = [fact](std::string_view a, std::string_view b) {
        return fact == RailFact::Gid ? naturalLess(b, a) : naturalLess(a, b);
    };
    Tally<std::string_view, decltype(isWorse)> votes(isWorse);
    for (const RailRow& row : rows)
        if (const Reading& reading = row.cells[rail].at(fact); reading.standing == Standing::Usual)
            votes.add(reading.text, row.nodes.size());
    return votes.isEmpty() ? notSeen() : seenAs(std::string(votes.usual()));
}

void compareWithRails(RailMatrix& matrix, RailRow& row) {
    for (std::size_t rail = 0; rail < row.cells.size(); ++rail) {
        Standing worst = Standing::Usual;
        for (std::size_t fact = 0; fact < railFacts.size(); ++fact) {
            Reading& reading = row.cells[rail].readings[fact];
            if (reading.standing == Standing::Usual && reading != matrix.usual[rail].readings[fact])
                reading.standing = Standing::Odd;
            worst = std::max(worst, reading.standing);
        }
        matrix.oddPorts += worst >= Standing::Odd ? row.nodes.size() : 0;
        matrix.unseenPorts += worst == Standing::Unknown ? row.nodes.size() : 0;
        row.worst = std::max(row.worst, worst);
    }
}

void addUnreachableRows(std::vector<RailRow>& rows, const Cluster& cluster, const StatusByNode& silent) {
    std::map<std::pair<std::string_view, Status>, std::size_t> rowOf;
    for (const UnreachableNode& node : cluster.unreachable) {
        const auto last = silent.find(node.name);
        const auto [found, isNew] =
            rowOf.try_emplace({node.reason, last == silent.end() ? Status() : last->second}, rows.size());
        if (isNew)
            rows.push_back(
                {.unreachable = printable(node.reason), .level = Level::NoAnswer, .worst = Standing::Unknown});
        rows[found->second].nodes.push_back(node.name);
    }
}

auto urgencyOf(const RailRow& row) { return std::tuple(row.isChanged, row.level, row.worst); }

bool rowComesFirst(const RailRow& a, const RailRow& b) {
    return urgencyOf(a) != urgencyOf(b) ? urgencyOf(a) > urgencyOf(b) : naturalLess(a.nodes.front(), b.nodes.front());
}

void labelAndSort(std::vector<RailRow>& rows) {
    for (RailRow& row : rows) {
        std::ranges::sort(row.nodes, naturalLess);
        row.label = printable(foldHosts(row.nodes));
    }
    std::ranges::sort(rows, rowComesFirst);
}

std::vector<RackRows> splitByRack(const std::vector<RailRow>& rows, const Fabric& fabric, const Racks& found) {
    std::unordered_map<std::string_view, std::size_t> rackOf;
    for (std::size_t i = 0; i < fabric.nodes.size(); ++i)
        rackOf.emplace(fabric.nodes[i].node->name, found.rackOf[i]);
    std::vector<RackRows> racks;
    for (const Rack& rack : found.racks)
        racks.push_back({rack.name});
    racks.push_back({"not seen"});
    for (const RailRow& row : rows) {
        std::map<std::size_t, Names> parts;
        for (const std::string& node : row.nodes)
            parts[row.unreachable ? racks.size() - 1 : rackOf.at(node)].push_back(node);
        for (auto& [rack, nodes] : parts)
            racks[rack].rows.push_back(
                {std::move(nodes), {}, row.cells, row.unreachable, row.level, row.worst, row.isChanged});
    }
    std::erase_if(racks, [](const RackRows& rack) { return rack.rows.empty(); });
    for (RackRows& rack : racks)
        labelAndSort(rack.rows);
    std::ranges::stable_sort(racks, std::greater(), [](const RackRows& rack) { return urgencyOf(rack.rows.front()); });
    return racks;
}

std::vector<RailColumn> columnsOf(const Names& rails) {
    const auto deviceOf = [&rails](std::size_t rail) { return rails[rail].substr(0, rails[rail].rfind(':')); };
    std::vector<RailColumn> columns;
    for (std::size_t first = 0; first < rails.size(); first += columns.back().count) {
        std::size_t count = 1;
        while (first + count < rails.size() && deviceOf(first + count) == deviceOf(first))
            ++count;
        columns.push_back(count < fewestPlanes ? RailColumn{rails[first], first}
                                               : RailColumn{deviceOf(first), first, count});
    }
    return columns;
}

} // namespace

ColumnReading readColumn(const RailMatrix& matrix, const RailRow& row, std::size_t column,
                         std::optional<RailFact> fact) {
    const RailColumn& planes = matrix.columns[column];
    std::vector<Reading> readings;
    for (const RailCell& cell : std::span(row.cells).subspan(planes.first, planes.count)) {
        Reading& reading = readings.emplace_back(cell.at(fact.value_or(cell.headline())));
        if (cell.level >= Level::Warning && (!fact || reading.standing >= Standing::Odd))
            reading.standing = standingAt(cell.level, reading.standing);
    }
    const auto worst = std::ranges::max_element(
        readings, {}, [](const Reading& reading) { return std::pair(reading.standing, !reading.was.empty()); });
    ColumnReading shown{planes.first + static_cast<std::size_t>(worst - readings.begin()), *worst};
    const auto alike = static_cast<std::size_t>(std::ranges::count(readings, *worst));
    if (planes.count == 1)
        return shown;
    if (alike == planes.count)
        shown.reading.text = fmt::format("{} x {}", alike, worst->text);
    else if (alike > 1)
        shown.reading.text = fmt::format("{} ports: {}", alike, worst->text);
    else
        shown.reading.text =
            fmt::format("port {}: {}", printable(split(matrix.rails[shown.rail], ':').back()), worst->text);
    return shown;
}

RailCell uniformCell(const Reading& reading) {
    RailCell cell;
    cell.readings.fill(reading);
    return cell;
}

Reading missingRailReading(const NodeNics& node) {
    const Node& facts = *node.node;
    const bool railsAreInterfaces = std::ranges::count(node.nics, Technology::Slingshot, &Nic::technology) > 0;
    const bool sawAll = railsAreInterfaces ? !facts.netdevsPartial : facts.hcas && !facts.hcasPartial;
    return sawAll ? Reading{"absent", Standing::Absent} : notSeen();
}

void arrangeRows(RailMatrix& matrix, const Cluster& cluster, const Fabric& fabric, const StatusByNode& silent) {
    matrix.columns = columnsOf(matrix.rails);
    addUnreachableRows(matrix.rows, cluster, silent);
    labelAndSort(matrix.rows);
    if (const Racks racks = findRacks(fabric); racks.areSeveral()) {
        matrix.racks = splitByRack(matrix.rows, fabric, racks);
        matrix.rackBasis = racks.basis;
    }
}

std::string_view nameOf(RailFact fact) {
    constexpr std::array names{"state", "rate", "mtu", "gid", "firmware"};
    return names[static_cast<std::size_t>(fact)];
}

std::string_view nameOf(Standing standing) {
    constexpr std::array names{"usual", "unknown", "odd", "absent", "broken"};
    return names[static_cast<std::size_t>(standing)];
}

Standing standingAt(Level level, Standing own) {
    using enum Standing;
    constexpr std::array least{Usual, Unknown, Odd, Unknown, Broken};
    return own == Absent ? own : std::max(own, least[static_cast<std::size_t>(level)]);
}

const Nic* nicOnRail(const NodeNics& node, std::size_t rail) {
    const auto found = std::ranges::find(node.nics, static_cast<int>(rail), &Nic::rail);
    return found == node.nics.end() ? nullptr : &*found;
}

RailFact RailCell::headline() const {
    const RailFact worst = std::ranges::max(railFacts, {}, [this](RailFact fact) { return at(fact).standing; });
    if (at(worst).standing >= Standing::Odd)
        return worst;
    const bool showsRate = at(RailFact::Rate).standing == Standing::Usual;
    return showsRate && at(RailFact::State).standing == Standing::Usual ? RailFact::Rate : RailFact::State;
}

RailMatrix compareRails(const Fabric& fabric) {
    RailMatrix matrix{.rails = fabric.rails, .rows = foldAlikeNodes(fabric)};
    matrix.ports = fabric.nodes.size() * fabric.rails.size();
    for (std::size_t rail = 0; rail < fabric.rails.size(); ++rail) {
        RailCell& usual = matrix.usual.emplace_back();
        for (const RailFact fact : railFacts)
            usual.readings[static_cast<std::size_t>(fact)] = usualReading(matrix.rows, rail, fact);
    }
    for (RailRow& row : matrix.rows)
        compareWithRails(matrix, row);
    return matrix;
}

} // namespace weft
