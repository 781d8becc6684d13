#include "learn/Grader.h"

#include "learn/GradingGuards.h"

#include <fmt/format.h>

namespace weft::learn {
namespace {

using Objections = std::vector<Objection>;

bool isAboutLab(const Lab& lab, const Finding& finding) {
    return std::ranges::any_of(lab.rules, [&](const std::string& rule) { return reportsRule(finding, rule); });
}

Objections asGuards(const Names& messages, Objection::Kind kind = Objection::Kind::GivenUp) {
    Objections objections;
    for (const std::string& message : messages)
        objections.push_back({kind, {.severity = Severity::Error, .message = message}});
    return objections;
}

Names messagesOf(const Objections& objections) {
    Names messages;
    for (const Objection& objection : objections)
        messages.push_back(objection.finding.message);
    sortUnique(messages);
    return messages;
}

class Examiner {
public:
    static Result<Examiner> of(const Lab& lab) {
        auto runner = std::make_unique<Runner>(lab);
        auto start = runner->run({lab.job});
        if (!start)
            return fail(inLab(lab, start.error(), lab.jobLine));
        auto model = runner->run(lab.solutions.front().attempt);
        if (!model)
            return fail(inLab(lab, model.error(), lab.solutions.front().line));
        if ((*model)->predicted.ranks().empty())
            return fail("the job has no node to run on", lab.file, lab.solutions.front().line);
        return Examiner(lab, std::move(runner), std::move(*start), std::move(*model));
    }

    const Run& start() const { return *m_start; }
    const Run& model() const { return *m_model; }

    Result<Grade> grade(const Attempt& attempt) const {
        const auto run = m_runner->run(attempt);
        if (!run && run.error().file != m_lab.jobName)
            return fail(run.error());
        if (!run)
            return Grade{.summary = "The job cannot be read.", .objections = asGuards({run.error().text()})};
        Grade grade{.objections = objectionsTo(**run)};
        if (grade.objections.empty())
            grade.objections = needlessActions(attempt);
        const bool wasBroken = !m_lab.rules.empty();
        grade.passed = grade.objections.empty() && attempt.saysNothingIsBroken != wasBroken;
        grade.summary = summary(grade, attempt);
        if (!grade.passed)
            grade.remark = remarkOn(attempt, **run);
        return grade;
    }

private:
    Examiner(const Lab& lab, std::unique_ptr<Runner> runner, std::unique_ptr<const Run> start,
             std::unique_ptr<const Run> model)
        : m_lab(lab), m_runner(std::move(runner)), m_start(std::move(start)), m_model(std::move(model)) {}

    static Error inLab(const Lab& lab, const Error& error, int line) {
        return error.file == lab.jobName ? Error{"the job cannot be read: " + error.text(), lab.file, line} : error;
    }

    // A note counts only when it is what the lab is about; what the model answer has too, never.
    bool counts(const Finding& finding) const {
        const auto isSame = [&](const Finding& other) {
            return other.rule == finding.rule && other.message == finding.message;
        };
        return (finding.severity != Severity::Note || isAboutLab(m_lab, finding)) &&
               std::ranges::none_of(m_model->verdict.findings, isSame);
    }

    Objections objectionsTo(const Run& run) const {
        if (const Names lost = workGivenUp(m_lab, run, *m_model); !lost.empty())
            return asGuards(lost);
        Objections objections;
        for (Finding finding : run.verdict.findings) {
            if (!counts(finding))
                continue;
            const auto isSameRule = [&](const Finding& old) { return reportsRule(old, finding.rule); };
            const bool isOld = std::ranges::any_of(m_start->verdict.findings, isSameRule);
            finding.fix.reset();
            objections.push_back({isOld ? Objection::Kind::Remains : Objection::Kind::Introduced, std::move(finding)});
        }
        if (objections.empty())
            objections = asGuards(shortfalls(m_lab, run, *m_model), Objection::Kind::Shortfall);
        return objections.empty() ? asGuards(unexcusedHandicaps(run)) : objections;
    }

