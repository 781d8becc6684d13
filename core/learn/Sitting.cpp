#include "learn/Sitting.h"

namespace weft::learn {
namespace {

Names signsThatStay(const Lab& lab, const std::vector<Objection>& objections) {
    const auto stays = [&](const Sign& sign) {
        return std::ranges::any_of(objections, [&](const Objection& objection) {
            return objection.kind == Objection::Kind::Remains &&
                   (sign.rule.empty() || reportsRule(objection.finding, sign.rule));
        });
    };
    Names texts;
    for (const Sign& sign : lab.signs.empty() ? std::vector{Sign{"", lab.symptom}} : lab.signs)
        if (stays(sign))
            texts.push_back(sign.text);
    return texts;
}

bool tellsCause(const Objection& objection) {
    return objection.kind != Objection::Kind::GivenUp && objection.kind != Objection::Kind::Needless;
}

} // namespace

Result<Grade> runAgain(const Lab& lab, const Sitting& sitting, std::string job, std::string folder) {
    const bool wasSound = lab.rules.empty();
    const Attempt attempt{std::move(job), sitting.actions, wasSound && sitting.hasNamedCause, std::move(folder)};
    return gradeAttempt(lab, attempt).map([&](Grade grade) {
        grade.isMended = grade.passed;
        grade.signs = signsThatStay(lab, grade.objections);
        if (wasSound && !sitting.hasNamedCause && attempt.job == lab.job && attempt.actions.empty()) {
            // In the words of any other lab, or they would tell that this one is sound.
            grade.summary = nothingChanged;
            grade.signs = signsThatStay(lab, {Objection{Objection::Kind::Remains}});
        } else if (!sitting.hasNamedCause && (wasSound || grade.passed)) {
            grade.summary = wasSound ? "Not yet: name the cause before you change more."
                                     : "Not yet: the symptom is gone, and its cause is still to be named.";
            grade.passed = false;
        }
        if (sitting.holdsBack()) {
            grade.remark.clear();
            std::erase_if(grade.objections, tellsCause);
        }
        return grade;
    });
}

} // namespace weft::learn
