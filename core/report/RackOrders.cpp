#include "report/RepairReport.h"

#include "base/HostRange.h"
#include "base/Shell.h"
#include "report/ClusterReport.h"
#include "report/Html.h"
#include "rules/Rules.h"

#include <fmt/format.h>
#include <re2/re2.h>

// What is handed to a scheduler, and to someone at the rack.
namespace weft {
namespace {

// Anything else could be read as an option, a range or several names.
bool isSchedulersName(const std::string& name) {
    static const RE2 plain(R"([A-Za-z0-9_][\w.-]*)");
    return RE2::FullMatch(name, plain);
}

bool isKnownToKubernetes(const Assessment& assessment) {
    return std::ranges::any_of(assessment.roster, [](const RosterEntry& node) {
        return node.facts && (node.facts->allocatable || node.facts->seen.in == Place::Pod);
    });
}

// A card that has a switch of its own sits in the slot of that switch.
std::optional<std::string> slotOfCard(const Node& node, const std::string& address) {
    const PciDevice* card = node.pciDevice(address);
    std::optional<std::string> slot;
    for (const std::string_view step : split(card ? std::string_view(card->path) : "", '/'))
        if (const PciDevice* device = node.pciDevice(step); device && device->slot)
            slot = device->slot;
    return slot;
}

Names sheetRow(const Assessment& assessment, const Fault& fault, const RepairNotes& notes) {
    Names card;
    std::string port;
    const NodeNics* node = assessment.nicsOf(fault.node);
    for (const Nic& nic : node ? std::span(node->nics) : std::span<const Nic>()) {
        if (nic.label != fault.port)
            continue;
        card.push_back(nic.name);
        if (const auto slot = nic.pci() ? slotOfCard(*node->node, *nic.pci()) : std::nullopt)
            card.push_back("slot " + *slot);
        if (nic.pci())
            card.push_back("PCI " + *nic.pci());
        if (nic.hca && nic.hca->guid)
            card.push_back("GUID " + *nic.hca->guid);
        port = (nic.port ? std::to_string(nic.port->number) : "") + (nic.netdev ? " (" + nic.netdev->name + ")" : "");
    }
    const auto remark = notes.remarks.find(fault.node);
    return {"\u2610",
            fault.node,
            card.empty() ? fault.port : join(card, ", "),
            port,
            fault.title + ": " + fault.message + (fault.isUnconfirmed ? " (not seen again)" : ""),
            fault.action + (remark == notes.remarks.end() ? "" : ". Note: " + remark->second)};
}

// A row for each cause, however many nodes lie below it.
Table workAtSwitches(const Assessment& assessment, const WorkList& work) {
    std::vector<const Finding*> causes;
    for (const WorkItem& item : work.open)
        for (const Fault& fault : item.faults)
            for (const Finding* finding : assessment.entry(fault.node)->status->why)
                if (finding->rule == fault.rule && isOfSwitches(*finding) && !contains(causes, finding))
                    causes.push_back(finding);
    Table table{.columns = {{"Done"}, {"Fault"}, {"What to do"}, {"Nodes below"}}};
    for (const Finding* cause : causes)
        table.rows.push_back({{"\u2610", cause->message, actionFor(*cause), foldHosts(cause->nodes)}});
    return table;
}

} // namespace

Result<std::string> drainCommands(const Assessment& assessment, std::span<const WorkItem> items) {
    if (assessment.cluster.redacted)
        return fail("this snapshot is redacted: its names are stand-ins, and a scheduler may know them as other nodes");
    const bool cordons = isKnownToKubernetes(assessment);
    std::set<std::string> done;
    Names all;
    std::string text = assessment.cluster.synthetic ? "# A demo: these names are invented.\n" : "";
    const std::string lead = assessment.cluster.synthetic ? "# " : "";
    for (const WorkItem& item : items) {
        if (std::ranges::all_of(item.faults, &Fault::isOfSwitches)) {
            text += fmt::format("# Not drained, since it is mended at the switches: {}\n", item.lead().title);
            continue;
        }
        Names nodes;
        for (const std::string& node : item.nodes()) {
            const RosterEntry& entry = *assessment.entry(node);
            // A Pod that never answered does not say which Node it is on.
            if (!isSchedulersName(entry.jobName()) || (cordons && !entry.facts))
                text +=
                    fmt::format("# Left out, since the scheduler's name for it is not known: {}\n", printable(node));
            else if (done.insert(entry.jobName()).second)
                nodes.push_back(entry.jobName());
        }
        if (nodes.empty())
            continue;
        all.insert(all.end(), nodes.begin(), nodes.end());
        text += lead + (cordons ? fmt::format("kubectl cordon {}  # {}\n", shellWords(nodes), item.lead().title)
                                : shellWords({"scontrol", "update", "NodeName=" + foldHosts(nodes), "State=DRAIN",
                                              "Reason=weft: " + item.lead().title}) +
                                      "\n");
    }
    if (all.empty())
        return text + "# Nothing to drain.\n";
    sortUnique(all);
    return fmt::format("{}# Once they are mended:\n# {}\n", text,
                       cordons ? "kubectl uncordon " + shellWords(all)
                               : shellWords({"scontrol", "update", "NodeName=" + foldHosts(all), "State=RESUME"}));
}

std::string rackSheet(const std::string& title, const Assessment& assessment, const WorkList& work,
                      const RepairNotes& notes) {
    std::map<std::string, Table, decltype(&naturalLess)> racks(naturalLess);
    for (const WorkItem& item : work.open)
        for (const Fault& fault : item.faults)
            if (!fault.isOfSwitches)
                racks[assessment.entry(fault.node)->rack].rows.push_back({sheetRow(assessment, fault, notes)});
    std::vector<html::Section> sections;
    for (auto& [rack, table] : racks) {
        table.columns = {{"Done"}, {"Node"}, {"Card"}, {"Port"}, {"Fault"}, {"What to do"}};
        std::ranges::stable_sort(table.rows, naturalLess,
                                 [](const Table::Row& row) -> const std::string& { return row.cells[1]; });
        sections.push_back(
            {fmt::format("rack-{}", sections.size()), rack.empty() ? "Nodes" : "Rack " + rack, html::table(table)});
    }
    if (const Table table = workAtSwitches(assessment, work); !table.rows.empty())
        sections.push_back({"switches", "Between switches", html::table(table)});
    const std::string seen = oldestSighting(assessment.cluster);
    return html::page(title + ": work at the rack",
                      html::paragraph(readinessSummary(assessment) + " " + progressSummary({.open = work.open}, "") +
                                          (seen.empty() ? "" : " Oldest facts from " + timeText(seen) + ".") +
                                          (assessment.cluster.hasRealNames() ? "" : " The names are invented."),
                                      "muted"),
                      sections,
                      "Written by Weft " WEFT_VERSION ". Find a card by its GUID, which "
                      "is on its label, or by its PCI address. A slot is named as the firmware names it.");
}

} // namespace weft
