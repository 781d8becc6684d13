#include "rules/Checks.h"

#include <fmt/format.h>

#include <ranges>

// Faults of a node that no setting fixes.
namespace weft {
namespace {

template <class Visit> void forEachLiveRail(const PredictedJob& predicted, Visit visit) {
    for (const Rank& rank : predicted.ranks())
        for (const Nic& nic : rank.nics->nics)
            if (nic.role == Role::Compute && nic.isUp() != false && !turnsRdmaOff(rank.view))
                visit(rank, nic);
}

// What a link could do: the lower of the device's and its slot's figure.
template <class T>
std::optional<T> linkCeiling(const Node& node, const PciDevice& device, std::optional<T> (*figure)(const PciDevice&)) {
    const auto steps = split(device.path, '/');
    const PciDevice* slot = steps.size() > 1 ? node.pciDevice(steps[steps.size() - 2]) : nullptr;
    const auto own = figure(device);
    return own && slot && figure(*slot) > T{} ? std::min(own, figure(*slot)) : own;
}

// Below the root complex, a path alternates between the upper and the lower ends of links.
bool isLowerEndOfLink(const PciDevice& device) { return std::ranges::count(device.path, '/') % 2 == 0; }

void checkOneLink(const Rank& rank, const PciDevice& device, Reporter& reporter) {
    const Node& node = rank.node();
    const bool isRealSwitch = isLowerEndOfLink(device) && node.virtualMachine != true;
    const auto leadsTo = [&](const std::optional<std::string>& address) {
        const PciDevice* end = address && isRealSwitch ? node.pciDevice(*address) : nullptr;
        return address == device.address() || (end && end->path.starts_with(device.path + "/"));
    };
    const auto rail = std::ranges::find_if(
        rank.nics->nics, [&](const Nic& nic) { return nic.role == Role::Compute && leadsTo(nic.pci()); });
    const auto gpus = items(node.gpus);
    const auto gpu =
        std::ranges::find_if(gpus, [&](const Gpu& one) { return leadsTo(one.pci) && !gpuModelOf(one).isSuperchip; });
    const bool isRail = rail != rank.nics->nics.end();
    if (!isRail && gpu == gpus.end())
        return;
    const auto width = linkCeiling<int>(node, device, [](const PciDevice& any) { return any.maxLinkWidth; });
    const auto speed = linkCeiling<double>(
        node, device, [](const PciDevice& any) { return leadingDecimal(any.maxLinkSpeed.value_or("")); });
    const auto speedNow = leadingDecimal(device.linkSpeed.value_or(""));
    std::string subject = isRail ? "the rail " + quote(rail->label) : "the GPU at " + printable(*gpu->pci);
    if ((isRail ? rail->pci() : gpu->pci) != device.address())
        subject = fmt::format("the switch at {}, above {},", printable(device.address()), subject);
    std::string shortfall;
    if (device.linkWidth > 0 && device.linkWidth < width)
        shortfall = fmt::format("x{} instead of x{}", *device.linkWidth, *width);
    else if (isRail && speedNow && speedNow < speed) // an idle GPU lowers its speed, which is no fault
        shortfall = fmt::format("{} GT/s instead of {}", *speedNow, *speed);
    if (!shortfall.empty())
        reporter.add({.message = fmt::format("the PCIe link of {} runs at {}", subject, shortfall),
                      .devices = isRail ? Names{rail->name} : Names{},
                      .effect = "it carries less than its peers, and every ring through it waits",
                      .fix = handsOnFix(rank, "reseat the card or its riser, or leave the node out")},
                     rank);
}

void checkPcieLinks(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const auto devices = items(rank.node().pci);
        if (std::ranges::none_of(devices, [](const PciDevice& device) { return device.linkWidth.has_value(); }))
            reporter.unchecked("the PCIe links were not seen; a probe reads them", &rank);
        for (const PciDevice& device : devices)
            if (device.linkWidth &&
                (device.linkWidth != device.maxLinkWidth || device.linkSpeed != device.maxLinkSpeed))
                checkOneLink(rank, device, reporter);
    }
}

void checkFirmware(const PredictedJob& predicted, Reporter& reporter) {
    std::map<std::optional<std::string>, Tally<std::string_view>> firmwareByModel;
    forEachLiveRail(predicted, [&](const Rank&, const Nic& nic) {
        if (nic.hca && nic.hca->firmware)
            firmwareByModel[nic.hca->device].add(*nic.hca->firmware);
    });
    forEachLiveRail(predicted, [&](const Rank& rank, const Nic& nic) {
        if (!nic.hca || !nic.hca->firmware)
            return;
        if (const auto usual = firmwareByModel[nic.hca->device].usual(); usual != *nic.hca->firmware)
            reporter.add({.severity = predicted.hasJob() ? Severity::Note : Severity::Warning,
                          .message = fmt::format("some rails have firmware {}, while the others have {}",
                                                 quote(*nic.hca->firmware), quote(usual)),
                          .devices = {nic.name},
                          .effect = "usually none, but congestion control and defaults change between releases",
                          .fix = handsOnFix(rank, "give the card the firmware of the others")},
                         rank, quote(nic.label));
    });
}

void checkPortErrors(const PredictedJob& predicted, Reporter& reporter) {
    if (predicted.hasJob())
        return;
    forEachLiveRail(predicted, [&](const Rank& rank, const Nic& nic) {
        for (const auto& [counter, count] : nic.port ? nic.port->counters : std::map<std::string, std::int64_t>())
            if (count > 0 &&
                contains(Names{"symbol_error", "link_downed", "link_error_recovery", "port_rcv_errors"}, counter))
                reporter.add({.severity = Severity::Note,
                              .message = "some rails have counted link errors since they were last reset",
                              .devices = {nic.name},
                              .effect = "a count that keeps growing points to a cable; a saved cluster shows what grew "
                                        "(`weft history`)"},
                             rank, fmt::format("{} has {} {}", quote(nic.label), counter, count));
    });
}

// The RDMA device stays active, and may report its full rate, while one member is up.
void checkBonds(const PredictedJob& predicted, Reporter& reporter) {
    const auto bondOf = [](const Node& node, const Nic& nic) {
        const Netdev* master = nic.netdev && nic.netdev->master ? node.netdev(*nic.netdev->master) : nullptr;
        const Netdev* bond = master && master->kind == NetdevKind::Bond ? master : nic.netdev;
        // A VLAN on a bond is named after it.
        if (bond && bond->kind == NetdevKind::Vlan)
            bond = node.netdev(std::string_view(bond->name).substr(0, bond->name.find('.')));
        return bond && bond->kind.value_or(NetdevKind::Bond) == NetdevKind::Bond ? bond : nullptr;
    };
    const auto membersOf = [](const Node& node, const Netdev& bond) {
        return items(node.netdevs) | std::views::filter([&bond](const Netdev& one) { return one.master == bond.name; });
    };
    Tally<std::ptrdiff_t> memberCounts;
    forEachLiveRail(predicted, [&](const Rank& rank, const Nic& nic) {
        if (const Netdev* bond = bondOf(rank.node(), nic))
            memberCounts.add(std::ranges::distance(membersOf(rank.node(), *bond)));
    });
    forEachLiveRail(predicted, [&](const Rank& rank, const Nic& nic) {
        const Netdev* bond = bondOf(rank.node(), nic);
        Names down;
        std::ptrdiff_t count = 0;
        if (bond) {
            for (const Netdev& member : membersOf(rank.node(), *bond)) {
                ++count;
                if (member.up == false)
                    down.push_back(member.name);
            }
        }
        if (count == 0 && hasText(nic.name, "_bond_"))
            reporter.unchecked("the members of the rails' bonds were not seen; `ip link` shows them", &rank);
        const bool lacksMember = count > 0 && count < memberCounts.usual() && !rank.node().netdevsPartial;
        if (!down.empty() || lacksMember)
            reporter.add({.message = fmt::format("the bond of the rail {} has lost a leg", quote(nic.label)),
                          .devices = {nic.name},
                          .effect = "the port stays active, but it has no spare, and carries half if both were in use",
                          .fix = handsOnFix(rank, "check that member's cable and switch port, or leave the node out")},
                         rank,
                         down.empty()
                             ? fmt::format("{} has {} of {} members", quote(bond->name), count, memberCounts.usual())
                             : fmt::format("{} of {} is down", quotedList(down), quote(bond->name)));
    });
}

} // namespace

