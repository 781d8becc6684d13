#include "ui/shell/TopBar.h"

#include "report/ClusterReport.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace weft::ui {
namespace {

QString filterFor(Level level) { return QStringLiteral("status:") + qs(nameOf(level)); }

} // namespace

class TopBar::Share final : public QWidget {
public:
    Share() { setFixedSize(9 * em(), em() * 2 / 3); }

    void setCounts(NodeCounts counts) {
        m_counts = std::move(counts);
        setHidden(m_counts.empty());
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        paintReadiness(painter, rect(), m_counts, palette());
    }

private:
    NodeCounts m_counts;
};

TopBar::TopBar(Session& session, ClusterCommands& commands)
    : m_session(session), m_commands(commands), m_title(named(new QLabel, "clusterTitle")), m_share(new Share),
      m_facts(named(new Label({}, Mark::Muted), "clusterFacts")), m_keep(buttonFor(commands.keep, tr("Keep…"))),
      m_again(buttonFor(commands.probeAgain)), m_connect(buttonFor(commands.connectToNodes)) {
    m_title->setTextFormat(Qt::PlainText);
    m_title->setFont(headingFont(font()));
    m_facts->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_facts->setWordWrap(false);
    m_facts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* counts = row({}, 0);
    for (const Level level : nodeLevels) {
        auto* count = m_counts[level] = named(new QToolButton, ("count-" + std::string(nameOf(level))).c_str());
        count->setIcon(icon(iconNameOf(stateMark(level)), stateMark(level)));
        count->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        count->setAutoRaise(true);
        count->setCheckable(true);
        count->setToolTip(tr("Show only these"));
        counts->addWidget(count);
        connect(count, &QToolButton::clicked, this, [this, level](bool only) {
            m_session.setFilter(only ? filterFor(level) : QString());
            m_session.showPage(QStringLiteral("cluster"));
        });
    }
    auto* bar = padded(row({m_title, m_share, counts, m_facts, row({m_keep, m_again, m_connect})}, em() * 2 / 3), em(),
                       em() / 3);
    bar->setStretchFactor(m_facts, 1);
    setLayout(column({bar, rule()}, 0));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

    connect(&session, &Session::clusterChanged, this,
            [this] { m_seenAt = oldestSighting(m_session.assessment()->cluster); });
    connect(&session, &Session::clusterChanged, this, &TopBar::showCounts);
    connect(&session, &Session::filterChanged, this, &TopBar::showCounts);
    connect(&commands.probe(), &ProbeRun::previewChanged, this, &TopBar::showCounts);
    connect(&session, &Session::sourceChanged, this, &TopBar::refresh);
    connect(&session, &Session::polled, this, &TopBar::refresh);
    showCounts();
    refresh();
}

void TopBar::showCounts() {
    const AssessmentPtr shown = m_session.assessment() ? m_commands.latest() : nullptr;
    NodeCounts counts = shown ? countsOf(*shown) : NodeCounts();
    m_share->setCounts(counts);
    for (const auto& [level, count] : m_counts) {
        count->setText(QStringLiteral("%1 %2").arg(counts[level]).arg(qs(nameOf(level))));
        count->setChecked(m_session.filterText() == filterFor(level));
        count->setVisible(counts[level] > 0 || (shown && level == Level::Good));
    }
}

void TopBar::refresh() {
    const Cluster* cluster = clusterOf(m_session.assessment());
    const bool isReal = cluster && cluster->hasRealNames();
    const QString age = ageOf(m_seenAt);
    const QString facts = !cluster             ? QString()
                          : cluster->synthetic ? tr("synthetic: no real machine")
                          : cluster->redacted  ? tr("redacted: its names are stand-ins")
                          : age.isEmpty()      ? QString()
                                               : tr("seen %1").arg(age);
    m_title->setText(
        m_title->fontMetrics().elidedText(cluster ? m_session.title() : tr("No cluster"), Qt::ElideMiddle, 14 * em()));
    if (facts != m_facts->words())
        m_facts->setWords(facts);
    m_keep->setVisible(m_commands.keep->isEnabled() && (isReal || m_session.isUnsaved()));
    m_again->setVisible(isReal);
    m_connect->setVisible(!isReal);
}

} // namespace weft::ui
