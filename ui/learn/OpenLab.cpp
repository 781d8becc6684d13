#include "ui/learn/OpenLab.h"

#include "assess/FactsOnly.h"
#include "ui/widgets/Words.h"

namespace weft::ui {

Result<LabStart> prepareLab(const learn::Course& course, const learn::Lab& lab, bool keepsPass) {
    auto folder = learn::layOutForWindow(lab, false);
    if (folder && folder->sitting.passed && !keepsPass)
        folder = learn::layOutForWindow(lab, true);
    if (!folder)
        return fail(folder.error());
    return learn::jobIn(lab, *folder).map([&](std::string job) {
        return LabStart{std::make_shared<const learn::Lab>(lab), course.numberOf(lab), *folder, std::move(job)};
    });
}

OpenLab::OpenLab(Session& session, Classroom& classroom, LabStart start, Session* origin)
    : QObject(&classroom), m_session(session), m_classroom(classroom), m_origin(origin), m_lab(std::move(start.lab)),
      m_number(start.number), m_folder(std::move(start.folder)), m_keptJob(std::move(start.job)) {
    connect(&session, &Session::jobChanged, this, &OpenLab::keepJob);
    connect(&classroom, &Classroom::progressChanged, this, &OpenLab::changed);
    classroom.record([this](learn::ProgressStore& store) { store.noteStart(*m_lab); });
    if (!m_lab->log.empty())
        session.openLogText({QStringLiteral("nccl.log"), m_lab->log});
    giveAll();
}

// The nodes go first, so that the job is never judged without them.
void OpenLab::giveAll() {
    m_hasGivenJob = false;
    giveNodes([this] {
        m_session.checkText({qs(m_lab->jobName), m_keptJob, learn::ncclOfLab(*m_lab, sitting().actions)});
        m_hasGivenJob = true;
    });
}

void OpenLab::giveNodes(const Then& then) {
    m_session.revise(
        [lab = m_lab, sitting = sitting(), title = name().toStdString()](const HeldCluster&) {
            return learn::clusterOfLab(*lab, sitting.actions).map([&](Cluster nodes) {
                nodes.name = title;
                const auto judged = sitting.holdsBack() ? assessFactsOnly : assess;
                return HeldCluster{.repair = repairState(judged(std::move(nodes)), nullptr, "", {})};
            });
        },
        then);
}

void OpenLab::keepSitting() {
    if (const auto kept = learn::keepSitting(m_folder); !kept)
        m_session.complain(kept.error());
}

void OpenLab::keepJob() {
    if (!m_hasGivenJob || m_session.jobText().text == m_keptJob)
        return;
    m_keptJob = m_session.jobText().text;
    if (const auto kept = learn::keepJob(*m_lab, m_folder, m_keptJob); !kept)
        m_session.complain(kept.error());
    dropGrade();
}

void OpenLab::dropGrade() {
    m_grader.abandon();
    m_grade.reset();
    Q_EMIT changed();
}

void OpenLab::nameCause(const learn::Cause& cause) {
    const bool wasMended = m_grade && m_grade->isMended;
    m_classroom.record([&](learn::ProgressStore& store) { store.nameCause(*m_lab, m_folder.sitting, cause); });
    keepSitting();
    if (!cause.isRight)
        return;
    giveNodes();
    dropGrade();
    if (wasMended)
        runAgain();
}

void OpenLab::setActionTaken(const std::string& id, bool taken) {
    std::erase(m_folder.sitting.actions, id);
    if (taken)
        m_folder.sitting.actions.push_back(id);
    keepSitting();
    keepJob();
    giveNodes([this] {
        JobText job = m_session.jobText();
        job.nccl = learn::ncclOfLab(*m_lab, sitting().actions);
        m_session.checkText(job);
    });
    dropGrade();
}

void OpenLab::runAgain() {
    keepJob();
    m_grader.run([lab = m_lab, folder = m_folder,
                  job = m_keptJob] { return learn::runAgain(*lab, folder.sitting, job, folder.path); },
                 [this](Result<learn::Grade> grade) {
                     if (!grade) {
                         m_session.complain(grade.error());
                         return dropGrade();
                     }
                     m_grade = std::move(*grade);
                     m_classroom.record(
                         [this](learn::ProgressStore& store) { store.noteGrade(*m_lab, m_folder.sitting, *m_grade); });
                     keepSitting();
                 });
    Q_EMIT changed();
}

void OpenLab::takeHint() {
    m_classroom.record([this](learn::ProgressStore& store) { store.takeHint(*m_lab); });
    Q_EMIT hinted();
}

void OpenLab::askForFindings() {
    m_classroom.record([this](learn::ProgressStore& store) { store.askForFindings(*m_lab, m_folder.sitting); });
    keepSitting();
    giveNodes();
}

void OpenLab::noteSolutionSeen() {
    m_classroom.record([this](learn::ProgressStore& store) { store.noteSolutionSeen(*m_lab); });
}

void OpenLab::startOver() {
    auto folder = learn::layOutForWindow(*m_lab, true);
    if (!folder)
        return m_session.complain(folder.error());
    m_folder = std::move(*folder);
    m_keptJob = m_lab->job;
    giveAll();
    Q_EMIT startedOver();
    dropGrade();
}

} // namespace weft::ui
