#include "profile/StatusRule.h"

namespace weft {

std::set<Level> levelsLeftOut(const Plan& plan) {
    std::set<Level> levels;
    if (const auto answer = plan.answers.find(leaveOutQuestion); answer != plan.answers.end())
        for (const std::string_view word : split(answer->second, ','))
            if (const auto level = parseEnum<Level>(word); level && contains(optionalLevels, *level))
                levels.insert(*level);
    return levels;
}

Plan leavingOut(Plan plan, const std::set<Level>& levels) {
    Names words;
    for (const Level level : optionalLevels)
        if (levels.contains(level))
            words.emplace_back(nameOf(level));
    plan.answers.erase(leaveOutQuestion);
    if (!words.empty())
        plan.answers[leaveOutQuestion] = join(words, ",");
    return plan;
}

std::set<Level> levelsToSpare(const Assessment& assessment) {
    const std::size_t answering = assessment.roster.size() - assessment.count(Level::NoAnswer);
    return 2 * assessment.count(Level::Good) > answering ? std::set{Level::Warning, Level::Error} : std::set<Level>();
}

} // namespace weft
