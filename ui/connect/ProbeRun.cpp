#include "ui/connect/ProbeRun.h"

#include "assess/UnreadFaults.h"
#include "base/HostRange.h"
#include "ui/connect/LoginDialogs.h"
#include "ui/connect/LoginQuestions.h"
#include "ui/widgets/Words.h"

namespace weft::ui {

ProbeRun::ProbeRun(QWidget* window) : QObject(window), m_window(window) {}

void ProbeRun::start(const std::vector<NodeAccess>& probes, AssessmentPtr base,
                     const std::function<void(Result<Probed>)>& done) {
    m_base = std::move(base);
    m_preview = m_base;
    m_previewed = {};
    m_cancelled = false;
    for (const NodeAccess& probe : probes)
        m_awaited.insert(probe.hosts.begin(), probe.hosts.end());
    m_worker.run([this, probes,
                  run = m_run](const std::stop_token& stop) { return probeAll(probes, stop, observerFor(run, stop)); },
                 [this, done](Result<Probed> probed) {
                     ++m_run;
                     m_previewer.abandon();
                     m_awaited.clear();
                     m_nodes.clear();
                     m_failures.clear();
                     m_status.clear();
                     done(std::move(probed));
                     Q_EMIT runningChanged();
                 });
    refreshPreview();
    Q_EMIT runningChanged();
    Q_EMIT previewChanged();
}

void ProbeRun::cancel() {
    m_cancelled = true;
    m_worker.requestStop();
    Q_EMIT progressed();
}

void ProbeRun::dropPreview() {
    if (isRunning() || !m_preview)
        return;
    m_base.reset();
    m_preview.reset();
    Q_EMIT previewChanged();
}

QString ProbeRun::progressText() const {
    constexpr std::size_t mostNamed = 8;
    if (m_cancelled)
        return tr("Cancelling…");
    if (expected() == 0 && !m_status.isEmpty())
        return m_status;
    QString text =
        expected() > 0 ? tr("Probing: %1 of %2 answered").arg(m_nodes.size()).arg(expected()) : tr("Connecting…");
    if (!m_failures.empty())
        text += tr(", %1 failed").arg(m_failures.size());
    if (!m_status.isEmpty())
        return text + QStringLiteral("; ") + m_status;
    if (m_awaited.empty() || m_awaited.size() > mostNamed)
        return text;
    return text + tr("; waiting for %1").arg(qs(printable(foldHosts({m_awaited.begin(), m_awaited.end()}))));
}

void ProbeRun::post(unsigned run, std::function<void()> action) {
    const auto arrive = [this, run, action = std::move(action)] {
        if (run != m_run)
            return;
        action();
        refreshPreview();
        Q_EMIT progressed();
    };
    QMetaObject::invokeMethod(this, arrive, Qt::QueuedConnection);
}

ProbeObserver ProbeRun::observerFor(unsigned run, const std::stop_token& stop) {
    ProbeObserver observer;
    observer.onHosts = [this, run](const Names& hosts) {
        post(run, [this, hosts] { m_awaited.insert(hosts.begin(), hosts.end()); });
    };
    observer.onNode = [this, run](const Node& node) {
        post(run, [this, kept = std::make_shared<const Node>(node)] {
            m_nodes.push_back(kept);
            m_awaited.erase(kept->name);
            m_status.clear();
        });
    };
    observer.onFailure = [this, run](const UnreachableNode& node) {
        post(run, [this, node] {
            m_failures.push_back(node);
            m_awaited.erase(node.name);
        });
    };
    observer.onStatus = [this, run](const std::string& line) { post(run, [this, line] { m_status = qs(line); }); };
    observer.confirm = [this, run, stop](const std::string& request) {
        const bool submits = askOnGuiThread<bool>(m_window, stop, [window = m_window, request](const auto& take) {
            return askAboutAllocation(window, request, take);
        });
        if (!submits)
            post(run, [this] { m_cancelled = true; });
        return submits;
    };
    observer.prompts = dialogPrompts(m_window, stop);
    return observer;
}

void ProbeRun::refreshPreview() {
    if (!m_base || m_previewer.isBusy() || m_previewed == std::pair(finished(), expected()))
        return;
    m_previewed = {finished(), expected()};
    m_previewer.run(
        [base = m_base, nodes = m_nodes, failures = m_failures, awaited = m_awaited] {
            Cluster fresh{.unreachable = failures};
            for (const auto& node : nodes)
                fresh.nodes.push_back(*node);
            for (const std::string& host : awaited)
                if (!base->entry(host))
                    fresh.unreachable.push_back({host, "not yet"});
            // A probe does not mend what a test found.
            for (Node& node : fresh.nodes)
                if (const RosterEntry* old = base->entry(node.name); old && old->facts)
                    node.measured = old->facts->measured;
            Cluster merged = mergeProbe(base->cluster, std::move(fresh));
            keepUnreadFaults(base->cluster, merged);
            // A few nodes are not yet the peers that the rules would compare with.
            return (base->roster.empty() ? assessWithoutRules : assess)(std::move(merged));
        },
        [this](AssessmentPtr assessment) {
            m_preview = std::move(assessment);
            Q_EMIT previewChanged();
            refreshPreview();
        },
        std::chrono::milliseconds(100 + m_nodes.size() + m_base->roster.size()));
}

} // namespace weft::ui
