#include "ui/shell/ClusterCommands.h"

#include "base/HostRange.h"
#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "ui/connect/ConnectDialog.h"
#include "ui/dialogs/CompareDialog.h"
#include "ui/dialogs/ImportDialog.h"
#include "ui/dialogs/StandardDialog.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QDialog>
#include <QFileInfo>
#include <QKeySequence>
#include <QSettings>
#include <QTimer>

namespace weft::ui {
namespace {

QString snapshotFilter() { return QObject::tr("Snapshots (*.json *.gz);;All files (*)"); }

Names allHosts(const Cluster& cluster) {
    Names hosts = unreachableHosts(cluster);
    for (const Node& node : cluster.nodes)
        hosts.push_back(node.name);
    return hosts;
}

} // namespace

ClusterCommands::ClusterCommands(QWidget* window, Session& session)
    : QObject(window),
      connectToNodes(makeAction(this, "connect", tr("&Connect…"), tr("Ctrl+K"), [this] { askHowToConnect(); })),
      probeThisMachine(makeAction(this, "thisMachine", tr("Probe this &machine"), {},
                                  [this] { leave([this] { startProbe({.via = Via::Local}, Outcome::Replaces); }); })),
      probeAgain(makeAction(this, "probeAgain", tr("Probe &again"), Qt::Key_F5,
                            [this] { probeHosts(allHosts(m_session.assessment()->cluster)); })),
      retry(makeAction(this, "retry", tr("&Retry nodes that did not answer"), tr("Shift+F5"),
                       [this] { probeHosts(unreachableHosts(m_session.assessment()->cluster)); })),
      cancel(makeAction(this, "cancelProbe", tr("Cance&l the probe"), Qt::Key_Escape, [this] { m_probe->cancel(); })),
      open(makeAction(this, "open", tr("&Open snapshot…"), QKeySequence::Open,
                      [this] { openSource(askFileToOpen(m_window, tr("Open a snapshot"), snapshotFilter())); })),
      paste(makeAction(this, "pasteNodes", tr("&Paste tool output…"), {}, [this] { import({}, {}); })),
      save(makeAction(this, "saveSnapshot", tr("Save s&napshot as…"), tr("Ctrl+Shift+S"), [this] { saveThen({}); })),
      saveStandard(makeAction(this, "saveStandard", tr("Save node as the st&andard…"), {},
                              [this] { (new StandardDialog(m_window, m_session))->open(); })),
      compare(makeAction(this, "compare", tr("Compare with another &snapshot…"), {}, [this] { compareWithFile(); })),
      compareWithJob(
          makeAction(this, "compareWithJob", tr("Compare with a &job's view…"), {}, [this] { askForJobView(); })),
      comparePeers(
          makeAction(this, "comparePeers", tr("Compare nodes with each &other"), {}, [this] { compareNodes(); })),
      close(makeAction(this, "closeCluster", tr("&Close cluster"), tr("Ctrl+W"),
                       [this] { leave([this] { m_session.close(); }); })),
      m_window(window), m_session(session), m_probe(new ProbeRun(window)),
      m_tryAgain(makeAction(this, "tryAgain", tr("Retry"), {}, [this] { std::exchange(m_repeat, {})(); })) {
    connect(&session, &Session::clusterReplaced, this, [this] {
        m_plan = std::exchange(m_planToAdopt, std::nullopt);
        m_probe->abandon();
        if (m_plan && m_plan->via == Via::Kubectl && m_plan->hosts.empty() && m_plan->kube.selector.empty())
            QTimer::singleShot(0, this, &ClusterCommands::suggestProbingPods);
    });
    connect(&session, &Session::leaveWanted, this, &ClusterCommands::leave);
    connect(&session, &Session::clusterChanged, this, &ClusterCommands::enableActions);
    connect(&session, &Session::sourceChanged, this, &ClusterCommands::rememberSource);
    connect(m_probe, &ProbeRun::runningChanged, this, &ClusterCommands::enableActions);
    enableActions();
}

void ClusterCommands::suggestProbingPods() {
    m_session.tell(Mark::Unknown,
                   tr("Kubernetes tells little of a Node's NICs. To see them as a job does, connect again, name a "
                      "running Pod or a selector, and add it to the open cluster."),
                   {connectToNodes});
}

void ClusterCommands::enableActions() {
    const Cluster* cluster = clusterOf(m_session.assessment());
    const bool idle = !m_probe->isRunning();
    const bool isReal = cluster && cluster->hasRealNames();
    for (QAction* action : {connectToNodes, probeThisMachine, paste})
        action->setEnabled(idle);
    for (QAction* action : {save, compare, close})
        action->setEnabled(cluster != nullptr);
    saveStandard->setEnabled(cluster && !cluster->nodes.empty());
    compareWithJob->setEnabled(idle && isReal);
    comparePeers->setEnabled(cluster && cluster->nodes.size() > 1);
    probeAgain->setEnabled(idle && isReal);
    retry->setEnabled(idle && isReal && !cluster->unreachable.empty());
    cancel->setEnabled(!idle);
}

void ClusterCommands::openSource(const QString& source) {
    if (!source.isEmpty())
        leave([this, source] { m_session.open(source); });
}

void ClusterCommands::import(const QString& text, const QStringList& files) {
    auto* dialog = new ImportDialog(m_window, m_session.assessment(), text, files);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        const auto make = [import = dialog->importer()](Cluster base) {
            return import(std::move(base)).map([](Imported imported) { return std::move(imported.cluster); });
        };
        if (dialog->addsToCluster())
            m_session.revise(make);
        else
            leave([this, make] { m_session.adopt([make] { return make({}); }); });
    });
    dialog->open();
}

