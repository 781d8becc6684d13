#include "ui/plan/PlanVerdict.h"

#include "report/VerdictText.h"
#include "ui/plan/WithoutFlags.h"
#include "ui/widgets/Words.h"

#include <QObject>

namespace weft::ui {

QString obstacleOf(const Export& made) {
    for (const Question& question : made.questions)
        if (!question.problem.empty())
            return qs(question.text) + u' ' + sentence(question.problem);
    const auto& findings = made.verdict.findings;
    const bool hasError = !findings.empty() && findings.front().severity == Severity::Error;
    const std::string refusal = made.refusal.value_or("");
    return withoutFlags(
        sentence(refusal.substr(0, refusal.find('\n')) + (hasError ? ": " + findings.front().message : "")));
}

PlanVerdict verdictOn(const Export& made, const Assessment* nodes) {
    const auto tr = [](const char* text) { return QObject::tr(text); };
    if (made.lacksProfile())
        return {Mark::Unknown, tr("Weft cannot tell what kind of fabric this is."), sentence(*made.refusal), 1};
    const auto questions = static_cast<int>(std::ranges::count_if(
        made.questions, [](const Question& question) { return !question.problem.empty() || !question.open.empty(); }));
    if (made.refusal)
        return {Mark::Error, tr("Not ready to save."), obstacleOf(made), questions};
    const QString file = qs(quote(made.fileName));
    PlanVerdict said{markOf(made.verdict), tr("%1 is not checked against any node.").arg(file), {}, questions};
    QStringList details;
    if (questions > 0)
        details.append(sentence(counted(static_cast<std::size_t>(questions), "open question")));
    if (nodes) {
        const auto faulty = static_cast<std::size_t>(std::ranges::count_if(
            made.included, [nodes](const std::string& name) { return nodes->statusOf({name}).isFaulty(); }));
        const QString count = qs(counted(made.included.size(), nodes->cluster.synthetic ? "demo node" : "node"));
        said.verdict = faulty > 0 ? tr("%1 takes %2, %3 with a fault.").arg(file, count).arg(faulty)
                                  : tr("%1 is checked against %2.").arg(file, count);
        if (const std::size_t others = nodes->roster.size() - made.included.size(); others > 0)
            details.append(tr("It leaves out %1.").arg(qs(counted(others, "node"))));
        said.mark = std::max(said.mark, faulty > 0 ? Mark::Warning : Mark::None);
    }
    said.mark = std::max({said.mark, nodes ? Mark::None : Mark::Unknown, questions > 0 ? Mark::Warning : Mark::None});
    details.append(sentence(verdictSummary(made.verdict)));
    said.detail = details.join(u' ');
    return said;
}

} // namespace weft::ui
