#include "ui/session/Session.h"

#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "ui/widgets/Words.h"

#include <QFileInfo>

namespace weft::ui {

Session::Session(QObject* owner) : QObject(owner) {}

QString Session::title() const {
    if (!m_assessment)
        return {};
    if (m_source.startsWith(qs(demoPrefix)))
        return m_source;
    if (m_assessment->cluster.name)
        return qs(printable(*m_assessment->cluster.name));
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

void Session::assessAgain() {
    if (m_assessment && !m_loader.isBusy())
        load([assessment = m_assessment] { return assessment->cluster; }, m_source, Origin::Same, {});
}

void Session::reviseNext() {
    if (m_loader.isBusy() || m_revisions.empty())
        return;
    auto change = std::move(m_revisions.front());
    m_revisions.erase(m_revisions.begin());
    load([change = std::move(change),
          assessment = m_assessment] { return change(assessment ? assessment->cluster : Cluster()); },
         m_source, Origin::Revision, {});
}

void Session::close() {
    m_loader.abandon();
    take(nullptr, {}, Origin::Kept);
}

void Session::load(MakeCluster make, const QString& source, Origin origin, const Then& then) {
    m_loader.run([make = std::move(make)] { return make().map(assess); },
                 [this, source, origin, then](const Result<AssessmentPtr>& assessment) {
                     if (assessment)
                         take(*assessment, source, origin);
                     else
                         complain(assessment.error());
                     if (assessment && then)
                         then();
                     reviseNext();
                 });
}

void Session::take(AssessmentPtr assessment, const QString& source, Origin origin) {
    const bool isRevision = origin == Origin::Revision || origin == Origin::Same;
    AssessmentPtr old = std::exchange(m_assessment, std::move(assessment));
    m_source = source;
    if (origin != Origin::Same)
        m_unsaved = m_assessment && origin != Origin::Kept;
    if (!isRevision || !m_assessment->cluster.node(m_node))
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
    // Freeing thousands of nodes takes long enough to be felt.
    m_disposer.run([old = std::move(old)]() mutable { return std::exchange(old, nullptr) != nullptr; }, [](bool) {});
}

void Session::selectOddestPort() {
    m_node.clear();
    m_nic.clear();
    if (!m_assessment || m_assessment->cluster.nodes.empty())
        return;
    const RailRow& row =
        *std::ranges::find_if(m_assessment->matrix.rows, [](const RailRow& each) { return !each.unreachable; });
    m_node = row.nodes.front();
    const auto odd = std::ranges::find_if(row.cells, [](const RailCell& cell) { return cell.level >= Level::Warning; });
    if (odd == row.cells.end() && row.level >= Level::Warning)
        return; // the fault is the node's own
    const auto rail = static_cast<std::size_t>(odd == row.cells.end() ? 0 : odd - row.cells.begin());
    if (const Nic* nic = nicOnRail(m_assessment->fabric.of(*m_assessment->cluster.node(m_node)), rail))
        m_nic = nic->label;
}

void Session::save(const QString& path, const Then& then) {
    m_saver.run(
        [assessment = m_assessment, source = m_source.toStdString(), file = path.toStdString()] {
            return saveCluster(assessment->cluster, file, lineageOf({source}, file));
        },
        [this, saved = m_assessment, path, then](const Result<Written>& result) {
            if (!tellSaved(path, result))
                return;
            if (saved == m_assessment) {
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
    if (!m_assessment || finding.nodes.empty())
        return false;
    const Node* node = m_assessment->cluster.node(contains(finding.nodes, m_node) ? m_node : finding.nodes.front());
    if (!node)
        return false;
    const auto& nics = m_assessment->fabric.of(*node).nics;
    const auto nic = std::ranges::find_if(nics, [&finding](const Nic& each) { return isAbout(finding, each); });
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

bool Session::tellSaved(const QString& path, const Result<Written>& result) {
    if (result && !result->note.empty())
        tell(Mark::Warning, tr("Saved %1. %2").arg(path, qs(result->note)));
    else if (result)
        tell(Mark::Good, tr("Saved %1").arg(path));
    else
        complain(result.error());
    return result.has_value();
}

void Session::complain(const Error& error) { tell(Mark::Error, sentence(error.text())); }

} // namespace weft::ui
