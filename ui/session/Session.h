#pragma once

#include "model/Finding.h"
#include "tasks/Show.h"
#include "ui/session/Worker.h"
#include "ui/theme/Theme.h"
#include "ui/widgets/Prompts.h"

#include <QAction>
#include <QList>
#include <QObject>
#include <QString>

namespace weft::ui {

using SurveyPtr = std::shared_ptr<const Survey>;
using JobPtr = std::shared_ptr<const Job>;

enum class JobSource : std::uint8_t { Plan, Check };

// What the pages share: the cluster, the selection and the jobs in hand. Results are immutable, and shared by pointer.
class Session : public QObject {
    Q_OBJECT
public:
    explicit Session(QObject* owner);

    // Null without a cluster.
    SurveyPtr survey() const { return m_survey; }
    // The file or demo:NAME that it came from or was saved to; empty when there is none.
    QString source() const { return m_source; }
    bool isUnsaved() const { return m_unsaved; }
    bool isLoading() const { return m_loader.isBusy(); }
    QString title() const;
    // The cluster judged without a job; null until that is done.
    std::shared_ptr<const Verdict> health() const { return m_health; }

    void open(const QString& source, const Then& then = {});
    void save(const QString& path, const Then& then = {});
    void close();
    // Takes a new cluster, which has no file yet.
    void adopt(std::function<Result<Cluster>()> make);
    // Changes a copy of the present cluster, and takes that.
    void revise(std::function<Result<Cluster>(Cluster)> change);

    // By Node::name and Nic::label. The node is empty only when none answered.
    const std::string& node() const { return m_node; }
    const std::string& nic() const { return m_nic; }
    void select(const std::string& node, const std::string& nic = {});
    // Selects a node and NIC that have the finding, if there is one.
    bool selectFault(const Finding& finding);

    JobPtr job(JobSource source) const { return m_jobs[static_cast<std::size_t>(source)]; }
    void setJob(JobSource source, JobPtr job);

    // An error stays until the user dismisses it, and may offer next steps.
    void tell(Mark mark, const QString& text, const QList<QAction*>& steps = {}) { Q_EMIT told(mark, text, steps); }
    void complain(const Error& error);
    // Says how saving went, and returns whether it did.
    bool tellSaved(const QString& path, const Result<void>& result);
    void showPage(const QString& name) { Q_EMIT pageWanted(name); }

Q_SIGNALS:
    // Another cluster, not a revision of this one. clusterChanged() follows.
    void clusterReplaced();
    void clusterChanged();
    void sourceChanged();
    void healthChanged();
    void selectionChanged();
    void jobChanged(weft::ui::JobSource source);
    void told(weft::Table::Mark mark, const QString& text, const QList<QAction*>& steps);
    void pageWanted(const QString& name);

private:
    void load(std::function<Result<Cluster>()> make, const QString& source, bool isRevision, const Then& then);
    void take(SurveyPtr survey, const QString& source, bool isRevision);
    void selectOddestPort();

    SurveyPtr m_survey;
    std::shared_ptr<const Verdict> m_health;
    QString m_source;
    bool m_unsaved = false;
    std::string m_node;
    std::string m_nic;
    std::array<JobPtr, 2> m_jobs;
    Worker m_loader{this};
    Worker m_judge{this};
    Worker m_saver{this};
    Worker m_disposer{this};
};

inline const Cluster* clusterOf(const SurveyPtr& survey) { return survey ? &survey->cluster : nullptr; }

} // namespace weft::ui
