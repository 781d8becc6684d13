#pragma once

#include "assess/NodeQuery.h"
#include "base/Write.h"
#include "tasks/Check.h"
#include "tasks/HeldCluster.h"
#include "tasks/Show.h"
#include "ui/session/Worker.h"
#include "ui/theme/Theme.h"
#include "ui/widgets/Prompts.h"

#include <QList>
#include <QObject>
#include <QStringList>

class QAction;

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

// The results of nccl-tests that are open on the Runs page, for the report.
struct OpenResults {
    QStringList files;
    std::vector<NamedText> pasted;
};

// Work on the nodes, which the dock shows on every page, and which is not ended unasked.
struct Activity {
    QString text;
    int done = 0;
    int total = 0; // 0 while it is not known
    QAction* cancel = nullptr;
    bool outlivesWindow = false; // a scheduler has it, so closing asks nothing
};

// What the pages of one workspace share: its cluster, the selection and the jobs in hand. Results are immutable, and
// shared by pointer.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(QObject* owner);

    // Null without a cluster.
    AssessmentPtr assessment() const { return m_held.repair.now; }
    const HeldCluster& held() const { return m_held; }
    // Null for a demo, a file and anything else that is not @NAME.
    const SavedCluster* saved() const { return m_held.saved ? &*m_held.saved : nullptr; }
    // The file, @NAME or demo:NAME that it came from or was saved to; empty when there is none.
    QString source() const;
    bool isUnsaved() const { return m_held.isUnsaved; }
    bool isLoading() const { return m_loader.isBusy(); }
    // A lab's nodes come without a verdict until its cause is named. No page may then judge a job or a log either.
    bool holdsBack() const { return assessment() && !assessment()->verdict; }
    QString title() const;
    // Of a saved cluster, oldest first. It arrives after the cluster.
    const std::vector<Moment>& history() const { return m_history; }

    // Each of these gives the session its cluster. `failed` takes the place of a complaint.
    void open(const QString& source, const Then& then = {}, const std::function<void(const Error&)>& failed = {});
    // One that has no file yet.
    void adopt(MakeCluster make);
    // One that can be made again, and so needs no saving.
    void borrow(MakeCluster make, const Then& then = {});
    // The first probe of a saved cluster, or a further one if the name is taken.
    void adoptProbe(const SavedCluster& saved, Probed probed);

    using Revision = std::function<Result<HeldCluster>(HeldCluster)>;
    // One of HeldCluster's changes. Those made in quick succession all take effect.
    void revise(Revision revision, const Then& then = {});
    // Writes the snapshot to a file.
    void save(const QString& path, const Then& then = {});

    // By name and Nic::label. The node may be one that did not answer, and is empty only when there is none.
    const std::string& node() const { return m_node; }
    const std::string& nic() const { return m_nic; }
    void select(const std::string& node, const std::string& nic = {});
    // Selects a node and NIC that have the finding, if there is one.
    bool selectFault(const Finding& finding);

    // One filter for all the pages. While its text is wrong it admits every node.
    const QString& filterText() const { return m_filterText; }
    const Result<NodeQuery>& filter() const { return m_filter; }
    bool admits(const RosterEntry& node) const { return !m_filter || m_filter->admits(node); }
    void setFilter(const QString& text);

    JobPtr job(JobSource source) const {
        return source == JobSource::Plan && holdsBack() ? nullptr : m_jobs[static_cast<std::size_t>(source)];
    }
    void setJob(JobSource source, JobPtr job);
    // Puts a job on the Check page, once the user has let go of unsaved work there. The page in front stays.
    void checkText(const JobText& job, const Then& then = {}) { Q_EMIT checkWanted(job, then); }
    // The Check page offers these findings' fixes for `job`, or if that is null for the job that it holds.
    void offerFixes(const JobPtr& job, const std::vector<Finding>& findings) { Q_EMIT fixesWanted(job, findings); }
    // As it stands in the editor, even while it cannot be read as a job.
    const JobText& jobText() const { return m_jobText; }
    void setJobText(JobText job);

    // The Plan page's, with its profile and target settled.
    const std::optional<Plan>& plan() const { return m_plan; }
    void setPlan(std::optional<Plan> plan) { m_plan = std::move(plan); }

    const OpenResults& results() const { return m_results; }
    void setResults(QStringList files, std::vector<NamedText> pasted = {});

    const std::map<const QObject*, Activity>& activities() const { return m_activities; }
    // Nothing ends the one that `owner` had.
    void setActivity(const QObject* owner, std::optional<Activity> activity);

    // The Logs and Learn pages answer these, and bring themselves to the front.
    void openLogs(const QStringList& paths) { Q_EMIT logsWanted(paths); }
    void openLogText(const NamedText& log) { Q_EMIT logTextWanted(log); }
    void openLab(const QString& id) { Q_EMIT labWanted(id); }
    // The Runs page checks it, asks, and submits it. The name is its file's path if `isOnDisk`.
    void runJob(const NamedText& job, bool isOnDisk, const CheckOptions& options) {
        Q_EMIT runWanted(job, isOnDisk, options);
    }
    // The Plan page adds these NAME=VALUE to its own.
    void addToPlan(const Names& assignments) { Q_EMIT settingsWanted(assignments); }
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
    // After any change to held(), be it only to the notes or the earlier look.
    void workChanged();
    void historyChanged();
    void sourceChanged();
    // About once a second, for whoever follows a file that another program may change.
    void polled();
    void selectionChanged();
    void filterChanged();
    void activitiesChanged();
    void jobChanged(weft::ui::JobSource source);
    void told(weft::Table::Mark mark, const QString& text, const QList<QAction*>& steps);
    void pageWanted(const QString& name);
    void checkWanted(const weft::ui::JobText& job, const weft::ui::Then& then);
    void fixesWanted(const weft::ui::JobPtr& job, const std::vector<weft::Finding>& findings);
    void logsWanted(const QStringList& paths);
    void logTextWanted(const weft::ui::NamedText& log);
    void runWanted(const weft::ui::NamedText& job, bool isOnDisk, const weft::CheckOptions& options);
    void labWanted(const QString& id);
    void settingsWanted(const weft::Names& assignments);
    void explanationWanted(const QString& topic);

private:
    void replace(std::function<Result<HeldCluster>()> make, const Then& then = {},
                 const std::function<void(const Error&)>& failed = {});
    void reviseNext();
    void take(HeldCluster held, bool isRevision);
    void followSource();
    void readHistory();
    void selectOddestPort();

    HeldCluster m_held;
    std::string m_seenStamp; // that was last acted on
    std::vector<Moment> m_history;
    std::string m_node;
    std::string m_nic;
    QString m_filterText;
    Result<NodeQuery> m_filter;
    std::array<JobPtr, 2> m_jobs;
    JobText m_jobText;
    std::optional<Plan> m_plan;
    OpenResults m_results;
    std::map<const QObject*, Activity> m_activities;
    std::vector<std::pair<Revision, Then>> m_revisions; // that wait for the loader
    Worker m_loader{this};
    Worker m_historian{this};
    Worker m_saver{this};
    Worker m_disposer{this};
};

inline const Cluster* clusterOf(const AssessmentPtr& assessment) { return assessment ? &assessment->cluster : nullptr; }

// A file's by its whole path.
QString fullSource(const QString& source);

} // namespace weft::ui
