#include "rules/Checks.h"

#include <fmt/format.h>

// Puts the faults of the wiring into words.
namespace weft {
namespace {

using FaultKind = WiringFault::Kind;
constexpr std::size_t mostCablesNamed = 8;

std::string phraseOf(Names parts, std::string_view last) {
    if (parts.size() > mostCablesNamed) {
        const std::size_t more = parts.size() - mostCablesNamed;
        parts.resize(mostCablesNamed);
        parts.push_back(fmt::format("{} more", more));
    }
    const std::string tail = parts.empty() ? "" : parts.back();
    parts.resize(parts.empty() ? 0 : parts.size() - 1);
    return parts.empty() ? tail : join(parts, ", ") + std::string(last) + tail;
}

std::string rightPlaceOf(const FaultyCable& cable) {
    return (cable.belongs->port.empty() ? "a free port of " : "") + wireEndText(*cable.belongs);
}

Fix recabling(const WiringFault& fault) {
    const auto& cables = fault.cables;
    if (cables.size() == 2 && cables[0].to && cables[0].to == cables[1].belongs && cables[1].to == cables[0].belongs)
        return {
            fmt::format("exchange the cables in {} and {}", wireEndText(*cables[0].to), wireEndText(*cables[1].to))};
    Names steps;
    for (const FaultyCable& cable : cables)
        steps.push_back(cable.to
                            ? fmt::format("move the cable in {} to {}", wireEndText(*cable.to), rightPlaceOf(cable))
                            : fmt::format("connect {} to {}", wireEndText(cable.from),
                                          cable.belongs ? rightPlaceOf(cable) : "its leaf"));
    return {steps.empty() ? "look for cables that are loose or dead" : phraseOf(steps, ", and ")};
}

std::string placesText(const WiringFault& fault) {
    Names places;
    for (const FaultyCable& cable : fault.cables)
        places.push_back(cable.to ? fmt::format("{} is in {}", wireEndText(cable.from), wireEndText(*cable.to))
                                  : fmt::format("{} has no link", wireEndText(cable.from)));
    return phraseOf(places, " and ");
}

std::string oversubscription(const WiredSwitch& one) {
    const char* what = "traffic that leaves it shares fewer paths, and the slowest sets a collective's pace";
    if (one.upRate <= 0 || one.downRate <= one.upRate)
        return what;
    return fmt::format("it is oversubscribed {:.2f} to 1, with {:.0f} Gb/s down and {:.0f} up; {}",
                       one.downRate / one.upRate, one.downRate, one.upRate, what);
}

Finding findingOfAbsent(const WiringFault& fault) {
    const char* effect = "a job runs without that rail there, or fails to connect on it";
    if (fault.found.empty())
        return {.message = placesText(fault), .effect = effect, .fix = recabling(fault)};
    const std::string rail = quote(fault.cables.front().from.port);
    return {.message = fmt::format("{} has no leaf for {}, which the other units have", fault.found, rail),
            .effect = effect,
            .fix = Fix{
                fmt::format("see that the leaf for {} of {} has power, and cables to the spines", rail, fault.found)}};
}

Finding findingOfSetting(const Wiring& wiring, const WiringFault& fault) {
    const std::string name = quote(wiring.switches[fault.switches.front()].name());
    Names ports;
    for (const FaultyCable& cable : fault.cables)
        ports.push_back(printable(cable.to->port));
    const std::string where =
        fmt::format("{} {} {}", name, ports.size() > 1 ? "ports" : "port", phraseOf(ports, " and "));
    if (fault.kind == FaultKind::Mtu)
        return {.message = fmt::format("{} takes frames of {} bytes, and its nodes have an MTU of {}", name,
                                       fault.found, fault.expected),
                .effect = "larger packets are dropped there, so small tests pass and real transfers stall",
                .fix = Fix{fmt::format("raise the MTU of {} to {} or more", where, fault.expected)}};
    return {.message = fmt::format("{} has PFC on {}, and its nodes on {}", name, fault.found, fault.expected),
            .effect = "one end does not heed the other's pauses, so packets are dropped under load",
            .fix = Fix{fmt::format("give {} and the nodes PFC on the same priorities", where)}};
}

Finding findingOfDegraded(const Wiring& wiring, const WiringFault& fault) {
    const std::string grade = fmt::format("came up with {}, not {}", fault.found, fault.expected);
    if (!fault.switches.empty()) {
        const std::string name = quote(wiring.switches[fault.switches.front()].name());
        return {.message = fmt::format("{} links of {} {}", fault.cables.size(), name, grade),
                .effect = "whatever is routed over them is held to their rate, and the rest of the job waits",
                .fix = Fix{fmt::format(
                    "check the speed and width that the ports of {} are set to, and the type of their cables", name)}};
    }
    const std::string ends =
        fmt::format("{} and {}", wireEndText(fault.cables.front().from), wireEndText(*fault.cables.front().to));
    return {.message = fmt::format("the link between {} {}", ends, grade),
            .effect = "whatever is routed over it is held to its rate, and the rest of the job waits",
            .fix = Fix{fmt::format("clean and reseat the cable between {}, or replace it", ends)}};
}

Finding wordsFor(const Wiring& wiring, const WiringFault& fault) {
    const char* detour = "traffic meant to stay in one leaf crosses the spines, or is lost where rails are not joined";
    const auto saying = [&](const char* what, const char* effect) {
        return Finding{
            .message = fmt::format("{}: {}", what, placesText(fault)), .effect = effect, .fix = recabling(fault)};
    };
    const bool isOne = fault.cables.size() == 1;
    switch (fault.kind) {
    case FaultKind::Swapped: return saying("cables are swapped", detour);
    case FaultKind::Misplaced:
        return saying(isOne ? "a cable is in the wrong leaf" : "cables are in the wrong leaves", detour);
    case FaultKind::OffPlan:
        return saying(isOne ? "a cable is not as planned" : "cables are not as planned",
                      "routes and records that go by the plan do not fit the fabric");
    case FaultKind::Absent: return findingOfAbsent(fault);
    case FaultKind::Degraded: return findingOfDegraded(wiring, fault);
    case FaultKind::Uplinks: {
        const WiredSwitch& one = wiring.switches[fault.switches.front()];
        return {.message = fault.found == fault.expected
                               ? fmt::format("{} spreads its {} unevenly", quote(one.name()), fault.found)
                               : fmt::format("{} has {}, where those like it have {}", quote(one.name()), fault.found,
                                             fault.expected),
                .effect = oversubscription(one),
                .fix = recabling(fault)};
    }
    case FaultKind::Mtu:
    case FaultKind::Pfc: break;
    }
    return findingOfSetting(wiring, fault);
}

void addCables(Finding& finding, const Wiring& wiring, const WiringFault& fault) {
    for (const FaultyCable& cable : fault.cables) {
        if (!cable.from.isSwitch && !cable.from.port.empty())
            addDistinct(finding.devices, {cable.from.port});
        if (finding.evidence.size() < mostCablesNamed && (cable.to || cable.belongs))
            finding.evidence.push_back(fmt::format(
                "{} {}{}", wireEndText(cable.from), cable.to ? "is in " + wireEndText(*cable.to) : "has no link",
                cable.belongs ? ", and belongs in " + wireEndText(*cable.belongs) : ""));
    }
    const std::optional<std::size_t> link = fault.cables.empty() ? std::nullopt : fault.cables.front().link;
    const std::size_t scanned = link ? wiring.links[*link].upper : fault.switches.empty() ? 0 : fault.switches.front();
    if (const auto& at = wiring.switches[scanned].facts->seenAt)
        finding.evidence.push_back("the fabric was scanned at " + printable(*at));
}

// With a job, only its own nodes count. Without one, so do hosts that only the scan shows.
Names hostsConcerned(const PredictedJob& predicted, const Places& hosts) {
    Names names;
    for (const std::size_t place : hosts)
        if (const WiredHost& host = predicted.wiring().hosts[place]; !predicted.hasJob() || predicted.runsOn(host.node))
            names.push_back(host.name);
    return names;
}

void checkMisplaced(const PredictedJob& predicted, Reporter& reporter) {
    const Wiring& wiring = predicted.wiring();
    reportWiringFaults(predicted, reporter, {FaultKind::Misplaced, FaultKind::OffPlan});
    for (const Rank& rank : predicted.ranks()) {
        if (const auto why = rank.node().unknown.find("switches"); why != rank.node().unknown.end())
            reporter.unchecked("the fabric was not scanned: " + why->second, &rank);
        if (const auto host = wiring.hostByName.find(rank.node().name);
            host != wiring.hostByName.end() && std::ranges::binary_search(wiring.unjudgedHosts, host->second))
            reporter.unchecked("too few hosts are built and cabled alike to show where these cables belong; import a "
                               "cabling plan",
                               &rank);
    }
    if (predicted.hasJob())
        return;
    if (wiring.unjudgedPlanRows > 0)
        reporter.unchecked(fmt::format("the cabling plan has {} whose ends were not seen under those names",
                                       counted(wiring.unjudgedPlanRows, "row")));
    if (wiring.kind == WiringKind::Other && wiring.rails.size() > 1 && !predicted.hasCablingPlan())
        reporter.add({.severity = Severity::Note,
                      .message = "the fabric is not rail-optimised, so it does not show where each cable belongs",
                      .effect = "a cable in the wrong leaf goes unnoticed",
                      .fix = Fix{"import the cabling plan, as CSV"}});
}

void checkUplinks(const PredictedJob& predicted, Reporter& reporter) {
    reportWiringFaults(predicted, reporter, {FaultKind::Uplinks});
    if (predicted.wiring().isPartial)
        reporter.unchecked("the scan of the fabric is not whole; import all that `ibnetdiscover` prints");
}

template <FaultKind kind> void checkWiring(const PredictedJob& predicted, Reporter& reporter) {
    reportWiringFaults(predicted, reporter, {kind});
}

} // namespace

void reportWiringFaults(const PredictedJob& predicted, Reporter& reporter, std::initializer_list<FaultKind> kinds) {
    for (const WiringFault& fault : predicted.wiring().faults) {
        if (!contains(kinds, fault.kind))
            continue;
        Finding finding = wordsFor(predicted.wiring(), fault);
        addCables(finding, predicted.wiring(), fault);
        finding.nodes = hostsConcerned(predicted, fault.hosts);
        // A finding that names no node is about all of them.
        if (finding.nodes.empty() && predicted.hasNodes())
            finding.severity = Severity::Note;
        if (!finding.nodes.empty() || !predicted.hasJob())
            reporter.add(finding);
    }
}

const Rule rules::cableMisplaced{
    .text = {"cable-misplaced",
             "A cable is in another unit's or another rail's leaf, or not as the cabling plan has it",
             "In a rail-optimised fabric, the same rail of all nodes of a unit shares a leaf, and NCCL counts on that. "
             "Weft takes what most cables do for the design, and names the exceptions. The order of the ports within a "
             "leaf does no harm, and is judged only against a plan."},
    .onJob = {checkMisplaced, Needs::JobOrNodes, Scope::OnFabric}};

const Rule rules::cableAbsent{
    .text = {"cable-absent", "A scan of the fabric shows hosts without a rail that the others have",
             "A port without a link is not in a scan, nor is a leaf without power or uplinks. This is said only of "
             "hosts whose own ports were not seen; a probe of them tells more."},
    .onJob = {checkWiring<FaultKind::Absent>, Needs::JobOrNodes, Scope::OnFabric}};

const Rule rules::switchLinkDegraded{
    .text = {"switch-link-degraded", "A link in the fabric is narrower or slower than those beside it",
             "A dirty or damaged cable often comes up with fewer lanes or at a lower speed. The subnet manager still "
             "routes a full share over it, and every node looks well. A link counts when it is worse than is usual at "
             "both of its ends, or than both the links in its place elsewhere and those that feed it."},
    .onJob = {checkWiring<FaultKind::Degraded>, Needs::JobOrNodes, Scope::OnFabric}};

const Rule rules::switchUplinksUneven{
    .text = {"switch-uplinks-uneven", "A switch has fewer uplinks than those like it, or spreads them unevenly",
             "The hosts below it share what is left. Fewer uplinks are taken as meant where they match fewer hosts. "
             "Where the others are oversubscribed too, so are those that are spread evenly over the spines, or are the "
             "same in a whole unit."},
    .onJob = {checkUplinks, Needs::JobOrNodes, Scope::OnFabric}};

const Rule rules::switchMtuTooSmall{
    .text = {"switch-mtu-too-small", "A switch advertises a smaller frame than its nodes send",
             "Nothing splits a RoCE packet on its way, and nothing tells the sender. Weft reads the largest frame from "
             "LLDP, where the switch sends it."},
    .onJob = {checkWiring<FaultKind::Mtu>, Needs::JobOrNodes, Scope::OnFabric}};

const Rule rules::switchPfcMismatch{
    .text = {"switch-pfc-mismatch", "A switch advertises PFC on other priorities than its nodes use",
             "A priority is lossless only if both ends of each cable pause it. Weft reads the switch's side from LLDP, "
             "where the switch sends it, and the node's from `mlnx_qos` or `dcb`."},
    .onJob = {checkWiring<FaultKind::Pfc>, Needs::JobOrNodes, Scope::OnFabric}};

} // namespace weft
