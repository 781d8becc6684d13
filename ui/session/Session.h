#pragma once

#include "base/Write.h"
#include "model/Finding.h"
#include "profile/Plan.h"
#include "tasks/Show.h"
#include "ui/session/Worker.h"
#include "ui/theme/Theme.h"
#include "ui/widgets/Prompts.h"

#include <QAction>
#include <QList>
#include <QObject>
#include <QString>
#include <QStringList>

namespace weft::ui {

using JobPtr = std::shared_ptr<const Job>;

enum class JobSource : std::uint8_t { Plan, Check };

using MakeCluster = std::function<Result<Cluster>()>;

// Text that has no file. The name stands for one in findings, and may tell the format, as "job.yaml" does.
struct NamedText {
    QString name;
    std::string text;
    bool operator==(const NamedText&) const = default;
};

// What the Check page holds.
struct JobText {
    QString name;
    std::string text;
    std::optional<Version> nccl;
    bool operator==(const JobText&) const = default;
};

// What has been measured, for the report.
struct Measurements {
    QStringList resultFiles; // open on the Logs page
    std::vector<NamedText> pastedResults;
    QString verifyFolder; // of the last climb of the ladder; empty when there was none
    QStringList tuneFolders;
};

// What the pages share: the cluster, the selection and the jobs in hand. Results are immutable, and shared by pointer.
class Session : public QObject {
    Q_OBJECT
public:
    explicit Session(QObject* owner);

    // Null without a cluster.
    AssessmentPtr assessment() const { return m_assessment; }
    // The file or demo:NAME that it came from or was saved to; empty when there is none.
    QString source() const { return m_source; }
    bool isUnsaved() const { return m_unsaved; }
    bool isLoading() const { return m_loader.isBusy(); }
    QString title() const;

    void open(const QString& source, const Then& then = {});
    void save(const QString& path, const Then& then = {});
    void close();
    // Takes a new cluster, which has no file yet.
    void adopt(MakeCluster make);
    // Takes a cluster that can be made again, such as a lab's, and so needs no saving.
    void borrow(MakeCluster make, const Then& then = {});
    // Calls `then`, unless the user wants to keep a snapshot that is not saved.
    void leaveCluster(const Then& then) { Q_EMIT leaveWanted(then); }
    // Changes a copy of the present cluster, and takes that. Changes made in quick succession all take effect.
    void revise(std::function<Result<Cluster>(Cluster)> change);
    // Judges the same cluster anew, after the machine families have changed.
    void assessAgain();

    // By Node::name and Nic::label. The node is empty only when none answered.
    const std::string& node() const { return m_node; }
    const std::string& nic() const { return m_nic; }
    void select(const std::string& node, const std::string& nic = {});
    // Selects a node and NIC that have the finding, if there is one.
    bool selectFault(const Finding& finding);

    JobPtr job(JobSource source) const { return m_jobs[static_cast<std::size_t>(source)]; }
    void setJob(JobSource source, JobPtr job);

    // Puts a job on the Check page, once the user has let go of unsaved work there. The page in front stays.
    void checkText(const JobText& job, const Then& then = {}) { Q_EMIT checkWanted(job, then); }
    // As it stands in the editor, even while it cannot be read as a job.
    const JobText& jobText() const { return m_jobText; }
    void setJobText(JobText job);
    // What the Check page holds has served its purpose, and may be replaced unasked.
    void releaseJobText() { Q_EMIT jobTextReleased(); }

    // The Plan page's, with its profile and target settled.
    const std::optional<Plan>& plan() const { return m_plan; }
    void setPlan(std::optional<Plan> plan) { m_plan = std::move(plan); }

    const Measurements& measurements() const { return m_measurements; }
    void setResults(QStringList files, std::vector<NamedText> pasted = {});
    void noteRun(const QString& folder, bool tuned);

    // The Logs and Learn pages answer these, and bring themselves to the front.
    void openLogs(const QStringList& paths) { Q_EMIT logsWanted(paths); }
    void openLogText(const NamedText& log) { Q_EMIT logTextWanted(log); }
    void openLab(const QString& id) { Q_EMIT labWanted(id); }
    // A variable, rule or profile.
    void explain(const QString& topic) { Q_EMIT explanationWanted(topic); }

    // An error stays until the user dismisses it, and may offer next steps.
    void tell(Mark mark, const QString& text, const QList<QAction*>& steps = {}) { Q_EMIT told(mark, text, steps); }
    void complain(const Error& error);
    // Says how saving went, and returns whether it did.
    bool tellSaved(const QString& path, const Result<Written>& result);
    void showPage(const QString& name) { Q_EMIT pageWanted(name); }

Q_SIGNALS:
    // Another cluster, not a revision of this one. clusterChanged() follows.
    void clusterReplaced();
    void clusterChanged();
    void sourceChanged();
    void selectionChanged();
    void jobChanged(weft::ui::JobSource source);
    void told(weft::Table::Mark mark, const QString& text, const QList<QAction*>& steps);
    void pageWanted(const QString& name);
    void leaveWanted(const weft::ui::Then& then);
    void checkWanted(const weft::ui::JobText& job, const weft::ui::Then& then);
    void jobTextReleased();
    void logsWanted(const QStringList& paths);
    void logTextWanted(const weft::ui::NamedText& log);
    void labWanted(const QString& id);
    void explanationWanted(const QString& topic);

private:
    enum class Origin : std::uint8_t { Kept, New, Revision, Same };

    void load(MakeCluster make, const QString& source, Origin origin, const Then& then);
    void reviseNext();
    void take(AssessmentPtr assessment, const QString& source, Origin origin);
    void selectOddestPort();

    AssessmentPtr m_assessment;
    QString m_source;
    bool m_unsaved = false;
    std::string m_node;
    std::string m_nic;
    std::array<JobPtr, 2> m_jobs;
    JobText m_jobText;
    std::optional<Plan> m_plan;
    Measurements m_measurements;
    std::vector<std::function<Result<Cluster>(Cluster)>> m_revisions; // that wait for the loader
    Worker m_loader{this};
    Worker m_saver{this};
    Worker m_disposer{this};
};

inline const Cluster* clusterOf(const AssessmentPtr& assessment) { return assessment ? &assessment->cluster : nullptr; }

} // namespace weft::ui
