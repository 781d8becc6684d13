#include "ui/connect/ProbeRun.h"

#include "ui/connect/LoginDialogs.h"
#include "ui/connect/LoginQuestions.h"
#include "ui/widgets/Words.h"

namespace weft::ui {

ProbeRun::ProbeRun(QWidget* window) : QObject(window), m_window(window) {}

void ProbeRun::start(const NodeAccess& plan, bool previews, const std::function<void(Result<Cluster>)>& done) {
    abandon();
    m_previews = previews;
    m_cancelled = false;
    m_expected = static_cast<int>(plan.hosts.size());
    if (previews)
        m_preview = assessWithoutRules(Cluster());
    m_worker.run([this, plan, run = m_run](
                     const std::stop_token& stop) { return probeCluster(plan, stop, observerFor(run, stop)); },
                 [this, done](Result<Cluster> cluster) {
                     done(std::move(cluster));
                     end();
                 });
    Q_EMIT runningChanged();
    Q_EMIT progressed();
    Q_EMIT previewChanged();
}

void ProbeRun::cancel() {
    m_cancelled = true;
    m_worker.requestStop();
    Q_EMIT progressed();
}

void ProbeRun::abandon() {
    if (!isRunning())
        return;
    m_worker.abandon();
    end();
}

void ProbeRun::end() {
    ++m_run;
    m_previewer.abandon();
    m_nodes.clear();
    m_failures.clear();
    m_status.clear();
    m_preview.reset();
    Q_EMIT runningChanged();
}

QString ProbeRun::progressText() const {
    if (m_cancelled)
        return tr("Cancelling…");
    if (m_expected == 0 && !m_status.isEmpty())
        return m_status;
    QString text = m_expected > 0 ? tr("%1 of %2 answered").arg(m_nodes.size()).arg(m_expected) : tr("Connecting…");
    if (!m_failures.empty())
        text += tr(", %1 failed").arg(m_failures.size());
    return m_status.isEmpty() ? text : text + QStringLiteral(": ") + m_status;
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
        post(run, [this, count = hosts.size()] { m_expected = static_cast<int>(count); });
    };
    observer.onNode = [this, run](const Node& node) {
        post(run, [this, kept = std::make_shared<const Node>(node)] {
            m_nodes.push_back(kept);
            m_status.clear();
        });
    };
    observer.onFailure = [this, run](const UnreachableNode& node) {
        post(run, [this, node] { m_failures.push_back(node); });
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
    if (!m_previews || m_previewer.isBusy() ||
        std::cmp_equal(m_preview->cluster.nodes.size() + m_preview->cluster.unreachable.size(), finished()))
        return;
    m_previewer.run(
        [nodes = m_nodes, failures = m_failures] {
            Cluster cluster{.unreachable = failures};
            for (const auto& node : nodes)
                cluster.nodes.push_back(*node);
            return assessWithoutRules(std::move(cluster));
        },
        [this](AssessmentPtr assessment) {
            m_preview = std::move(assessment);
            Q_EMIT previewChanged();
            refreshPreview();
        },
        std::chrono::milliseconds(100 + m_nodes.size()));
}

} // namespace weft::ui
