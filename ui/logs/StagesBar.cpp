#include "ui/logs/StagesBar.h"

#include "base/HostRange.h"
#include "tasks/Run.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/StepStrip.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>

namespace weft::ui {

StagesBar::StagesBar(Session& session, const std::function<void(RunStage::Kind)>& lead)
    : m_session(session), m_strip(named(new StepStrip, "runStages", tr("Stages of the run"))),
      m_fix(makeAction(this, "fixInCheck", tr("Fi&x in Check…"), {},
                       [this] { m_session.offerFixes(m_shown.job, m_fixes); })),
      m_send(makeAction(this, "sendToRepair", tr("Sen&d node to Repair…"), {}, [this] { send(); })),
      m_fixButton(buttonFor(m_fix, {}, Emphasis::Main)), m_sendButton(buttonFor(m_send)) {
    m_strip->setSelectionMode(QAbstractItemView::NoSelection);
    m_strip->setFocusPolicy(Qt::NoFocus); // it only leads to the tabs below
    auto* bar = row({m_strip, m_fixButton, m_sendButton});
    bar->setStretchFactor(m_strip, 1);
    setLayout(column({padded(bar, em(), 0), rule()}, 0));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    connect(m_strip, &StepStrip::clicked, this,
            [this, lead](const QModelIndex& place) { lead(m_stages.at(static_cast<std::size_t>(place.row())).kind); });
    connect(&session, &Session::jobChanged, this, &StagesBar::offerSteps);
    present({});
}

void StagesBar::present(Shown shown) {
    m_shown = std::move(shown);
    m_stages = stagesOf(m_shown.run ? &*m_shown.run : nullptr, m_shown.diagnosis.get());
    std::vector<StepStrip::Entry> entries;
    for (const RunStage& stage : m_stages)
        entries.push_back({qs(stage.title), qs(stage.note), stage.mark});
    m_strip->setEntries(entries);
    setHidden(!m_shown.run && !m_shown.diagnosis);
    offerSteps();
}

void StagesBar::offerSteps() {
    m_fixes.clear();
    m_suspects = {};
    if (m_shown.diagnosis && (!m_shown.run || m_shown.run->hasEnded())) {
        std::ranges::copy_if(
            m_shown.diagnosis->verdict.findings, std::back_inserter(m_fixes), [](const Finding& finding) {
                return finding.severity != Severity::Note && finding.fix && !finding.fix->changes.empty();
            });
        if (const Cluster* cluster = clusterOf(m_session.assessment()))
            m_suspects = suspectsInLog(m_shown.run ? &*m_shown.run : nullptr, *m_shown.diagnosis, *cluster);
    }
    m_fix->setEnabled(!m_fixes.empty() && (m_shown.job || m_session.job(JobSource::Check)));
    m_fix->setStatusTip(m_fix->isEnabled() ? QString() : tr("Open the job on the Check page first."));
    m_fixButton->setVisible(!m_fixes.empty());
    const Names nodes = m_suspects.blamedNodes();
    const bool isThere = !nodes.empty() && areInRepair(m_suspects, m_session.assessment()->cluster);
    const QString name = nodes.size() == 1 ? qs(printable(nodes.front())) : qs(counted(nodes.size(), "node"));
    m_send->setEnabled(!nodes.empty() && m_session.saved());
    m_send->setStatusTip(m_session.saved() ? QString()
                                           : tr("Only a saved cluster keeps what a log shows of its nodes."));
    m_sendButton->setText(isThere ? tr("Show %1 in Repair").arg(name) : tr("Send %1 to Repair…").arg(name));
    m_sendButton->setVisible(!nodes.empty());
}

void StagesBar::send() {
    const run::Bearing suspects = m_suspects;
    const auto showRepair = [this, first = suspects.blames.front()] {
        if (const Node* node = m_session.assessment()->cluster.node(first.node))
            m_session.select(node->name, first.rail);
        m_session.showPage(QStringLiteral("repair"));
    };
    if (areInRepair(suspects, m_session.assessment()->cluster))
        return showRepair();
    const QString why =
        sentence(printable(suspects.blames.front().detail)) + u' ' +
        tr("A node in Repair counts as broken, and is left out of plans, until a job or a test does well there.");
    if (!askToGoOn(this, tr("Send %1 to Repair?").arg(qs(printable(foldHosts(suspects.blamedNodes())))), why,
                   tr("Send")))
        return;
    m_session.revise(
        [suspects](HeldCluster held) {
            return sendToRepair(suspects, *held.saved).and_then([&held] { return heldAgain(std::move(held)); });
        },
        showRepair);
}

} // namespace weft::ui
