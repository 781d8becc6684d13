#include "ui/session/Session.h"

#include "rules/Engine.h"
#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "ui/widgets/Words.h"

#include <QFileInfo>

namespace weft::ui {

Session::Session(QObject* owner) : QObject(owner) {}

QString Session::title() const {
    if (!m_survey)
        return {};
    if (m_source.startsWith(qs(demoPrefix)))
        return m_source;
    if (m_survey->cluster.name)
        return qs(printable(*m_survey->cluster.name));
    return m_source.isEmpty() ? tr("Unnamed cluster") : QFileInfo(m_source).fileName();
}

void Session::open(const QString& source, const Then& then) {
    const QString full =
        source.startsWith(qs(demoPrefix)) || source == u"-" ? source : QFileInfo(source).absoluteFilePath();
    tell(Mark::Muted, tr("Opening %1…").arg(source));
    load([path = full.toStdString()] { return loadCluster(path); }, full == u"-" ? QString() : full, Origin::Kept,
         then);
}

void Session::adopt(MakeCluster make) { load(std::move(make), {}, Origin::New, {}); }

void Session::borrow(MakeCluster make, const Then& then) { load(std::move(make), {}, Origin::Kept, then); }

void Session::revise(std::function<Result<Cluster>(Cluster)> change) {
    m_revisions.push_back(std::move(change));
    reviseNext();
}

void Session::surveyAgain() {
    if (m_survey && !m_loader.isBusy())
        load([survey = m_survey] { return survey->cluster; }, m_source, Origin::Same, {});
}

void Session::reviseNext() {
    if (m_loader.isBusy() || m_revisions.empty())
        return;
    auto change = std::move(m_revisions.front());
    m_revisions.erase(m_revisions.begin());
    load([change = std::move(change), survey = m_survey] { return change(survey ? survey->cluster : Cluster()); },
         m_source, Origin::Revision, {});
}

void Session::close() {
    m_loader.abandon();
    take(nullptr, {}, Origin::Kept);
}

void Session::load(MakeCluster make, const QString& source, Origin origin, const Then& then) {
    m_loader.run(
        [make = std::move(make)] {
            return make().map([](Cluster cluster) { return std::make_shared<const Survey>(std::move(cluster)); });
        },
        [this, source, origin, then](const Result<SurveyPtr>& survey) {
            if (survey)
                take(*survey, source, origin);
            else
                complain(survey.error());
            if (survey && then)
                then();
            reviseNext();
        });
}

void Session::take(SurveyPtr survey, const QString& source, Origin origin) {
    const bool isRevision = origin == Origin::Revision || origin == Origin::Same;
    SurveyPtr old = std::exchange(m_survey, std::move(survey));
    m_source = source;
    if (origin != Origin::Same)
        m_unsaved = m_survey && origin != Origin::Kept;
    m_health.reset();
    m_judge.abandon();
    if (!isRevision || !m_survey->cluster.node(m_node))
        selectOddestPort();
    if (!isRevision) {
        m_revisions.clear();
        // Or a report would credit these nodes with the measurements of others.
        m_measurements.verifyFolder.clear();
        m_measurements.tuneFolders.clear();
        Q_EMIT clusterReplaced();
    }
    Q_EMIT clusterChanged();
    Q_EMIT sourceChanged();
    Q_EMIT healthChanged();
    // Freeing thousands of nodes takes long enough to be felt.
    m_disposer.run([old = std::move(old)]() mutable { return std::exchange(old, nullptr) != nullptr; }, [](bool) {});
    if (m_survey)
        m_judge.run([survey = m_survey] { return std::make_shared<const Verdict>(judge(nullptr, &survey->cluster)); },
                    [this](std::shared_ptr<const Verdict> health) {
                        m_health = std::move(health);
                        Q_EMIT healthChanged();
                    });
}

void Session::selectOddestPort() {
    m_node.clear();
    m_nic.clear();
    if (!m_survey || m_survey->cluster.nodes.empty())
        return;
    const RailRow& row =
        *std::ranges::find_if(m_survey->matrix.rows, [](const RailRow& each) { return !each.unreachable; });
    m_node = row.nodes.front();
    const auto odd = std::ranges::find_if(row.cells, &RailCell::standsOut);
    const auto rail = static_cast<std::size_t>(odd == row.cells.end() ? 0 : odd - row.cells.begin());
    if (const Nic* nic = nicOnRail(m_survey->fabric.of(*m_survey->cluster.node(m_node)), rail))
        m_nic = nic->label;
}

void Session::save(const QString& path, const Then& then) {
    m_saver.run([survey = m_survey, file = path.toStdString()] { return saveCluster(survey->cluster, file); },
                [this, saved = m_survey, path, then](const Result<void>& result) {
                    if (!tellSaved(path, result))
                        return;
                    if (saved == m_survey) {
                        m_source = path;
                        m_unsaved = false;
                        Q_EMIT sourceChanged();
                    }
                    if (then)
                        then();
                });
}

void Session::select(const std::string& node, const std::string& nic) {
    if (node == m_node && nic == m_nic)
        return;
    m_node = node;
    m_nic = nic;
    Q_EMIT selectionChanged();
}

bool Session::selectFault(const Finding& finding) {
    if (!m_survey || finding.nodes.empty())
        return false;
    const Node* node = m_survey->cluster.node(contains(finding.nodes, m_node) ? m_node : finding.nodes.front());
    if (!node)
        return false;
    const auto& nics = m_survey->fabric.of(*node).nics;
    const auto nic = std::ranges::find_if(nics, [&finding](const Nic& each) {
        return contains(finding.devices, each.label) || contains(finding.devices, each.name);
    });
    select(node->name, nic == nics.end() ? "" : nic->label);
    return true;
}

void Session::setJob(JobSource source, JobPtr job) {
    m_jobs[static_cast<std::size_t>(source)] = std::move(job);
    Q_EMIT jobChanged(source);
}

void Session::setJobText(JobText job) { m_jobText = std::move(job); }

void Session::setResults(QStringList files, std::vector<NamedText> pasted) {
    m_measurements.resultFiles = std::move(files);
    m_measurements.pastedResults = std::move(pasted);
}

void Session::noteRun(const QString& folder, bool tuned) {
    if (!tuned)
        m_measurements.verifyFolder = folder;
    else if (!m_measurements.tuneFolders.contains(folder))
        m_measurements.tuneFolders.append(folder);
}

bool Session::tellSaved(const QString& path, const Result<void>& result) {
    if (result)
        tell(Mark::Good, tr("Saved %1").arg(path));
    else
        complain(result.error());
    return result.has_value();
}

void Session::complain(const Error& error) { tell(Mark::Error, sentence(error.text())); }

} // namespace weft::ui
