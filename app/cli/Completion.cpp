#include "catalog/Families.h"
#include "cli/Usage.h"
#include "learn/Course.h"
#include "learn/Drill.h"
#include "learn/Lesson.h"
#include "profile/Profile.h"
#include "report/Explanation.h"
#include "snapshot/Demos.h"
#include "store/SavedCluster.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

struct Suggestion {
    std::string word;
    std::string description;
};

struct Suggestions {
    std::string_view shellAdds = "nothing";
    std::vector<Suggestion> words;
};

std::vector<Suggestion> demoOffers(std::string_view prefix) {
    std::vector<Suggestion> offers;
    for (const Demo& demo : demos())
        offers.push_back({std::string(prefix) + demo.name, demo.description});
    return offers;
}

std::vector<Suggestion> clusterOffers() {
    std::vector<Suggestion> offers = demoOffers(demoPrefix);
    for (const SavedCluster& saved : SavedCluster::all())
        offers.push_back({saved.source(), "A saved cluster"});
    return offers;
}

std::vector<Suggestion> profileOffers() {
    std::vector<Suggestion> offers;
    for (const Profile& profile : allProfiles().value_or(std::vector<Profile>()))
        offers.push_back({profile.id, profile.title});
    return offers;
}

std::vector<Suggestion> familyOffers() {
    std::vector<Suggestion> offers;
    for (const Family& family : families())
        offers.push_back({family.id, family.title});
    return offers;
}

std::vector<Suggestion> topicOffers() {
    std::vector<Suggestion> offers;
    for (const Topic& topic : explainedTopics())
        offers.push_back({topic.name, topic.summary});
    return offers;
}

Suggestions learnOffers(const Names& given) {
    if (given.size() > 1)
        return {"files"};
    Suggestions offers;
    if (given.empty()) {
        for (const std::string_view verb :
             splitWords("list show start cause hint reveal do undo grade solution lesson drill reset"))
            offers.words.push_back({std::string(verb)});
    } else if (given.front() == "show" || given.front() == "start") {
        for (const learn::LabHeading& lab : learn::labHeadings())
            offers.words.push_back({lab.id, lab.title});
    } else if (given.front() == "lesson") {
        for (const std::string& lesson : learn::lessonIds())
            offers.words.push_back({lesson});
    } else if (given.front() == "drill") {
        for (const learn::DrillTopic& topic : learn::drillTopics())
            offers.words.push_back({std::string(topic.id), std::string(topic.title)});
    } else {
        offers.shellAdds = "files";
    }
    return offers;
}

// The words of a help text that is, or ends in, a list: "Where it runs: ssh (default), slurm or local".
std::vector<Suggestion> choicesInHelp(std::string_view help) {
    std::string list;
    for (const std::string_view piece : split(help, '('))
        list += piece.substr(piece.find(')') + 1);
    list = replaceAll(list, " of ", ":");
    list.erase(0, list.rfind(':') + 1);
    for (const char* last : {", or ", " or ", " and "})
        list = replaceAll(list, last, ",");
    std::vector<Suggestion> offers;
    for (const std::string_view item : split(list, ',')) {
        if (splitWords(item).size() != 1 || lower(item) != item)
            return {};
        offers.push_back({std::string(trim(item))});
    }
    return offers.size() > 1 ? offers : std::vector<Suggestion>();
}

Suggestions valueOffers(const Usage& usage, const Parameter& parameter) {
    const auto isOneOf = [&parameter](std::string_view placeholders) {
        return contains(splitWords(placeholders), parameter.placeholder);
    };
    if (isOneOf("CLUSTER OLD NEW"))
        return {"files", clusterOffers()};
    if (isOneOf("PROFILE"))
        return {"files", profileOffers()};
    if (isOneOf("FAMILY"))
        return {.words = familyOffers()};
    if (isOneOf("FILE FOLDER PATH JOB KEY"))
        return {"files"};
    if (isOneOf("HOST HOSTS JUMP"))
        return {"hosts"};
    if (parameter.spellings.empty() && usage.name == "demo")
        return {.words = demoOffers("")};
    if (parameter.spellings.empty() && usage.name == "explain")
        return {.words = topicOffers()};
    return {.words = choicesInHelp(parameter.help)};
}

Suggestions optionOffers(const Usage& usage) {
    Suggestions offers{.words = {{"--help", "List the options"}}};
    for (const Parameter& option : usage.options)
        for (const std::string& spelling : option.spellings)
            offers.words.push_back({spelling, option.help});
    return offers;
}

const Parameter* optionWithValue(const Usage& usage, std::string_view spelling) {
    for (const Parameter& option : usage.options)
        if (!option.placeholder.empty() && contains(option.spellings, spelling))
            return &option;
    return nullptr;
}

// `words` start with the command's name.
Suggestions offersWithin(const Usage& usage, const Names& words) {
    const Parameter* awaited = nullptr;
    Names given;
    for (std::size_t i = 1; i + 1 < words.size(); ++i) {
        if (words[i] == "--")
            return {"files"};
        if (awaited)
            awaited = nullptr;
        else if (words[i].starts_with('-') && words[i] != "-")
            awaited = optionWithValue(usage, words[i]);
        else
            given.push_back(words[i]);
    }
    const std::string& typed = words.back();
    if (!awaited && hasText(typed, "="))
        awaited = optionWithValue(usage, split(typed, '=').front());
    if (awaited)
        return valueOffers(usage, *awaited);
    if (typed.starts_with('-') || usage.arguments.empty())
        return optionOffers(usage);
    if (usage.name == "learn")
        return learnOffers(given);
    if (given.size() < usage.arguments.size())
        return valueOffers(usage, usage.arguments[given.size()]);
    return usage.arguments.back().repeats ? valueOffers(usage, usage.arguments.back()) : optionOffers(usage);
}

Suggestions offersFor(const Names& words) {
    if (words.size() == 1 && words.front().starts_with('-'))
        return {.words = {{"--help", "List the commands"}, {"--version", "Print the version"}}};
    Suggestions offers;
    for (const Usage& usage : allUsages()) {
        if (words.size() <= 1)
            offers.words.push_back({usage.name, usage.summary});
        else if (usage.name == words.front())
            return offersWithin(usage, words);
    }
    return offers;
}

} // namespace

std::string completions(const Names& words) {
    std::string_view typed = words.empty() ? std::string_view() : words.back();
    if (typed.starts_with("--"))
        typed.remove_prefix(typed.find('=') + 1);
    const Suggestions offers = offersFor(words);
    std::string text = fmt::format("{}\n", offers.shellAdds);
    for (const Suggestion& offer : offers.words)
        if (offer.word.starts_with(typed))
            text += fmt::format("{}\t{}\n", printable(offer.word), printable(offer.description));
    return text;
}

} // namespace weft::cli
