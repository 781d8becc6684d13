#include "ui/shell/ClusterCommands.h"

#include "base/HostRange.h"
#include "report/FabricText.h"
#include "snapshot/Snapshot.h"
#include "ui/connect/ConnectDialog.h"
#include "ui/dialogs/CompareDialog.h"
#include "ui/dialogs/ImportDialog.h"
#include "ui/dialogs/LineDialog.h"
#include "ui/dialogs/StandardDialog.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QFileInfo>
#include <QKeySequence>
#include <QSettings>
#include <QTimer>

namespace weft::ui {
namespace {

QString snapshotFilter() { return QObject::tr("Snapshots (*.json *.gz);;All files (*)"); }

} // namespace

ClusterCommands::ClusterCommands(Workspace& workspace, Workspaces& others)
    : QObject(&workspace),
      connectToNodes(makeAction(this, "connect", tr("&Connect…"), tr("Ctrl+K"), [this] { connectTo(nullptr); })),
      probeThisMachine(makeAction(this, "thisMachine", tr("Probe this &machine"), {},
                                  [this] { connectAs("local", {.via = Via::Local}); })),
      probeAgain(makeAction(this, "probeAgain", tr("Probe &again"), Qt::Key_F5, [this] { probeHosts({}); })),
      probeNode(makeAction(this, "probeNode", tr("Probe the c&hosen node"), tr("Ctrl+F5"),
                           [this] { probeHosts({m_session.node()}); })),
      probeAfresh(
          makeAction(this, "probeAfresh", tr("Probe the chosen node a&fresh…"), {}, [this] { askToProbeAfresh(); })),
      scanFabric(makeAction(this, "scanSwitches", tr("&Scan the switches…"), {}, [this] { askToScan(); })),
      retry(makeAction(this, "retry", tr("&Retry nodes that did not answer"), tr("Shift+F5"),
                       [this] { probeHosts(unreachableHosts(m_session.assessment()->cluster)); })),
      cancel(makeAction(this, "cancelProbe", tr("Cance&l the probe"), Qt::Key_Escape, [this] { m_probe->cancel(); })),
      open(makeAction(this, "open", tr("&Open snapshot…"), QKeySequence::Open,
                      [this] { openSource(askFileToOpen(&m_workspace, tr("Open a snapshot"), snapshotFilter())); })),
      paste(makeAction(this, "pasteNodes", tr("&Paste tool output…"), {}, [this] { import({}, {}); })),
      loadCablingPlan(
          makeAction(this, "loadCablingPlan", tr("&Load a cabling plan…"), {}, [this] { askForCablingPlan(); })),
      keep(makeAction(this, "keepCluster", tr("&Keep among the clusters…"), {}, [this] { askNameToKeep(); })),
      save(makeAction(this, "saveSnapshot", tr("Save s&napshot as…"), tr("Ctrl+Shift+S"), [this] { saveThen({}); })),
      saveStandard(makeAction(this, "saveStandard", tr("Save node as the st&andard…"), {},
                              [this] { (new StandardDialog(&m_workspace, m_session))->open(); })),
      compare(makeAction(this, "compare", tr("Compare with another &snapshot…"), {}, [this] { compareWithFile(); })),
      compareWithJob(
          makeAction(this, "compareWithJob", tr("Compare with a &job's view…"), {}, [this] { askForJobView(); })),
      comparePeers(
          makeAction(this, "comparePeers", tr("Compare nodes with each &other"), {}, [this] { compareNodes(); })),
      close(makeAction(this, "closeCluster", tr("&Close cluster"), tr("Ctrl+W"),
                       [this] { m_others.close(m_workspace); })),
      remove(makeAction(this, "removeCluster", tr("De&lete saved cluster…"), {}, [this] { removeSaved(); })),
      m_workspace(workspace), m_others(others), m_session(workspace.session()), m_probe(new ProbeRun(&workspace)),
      m_tryAgain(makeAction(this, "tryAgain", tr("Retry"), {}, [this] { Then{m_repeat}(); })),
      m_backToForm(makeAction(this, "backToForm", tr("Change…"), {}, [this] {
          if (m_unanswered)
              askHowToConnect(*m_unanswered);
      })) {
    connect(&m_session, &Session::clusterChanged, m_probe, &ProbeRun::dropPreview);
    connect(&m_session, &Session::told, m_probe, [this](Mark mark) {
        if (mark == Mark::Error)
            m_probe->dropPreview();
    });
    connect(&m_session, &Session::sourceChanged, this, &ClusterCommands::enableActions);
    connect(&m_session, &Session::selectionChanged, this, &ClusterCommands::enableActions);
    connect(&m_session, &Session::sourceChanged, this, &ClusterCommands::rememberSource);
    connect(m_probe, &ProbeRun::runningChanged, this, &ClusterCommands::enableActions);
    connect(m_probe, &ProbeRun::runningChanged, this, &ClusterCommands::showActivity);
    connect(m_probe, &ProbeRun::progressed, this, &ClusterCommands::showActivity);
    enableActions();
}

void ClusterCommands::showActivity() {
    const Activity activity{m_probe->progressText(), m_probe->finished(), m_probe->expected(), cancel};
    m_session.setActivity(m_probe, m_probe->isRunning() ? std::optional(activity) : std::nullopt);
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
    keep->setEnabled(cluster && !m_session.saved() && (m_session.isUnsaved() || !m_session.source().isEmpty()));
    remove->setEnabled(idle && m_session.saved());
    saveStandard->setEnabled(cluster && cluster->node(m_session.node()));
    for (QAction* action : {compareWithJob, probeAgain, scanFabric, loadCablingPlan})
        action->setEnabled(idle && isReal);
    comparePeers->setEnabled(cluster && cluster->nodes.size() > 1);
    probeNode->setEnabled(idle && isReal && !m_session.node().empty());
    const Node* chosen = cluster ? cluster->node(m_session.node()) : nullptr;
    probeAfresh->setEnabled(probeNode->isEnabled() && chosen && chosen->kept != Kept() &&
                            !m_session.held().ways.empty());
    for (QAction* action : {probeAgain, probeNode, scanFabric})
        action->setStatusTip(!cluster || isReal ? QString()
                                                : tr("Its names are invented, so there is nothing to probe."));
    retry->setEnabled(idle && isReal && !cluster->unreachable.empty());
    cancel->setEnabled(!idle);
}

void ClusterCommands::import(const QString& text, const QStringList& files) {
    auto* dialog = new ImportDialog(&m_workspace, m_session.assessment(), text, files);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        const auto make = [import = dialog->importer()](Cluster base) {
            return import(std::move(base)).map([](Imported imported) { return withSilentNodes(std::move(imported)); });
        };
        if (dialog->addsToCluster())
            m_session.revise([make](HeldCluster held) { return withSnapshot(std::move(held), make); });
        else
            m_others.blank().session().adopt([make] { return make({}); });
    });
    dialog->open();
}

