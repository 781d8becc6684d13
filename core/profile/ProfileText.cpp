#include "profile/Evidence.h"
#include "profile/Profile.h"
#include "profile/SpecReader.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::string patternText(std::string_view pattern) {
    if (pattern == "?*" || pattern == "*")
        return "is given";
    const bool negated = pattern.starts_with('!');
    Names alternatives;
    for (const auto one : split(pattern.substr(negated ? 1 : 0), '|'))
        alternatives.push_back(one.empty() ? "empty" : printable(one));
    return (negated ? "is not " : "is ") + join(alternatives, " or ");
}

std::string settingsText(const std::vector<SettingRule>& rules) {
    std::string text;
    for (const SettingRule& rule : rules) {
        Names clauses;
        for (const Clause& clause : rule.when)
            clauses.push_back(clause.name + " " + patternText(clause.pattern));
        const std::string what = rule.operation == Operation::Set
                                     ? rule.name + "=" + rule.value
                                     : fmt::format("{} {} {}", nameOf(rule.operation), rule.name, rule.value);
        text += fmt::format("  {}{}\n      {}{}\n", trim(replaceAll(what, "  ", " ")),
                            clauses.empty() ? "" : "   (when " + join(clauses, ", ") + ")", rule.reason,
                            rule.source.empty() ? "" : " [" + rule.source + "]");
    }
    return text;
}

std::string criteriaText(const char* label, const std::vector<Criterion>& criteria) {
    std::string text;
    for (const Criterion& criterion : criteria)
        text += fmt::format("  {} {}\n", label, criterionText(criterion));
    return text;
}

} // namespace

std::string profileText(const Profile& profile) {
    const ProfileSpec& spec = *profile.spec;
    std::string text = fmt::format("{}: {}\n\n{}\n\nTargets: {}\n", printable(profile.id), profile.title,
                                   profile.summary, join(profile.targets, ", "));
    text += "\nHow it is recognised\n" + criteriaText("needed:", spec.recognition.needs) +
            criteriaText("proof: ", spec.recognition.proof) + criteriaText("hint:  ", spec.recognition.hints);
    text += "\nWhat it reads from the nodes, or else asks\n";
    for (const QuestionRule& rule : spec.questions) {
        if (rule.question.step != Step::Fabric)
            continue;
        const bool hasOneDefault = rule.defaults.size() == 1 && rule.defaults[0].when.empty();
        text += fmt::format("  {:<16}{}{}\n", rule.question.id, rule.question.text,
                            hasOneDefault ? " Usually " + quote(rule.defaults[0].answer) + "." : "");
    }
    text += "\nSettings, where {name} stands for an answer\n" + settingsText(spec.settings);
    text += "\nOptional settings\n" + settingsText(spec.extras) + "\nSources\n";
    for (const auto& [label, where] : spec.sources)
        if (hasText(text, "[" + label + "]"))
            text += fmt::format("  {}: {}\n", label, where);
    return text;
}

Result<std::string> machineSettingsText(const Family& machine) {
    return readMachineNeeds(machine).map([](const ProfileSpec& spec) {
        const std::string indented = "\n" + settingsText(spec.settings);
        return replaceAll(indented, "\n  ", "\n").substr(1);
    });
}

} // namespace weft