    // What one of the lab's own solutions does is allowed.
    Names unexcusedHandicaps(const Run& run) const {
        Names found = handicaps(m_lab, run, *m_model);
        for (const WorkedAttempt& solution : m_lab.solutions) {
            if (found.empty())
                break;
            if (const auto solved = m_runner->run(solution.attempt))
                for (const std::string& allowed : handicaps(m_lab, **solved, *m_model))
                    std::erase(found, allowed);
        }
        return found;
    }

    Objections needlessActions(const Attempt& attempt) const {
        Objections objections;
        for (const LabAction& action : m_lab.actions) {
            const auto takesIt = [&](const WorkedAttempt& worked) {
                return contains(worked.attempt.actions, action.id);
            };
            Attempt without = attempt;
            if (std::erase(without.actions, action.id) == 0 || std::ranges::any_of(m_lab.solutions, takesIt))
                continue;
            if (const auto run = m_runner->run(without); run && objectionsTo(**run).empty())
                objections.push_back(
                    {Objection::Kind::Needless, {.message = "this changes nothing for the job: " + action.text}});
        }
        return objections;
    }

    std::string summary(const Grade& grade, const Attempt& attempt) const {
        const auto has = [&](Objection::Kind kind) {
            return std::ranges::count(grade.objections, kind, &Objection::kind) > 0;
        };
        if (grade.passed)
            return attempt.saysNothingIsBroken ? "Passed: nothing was broken." : "Passed: the fault is fixed.";
        if (attempt.saysNothingIsBroken && !m_lab.rules.empty())
            return "Not yet: there is a fault to find.";
        if (grade.objections.empty())
            return "Not yet: nothing that Weft can find has been fixed. Was anything broken?";
        if (has(Objection::Kind::Needless))
            return "Not yet: take back what was not needed.";
        if (m_lab.rules.empty())
            return "Not yet: the job was better as it was.";
        if (has(Objection::Kind::GivenUp) || has(Objection::Kind::Shortfall))
            return "Not yet: that gets round the fault, but is no fix.";
        if (!has(Objection::Kind::Remains))
            return "Not yet: the first fault is gone, and the job goes wrong in another way.";
        const auto atStart = objectionsTo(*m_start);
        if (messagesOf(grade.objections) == messagesOf(atStart))
            return attempt.job == m_lab.job && attempt.actions.empty()
                       ? nothingChanged
                       : "Not yet: the change does not touch the fault.";
        return grade.objections.size() < atStart.size() ? "Not yet: part of it is fixed."
                                                        : "Not yet: the fault is still there.";
    }

    // The variables that `run` gives another value than the start does.
    Names changedIn(const Run& run) const {
        Names names;
        for (const Run* each : {&run, m_start.get()})
            for (const auto& variable : each->predicted.environments().front().environment->variables)
                if (run.valueOf(variable.first) != m_start->valueOf(variable.first))
                    names.push_back(variable.first);
        return names;
    }

    // The same miss is one with the same effect, however it is spelt.
    bool isSameMiss(const Attempt& foreseen, const Attempt& attempt, const Run& run, const Names& messages) const {
        const auto missed = m_runner->run(foreseen);
        const auto isTaken = [&](const std::string& id) { return contains(attempt.actions, id); };
        if (!missed || foreseen.saysNothingIsBroken != attempt.saysNothingIsBroken ||
            !std::ranges::all_of(foreseen.actions, isTaken) || messagesOf(objectionsTo(**missed)) != messages)
            return false;
        const Names changed = changedIn(**missed);
        const auto agrees = [&](const std::string& name) { return run.valueOf(name) == (*missed)->valueOf(name); };
        const bool standsOut = !changed.empty() || !foreseen.actions.empty() || foreseen.saysNothingIsBroken ||
                               messages != messagesOf(objectionsTo(*m_start));
        return standsOut && std::ranges::all_of(changed, agrees);
    }

