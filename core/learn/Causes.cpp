#include "learn/Causes.h"

#include "learn/Dice.h"
#include "learn/Run.h"
#include "rules/Rules.h"

#include <fmt/format.h>

namespace weft::learn {
namespace {

template <class T> void shuffleBy(std::string_view seed, std::vector<T>& list) {
    Dice dice(seed);
    for (std::size_t left = list.size(); left > 1; --left)
        std::swap(list[left - 1], list[static_cast<std::size_t>(dice.between(0, static_cast<int>(left) - 1))]);
}

std::string causeOfRule(const std::string& id) {
    std::string text = findRule(id)->text.summary;
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text.ends_with('.') ? text : text + ".";
}

} // namespace

void arrangeCauses(Lab& lab) {
    shuffleBy(lab.id, lab.causes);
    lab.causes.push_back({std::string(nothingIsBroken), lab.rules.empty(), "There is a fault to find."});
}

Result<void> makeUpCauses(Lab& lab, std::span<const Lab> others) {
    constexpr std::size_t offered = 4;
    Runner runner(lab);
    const auto start = runner.run({lab.job});
    if (!start)
        return fail(start.error());
    Names alsoTrue = lab.logRules;
    for (const Finding& finding : (*start)->verdict.findings) {
        alsoTrue.push_back(finding.rule);
        std::ranges::copy(finding.consequences, std::back_inserter(alsoTrue));
    }
    Names decoys;
    for (const Lab& other : others)
        if (other.isBuiltIn && !other.rules.empty() && !contains(alsoTrue, other.rules.front()))
            decoys.push_back(other.rules.front());
    sortUnique(decoys);
    shuffleBy(lab.id, decoys);
    if (!lab.rules.empty())
        lab.causes.push_back({causeOfRule(lab.rules.front()), true});
    for (const std::string& rule : decoys)
        if (lab.causes.size() < offered)
            lab.causes.push_back({causeOfRule(rule)});
    arrangeCauses(lab);
    return {};
}

std::string letterOf(const Lab& lab, const Cause& cause) {
    return {static_cast<char>('a' + (&cause - lab.causes.data()))};
}

Result<const Cause*> causeByLetter(const Lab& lab, std::string_view letter) {
    for (const Cause& cause : lab.causes)
        if (letterOf(lab, cause) == lower(letter))
            return &cause;
    return fail(fmt::format("{} is not one of the causes, which go from `a` to `{}`", quote(letter),
                            letterOf(lab, lab.causes.back())));
}

} // namespace weft::learn
