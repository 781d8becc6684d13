#pragma once

#include "collect/Discovery.h"
#include "ui/connect/ConnectForm.h"
#include "ui/connect/ProbeRun.h"
#include "ui/shell/Workspace.h"

class QAction;

namespace weft::ui {

// Every way to get, keep and drop a cluster. Menus, buttons and Home share these actions.
class ClusterCommands : public QObject {
public:
    ClusterCommands(Workspace& workspace, Workspaces& others);

    QAction* const connectToNodes;
    QAction* const probeThisMachine;
    QAction* const probeAgain;
    QAction* const probeNode;
    QAction* const probeAfresh;
    QAction* const scanFabric;
    QAction* const retry;
    QAction* const cancel;
    QAction* const open;
    QAction* const paste;
    QAction* const loadCablingPlan;
    QAction* const keep;
    QAction* const save;
    QAction* const saveStandard;
    QAction* const compare;
    QAction* const compareWithJob;
    QAction* const comparePeers;
    QAction* const close;
    QAction* const remove;

    ProbeRun& probe() const { return *m_probe; }
    // The session's cluster, with what a running probe has seen so far.
    AssessmentPtr latest() const { return m_probe->preview() ? m_probe->preview() : m_session.assessment(); }
    // Opens Connect, filled in from `offer` unless that is null.
    void connectTo(const Offer* offer);
    // With none, all.
    void probeHosts(const Names& hosts, bool isAfresh = false);
    // A file, @NAME or demo:NAME, in a workspace of its own.
    void openSource(const QString& source) { m_others.open(source); }
    void import(const QString& text, const QStringList& files);
    // Calls `then`, unless the user wants to keep a snapshot that is not saved.
    void leave(const Then& then);

    // Those that still exist, newest first.
    static QStringList recentFiles();

private:
    // The form that a probe came from, to go back to if nothing answers.
    using Typed = std::optional<ConnectForm>;

    void askHowToConnect(ConnectForm start);
    void submit(const ConnectForm& form);
    void connectAs(const std::string& name, const NodeAccess& access, const Typed& typed = {});
    // `take` gets a probe that tried any host.
    void startProbe(const std::vector<NodeAccess>& probes, AssessmentPtr base, const Typed& typed,
                    const std::function<void(Probed)>& take);
    void mergeFrom(const std::vector<NodeAccess>& probes, const Typed& typed = {}, bool isAfresh = false);
    void askToProbeAfresh();
    void askToScan();
    void askForCablingPlan();
    void tellNothingAnswered(const Result<Probed>& probed);
    void showActivity();
    void compareWithFile();
    void compareNodes();
    void askForJobView();
    void showJobView(const std::shared_ptr<const Cluster>& view);
    void askNameToKeep();
    void removeSaved();
    void saveThen(const Then& then);
    void rememberSource();
    void enableActions();
    void suggestProbingPods();

    Workspace& m_workspace;
    Workspaces& m_others;
    Session& m_session;
    ProbeRun* m_probe;
    Then m_repeat;
    Typed m_unanswered;
    QAction* m_tryAgain;
    QAction* m_backToForm;
    Worker m_tracer{this};
};

} // namespace weft::ui
