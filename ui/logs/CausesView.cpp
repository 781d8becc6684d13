#include "ui/logs/CausesView.h"

#include "base/HostRange.h"
#include "ui/findings/FindingBlocks.h"
#include "ui/widgets/Words.h"

#include <QScrollBar>

namespace weft::ui {
namespace {

void addLinkToLines(QList<Block>& blocks, const LogFinding& logFinding, const QString& target) {
    if (logFinding.lineCount > 0)
        blocks.append({Block::Kind::Link,
                       logFinding.lineCount == 1 ? QObject::tr("Show line %L1").arg(logFinding.lines.front().at.number)
                                                 : QObject::tr("Show its %L1 lines").arg(logFinding.lineCount),
                       {},
                       target});
}

} // namespace

CausesView::CausesView() { connect(this, &Article::linkChosen, this, &CausesView::follow); }

void CausesView::present(std::shared_ptr<const Diagnosis> diagnosis, JobPtr job) {
    m_diagnosis = std::move(diagnosis);
    m_job = std::move(job);
    m_unfolded.clear();
    write();
}

// "lines/0", "lines/0/2" for a consequence, "fold/0" or "explain/0".
void CausesView::follow(const QString& link) {
    const QStringList parts = link.split(u'/');
    const std::size_t index = parts.value(1).toUInt();
    const LogFinding& logFinding = m_diagnosis->logFindings.at(index);
    if (parts.front() == u"lines") {
        Q_EMIT clueChosen(parts.size() > 2 ? logFinding.followers.at(parts[2].toUInt()) : logFinding);
    } else if (parts.front() == u"explain") {
        Q_EMIT explanationWanted(qs(logFinding.finding.rule));
    } else {
        if (m_unfolded.erase(index) == 0)
            m_unfolded.insert(index);
        const int position = verticalScrollBar()->value();
        write();
        verticalScrollBar()->setValue(position);
    }
}

void CausesView::write() {
    QList<Block> blocks;
    for (std::size_t i = 0; m_diagnosis && i < m_diagnosis->logFindings.size(); ++i)
        addLogFinding(blocks, i);
    if (m_diagnosis && m_diagnosis->logFindings.empty())
        blocks.append({Block::Kind::Text,
                       m_diagnosis->verdict.understoodAll()
                           ? tr("No rule found a fault. The findings pane lists what this log cannot show.")
                           : tr("No rule names a cause. The tab Not understood lists what Weft could not judge."),
                       Mark::Muted});
    for (const std::string& assumption : m_diagnosis ? m_diagnosis->verdict.assumptions : Names())
        blocks.append({Block::Kind::Term, qs(assumption), Mark::Muted, tr("Assumed")});
    setBlocks(std::move(blocks));
}

void CausesView::addLogFinding(QList<Block>& blocks, std::size_t index) const {
    const LogFinding& logFinding = m_diagnosis->logFindings[index];
    const Finding& finding = logFinding.finding;
    const QString severity = finding.severity == Severity::Error     ? tr("Error")
                             : finding.severity == Severity::Warning ? tr("Warning")
                                                                     : tr("Note");
    blocks.append(
        {Block::Kind::Heading, tr("%1: %2").arg(severity, qs(printable(finding.message))), markOf(finding.severity)});
    Finding alone = finding;
    if (!logFinding.followers.empty()) // they are told in full below
        alone.consequences.clear();
    blocks.append(findingTerms(alone, m_job.get()));
    addLinkToLines(blocks, logFinding, QStringLiteral("lines/%1").arg(index));
    blocks.append(
        {Block::Kind::Link, tr("Explain %1").arg(qs(finding.rule)), {}, QStringLiteral("explain/%1").arg(index)});
    if (logFinding.followers.empty())
        return;
    const bool isUnfolded = m_unfolded.contains(index);
    blocks.append(
        {Block::Kind::Link,
         (isUnfolded ? tr("Hide %1") : tr("Show %1")).arg(qs(counted(logFinding.followers.size(), "consequence"))),
         {},
         QStringLiteral("fold/%1").arg(index)});
    for (std::size_t i = 0; isUnfolded && i < logFinding.followers.size(); ++i) {
        const Finding& effect = logFinding.followers[i].finding;
        Names details = effect.evidence;
        if (!effect.nodes.empty())
            details.insert(details.begin(), "on " + printable(foldHosts(effect.nodes)));
        blocks.append(
            {Block::Kind::Term, qs(printable(effect.message)), Mark::None, tr("Leads to"), qs(join(details, "; "))});
        addLinkToLines(blocks, logFinding.followers[i], QStringLiteral("lines/%1/%2").arg(index).arg(i));
    }
}

} // namespace weft::ui
