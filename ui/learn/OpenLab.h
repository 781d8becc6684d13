#pragma once

#include "tasks/LearnFolder.h"
#include "ui/learn/Classroom.h"
#include "ui/session/Session.h"

#include <QPointer>

namespace weft::ui {

// A lab as its folder has it.
struct LabStart {
    std::shared_ptr<const learn::Lab> lab;
    std::size_t number = 0;
    learn::LabFolder folder;
    std::string job;
};

// As it was left. One that was passed begins again, unless `keepsPass`.
Result<LabStart> prepareLab(const learn::Course& course, const learn::Lab& lab, bool keepsPass);

// The lab that a workspace was made for. It gives the session its nodes, job and log, and writes down each step.
class OpenLab : public QObject {
    Q_OBJECT
public:
    // `origin` is the session from which it was started, and may be null.
    OpenLab(Session& session, Classroom& classroom, LabStart start, Session* origin);

    const learn::Lab& lab() const { return *m_lab; }
    // "Lab 13": its id could tell the answer.
    QString name() const { return tr("Lab %1").arg(m_number); }
    const learn::Sitting& sitting() const { return m_folder.sitting; }
    // Of the last run. It is dropped once the job, the nodes or the cause named have changed.
    const std::optional<learn::Grade>& grade() const { return m_grade; }
    bool isRunning() const { return m_grader.isBusy(); }
    const Classroom& classroom() const { return m_classroom; }
    Session* origin() const { return m_origin; }

    void nameCause(const learn::Cause& cause);
    void setActionTaken(const std::string& id, bool taken);
    void runAgain();
    void takeHint();
    void askForFindings();
    void noteSolutionSeen();
    void startOver();
    // What the Check page holds.
    void keepJob();

Q_SIGNALS:
    void changed();
    void hinted();
    void startedOver();
    void leaveWanted();
    void originWanted();

private:
    void giveAll();
    void giveNodes(const Then& then = {});
    void keepSitting();
    void dropGrade();

    Session& m_session;
    Classroom& m_classroom;
    QPointer<Session> m_origin;
    std::shared_ptr<const learn::Lab> m_lab;
    std::size_t m_number;
    learn::LabFolder m_folder;
    std::string m_keptJob;
    bool m_hasGivenJob = false;
    std::optional<learn::Grade> m_grade;
    Worker m_grader{this};
};

} // namespace weft::ui