void ClusterCommands::leave(const Then& then) {
    if (!m_session.isUnsaved())
        return then();
    askBeforeLosing(
        &m_workspace, tr("Save the snapshot of this cluster first?"), [this](const Then& next) { saveThen(next); },
        then);
}

void ClusterCommands::saveThen(const Then& then) {
    const QString source = m_session.source();
    const bool hasFile = QFileInfo(source).isAbsolute();
    const QString path =
        askFileToSave(&m_workspace, tr("Save the snapshot"), hasFile ? source : QStringLiteral("cluster.json"));
    if (!path.isEmpty())
        m_session.save(path, then);
}

void ClusterCommands::askNameToKeep() {
    const auto whyNot = [](const QString& name) {
        const auto saved = SavedCluster::named(name.toStdString());
        return !saved ? sentence(saved.error().text()) : saved->exists() ? tr("That name is taken.") : QString();
    };
    const QString like = QFileInfo(m_session.title()).baseName().section(u':', -1);
    const Cluster& cluster = m_session.assessment()->cluster;
    askForLine(
        &m_workspace,
        {.title = tr("Keep this cluster"),
         .about = tr("It will keep its probes, roles, plan and runs, here and on the command line."),
         .caption = tr("&Name"),
         .text = qs(SavedCluster::freeName(
             m_session.source().isEmpty() && !cluster.nodes.empty() ? cluster.nodes.front().name : like.toStdString())),
         .verb = tr("Keep"),
         .whyNot = whyNot},
        [this](const QString& name) {
            m_session.revise([name = name.toStdString()](const HeldCluster& held) { return keptAs(held, name); });
        });
}

void ClusterCommands::removeSaved() {
    const SavedCluster saved = *m_session.saved();
    if (!askToGoOn(&m_workspace, tr("Delete %1?").arg(m_session.title()),
                   tr("Its snapshots, roles, plan and runs go with it. The nodes are not touched."), tr("Delete")))
        return;
    m_others.close(m_workspace, [saved, &others = m_others] {
        if (const auto removed = saved.remove(); !removed)
            others.blank().session().complain(removed.error());
        others.relist();
    });
}

void ClusterCommands::connectTo(const Offer* offer) {
    const Cluster* cluster = clusterOf(m_session.assessment());
    ConnectForm start = ConnectForm::along(m_session.held().ways, ConnectForm::Purpose::NewOrAdd);
    if (offer)
        start = {.purpose = start.purpose, .access = offer->access, .stem = offer->stem};
    else if (!cluster && m_unanswered)
        start = *m_unanswered;
    else if (!cluster && SavedCluster::all().empty())
        start.access = ConnectForm::fromPreferences().value_or(start.access);
    askHowToConnect(std::move(start));
}