void ClusterCommands::leave(const Then& then) {
    if (!m_session.isUnsaved())
        return then();
    askBeforeLosing(
        m_window, tr("Save the snapshot of this cluster first?"), [this](const Then& next) { saveThen(next); }, then);
}

void ClusterCommands::saveThen(const Then& then) {
    const QString source = m_session.source();
    const bool hasFile = !source.isEmpty() && !source.startsWith(qs(demoPrefix));
    const QString path =
        askFileToSave(m_window, tr("Save the snapshot"), hasFile ? source : QStringLiteral("cluster.json"));
    if (!path.isEmpty())
        m_session.save(path, then);
}

void ClusterCommands::askHowToConnect(const QString& hosts, bool merges) {
    const Cluster* cluster = clusterOf(m_session.assessment());
    auto* dialog = new ConnectDialog(m_window, hosts, !merges && cluster && cluster->hasRealNames());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, merges] {
        const NodeAccess plan = dialog->plan().value();
        if (merges || dialog->addsToCluster())
            startProbe(plan, Outcome::Merges);
        else
            leave([this, plan] { startProbe(plan, Outcome::Replaces); });
    });
    dialog->open();
}

void ClusterCommands::compareWithFile() {
    const QString path = askFileToOpen(m_window, tr("Compare with"), snapshotFilter());
    if (path.isEmpty())
        return;
    const auto compareBoth = [file = path.toStdString(), name = QFileInfo(path).fileName().toStdString(),
                              assessment = m_session.assessment(), title = m_session.title().toStdString()] {
        return loadCluster(file).map(
            [&](const Cluster& other) { return compareSnapshots({&other, name}, {&assessment->cluster, title}); });
    };
    (new CompareDialog(m_window, m_session, tr("Compare snapshots"), compareBoth))->show();
}

void ClusterCommands::compareNodes() {
    const auto compareAll = [assessment = m_session.assessment()] { return compareWithPeers(assessment->cluster); };
    (new CompareDialog(m_window, m_session, tr("Compare nodes"), compareAll))->show();
}

void ClusterCommands::askForJobView() {
    const Node* node = m_session.assessment()->cluster.node(m_session.node());
    auto* dialog = new ConnectDialog(m_window, node ? qs(node->jobName()) : QString(), false);
    dialog->askForJobView();
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this,
            [this, dialog] { startProbe(dialog->plan().value(), Outcome::IsCompared); });
    dialog->open();
}

void ClusterCommands::showJobView(const std::shared_ptr<const Cluster>& view) {
    auto* dialog =
        new CompareDialog(m_window, m_session, tr("Compare with a job's view"),
                          [view, assessment = m_session.assessment(), title = m_session.title().toStdString()] {
                              return compareSnapshots({&assessment->cluster, title}, {view.get(), "new probe"});
                          });
    dialog->offerToSave(view);
    dialog->show();
}

// A snapshot does not record how its nodes were reached, so that is asked once.
void ClusterCommands::probeHosts(const Names& hosts) {
    if (!m_plan)
        return askHowToConnect(qs(foldHosts(hosts)), true);
    NodeAccess plan = *m_plan;
    if (plan.via == Via::Ssh || plan.via == Via::Slurm) {
        plan.hosts = hosts;
        plan.slurm.nodes.reset();
    }
    startProbe(plan, Outcome::Merges);
}

void ClusterCommands::startProbe(const NodeAccess& plan, Outcome outcome) {
    m_repeat = [this, plan, outcome] { startProbe(plan, outcome); };
    m_session.tell(Mark::None, {});
    if (outcome == Outcome::Replaces)
        m_session.showPage(QStringLiteral("cluster"));
    m_probe->start(plan, outcome == Outcome::Replaces, [this, plan, outcome](Result<Cluster> probed) {
        if (probed && !probed->nodes.empty() && outcome != Outcome::IsCompared)
            (outcome == Outcome::Replaces ? m_planToAdopt : m_plan) = plan;
        takeProbe(std::move(probed), outcome);
    });
}

void ClusterCommands::takeProbe(Result<Cluster> probed, Outcome outcome) {
    // When nothing answers, the fault is more likely on the way than on the nodes, so what is open stays.
    if (!probed || probed->nodes.empty()) {
        if (m_probe->wasCancelled())
            return m_session.tell(Mark::Note, tr("The probe was cancelled before any node answered."));
        QString why = probed ? tr("No node answered.") : sentence(probed.error().text());
        if (probed && !probed->unreachable.empty())
            why += qs(" " + printable(probed->unreachable.front().name + ": " + probed->unreachable.front().reason));
        return m_session.tell(Mark::Error, why, {m_tryAgain, connectToNodes});
    }
    auto fresh = std::make_shared<Cluster>(std::move(*probed));
    if (outcome == Outcome::IsCompared)
        return showJobView(fresh);
    if (outcome == Outcome::Replaces)
        return m_session.adopt([fresh] { return std::move(*fresh); });
    m_session.revise([fresh](Cluster earlier) { return mergeProbe(std::move(earlier), std::move(*fresh)); });
}

QStringList ClusterCommands::recentFiles() {
    QStringList files = QSettings().value("recent").toStringList();
    files.removeIf([](const QString& file) { return !QFileInfo::exists(file); });
    return files;
}

void ClusterCommands::rememberSource() {
    constexpr qsizetype mostRecent = 8;
    const QString source = m_session.source();
    const bool isFile = QFileInfo(source).isAbsolute();
    QSettings settings;
    settings.setValue("lastSnapshot", isFile ? source : QString());
    if (!isFile)
        return;
    QStringList files = QStringList{source} + recentFiles();
    files.removeDuplicates();
    settings.setValue("recent", files.mid(0, mostRecent));
}

} // namespace weft::ui
