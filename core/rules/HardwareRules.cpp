#include "rules/Advice.h"
#include "rules/Rule.h"

#include <fmt/format.h>

// Faults of a node that no setting mends.
namespace weft {
namespace {

template <class Visit> void forEachLiveRail(const Trial& trial, Visit visit) {
    for (const Rank& rank : trial.ranks())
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

void checkOneLink(const Rank& rank, const PciDevice& device, Reporter& reporter) {
    const Node& node = rank.node();
    const auto isHere = [&](const auto& part) { return part.pci == device.address(); };
    const auto nic = std::ranges::find_if(
        rank.nics->nics, [&](const Nic& any) { return any.hca ? isHere(*any.hca) : isHere(*any.netdev); });
    const bool isRail = nic != rank.nics->nics.end() && nic->role == Role::Compute;
    if (!isRail && std::ranges::none_of(items(node.gpus), isHere))
        return;
    const auto width = linkCeiling<int>(node, device, [](const PciDevice& any) { return any.maxLinkWidth; });
    const auto speed = linkCeiling<double>(
        node, device, [](const PciDevice& any) { return leadingDecimal(any.maxLinkSpeed.value_or("")); });
    const auto speedNow = leadingDecimal(device.linkSpeed.value_or(""));
    const std::string subject = isRail ? "the rail " + quote(nic->label) : "the GPU at " + printable(device.address());
    std::string shortfall;
    if (device.linkWidth > 0 && device.linkWidth < width)
        shortfall = fmt::format("x{} instead of x{}", *device.linkWidth, *width);
    else if (isRail && speedNow && speedNow < speed) // an idle GPU lowers its speed, which is no fault
        shortfall = fmt::format("{} GT/s instead of {}", *speedNow, *speed);
    if (!shortfall.empty())
        reporter.add({.message = fmt::format("the PCIe link of {} runs at {}", subject, shortfall),
                      .devices = isRail ? Names{nic->name} : Names{},
                      .effect = "it carries less than its peers, and every ring through it waits",
                      .fix = Fix{"reseat the card, or leave the node out"}},
                     rank);
}

void checkPcieLinks(const Trial& trial, Reporter& reporter) {
    for (const Rank& rank : trial.ranks()) {
        const auto devices = items(rank.node().pci);
        if (std::ranges::none_of(devices, [](const PciDevice& device) { return device.linkWidth.has_value(); }))
            reporter.unchecked("the PCIe links were not seen; `weft probe` reads them", &rank);
        for (const PciDevice& device : devices)
            if (device.linkWidth &&
                (device.linkWidth != device.maxLinkWidth || device.linkSpeed != device.maxLinkSpeed))
                checkOneLink(rank, device, reporter);
    }
}

void checkFirmware(const Trial& trial, Reporter& reporter) {
    std::map<std::optional<std::string>, Tally<std::string_view>> firmwareByModel;
    forEachLiveRail(trial, [&](const Rank&, const Nic& nic) {
        if (nic.hca && nic.hca->firmware)
            firmwareByModel[nic.hca->device].add(*nic.hca->firmware);
    });
    forEachLiveRail(trial, [&](const Rank& rank, const Nic& nic) {
        if (!nic.hca || !nic.hca->firmware)
            return;
        if (const auto usual = firmwareByModel[nic.hca->device].usual(); usual != *nic.hca->firmware)
            reporter.add({.severity = trial.hasJob() ? Severity::Note : Severity::Warning,
                          .message = fmt::format("some rails have firmware {}, while the others have {}",
                                                 quote(*nic.hca->firmware), quote(usual)),
                          .devices = {nic.name},
                          .effect = "usually none, but congestion control and defaults change between releases"},
                         rank, quote(nic.label));
    });
}

void checkPortErrors(const Trial& trial, Reporter& reporter) {
    if (trial.hasJob())
        return;
    forEachLiveRail(trial, [&](const Rank& rank, const Nic& nic) {
        for (const auto& [counter, count] : nic.port ? nic.port->counters : std::map<std::string, std::int64_t>())
            if (count > 0 &&
                contains(Names{"symbol_error", "link_downed", "link_error_recovery", "port_rcv_errors"}, counter))
                reporter.add(
                    {.severity = Severity::Note,
                     .message = "some rails have counted link errors since they were last reset",
                     .devices = {nic.name},
                     .effect = "a count that keeps growing points to a cable; `weft diff` compares two probes"},
                    rank, fmt::format("{} has {} {}", quote(nic.label), counter, count));
    });
}

// Of a scheduler, that is.
std::optional<int> gpusAskedFor(const Job& job) {
    for (const char* resource : {"nvidia.com/gpu", "amd.com/gpu"})
        if (job.container && job.container->resources.contains(resource))
            return parseNumber(job.container->resources.at(resource));
    return job.scheduler == Scheduler::Slurm ? job.gpusPerNode : std::nullopt;
}

void checkGpuCount(const Trial& trial, Reporter& reporter) {
    std::map<std::pair<int, std::optional<std::string>>, Tally<std::size_t>> countsByBuild;
    const auto buildOf = [](const Rank& rank) {
        return std::pair(rank.nics->expectedRails, rank.node().gpus->front().device);
    };
    for (const Rank& rank : trial.ranks())
        if (!items(rank.node().gpus).empty())
            countsByBuild[buildOf(rank)].add(rank.node().gpus->size());
    for (const Rank& rank : trial.ranks()) {
        const auto& gpus = rank.node().gpus;
        if (const auto asked = gpusAskedFor(trial.job());
            !items(gpus).empty() && asked > std::ssize(*gpus) && rank.node().seen.in == Place::Host)
            reporter.add({.message = fmt::format("the job asks for {} GPUs on each node, and there are {}", *asked,
                                                 gpus->size()),
                          .effect = "unless the GPUs are partitioned, it will not be scheduled there"},
                         rank);
        else if (gpus && gpus->empty())
            reporter.add({.severity = Severity::Note, .message = "there is no GPU, so this is probably a login node"},
                         rank);
        else if (gpus && gpus->size() + 1 == countsByBuild[buildOf(rank)].usual() && gpus->size() > 1)
            reporter.add({.message = fmt::format("there are {} GPUs, while nodes built alike have {}", gpus->size(),
                                                 gpus->size() + 1),
                          .effect = "a job that expects them all will fail there",
                          .fix = Fix{"look for the GPU in `lspci` and `dmesg`, or leave the node out"}},
                         rank);
    }
}

} // namespace

Rules hardwareRules() {
    return {
        {{"pcie-link-degraded", "The PCIe link of a rail or a GPU is narrower or slower than it can be",
          "The port still reports its full rate, but the bus behind it carries half or less. A GPU lowers its link "
          "speed when idle, so for GPUs only the width counts."},
         Needs::Nodes,
         false,
         checkPcieLinks},
        {{"firmware-mismatch", "Rails of one model run different firmware",
          "A replaced card often arrives with other firmware. It is a warning about the cluster, and a note for a "
          "job."},
         Needs::Nodes,
         true,
         checkFirmware},
        {{"port-errors", "A rail has counted link errors",
          "The counters run since the last reset, so an old count means little. Only ever a note."},
         Needs::Nodes,
         true,
         checkPortErrors},
        {{"gpu-missing", "A node has no GPU, fewer than the job asks for, or one fewer than nodes built like it",
          "With none, the probe has probably reached a login node. With one fewer, a GPU has dropped off the bus."},
         Needs::Nodes,
         false,
         checkGpuCount},
    };
}

} // namespace weft
