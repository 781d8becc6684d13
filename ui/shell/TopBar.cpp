#include "ui/shell/TopBar.h"

#include "report/ClusterReport.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace weft::ui {
namespace {

QString ageText(const QDateTime& then) {
    const qint64 minutes = then.secsTo(QDateTime::currentDateTimeUtc()) / 60;
    if (minutes < 1)
        return QObject::tr("seen just now");
    if (minutes < 120)
        return QObject::tr("seen %1 min ago").arg(minutes);
    return minutes < 48 * 60 ? QObject::tr("seen %1 hours ago").arg(minutes / 60)
                             : QObject::tr("seen %1 days ago").arg(minutes / 60 / 24);
}

} // namespace

TopBar::TopBar(Session& session, ClusterCommands& commands)
    : m_session(session), m_commands(commands), m_title(named(new QLabel, "clusterTitle")),
      m_facts(named(new Label({}, Mark::Muted), "clusterFacts")),
      m_progress(named(new QProgressBar, "probeProgress", tr("Progress of the probe"))),
      m_cancel(buttonFor(commands.cancel, tr("Cancel"))), m_save(buttonFor(commands.save, tr("Save snapshot…"))),
      m_again(buttonFor(commands.probeAgain)), m_connect(buttonFor(commands.connectToNodes)) {
    m_title->setTextFormat(Qt::PlainText);
    m_title->setFont(headingFont(font()));
    m_title->setMaximumWidth(24 * em());
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(14 * em(), em() * 2 / 3);
    auto* words = row({m_title, m_facts}, em());
    words->setStretchFactor(m_facts, 1);
    auto* bar = padded(row({words, m_progress, m_cancel, m_save, m_again, m_connect}), em(), em() / 2);
    bar->setStretchFactor(words, 1);
    setLayout(column({bar, rule()}, 0));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

    connect(&session, &Session::clusterChanged, this, [this] {
        const AssessmentPtr assessment = m_session.assessment();
        m_shape = assessment ? qs(clusterShape(assessment->cluster, assessment->fabric)) : QString();
        m_seenAt =
            assessment ? QDateTime::fromString(qs(oldestSighting(assessment->cluster)), Qt::ISODate) : QDateTime();
    });
    connect(&session, &Session::sourceChanged, this, &TopBar::refresh);
    connect(&commands.probe(), &ProbeRun::progressed, this, &TopBar::refresh);
    connect(&commands.probe(), &ProbeRun::runningChanged, this, &TopBar::refresh);
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &TopBar::refresh);
    clock->start(std::chrono::minutes(1));
    refresh();
}

void TopBar::refresh() {
    const ProbeRun& probe = m_commands.probe();
    const Cluster* cluster = clusterOf(m_session.assessment());
    const bool probing = probe.isRunning();
    const bool isReal = cluster && cluster->hasRealNames();
    QStringList facts{m_shape};
    if (cluster && cluster->synthetic)
        facts.append(tr("synthetic: it describes no real machine"));
    else if (cluster && cluster->redacted)
        facts.append(tr("redacted: its names are stand-ins"));
    else if (m_seenAt.isValid())
        facts.append(ageText(m_seenAt));
    if (cluster && !cluster->unreachable.empty())
        facts.append(tr("%1 of %2 answered")
                         .arg(cluster->nodes.size())
                         .arg(cluster->nodes.size() + cluster->unreachable.size()));
    m_title->setText(probing ? tr("Probing") : cluster ? m_session.title() : tr("No cluster"));
    m_facts->setWords(probing ? probe.progressText() : facts.join(QStringLiteral("\u2002·\u2002")));
    m_progress->setRange(0, probe.finished() > 0 ? probe.expected() : 0);
    m_progress->setValue(probe.finished());
    m_progress->setVisible(probing);
    m_cancel->setVisible(probing);
    m_save->setVisible(!probing && m_session.isUnsaved());
    m_again->setVisible(!probing && isReal);
    m_connect->setVisible(!probing && !isReal);
}

} // namespace weft::ui
