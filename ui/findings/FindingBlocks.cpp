#include "ui/findings/FindingBlocks.h"

#include "base/HostRange.h"
#include "jobfile/ApplyFixes.h"
#include "ui/widgets/Words.h"

namespace weft::ui {

QList<Block> findingTerms(const Finding& finding, const Job* job) {
    QList<Block> blocks;
    const auto add = [&blocks](const QString& term, std::string_view text) {
        if (!text.empty())
            blocks.append({Block::Kind::Term, qs(text), Mark::None, term});
    };
    add(QObject::tr("Nodes"), printable(foldHosts(finding.nodes)));
    for (const std::string& evidence : finding.evidence)
        add(QObject::tr("Seen"), evidence);
    add(QObject::tr("Effect"), finding.effect);
    add(QObject::tr("Leads to"), join(finding.consequences, ", "));
    if (!finding.fix)
        return blocks;
    const bool needsReview = !finding.fix->safe && !finding.fix->changes.empty();
    add(QObject::tr("Fix"), finding.fix->text + (needsReview ? " (review first)" : ""));
    if (job && !finding.fix->edits.empty())
        blocks.append({Block::Kind::Diff, qs(applyFixes(job->texts, {finding}, FixScope::All).diff)});
    return blocks;
}

} // namespace weft::ui
