#include "ui/findings/FindingBlocks.h"

#include "assess/WorkList.h"
#include "base/HostRange.h"
#include "jobfile/ApplyFixes.h"
#include "report/StatusText.h"
#include "ui/widgets/Words.h"

namespace weft::ui {

std::string withinFolder(const std::string& text, const Job* job) {
    return job && job->file.ends_with('/') ? replaceAll(text, printable(job->file), "") : text;
}

QList<Block> findingTerms(const Finding& finding, const Job* job) {
    QList<Block> blocks;
    const auto add = [&blocks](const QString& term, std::string_view text) {
        if (!text.empty())
            blocks.append({Block::Kind::Term, qs(text), Mark::None, term});
    };
    add(QObject::tr("Nodes"), printable(foldHosts(finding.nodes)));
    for (const std::string& evidence : finding.evidence)
        add(QObject::tr("Seen"), withinFolder(evidence, job));
    add(QObject::tr("Effect"), finding.effect);
    add(QObject::tr("Leads to"), join(finding.consequences, ", "));
    if (!finding.fix)
        return blocks;
    const bool needsReview = !finding.fix->safe && !finding.fix->changes.empty();
    add(QObject::tr("Fix"), finding.fix->text + (needsReview ? " (review first)" : ""));
    if (job && !finding.fix->edits.empty())
        blocks.append(
            {Block::Kind::Diff, qs(withinFolder(applyFixes(job->texts, {finding}, FixScope::All).diff, job))});
    return blocks;
}

QList<Block> statusBlocks(const Status& status, const RosterEntry& node) {
    QList<Block> blocks;
    if (node.silence)
        blocks.append({Block::Kind::Text, sentence(printable(node.silence->reason))});
    if (node.silence && status.isFaulty())
        blocks.append({Block::Kind::Heading, QObject::tr("When it last answered"), Mark::Muted});
    for (const Finding* finding : status.why) {
        blocks.append(
            {Block::Kind::Heading, sentence(finding->message), node.silence ? Mark::Muted : markOf(finding->severity)});
        if (node.hasNotSeenAgain(*finding))
            blocks.append({Block::Kind::Text, sentence(whyNotSeenAgain(*node.facts)), Mark::Muted});
        if (finding->fix)
            blocks.append({Block::Kind::Text, sentence(actionFor(*finding)), node.silence ? Mark::Muted : Mark::None});
        blocks.append({Block::Kind::Link, QObject::tr("Why it matters"), Mark::None, qs(finding->rule)});
    }
    if (!node.isJudged)
        blocks.append({Block::Kind::Text, QObject::tr("Not judged: read its facts, and compare."), Mark::Muted});
    else if (status.level == Level::Unchecked)
        blocks.append({Block::Kind::Text,
                       node.facts && node.facts->hcas && !node.facts->gpus
                           ? QObject::tr("Its GPUs were not seen, so a rail may be missing. Probe it, or paste more.")
                           : QObject::tr("Too little was seen to judge its rails. Probe it, or paste more."),
                       Mark::Muted});
    else if (status.level == Level::Good)
        blocks.append({Block::Kind::Text,
                       QObject::tr("No fault in what was seen.") +
                           (node.isPartlyChecked ? QObject::tr(" Some checks lacked their input: Repair lists them.")
                                                 : QString()) +
                           (node.isMeasured() ? QString() : QObject::tr(" No traffic has been measured.")),
                       Mark::Muted});
    return blocks;
}

} // namespace weft::ui
