#pragma once

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

namespace weft::ui {

// Runs core's calls off the GUI thread, one at a time. The newest wins: an older call is asked to stop, and its
// result is dropped. The work must own its inputs and touch no widget.
class Worker : public QObject {
    Q_OBJECT
public:
    explicit Worker(QObject* owner);
    ~Worker() override;

    // `work` may take a stop token. `done` gets its result on the GUI thread.
    template <class Work, class Done> void run(Work work, Done done, std::chrono::milliseconds delay = {}) {
        start(
            [work = std::move(work), done = std::move(done)](const std::stop_token& stop) mutable -> Delivery {
                const auto deliver = [&done](auto result) -> Delivery {
                    return [done, kept = std::make_shared<decltype(result)>(std::move(result))] {
                        done(std::move(*kept));
                    };
                };
                if constexpr (std::is_invocable_v<Work&, const std::stop_token&>)
                    return deliver(work(stop));
                else
                    return deliver(work());
            },
            delay);
    }

    // Asks the work to stop. What it returns still arrives.
    void requestStop() { m_stop.request_stop(); }
    // Asks the work to stop, and drops what it returns.
    void abandon();
    bool isBusy() const { return m_busy; }

private:
    using Delivery = std::function<void()>;
    using Task = std::function<Delivery(const std::stop_token&)>;

    void start(Task task, std::chrono::milliseconds delay);
    void launch();

    Task m_next;
    std::stop_source m_stop;
    unsigned m_generation = 0;
    bool m_busy = false;
    QTimer m_delay;
    QThreadPool m_pool;
};

// No worker below `root` has anything left to deliver.
bool isSettled(const QObject& root);

} // namespace weft::ui
