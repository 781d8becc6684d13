#pragma once

#include "learn/ProgressStore.h"
#include "ui/session/Session.h"

#include <QObject>
#include <QStringList>

namespace weft::ui {

// The course, the learner's progress and the lab under way, which lends its nodes and its job to the other pages.
class Classroom : public QObject {
    Q_OBJECT
public:
    Classroom(Session& session, QObject* owner);

    // Empty until it has loaded.
    const learn::Course& course() const { return *m_course; }
    const learn::Lab* find(const std::string& id) const { return m_course->find(id).value_or(nullptr); }
    // A teacher's, remembered from one start to the next.
    static QStringList labFolders();
    void setLabFolders(const QStringList& folders);

    const learn::ProgressStore& store() const { return m_store; }
    void record(const std::function<void(learn::ProgressStore&)>& entry);

    // Null when none is under way. What follows is about that lab.
    const learn::Lab* lab() const { return m_lab.get(); }
    const Names& actionsTaken() const { return m_actions; }
    const std::optional<learn::Grade>& grade() const { return m_grade; }

    void start(const learn::Lab& lab);
    // Brings back the cluster that was open before.
    void leave();
    void setActionTaken(const std::string& id, bool taken);
    // What the Check page holds.
    void handIn(bool saysNothingIsBroken);
    void takeHint();

Q_SIGNALS:
    void courseChanged();
    void progressChanged();
    void labChanged();
    void graded();
    // The job is no longer the one that was graded.
    void gradeOutdated();
    void hinted();

private:
    using LabPtr = std::shared_ptr<const learn::Lab>;

    void load();
    void forgetLab();
    void lendNodes(const LabPtr& lab, const Names& actions, const Then& then);

    Session& m_session;
    std::shared_ptr<const learn::Course> m_course = std::make_shared<learn::Course>();
    learn::ProgressStore m_store;
    LabPtr m_lab;
    QString m_ownSource; // of the learner's cluster
    Names m_actions;
    std::optional<learn::Grade> m_grade;
    std::optional<std::string> m_gradedJob;
    Worker m_loader{this};
    Worker m_grader{this};
};

} // namespace weft::ui
