#pragma once

#include "ui/connect/ProbeRun.h"
#include "ui/session/Session.h"

#include <QObject>
#include <QString>
#include <QStringList>

class QAction;

namespace weft::ui {

// Every way to get, keep and drop a cluster. Menus, buttons and the first screen share these actions.
class ClusterCommands : public QObject {
public:
    ClusterCommands(QWidget* window, Session& session);

    QAction* const connectToNodes;
    QAction* const probeThisMachine;
    QAction* const probeAgain;
    QAction* const retry;
    QAction* const cancel;
    QAction* const open;
    QAction* const paste;
    QAction* const save;
    QAction* const saveStandard;
    QAction* const compare;
    QAction* const compareWithJob;
    QAction* const comparePeers;
    QAction* const close;

    ProbeRun& probe() const { return *m_probe; }
    // A file or demo:NAME.
    void openSource(const QString& source);
    void import(const QString& text, const QStringList& files);
    // Calls `then`, unless the user wants to keep a snapshot that is not saved.
    void leave(const Then& then);
    // Those that still exist, newest first.
    static QStringList recentFiles();

private:
    enum class Outcome : std::uint8_t { Replaces, Merges, IsCompared };

    void askHowToConnect(const QString& hosts = {}, bool merges = false);
    void startProbe(const NodeAccess& plan, Outcome outcome);
    void takeProbe(Result<Cluster> probed, Outcome outcome);
    void compareWithFile();
    void compareNodes();
    void askForJobView();
    void showJobView(const std::shared_ptr<const Cluster>& view);
    void probeHosts(const Names& hosts);
    void saveThen(const Then& then);
    void rememberSource();
    void enableActions();
    void suggestProbingPods();

    QWidget* m_window;
    Session& m_session;
    ProbeRun* m_probe;
    std::optional<NodeAccess> m_plan; // that gave the open cluster
    std::optional<NodeAccess> m_planToAdopt;
    Then m_repeat;
    QAction* m_tryAgain;
};

} // namespace weft::ui
