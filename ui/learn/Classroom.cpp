#include "ui/learn/Classroom.h"

#include "ui/widgets/Words.h"

#include <QSettings>

namespace weft::ui {

Classroom::Classroom(Session& session, QObject* owner) : QObject(owner), m_session(session) {
    // With other nodes in the window, the Check page would no longer judge the lab's job as the lab does.
    connect(&session, &Session::clusterReplaced, this, [this] {
        const Cluster* cluster = clusterOf(m_session.assessment());
        if (m_lab && (!cluster || cluster->name != learn::clusterNameOf(*m_lab)))
            forgetLab();
    });
    connect(&session, &Session::jobChanged, this, [this] {
        if (m_grade && m_gradedJob && m_gradedJob != m_session.jobText().text) {
            m_gradedJob.reset();
            Q_EMIT gradeOutdated();
        }
    });
    load();
}

QStringList Classroom::labFolders() { return QSettings().value("labFolders").toStringList(); }

void Classroom::setLabFolders(const QStringList& folders) {
    QSettings().setValue("labFolders", folders);
    load();
}

void Classroom::load() {
    Names folders;
    for (const QString& folder : labFolders())
        folders.push_back(folder.toStdString());
    m_loader.run([folders] { return std::make_shared<const learn::Course>(learn::loadCourse(folders)); },
                 [this](std::shared_ptr<const learn::Course> course) {
                     m_course = std::move(course);
                     Q_EMIT courseChanged();
                 });
}

void Classroom::record(const std::function<void(learn::ProgressStore&)>& entry) {
    entry(m_store);
    Q_EMIT progressChanged();
}

void Classroom::lendNodes(const LabPtr& lab, const Names& actions, const Then& then) {
    m_session.borrow([lab, actions] { return learn::clusterOfLab(*lab, actions); }, then);
}

void Classroom::start(const learn::Lab& lab) {
    const LabPtr next = std::make_shared<const learn::Lab>(lab);
    const Then begin = [this, next] {
        m_grader.abandon();
        m_lab = next;
        m_actions.clear();
        m_grade.reset();
        record([&next](learn::ProgressStore& store) { store.noteStart(*next); });
        Q_EMIT labChanged();
    };
    m_session.checkText({qs(next->jobName), next->job, next->nccl},
                        [this, next, begin] { lendNodes(next, {}, begin); });
}

void Classroom::leave() { forgetLab(); }

void Classroom::forgetLab() {
    m_grader.abandon();
    m_lab.reset();
    m_actions.clear();
    m_grade.reset();
    Q_EMIT labChanged();
}

void Classroom::setActionTaken(const std::string& id, bool taken) {
    std::erase(m_actions, id);
    if (taken)
        m_actions.push_back(id);
    m_grader.abandon();
    m_grade.reset();
    if (m_lab->action(id)->nccl) {
        JobText job = m_session.jobText();
        job.nccl = learn::ncclOfLab(*m_lab, m_actions);
        m_session.checkText(job);
    }
    lendNodes(m_lab, m_actions, {});
    Q_EMIT labChanged();
}

void Classroom::handIn(bool saysNothingIsBroken) {
    const learn::Attempt attempt{m_session.jobText().text, m_actions, saysNothingIsBroken};
    m_grader.run([lab = m_lab, attempt] { return learn::gradeAttempt(*lab, attempt); },
                 [this, job = attempt.job](Result<learn::Grade> grade) {
                     if (!grade)
                         return m_session.complain(grade.error());
                     m_grade = std::move(*grade);
                     m_gradedJob = job;
                     record([this](learn::ProgressStore& store) { store.noteGrade(*m_lab, *m_grade); });
                     if (m_grade->passed && job == m_session.jobText().text)
                         m_session.releaseJobText();
                     Q_EMIT graded();
                 });
}

void Classroom::takeHint() {
    record([this](learn::ProgressStore& store) { store.takeHint(*m_lab); });
    Q_EMIT hinted();
}

} // namespace weft::ui
