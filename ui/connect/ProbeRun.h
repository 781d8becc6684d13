#pragma once

#include "collect/Ways.h"
#include "ui/session/Session.h"

#include <set>

namespace weft::ui {

// One probe at a time, in the background, with its progress and its questions brought to the GUI thread.
class ProbeRun : public QObject {
    Q_OBJECT

public:
    explicit ProbeRun(QWidget* window);

    // With a `base`, which may be empty, the nodes are shown among its own as they answer.
    void start(const std::vector<NodeAccess>& probes, AssessmentPtr base,
               const std::function<void(Result<Probed>)>& done);
    // Keeps the nodes that have answered.
    void cancel();
    // Once the result has been taken over.
    void dropPreview();

    bool isRunning() const { return m_worker.isBusy(); }
    bool wasCancelled() const { return m_cancelled; }
    int expected() const { return finished() + static_cast<int>(m_awaited.size()); }
    int finished() const { return static_cast<int>(m_nodes.size() + m_failures.size()); }
    bool awaits(const std::string& host) const { return m_awaited.contains(host); }
    QString progressText() const;
    // The base with what has arrived so far, and with a host that it lacks as one that has not answered yet.
    // Null when there is nothing to preview.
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

    QWidget* m_window;
    unsigned m_run = 0;
    bool m_cancelled = false;
    std::set<std::string> m_awaited;
    std::vector<std::shared_ptr<const Node>> m_nodes;
    std::vector<UnreachableNode> m_failures;
    QString m_status;
    AssessmentPtr m_base;
    AssessmentPtr m_preview;
    std::pair<int, int> m_previewed; // how many had finished, of how many
    Worker m_previewer{this};
    Worker m_worker{this}; // last, so that the probe has ended before anything that it uses goes
};

} // namespace weft::ui
