#include "ui/verify/RunVerdict.h"

#include "base/HostRange.h"
#include "report/VerifyText.h"
#include "ui/verify/GridView.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"
#include "verify/FollowUp.h"
#include "verify/Proof.h"
#include "verify/RungPlan.h"

namespace weft::ui {
namespace {

// It never starts with a node's name in another case.
QString leadSentenceOf(const verify::Summary& summary) {
    const std::string lead = leadOf(summary);
    const bool startsWithNode =
        std::ranges::any_of(summary.exclude, [&lead](const auto& note) { return lead.starts_with(note.node + " "); });
    QString text = qs(lead) + u'.';
    if (!startsWithNode)
        text[0] = text[0].toUpper();
    return text;
}

bool wasTestedSince(const verify::Summary& summary, const Assessment& now) {
    return std::ranges::any_of(summary.exclude, [&](const verify::NodeNote& note) {
        const Node* node = now.cluster.node(note.node);
        return node && node->measured.lastRunAt > summary.startedAt;
    });
}

void qualify(RunVerdict& said, QStringList& details, const verify::Proof& proof) {
    if (proof.otherSettings.empty() && proof.lapsed.empty())
        return;
    said.mark = std::max(said.mark, Mark::Unknown);
    for (const std::string& line : nodeNoteLines(proof.lapsed))
        details.prepend(QObject::tr("It no longer holds for %1.").arg(qs(line)));
    if (proof.otherSettings.empty()) {
        said.verdict = QObject::tr("Out of date: %1").arg(said.verdict);
        return;
    }
    said.verdict = QObject::tr("With other settings than the plan has now: %1").arg(said.verdict);
    details.prepend(QObject::tr("They differ in %1.").arg(qs(printable(quotedList(proof.otherSettings)))));
}

} // namespace

RunVerdict verdictOn(const VerifyRun& run, const VerifyPreview* present, const Assessment* now) {
    const verify::Summary& summary = run.summary;
    const bool isPlainResult = !summary.experiments.empty() && summary.standing() == verify::Standing::Passed;
    RunVerdict said{isPlainResult ? Mark::Note : drawnMarkOf(summary.standing()), leadSentenceOf(summary)};
    QStringList details;
    if (summary.jobsToRun > 0)
        details.append(QObject::tr("Run `%1`, which starts them in turn. Then choose Read the jobs' logs.")
                           .arg(qs(jobsScriptOf(run))));
    for (const std::string& line : silentNodeLines(summary))
        details.append(QObject::tr("No answer from %1.").arg(qs(line)));
    const std::set<std::string> untested = summary.untested();
    if (!untested.empty())
        details.append(
            QObject::tr("Too faulty to test: %1.").arg(qs(printable(foldHosts({untested.begin(), untested.end()})))));
    if (const Names bad = now ? nodesStillBad(summary, *now) : Names(); !bad.empty())
        details.append(QObject::tr("Stay off %1 until a new test passes.").arg(qs(printable(foldHosts(bad)))));
    else if (now && summary.exclude.size() > untested.size() && wasTestedSince(summary, *now))
        details.append(QObject::tr("A later test has passed."));
    if (present && summary.experiments.empty())
        qualify(said, details, verify::proofOf(summary, present->states, present->fabricSettings));
    if (details.isEmpty() && !summary.startedAt.empty())
        details.append(QObject::tr("Measured %1.").arg(ageOf(summary.startedAt)));
    said.detail = details.join(u' ');
    for (const std::string& note : summary.notes)
        said.notes.append(sentence(printable(note)));
    said.notes.append(QObject::tr("Raw output: %1").arg(qs(printable(run.folder))));
    return said;
}

QString shortTitleOf(verify::Rung rung) {
    constexpr std::array titles{"Ping", "MTU", "Cross-rail", "RDMA", "UCX", "One node", "Pairs", "All nodes"};
    return QObject::tr(titles.at(static_cast<std::size_t>(rung)));
}

QString captionOf(const VerifyRun& run) {
    const verify::Summary& summary = run.summary;
    return QObject::tr("%1, %2: %3")
        .arg(localTimeOf(summary.startedAt, true), qs(counted(summary.nodes.size(), "node")),
             summary.experiments.empty() ? qs(wordsFor(summary.standing())) : QObject::tr("tuning"));
}

Badge badgeOfRuns(const HeldCluster& held) {
    if (!held.repair.now || held.runs.empty())
        return {};
    Mark worst = Mark::None;
    int bad = 0;
    bool isAllMeasured = true;
    for (const RosterEntry& node : held.repair.now->roster) {
        isAllMeasured = isAllMeasured && node.isMeasured();
        if (!node.facts || node.facts->measured.failed.empty())
            continue;
        ++bad;
        worst = std::max(worst, std::ranges::all_of(node.facts->measured.failed, &FailedTest::isSlow) ? Mark::Warning
                                                                                                      : Mark::Error);
    }
    return bad > 0 ? Badge{worst, QString::number(bad)} : Badge{isAllMeasured ? Mark::Good : Mark::Unknown};
}

QList<Block> blocksOf(const VerifyPreview& preview, const QString& command) {
    using Kind = Block::Kind;
    QList<Block> blocks{{Kind::Text, qs(preview.where)}};
    for (const std::string& note : preview.notes)
        blocks.append({Kind::Text, sentence(note), Mark::Warning});
    if (!preview.allocation.empty())
        blocks.append({Kind::Code, qs(preview.allocation)});
    for (const verify::StepPreview& step : preview.steps) {
        blocks.append(
            {Kind::Heading, qs(step.title + ": " + step.what), step.command.empty() ? Mark::Muted : Mark::None});
        if (!step.command.empty())
            blocks.append({Kind::Code, qs(step.command)});
    }
    blocks.append({Kind::Heading, QObject::tr("With the plan's settings")});
    blocks.append({Kind::Code, qs(trim(preview.settings))});
    blocks.append({Kind::Heading, QObject::tr("The same on the command line")});
    blocks.append({Kind::Code, command});
    return blocks;
}

} // namespace weft::ui
