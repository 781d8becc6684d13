#include "catalog/Families.h"
#include "import/Pattern.h"
#include "import/Readers.h"
#include "probe/Services.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

class UnitStates {
public:
    explicit UnitStates(Node& node) : m_node(node) {}

    void take(std::string_view unit, std::optional<bool> runs) {
        const std::string name(unit.ends_with(".service") ? unit.substr(0, unit.rfind('.')) : unit);
        if (!runs || !contains(watchedServices(), name) || (!*runs && !signsOfService(name).hasUnit))
            return;
        m_node.services[name] = *runs;
        m_told.push_back(fmt::format("{} {}", printable(name), *runs ? "runs" : "does not run"));
    }

    Reading reading() const {
        if (m_told.empty())
            return {"systemctl", "it settles no service that a machine family needs", false};
        return {"systemctl", join(m_told, ", ")};
    }

private:
    Node& m_node;
    Names m_told;
};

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
    UnitStates states(scan.draft.node);
    for (std::size_t i = 0; i < units.size(); ++i)
        states.take(units[i], unitRuns(answers[i]));
    return states.reading();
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
    UnitStates states(scan.draft.node);
    for (; !scan.done(); scan.next()) {
        if (const auto state = active.find(scan.line()))
            states.take(std::exchange(unit, ""), unitRuns((*state)[0]));
        else if (const auto absent = missing.find(scan.line()))
            states.take((*absent)[0], false);
        else if (const auto named = heading.find(scan.line()); named && unit.empty() && scan.word(0) != "CGroup:")
            unit = (*named)[0];
        else if (scan.indent() == 0 && !journal.isIn(scan.line()))
            break;
    }
    return states.reading();
}

} // namespace

std::optional<Reading> readSystemctl(Scan& scan) {
    auto reading = readActiveWords(scan);
    return reading ? reading : readUnitStatus(scan);
}

} // namespace weft::paste
