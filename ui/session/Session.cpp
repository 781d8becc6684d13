#include "ui/session/Session.h"

#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"
#include "ui/widgets/Words.h"

#include <QFileInfo>

namespace weft::ui {

QString fullSource(const QString& source) {
    const bool isFile = !source.startsWith(qs(demoPrefix)) && !isSavedSource(source.toStdString()) && source != u"-";
    return isFile ? QFileInfo(source).absoluteFilePath() : source;
}

// Polling also sees what another machine writes to a shared home folder.
Session::Session(QObject* owner) : QObject(owner) {
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &Session::followSource);
    connect(clock, &QTimer::timeout, this, &Session::polled);
    clock->start(std::chrono::seconds(1));
}

QString Session::source() const { return qs(m_held.source); }

QString Session::title() const {
    if (!assessment())
        return {};
    if (m_held.source.starts_with(demoPrefix) || isSavedSource(m_held.source))
        return source();
    if (assessment()->cluster.name)
        return qs(printable(*assessment()->cluster.name));
    return m_held.source.empty() ? tr("Unnamed cluster") : QFileInfo(source()).fileName();
}

void Session::open(const QString& source, const Then& then, const std::function<void(const Error&)>& failed) {
    tell(Mark::Muted, tr("Opening %1…").arg(source));
    const auto opened = [this, then] {
        if (saved())
            revise(withEarlierLook);
        if (then)
            then();
    };
    replace([path = fullSource(source).toStdString()] { return holdSource(path); }, opened, failed);
}

void Session::adopt(MakeCluster make) {
    replace([make = std::move(make)] {
        return make().map([](Cluster made) { return holdCluster(std::move(made), true); });
    });
}

void Session::borrow(MakeCluster make, const Then& then) {
    replace([make = std::move(
                 make)] { return make().map([](Cluster made) { return holdCluster(std::move(made), false); }); },
            then);
}

// What could not be saved is still worth showing.
void Session::adoptProbe(const SavedCluster& saved, Probed probed) {
    replace([saved, kept = std::make_shared<const Probed>(std::move(probed))] {
        return withProbe({.saved = saved}, *kept).or_else([&kept](const Error& error) {
            return withProbe({.troubles = {printable(error.text())}}, *kept);
        });
    });
}

void Session::replace(std::function<Result<HeldCluster>()> make, const Then& then,
                      const std::function<void(const Error&)>& failed) {
    m_revisions.clear();
    m_loader.run(std::move(make), [this, then, failed](Result<HeldCluster> held) {
        if (!held)
            return failed ? failed(held.error()) : complain(held.error());
        take(std::move(*held), false);
        if (then)
            then();
        reviseNext();
    });
}

void Session::revise(Revision revision, const Then& then) {
    m_revisions.emplace_back(std::move(revision), then);
    reviseNext();
}

void Session::reviseNext() {
    if (m_loader.isBusy() || m_revisions.empty())
        return;
    auto next = std::move(m_revisions.front());
    m_revisions.erase(m_revisions.begin());
    m_loader.run([revision = std::move(next.first), held = m_held] { return revision(held); },
                 [this, then = std::move(next.second)](Result<HeldCluster> held) {
                     if (held)
                         take(std::move(*held), true);
                     else
                         complain(held.error());
                     if (held && then)
                         then();
                     reviseNext();
                 });
}

void Session::take(HeldCluster held, bool isRevision) {
    HeldCluster old = std::exchange(m_held, std::move(held));
    m_seenStamp = m_held.stamp == old.stamp && isRevision ? m_seenStamp : m_held.stamp;
    if (!isRevision || !assessment()->entry(m_node))
        selectOddestPort();
    if (!isRevision) {
        m_history.clear();
        Q_EMIT clusterReplaced();
    }
    if (assessment() != old.repair.now) {
        Q_EMIT clusterChanged();
        readHistory();
    }
    Q_EMIT workChanged();
    Q_EMIT sourceChanged();
    if (!m_held.troubles.empty() && m_held.troubles != old.troubles)
        tell(Mark::Warning, qs(join(m_held.troubles, "\n")));
    // Freeing thousands of nodes takes long enough to be felt.
    m_disposer.run([old = std::move(old)]() mutable { return std::exchange(old, {}).isUnsaved; }, [](bool) {});
}

