#include "report/Explanation.h"

#include "catalog/Catalog.h"
#include "catalog/Explanations.h"
#include "catalog/Families.h"
#include "profile/Profile.h"
#include "rules/Engine.h"

#include <fmt/format.h>

#include <cctype>
#include <utility>

namespace weft {
namespace {

// As a whole name, so that NCCL_NET is not found in NCCL_NET_PLUGIN.
bool mentionsVariable(std::string_view text, std::string_view name) {
    const auto isNamePart = [&](std::size_t at) {
        return at < text.size() && (text[at] == '_' || std::isalnum(static_cast<unsigned char>(text[at])) != 0);
    };
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1))
        if ((at == 0 || !isNamePart(at - 1)) && !isNamePart(at + name.size()))
            return true;
    return false;
}

std::string allowedValues(const Variable& variable) {
    Names values = variable.words;
    if (variable.least)
        values.push_back(variable.most ? fmt::format("{} to {}", *variable.least, *variable.most)
                                       : fmt::format("{} or more", *variable.least));
    return join(values, ", ");
}

std::string versionsReading(const Variable& variable) {
    const auto named = [](const std::string& version) { return replaceAll(version, "rocm-", "ROCm "); };
    Names parts;
    if (!variable.firstVersion.empty()) {
        // Nothing older than these was examined.
        const bool oldest = variable.firstVersion == "2.3.5" || variable.firstVersion == "rocm-5.2";
        parts.push_back("from " + named(variable.firstVersion) + (oldest ? " or earlier" : ""));
    }
    if (!variable.lastVersion.empty())
        parts.push_back("up to " + named(variable.lastVersion));
    return join(parts, ", ");
}

std::string variableFacts(const Variable* variable, const VariableText* text) {
    std::string table;
    const auto row = [&](const char* label, std::string_view value) {
        if (!value.empty())
            table += fmt::format("{:<10}{}\n", label, value);
    };
    row("Read by", variable ? variable->library : text->reader);
    if (variable) {
        row("Type", nameOf(variable->type));
        row("Values", allowedValues(*variable));
        row("Default", variable->defaultValue == "auto" ? "worked out at run time" : variable->defaultValue);
        row("Versions", versionsReading(*variable));
    }
    return table;
}

std::string catalogNote(const Variable& variable) {
    Names remarks;
    bool forDebugging = false;
    for (const std::string_view remark : split(variable.note, ';')) {
        if (trim(remark) == "docs: debugging group")
            forDebugging = true;
        else if (!trim(remark).empty())
            remarks.emplace_back(trim(remark));
    }
    Names paragraphs;
    if (!remarks.empty())
        paragraphs.push_back(join(remarks, "; "));
    if (forDebugging)
        paragraphs.emplace_back(
            "NCCL's manual lists it among the settings for experiments, not to be left in scripts.");
    return join(paragraphs, "\n\n");
}

std::string rulesAbout(std::string_view name) {
    Names ids;
    for (const RuleText& rule : ruleReference())
        if (mentionsVariable(rule.summary + " " + rule.explanation + " " + rule.bad, name))
            ids.push_back(rule.id);
    return ids.empty() ? "" : quotedList(ids, ids.size());
}

std::string summaryFromCatalog(const Variable& variable) {
    if (variable.library == "UCX")
        return "A setting of UCX, which `ucx_info -f` describes. NCCL does not read it.";
    if (variable.name.ends_with('*'))
        return fmt::format("Belongs to the family `{}` ({}).", variable.name, variable.library);
    return fmt::format("{} setting ({}), of which Weft knows only what follows.",
                       variable.documented ? "A documented" : "An undocumented", variable.library);
}

std::optional<Explanation> explainVariable(const std::string& name) {
    const Variable* variable = findVariable(name);
    const VariableText* text = findVariableText(name);
    if (!variable && !text)
        return std::nullopt;
    Explanation explanation{
        TopicKind::Variable, printable(name), text ? text->does : summaryFromCatalog(*variable), {}};
    explanation.add("Facts", variableFacts(text && !text->reader.empty() ? nullptr : variable, text), true);
    if (text) {
        explanation.add("When to set it", text->when);
        explanation.add("Traps", text->traps);
    }
    if (variable)
        explanation.add("Notes", catalogNote(*variable));
    explanation.add("Rules about it", rulesAbout(name));
    return explanation;
}