Fix handsOnFix(const Rank& rank, std::string work) {
    constexpr std::string_view clouds[] = {"Amazon EC2", "Google", "Microsoft Corporation", "OracleCloud.com"};
    const bool isRented =
        std::ranges::any_of(rank.node().dmi, [&clouds](const auto& field) { return contains(clouds, field.second); }) ||
        std::ranges::count(rank.nics->nics, Technology::Efa, &Nic::technology) > 0;
    return {isRented ? "replace the instance and report it to the cloud's provider, or leave the node out"
                     : std::move(work)};
}

const Rule rules::pcieLinkDegraded{
    .text = {"pcie-link-degraded", "A PCIe link on the way to a rail or a GPU is narrower or slower than it can be",
             "The port still reports its full rate, but the bus behind it carries half or less. The links between PCIe "
             "switches count too. A GPU lowers its link speed when idle, so for GPUs only the width counts; a "
             "superchip's GPU has only a token link, which does not."},
    .onJob = {checkPcieLinks, Needs::Nodes}};

const Rule rules::firmwareMismatch{
    .text =
        {"firmware-mismatch", "Rails of one model run different firmware",
         "A replaced card often arrives with other firmware. It is a warning about the cluster, and a note for a job."},
    .onJob = {checkFirmware, Needs::Nodes, Scope::OnFabric}};

const Rule rules::portErrors{
    .text = {"port-errors", "A rail has counted link errors",
             "The counters run since the last reset, so an old count means little. Only ever a note."},
    .onJob = {checkPortErrors, Needs::Nodes, Scope::OnFabric}};

const Rule rules::bondLegDown{
    .text = {"bond-leg-down", "A bonded rail has lost one of its members",
             "With both ports of a card in a bond, the kernel shows one RDMA device, which stays active while either "
             "is up. The loss shows only in the members' state and the bond's speed."},
    .onJob = {checkBonds, Needs::Nodes, Scope::OnFabric}};

} // namespace weft