void ClusterCommands::askHowToConnect(ConnectForm start) {
    const Cluster* cluster = clusterOf(m_session.assessment());
    if (!cluster || !cluster->hasRealNames())
        start.purpose = ConnectForm::Purpose::New;
    auto* dialog = new ConnectDialog(&m_workspace, std::move(start));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { submit(dialog->form().value()); });
    dialog->open();
}

void ClusterCommands::submit(const ConnectForm& form) {
    if (form.adds)
        return mergeFrom({form.access}, form);
    if (form.purpose != ConnectForm::Purpose::JobView)
        return connectAs(form.clusterName(), form.access, form);
    startProbe({form.access}, nullptr, form,
               [this](Probed probed) { showJobView(std::make_shared<const Cluster>(std::move(probed.cluster))); });
}

// Under a name that is taken, it is a further probe of that cluster.
void ClusterCommands::connectAs(const std::string& name, const NodeAccess& access, const Typed& typed) {
    const auto saved = SavedCluster::named(name);
    if (!saved)
        return m_session.complain(saved.error());
    if (saved->exists())
        return m_others.open(qs(saved->source()),
                             [access, typed](Workspace& own) { own.commands().mergeFrom({access}, typed); });
    ClusterCommands& fresh = m_others.blank().commands();
    fresh.m_session.showPage(QStringLiteral("cluster"));
    fresh.startProbe({access}, assessWithoutRules({}), typed, [&fresh, access, saved = *saved](Probed probed) {
        // The fault is more likely on the way than on the nodes, and not worth a saved cluster.
        if (probed.cluster.nodes.empty())
            return fresh.tellNothingAnswered(std::move(probed));
        fresh.m_session.adoptProbe(saved, std::move(probed));
        if (access.via == Via::Kubectl && access.hosts.empty() && access.kube.selector.empty())
            connect(&fresh.m_session, &Session::sourceChanged, &fresh, &ClusterCommands::suggestProbingPods,
                    Qt::SingleShotConnection);
    });
}

void ClusterCommands::compareWithFile() {
    const QString path = askFileToOpen(&m_workspace, tr("Compare with"), snapshotFilter());
    if (path.isEmpty())
        return;
    const auto compareBoth = [file = path.toStdString(), name = QFileInfo(path).fileName().toStdString(),
                              assessment = m_session.assessment(), title = m_session.title().toStdString()] {
        return loadCluster(file).map(
            [&](const Cluster& other) { return compareSnapshots({&other, name}, {&assessment->cluster, title}); });
    };
    (new CompareDialog(&m_workspace, m_session, tr("Compare snapshots"), compareBoth))->show();
}

void ClusterCommands::compareNodes() {
    const auto compareAll = [assessment = m_session.assessment()] { return compareWithPeers(assessment->cluster); };
    (new CompareDialog(&m_workspace, m_session, tr("Compare nodes"), compareAll))->show();
}

void ClusterCommands::askForJobView() {
    const Node* node = m_session.assessment()->cluster.node(m_session.node());
    askHowToConnect(ConnectForm::along(m_session.held().ways, ConnectForm::Purpose::JobView,
                                       node ? Names{node->jobName()} : Names()));
}

void ClusterCommands::showJobView(const std::shared_ptr<const Cluster>& view) {
    auto* dialog =
        new CompareDialog(&m_workspace, m_session, tr("Compare with a job's view"),
                          [view, assessment = m_session.assessment(), title = m_session.title().toStdString()] {
                              return compareSnapshots({&assessment->cluster, title}, {view.get(), "new probe"});
                          });
    dialog->offerToSave(view);
    dialog->show();
}

// A snapshot does not record how its nodes were reached, so that is asked once.
void ClusterCommands::probeHosts(const Names& hosts, bool isAfresh) {
    const Ways& ways = m_session.held().ways;
    Names all;
    for (const RosterEntry& node : m_session.assessment()->roster)
        all.push_back(node.name);
    if (ways.empty())
        return askHowToConnect(ConnectForm::along(ways, ConnectForm::Purpose::Again, hosts.empty() ? all : hosts));
    mergeFrom(hosts.empty() ? probesFor(widened(ways, all)) : probesFor(ways, hosts), {}, isAfresh);
}

// The form shows what a scan takes before anything is sent.
void ClusterCommands::askToScan() {
    Names hosts;
    const Ways& ways = m_session.held().ways;
    for (const RosterEntry& node : m_session.assessment()->roster)
        if (hosts.empty() || accessTo(ways, node.name) == accessTo(ways, hosts.front()))
            hosts.push_back(node.name);
    ConnectForm start = ConnectForm::along(ways, ConnectForm::Purpose::Again, std::move(hosts));
    start.access.scansFabric = true;
    askHowToConnect(std::move(start));
}