    std::string remarkOn(const Attempt& attempt, const Run& run) const {
        const Objections objections = objectionsTo(run);
        for (const WorkedAttempt& miss : m_lab.nearMisses)
            if (isSameMiss(miss.attempt, attempt, run, messagesOf(objections)))
                return miss.why;
        const bool triesToSuppress = !run.job.suppressions.empty() && !objections.empty();
        return triesToSuppress ? "A `weft: ignore` comment hides a finding from Weft, and nothing from NCCL." : "";
    }

    const Lab& m_lab;
    std::unique_ptr<Runner> m_runner;
    std::unique_ptr<const Run> m_start;
    std::unique_ptr<const Run> m_model;
};

Result<void> vetRules(const Lab& lab, const Examiner& examiner) {
    const auto& atStart = examiner.start().verdict.findings;
    Names reported;
    for (const Finding& finding : atStart)
        reported.push_back(finding.rule);
    for (const std::string& rule : lab.rules)
        if (std::ranges::none_of(atStart, [&](const Finding& finding) { return reportsRule(finding, rule); }))
            return fail(fmt::format("`rules` names {}, but checking this job reports {}", quote(rule),
                                    reported.empty() ? "nothing" : quotedList(reported)),
                        lab.file, lab.jobLine);
    if (lab.rules.empty() && !lab.solutions.front().attempt.saysNothingIsBroken)
        return fail("name the findings of the start in `rules`, or make this solution `nothing_broken: true`", lab.file,
                    lab.solutions.front().line);
    for (const Finding& finding : examiner.model().verdict.findings)
        if (finding.severity == Severity::Error || isAboutLab(lab, finding))
            return fail(fmt::format("this solution leaves {}: {}", quote(finding.rule), finding.message), lab.file,
                        lab.solutions.front().line);
    if (const Names lost = workGivenUp(lab, examiner.model(), examiner.start()); !lost.empty())
        return fail("with this solution, " + lost.front(), lab.file, lab.solutions.front().line);
    return {};
}

Result<void> vetAttempts(const Lab& lab, const Examiner& examiner, const std::vector<WorkedAttempt>& attempts,
                         bool mustPass) {
    for (const WorkedAttempt& worked : attempts) {
        const auto grade = examiner.grade(worked.attempt);
        if (!grade)
            return fail(grade.error());
        if (grade->passed == mustPass)
            continue;
        const std::string why = grade->objections.empty() ? grade->summary : grade->objections.front().finding.message;
        return fail(mustPass ? "this solution does not pass: " + why : "this near miss passes, so it is a solution",
                    lab.file, worked.line);
    }
    return {};
}

} // namespace

bool reportsRule(const Finding& finding, const std::string& rule) {
    return finding.rule == rule || contains(finding.consequences, rule);
}

Result<Grade> gradeAttempt(const Lab& lab, const Attempt& attempt) {
    return Examiner::of(lab).and_then([&](const Examiner& examiner) { return examiner.grade(attempt); });
}

Result<void> vetLab(const Lab& lab) {
    Names everyAction;
    for (const LabAction& action : lab.actions)
        everyAction.push_back(action.id);
    if (const auto changed = clusterOfLab(lab, everyAction); !changed)
        return fail(changed.error());
    return Examiner::of(lab).and_then([&](const Examiner& examiner) {
        return vetRules(lab, examiner)
            .and_then([&] { return vetAttempts(lab, examiner, lab.solutions, true); })
            .and_then([&] { return vetAttempts(lab, examiner, lab.nearMisses, false); });
    });
}

std::string_view nameOf(Objection::Kind kind) {
    constexpr std::array names{"remains", "new", "dodge", "dodge", "needless"};
    return names[static_cast<std::size_t>(kind)];
}

} // namespace weft::learn
