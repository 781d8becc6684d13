#pragma once

#include "collect/Probe.h"
#include "ui/session/Session.h"

#include <QObject>
#include <QString>

namespace weft::ui {

// One probe at a time, in the background, with its progress and its questions brought to the GUI thread.
class ProbeRun : public QObject {
    Q_OBJECT
public:
    explicit ProbeRun(QWidget* window);

    // With `previews`, the nodes can be shown as they answer.
    void start(const NodeAccess& plan, bool previews, const std::function<void(Result<Cluster>)>& done);
    // Keeps the nodes that have answered.
    void cancel();
    // Keeps nothing.
    void abandon();

    bool isRunning() const { return m_worker.isBusy(); }
    bool wasCancelled() const { return m_cancelled; }
    int expected() const { return m_expected; }
    int finished() const { return static_cast<int>(m_nodes.size() + m_failures.size()); }
    QString progressText() const;
    // What has arrived so far; null when there is nothing to preview.
    AssessmentPtr preview() const { return m_preview; }

Q_SIGNALS:
    void runningChanged();
    void progressed();
    void previewChanged();

private:
    ProbeObserver observerFor(unsigned run, const std::stop_token& stop);
    // Called on the probe's thread.
    void post(unsigned run, std::function<void()> action);
    void refreshPreview();
    void end();

    QWidget* m_window;
    unsigned m_run = 0;
    bool m_previews = false;
    bool m_cancelled = false;
    int m_expected = 0;
    std::vector<std::shared_ptr<const Node>> m_nodes;
    std::vector<UnreachableNode> m_failures;
    QString m_status;
    AssessmentPtr m_preview;
    Worker m_previewer{this};
    Worker m_worker{this}; // last, so that the probe has ended before anything that it uses goes
};

} // namespace weft::ui
