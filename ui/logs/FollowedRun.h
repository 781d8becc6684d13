#pragma once

#include "tasks/Run.h"
#include "ui/session/Session.h"

#include <QTimer>

#include <thread>

namespace weft::ui {

// A job run in the window. While it is followed it is in the dock; when this ends, the job goes on.
class FollowedRun : public QObject {
public:
    struct Hooks {
        Then changed;
        std::function<void(const QString&)> printed;
    };

    // `connection` may be null.
    FollowedRun(Session& session, QWidget* page, run::JobRun kept, std::shared_ptr<run::Connection> connection = {},
                std::vector<Job> jobs = {});

    void setHooks(Hooks hooks) { m_hooks = std::move(hooks); }
    void follow() { start(false); }
    void askToCancel();

    const run::JobRun& record() const { return m_run; }
    bool isFollowed() const { return m_isFollowed; }
    bool hasVerdict() const { return m_run.hasEnded() && !m_run.summary.empty(); }
    const QString& tail() const { return m_tail; }
    // As they were checked, if this window submitted it.
    const std::vector<Job>& jobs() const { return m_jobs; }
    // Of its output while it runs; null until there is some.
    std::shared_ptr<const Diagnosis> soFar() const { return m_soFar; }
    QString words() const;
    Mark mark() const;

private:
    void start(bool cancels);
    void work(run::JobRun run, bool cancels, unsigned turn, const std::stop_token& stop);
    void finish(run::JobRun run, const std::string& trouble);
    void announce();
    void readSoFar();

    Session& m_session;
    QWidget* m_page;
    run::JobRun m_run;
    std::shared_ptr<run::Connection> m_connection;
    std::vector<Job> m_jobs;
    Hooks m_hooks;
    QAction* m_cancel;
    QString m_tail;
    std::string m_trouble;
    bool m_isFollowed = false;
    unsigned m_turn = 0; // news of an earlier thread is dropped
    std::shared_ptr<const Diagnosis> m_soFar;
    QTimer m_pause; // between two readings of the output
    bool m_hasNewOutput = false;
    Worker m_reader{this};
    Worker m_judge{this};
    std::jthread m_thread;
};

} // namespace weft::ui
