#include "profile/Profile.h"

#include "profile/Facts.h"
#include "profile/RecipeReader.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft {
namespace {

Names profileIds() {
    Names ids = builtInProfileIds();
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(userProfileFolder(), ignored)) {
        const std::string id = entry.path().stem();
        if (contains(Names{".yaml", ".yml"}, entry.path().extension().string()) && !hasText(id, "."))
            ids.push_back(id);
    }
    sortUnique(ids);
    return ids;
}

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

std::string signsText(const char* label, const std::vector<Sign>& signs) {
    std::string text;
    for (const Sign& sign : signs)
        text += fmt::format("  {} {} {}\n", label, factSubject(sign.fact), patternText(sign.pattern));
    return text;
}

} // namespace

std::span<const std::string_view> spellings(FabricKind) {
    static constexpr std::string_view names[] = {"infiniband", "roce", "slingshot", "efa", "tcp", "single-node"};
    return names;
}

std::span<const std::string_view> targetIds() {
    static constexpr std::string_view ids[] = {"env",         "nccl-conf", "slurm",      "docker", "pod",
                                               "indexed-job", "mpijob",    "pytorchjob", "jobset", "healthcheck"};
    return ids;
}

std::string_view nameOf(Step step) {
    constexpr std::string_view names[] = {"Fabric", "Job", "Placement", "Tuning"};
    return names[static_cast<std::size_t>(step)];
}

const QuestionRule* Recipe::question(std::string_view id) const {
    const auto found = std::ranges::find_if(questions, [id](const auto& rule) { return rule.question.id == id; });
    return found == questions.end() ? nullptr : &*found;
}

Result<Profile> loadProfile(const std::string& idOrFile) {
    const auto source = findProfileSource(idOrFile);
    auto recipe = source.and_then(readRecipe);
    if (!recipe)
        return fail(recipe.error());
    Profile profile{
        .id = std::filesystem::path(source->file).stem(),
        .title = recipe->title,
        .summary = recipe->summary,
        .file = source->builtIn ? "" : source->file,
    };
    if (profile.title.empty())
        profile.title = profile.id;
    for (const std::string_view target : targetIds())
        if (!contains(recipe->without, target))
            profile.targets.emplace_back(target);
    profile.recipe = std::make_shared<const Recipe>(std::move(*recipe));
    return profile;
}

Result<std::vector<Profile>> allProfiles() {
    std::vector<Profile> profiles;
    for (const std::string& id : profileIds()) {
        auto profile = loadProfile(id);
        if (!profile)
            return fail(profile.error());
        profiles.push_back(std::move(*profile));
    }
    return profiles;
}

std::string profileText(const Profile& profile) {
    const Recipe& recipe = *profile.recipe;
    std::string text = fmt::format("{}: {}\n\n{}\n\nTargets: {}\n", printable(profile.id), profile.title,
                                   profile.summary, join(profile.targets, ", "));
    text += "\nHow it is recognised\n" + signsText("needed:", recipe.recognition.needs) +
            signsText("proof: ", recipe.recognition.proof) + signsText("hint:  ", recipe.recognition.hints);
    text += "\nWhat it reads from the nodes, or else asks\n";
    for (const QuestionRule& rule : recipe.questions) {
        if (rule.question.step != Step::Fabric)
            continue;
        const bool hasOneDefault = rule.defaults.size() == 1 && rule.defaults[0].when.empty();
        text += fmt::format("  {:<16}{}{}\n", rule.question.id, rule.question.text,
                            hasOneDefault ? " Usually " + quote(rule.defaults[0].answer) + "." : "");
    }
    text += "\nSettings, where {name} stands for an answer\n" + settingsText(recipe.settings);
    text += "\nOptional settings\n" + settingsText(recipe.extras) + "\nSources\n";
    for (const auto& [label, where] : recipe.sources)
        if (hasText(text, "[" + label + "]"))
            text += fmt::format("  {}: {}\n", label, where);
    return text;
}

} // namespace weft