void Session::followSource() {
    if (m_loader.isBusy() || m_saver.isBusy() || m_seenStamp.empty())
        return;
    const std::string stamp = stampOfSource(m_held.source);
    if (stamp == m_seenStamp || stamp.empty())
        return;
    m_seenStamp = stamp;
    if (isUnsaved())
        return tell(Mark::Warning, tr("Another program has changed %1. What you see is not saved, and is not what the "
                                      "file now holds.")
                                       .arg(title()));
    revise(heldAgain, [this] {
        if (m_held.troubles.empty())
            tell(Mark::Note, tr("Another program changed %1, so it was read again.").arg(title()));
    });
}

void Session::readHistory() {
    // Each snapshot is judged anew, which for thousands of nodes takes a second.
    constexpr std::size_t manyNodes = 1000;
    constexpr std::size_t shortHistory = 6;
    if (!saved())
        return Q_EMIT historyChanged();
    m_historian.run(
        [cluster = *saved(), known = m_history,
         most =
             assessment()->roster.size() > manyNodes ? shortHistory : usualHistoryLength](const std::stop_token& stop) {
            Names untold;
            return historyOf(cluster, most, untold, known, stop);
        },
        [this](std::vector<Moment> history) {
            m_history = std::move(history);
            Q_EMIT historyChanged();
        });
}

void Session::selectOddestPort() {
    m_node.clear();
    m_nic.clear();
    const Assessment& now = *assessment();
    const auto row = std::ranges::find_if(now.matrix.rows, [](const RailRow& each) { return !each.unreachable; });
    if (row == now.matrix.rows.end()) {
        m_node = now.roster.empty() ? "" : now.roster.front().name;
        return;
    }
    m_node = row->nodes.front();
    const auto odd =
        std::ranges::find_if(row->cells, [](const RailCell& cell) { return cell.level >= Level::Warning; });
    if (odd == row->cells.end() && row->level >= Level::Warning)
        return; // the fault is the node's own
    const auto rail = static_cast<std::size_t>(odd == row->cells.end() ? 0 : odd - row->cells.begin());
    if (const Nic* nic = nicOnRail(*now.nicsOf(m_node), rail))
        m_nic = nic->label;
}

void Session::save(const QString& path, const Then& then) {
    m_saver.run([now = assessment(), source = m_held.source,
                 file = path.toStdString()] { return saveCluster(now->cluster, file, lineageOf({source}, file)); },
                [this, written = assessment(), path, then](const Result<Written>& result) {
                    if (!tellSaved(path, result))
                        return;
                    if (written != assessment() || saved())
                        return then ? then() : void();
                    revise(
                        [file = path.toStdString(), written](HeldCluster held) {
                            held.source = file;
                            held.stamp = stampOfSource(file);
                            held.isUnsaved = held.repair.now != written;
                            return held;
                        },
                        then);
                });
}

void Session::setFilter(const QString& text) {
    if (text == m_filterText)
        return;
    m_filterText = text;
    m_filter = NodeQuery::parse(text.toStdString());
    Q_EMIT filterChanged();
}

void Session::setActivity(const QObject* owner, std::optional<Activity> activity) {
    if (activity)
        m_activities[owner] = std::move(*activity);
    else
        m_activities.erase(owner);
    Q_EMIT activitiesChanged();
}

void Session::select(const std::string& node, const std::string& nic) {
    if (node == m_node && nic == m_nic)
        return;
    m_node = node;
    m_nic = nic;
    Q_EMIT selectionChanged();
}

bool Session::selectFault(const Finding& finding) {
    if (!assessment() || finding.nodes.empty())
        return false;
    const Node* node = assessment()->cluster.node(contains(finding.nodes, m_node) ? m_node : finding.nodes.front());
    if (!node)
        return false;
    const auto& nics = assessment()->fabric.of(*node).nics;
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
    m_results = {std::move(files), std::move(pasted)};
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