void ClusterCommands::askForCablingPlan() {
    const QString path =
        askFileToOpen(&m_workspace, tr("Load a cabling plan"), tr("Tables (*.csv *.tsv *.txt);;All files (*)"));
    if (!path.isEmpty())
        import({}, {path});
}

void ClusterCommands::askToProbeAfresh() {
    const std::string node = m_session.node();
    if (askToGoOn(&m_workspace, tr("Probe %1 as if for the first time?").arg(qs(printable(node))),
                  tr("It loses the faults that only an earlier look showed, mended or not."), tr("Probe afresh")))
        probeHosts({node}, true);
}

void ClusterCommands::mergeFrom(const std::vector<NodeAccess>& probes, const Typed& typed, bool isAfresh) {
    if (m_probe->isRunning())
        return m_session.tell(Mark::Warning, tr("A probe of this cluster is still running."));
    startProbe(probes, m_session.assessment(), typed, [this, isAfresh](Probed probed) {
        probed.isAfresh = isAfresh;
        const AssessmentPtr now = m_session.assessment();
        const Names unread = cancelledHosts(probed.cluster);
        // Only a way that is known to work can show that a node has stopped answering.
        const bool isNews = std::ranges::any_of(probed.cluster.unreachable, [&](const UnreachableNode& node) {
            return now->entry(node.name) && !contains(unread, node.name) && !m_session.held().ways.empty();
        });
        if (probed.cluster.nodes.empty() && !isNews)
            return tellNothingAnswered(std::move(probed));
        m_session.revise([kept = std::make_shared<Probed>(std::move(probed))](
                             HeldCluster held) { return withProbe(std::move(held), std::move(*kept)); },
                         [this, unread] {
                             if (!unread.empty())
                                 m_session.tell(Mark::Warning,
                                                tr("Not read again: %1. What you see of them is from an earlier probe.")
                                                    .arg(qs(printable(foldHosts(unread)))));
                         });
    });
}

void ClusterCommands::startProbe(const std::vector<NodeAccess>& probes, AssessmentPtr base, const Typed& typed,
                                 const std::function<void(Probed)>& take) {
    m_tracer.abandon();
    m_unanswered = typed;
    m_repeat = [this, probes, typed, take, previews = base != nullptr] {
        if (!m_probe->isRunning())
            startProbe(probes,
                       !previews                ? nullptr
                       : m_session.assessment() ? m_session.assessment()
                                                : assessWithoutRules({}),
                       typed, take);
    };
    m_session.tell(Mark::None, {});
    m_probe->start(probes, std::move(base), [this, take](Result<Probed> probed) {
        // What was just typed is not known to work, so its failure says nothing of the nodes.
        if (!probed || (m_unanswered && probed->cluster.nodes.empty()))
            return tellNothingAnswered(probed);
        m_unanswered.reset();
        if (const QString why = qs(scanFailureText(probed->cluster)); !why.isEmpty())
            connect(
                &m_session, &Session::clusterChanged, this,
                [this, why] { m_session.tell(Mark::Warning, why, {scanFabric}); }, Qt::SingleShotConnection);
        take(std::move(*probed));
    });
}

void ClusterCommands::tellNothingAnswered(const Result<Probed>& probed) {
    m_probe->dropPreview();
    if (m_probe->wasCancelled())
        return m_session.tell(Mark::Note, tr("The probe was cancelled before any node answered."));
    QString why = probed ? tr("No node answered.") : sentence(probed.error().text());
    if (probed && !probed->cluster.unreachable.empty()) {
        const UnreachableNode& first = probed->cluster.unreachable.front();
        why += qs(" " + printable(first.name + ": " + first.reason));
    }
    m_session.tell(Mark::Error, why, {m_tryAgain, m_unanswered ? m_backToForm : connectToNodes});
    if (!m_unanswered)
        return;
    m_tracer.run([access = m_unanswered->access, failures = probed.map([](const Probed& all) {
                     return all.cluster.unreachable;
                 })](const std::stop_token& stop) { return traceFailure(access, failures, stop); },
                 [this](BrokenPath path) {
                     m_unanswered->failure = std::move(path);
                     // Not over whatever the user has turned to meanwhile.
                     if (m_workspace.isVisible() && !QApplication::activeModalWidget())
                         askHowToConnect(*m_unanswered);
                 });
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
    if (!isFile)
        return;
    QStringList files = QStringList{source} + recentFiles();
    files.removeDuplicates();
    QSettings().setValue("recent", files.mid(0, mostRecent));
}

} // namespace weft::ui
