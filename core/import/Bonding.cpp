#include "import/Pattern.h"
#include "import/PortFields.h"
#include "import/Readers.h"

#include <fmt/format.h>

// A file of /proc/net/bonding.
namespace weft::paste {
namespace {

constexpr std::string_view bondingBanner = "Ethernet Channel Bonding Driver:";

// The bond's own lines, or those of one member.
struct BondPart {
    std::string name;
    std::optional<bool> up;
    std::optional<double> speed;
    std::optional<std::string> aggregator;
};

// The file does not name its bond, so the command or the members' master must.
std::optional<std::string> nameOfBond(const Scan& scan, std::span<const BondPart> members) {
    for (const BondPart& member : members)
        if (const auto known = scan.draft.netdevs.find(member.name);
            known != scan.draft.netdevs.end() && known->second.master)
            return known->second.master;
    const Pipeline* command = scan.soleCommand("cat");
    const Names files = command ? command->operands() : Names();
    if (files.size() != 1 || !hasText(files[0], "bonding/") || files[0].find_first_of("*?[{$") != std::string::npos)
        return std::nullopt;
    return textIfAny(baseName(files[0]));
}

void takeBondField(std::vector<BondPart>& parts, const Field& field) {
    const auto& [key, value] = field;
    if (key == "slave interface" && !value.empty())
        parts.push_back({.name = std::string(value)});
    else if (key == "mii status" && (value == "up" || value == "down"))
        parts.back().up = value == "up";
    else if (const auto megabits = leadingDecimal(value); key == "speed" && megabits && value.ends_with("Mbps"))
        parts.back().speed = *megabits / 1000;
    else if (key == "aggregator id")
        parts.back().aggregator = value;
}

// As the kernel adds it up: over the members that are up, and with LACP in the active aggregator.
std::optional<double> speedOfBond(const BondPart& bond, std::span<const BondPart> members) {
    double sum = 0;
    for (const BondPart& member : members) {
        if (member.up == false || (bond.aggregator && member.aggregator && member.aggregator != bond.aggregator))
            continue;
        if (!member.up || !member.speed || (!bond.aggregator && member.aggregator != members.front().aggregator))
            return std::nullopt;
        sum += *member.speed;
    }
    return sum > 0 ? std::optional(sum) : std::nullopt;
}

} // namespace

std::optional<Reading> readBonding(Scan& scan) {
    static const Pattern ownLine(
        R"(^(802\.3ad info|Transmit Hash|MII |Up Delay|Down Delay|Peer Notif|LACP |Min links|)"
        R"(Aggregator |System |Active Agg|Primary |Currently Active|ARP |NS IPv6|Slave |Speed:|)"
        R"(Duplex:|Link Failure|Permanent HW|Actor |Partner |details |Bonding Mode:))");
    if (!scan.line().starts_with(bondingBanner))
        return std::nullopt;
    std::vector<BondPart> parts(1);
    bool usesOneMember = false;
    for (scan.next(); scan.indent() > 0 || ownLine.isIn(scan.line()); scan.next()) {
        if (scan.line().starts_with(bondingBanner))
            break;
        usesOneMember = usesOneMember || hasText(scan.line(), "(active-backup)");
        if (const auto field = fieldOf(scan.line()))
            takeBondField(parts, *field);
    }
    const auto members = std::span<const BondPart>(parts).subspan(1);
    const auto name = nameOfBond(scan, members);
    if (members.empty() && !name)
        return Reading{"bonding", "it names no interface", false};
    for (const BondPart& member : members) {
        Netdev& netdev = scan.draft.netdev(member.name);
        learn(netdev.up, member.up);
        learn(netdev.speed, member.speed);
        learn(netdev.master, name);
    }
    if (name) {
        Netdev& bond = scan.draft.netdev(*name);
        bond.kind = NetdevKind::Bond;
        learn(bond.up, parts.front().up);
        if (!usesOneMember && scan.showsAll("cat", "Slave Interface: x"))
            learn(bond.speed, speedOfBond(parts.front(), members));
    }
    return Reading{"bonding", fmt::format("{} of {}, {} down", counted(members.size(), "member"),
                                          name ? printable(*name) : "a bond that is not named",
                                          std::ranges::count(members, std::optional(false), &BondPart::up))};
}

} // namespace weft::paste