Explanation explainRule(const RuleText& rule) {
    Explanation explanation{TopicKind::Rule, rule.id, rule.summary, {}};
    const std::string where = rule.demo.empty() ? "" : ", on demo:" + rule.demo;
    explanation.add("Why it matters", rule.explanation);
    explanation.add("Reported" + where, rule.bad, true);
    explanation.add("Not reported" + where, rule.good, true);
    explanation.labs = labsForRule(rule.id);
    return explanation;
}

// The profile's own text is paragraphs, each a title over indented lines.
Explanation explainProfile(const Profile& profile) {
    Explanation explanation{TopicKind::Profile, printable(profile.id), printable(profile.title), {}};
    explanation.add("What it is for", profile.summary);
    explanation.add("Targets", join(profile.targets, ", "));
    const std::string text = profileText(profile);
    std::string title;
    std::string body;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with("  ")) {
            body += fmt::format("{}\n", line.substr(2));
            continue;
        }
        explanation.add(std::exchange(title, std::string(line)), std::exchange(body, {}), true);
    }
    return explanation;
}

std::string unknownTopic(std::string_view name) {
    constexpr std::size_t longestName = 200;
    const std::string wanted = lower(name.substr(0, longestName));
    Names near;
    if (const auto variable = didYouMean(wanted))
        near.push_back(*variable);
    const std::vector<Topic> topics = explainedTopics();
    for (const Topic& topic : topics)
        if (near.empty() && editDistance(wanted, lower(topic.name)) <= (wanted.size() < 6 ? 1 : 2))
            near.push_back(topic.name);
    if (near.empty() && wanted.size() >= 3)
        for (const Topic& topic : topics)
            if (hasText(lower(topic.name), wanted))
                near.push_back(topic.name);
    const std::string problem =
        fmt::format("{} is not a variable, rule or profile that Weft knows", quote(name.substr(0, longestName)));
    if (near.empty())
        return problem + "; `weft explain` lists them";
    return problem +
           (near.size() == 1 ? "; did you mean " + quote(near.front()) + "?" : "; the nearest are " + quotedList(near));
}

} // namespace

void Explanation::add(std::string title, std::string_view text, bool verbatim) {
    if (!trim(text).empty())
        sections.push_back({std::move(title), std::string(text.substr(0, text.find_last_not_of('\n') + 1)), verbatim});
}

Result<Explanation> explain(std::string_view name) {
    // People paste a whole assignment, or a name with its dollar sign.
    std::string_view bare = trim(name.substr(0, name.find('=')));
    bare.remove_prefix(bare.starts_with('$') ? 1 : 0);
    if (const Rule* rule = findRule(bare))
        return explainRule(rule->text);
    for (const std::string& spelling : {std::string(bare), upper(bare)})
        if (auto variable = explainVariable(spelling))
            return *variable;
    if (hasText(name, "/") || name.ends_with(".yaml") || name.ends_with(".yml"))
        return hasText(name, "=") ? fail(unknownTopic(bare)) : loadProfile(std::string(name)).map(explainProfile);
    const auto profiles = allProfiles();
    if (!profiles)
        return fail(profiles.error());
    const auto profile = std::ranges::find(*profiles, bare, &Profile::id);
    if (profile != profiles->end())
        return explainProfile(*profile);
    const Family* family = findFamily(bare);
    return family ? explainFamily(*family) : fail(unknownTopic(bare));
}

std::vector<Topic> explainedTopics() {
    std::vector<Topic> topics;
    for (const RuleText& rule : ruleReference())
        topics.push_back({TopicKind::Rule, rule.id, rule.summary});
    for (const Profile& profile : allProfiles().value_or(std::vector<Profile>{}))
        topics.push_back({TopicKind::Profile, printable(profile.id), printable(profile.title)});
    for (const Family& family : families())
        topics.push_back({TopicKind::Machine, printable(family.id), printable(family.title)});
    for (const VariableText& text : variableTexts())
        topics.push_back({TopicKind::Variable, text.name, text.does});
    return topics;
}

std::string_view nameOf(TopicKind kind) {
    constexpr std::string_view names[] = {"variable", "rule", "profile", "machine"};
    return names[static_cast<std::size_t>(kind)];
}

} // namespace weft
