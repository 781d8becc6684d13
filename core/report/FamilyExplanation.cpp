#include "catalog/Families.h"
#include "profile/Profile.h"
#include "report/Explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft {
namespace {

std::string familySignsText(const Family& family) {
    Names lines;
    for (const Condition& sign : family.signs) {
        Names clauses;
        for (const Clause& clause : sign)
            clauses.push_back(printable(clause.name + " is " + replaceAll(clause.pattern, "|", " or ")));
        lines.push_back(join(clauses, ", "));
    }
    return join(lines, "\n");
}

std::string familyRailsText(const RailLayout& rails) {
    Names parts;
    if (!rails.counts.empty())
        parts.push_back(fmt::format("{}", fmt::join(rails.counts, " or ")));
    if (rails.fabric != Technology::Unknown)
        parts.emplace_back(nameOf(rails.fabric));
    if (rails.rate)
        parts.push_back(fmt::format("{} Gb/s", *rails.rate));
    if (!rails.cards.empty())
        parts.push_back(join(rails.cards, " or "));
    if (rails.isOptional)
        parts.emplace_back("may have no cable");
    return join(parts, ", ");
}

std::string familyPartsText(const Family& family) {
    std::string table;
    const auto row = [&table](const char* label, const std::string& value) {
        if (!value.empty())
            table += fmt::format("{:<16}{}\n", label, printable(value));
    };
    const auto number = [](std::optional<int> count) { return count ? std::to_string(*count) : ""; };
    row("GPUs", number(family.gpus));
    row("Links of each", number(family.gpuLinks));
    row("NVSwitches", number(family.nvSwitches));
    row("NVLink fabric", family.nvlinkSpansNodes ? "the rack" : family.joinsNvlinkFabric ? "the node" : "");
    row("Rails", familyRailsText(family.rails));
    row("Rails at", join(family.rails.at, " "));
    row("Usual names", join(family.rails.names, " "));
    for (const NotRail& ports : family.notRails)
        row("No rail", ports.why);
    for (const Service& service : family.services)
        row("Must run", service.name);
    return table;
}

} // namespace

Result<Explanation> explainFamily(const Family& family) {
    return machineSettingsText(family).map([&family](const std::string& settings) {
        Explanation explanation{TopicKind::Machine, printable(family.id), printable(family.title), {}};
        Names harms;
        for (const HarmfulSetting& harm : family.never)
            harms.push_back(fmt::format("{}: {}.", quote(harm.name + (harm.pattern == "?*" ? "" : "=" + harm.pattern)),
                                        harm.effect));
        explanation.add("What it is", family.summary);
        explanation.add("Recognised when", familySignsText(family), true);
        explanation.add("A whole node has", familyPartsText(family), true);
        explanation.add("A job gets", settings, true);
        explanation.add("A job must not get", join(harms, "\n\n"));
        explanation.add("Extends", family.lineage.empty() ? "" : quote(family.lineage.front()));
        explanation.add("Source", family.source);
        explanation.add("File", printable(family.file));
        return explanation;
    });
}

} // namespace weft
