#include "catalog/Families.h"
#include "import/Pattern.h"
#include "import/Readers.h"
#include "probe/Services.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// Each unit as systemctl names it, and its state.
using UnitStates = std::vector<std::pair<std::string, std::string_view>>;

Reading takeUnitStates(Node& node, UnitStates states) {
    for (auto& [unit, state] : states)
        if (unit.ends_with(".service"))
            unit.resize(unit.rfind('.'));
    const bool runsPods = contains(states, UnitStates::value_type("kubelet", "active"));
    const Names watched = watchedServices();
    Names told;
    for (const auto& [name, state] : states) {
        const auto runs = unitRuns(state);
        const bool mayRunElsewhere = !signsOfService(name).hasUnit || (runsPods && state == "inactive");
        if (!runs || !contains(watched, name) || (!*runs && mayRunElsewhere))
            continue;
        node.services[name] = *runs;
        told.push_back(fmt::format("{} {}", printable(name), *runs ? "runs" : "does not run"));
    }
    if (told.empty())
        return {"systemctl", "it settles no service that a machine family needs", false};
    return {"systemctl", join(told, ", ")};
}

// The units that the block's `systemctl VERB` commands name, in order.
Names unitsAskedWith(const Scan& scan, std::string_view verb) {
    Names units;
    for (const Pipeline& pipeline : scan.block.command->pipelines)
        if (const Names words = pipeline.operands();
            pipeline.program == "systemctl" && !words.empty() && words[0] == verb)
            units.insert(units.end(), words.begin() + 1, words.end());
    return units;
}

std::optional<Reading> readActiveWords(Scan& scan) {
    static const Pattern answer("^((in)?active|failed|(de)?activating|reloading|refreshing|maintenance|unknown)$");
    if (!answer.isIn(scan.line()))
        return std::nullopt;
    const Names units = unitsAskedWith(scan, "is-active");
    if (units.empty())
        return std::nullopt;
    Words answers;
    for (; answer.isIn(scan.line()); scan.next())
        answers.push_back(scan.line());
    if (answers.size() != units.size())
        return Reading{"systemctl", counted(answers.size(), "answer") + " for " + counted(units.size(), "unit"), false};
    UnitStates states;
    for (std::size_t i = 0; i < units.size(); ++i)
        states.emplace_back(units[i], answers[i]);
    return takeUnitStates(scan.draft.node, std::move(states));
}

std::optional<Reading> readUnitStatus(Scan& scan) {
    static const Pattern heading(R"(^(?:\S{1,3} )?([\w@.:-]+\.service)(?: - .*)?$)");
    static const Pattern missing(R"(^Unit ([\w@.:-]+\.service) could not be found)");
    static const Pattern active(R"(^Active: (\w+))");
    static const Pattern journal(R"(^\S+ \d+ [\d:]{8} \S+ \S+: |^(Loaded|Warning|Notice|Hint): |^lines \d+-)");
    const Names asked = active.isIn(scan.line()) ? unitsAskedWith(scan, "status") : Names();
    std::string unit = asked.size() == 1 ? asked.front() : ""; // as after `| grep Active`
    if (unit.empty() && !heading.isIn(scan.line()) && !missing.isIn(scan.line()))
        return std::nullopt;
    UnitStates states;
    for (; !scan.done(); scan.next()) {
        if (const auto state = active.find(scan.line()))
            states.emplace_back(std::exchange(unit, ""), (*state)[0]);
        else if (const auto absent = missing.find(scan.line()))
            states.emplace_back((*absent)[0], "inactive");
        else if (const auto named = heading.find(scan.line()); named && unit.empty() && scan.word(0) != "CGroup:")
            unit = (*named)[0];
        else if (scan.indent() == 0 && !journal.isIn(scan.line()))
            break;
    }
    return takeUnitStates(scan.draft.node, std::move(states));
}

} // namespace

std::optional<Reading> readSystemctl(Scan& scan) {
    auto reading = readActiveWords(scan);
    return reading ? reading : readUnitStatus(scan);
}

} // namespace weft::paste
