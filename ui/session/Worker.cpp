#include "ui/session/Worker.h"

#include <algorithm>

namespace weft::ui {

Worker::Worker(QObject* owner) : QObject(owner) {
    constexpr unsigned stackBytes = 8U << 20U; // as on the command line; macOS gives a thread far less
    m_pool.setMaxThreadCount(1);
    m_pool.setStackSize(stackBytes);
    m_delay.setSingleShot(true);
    connect(&m_delay, &QTimer::timeout, this, &Worker::launch);
}

Worker::~Worker() {
    abandon();
    m_pool.waitForDone();
}

void Worker::abandon() {
    requestStop();
    m_delay.stop();
    m_pool.clear();
    ++m_generation;
    m_busy = false;
}

void Worker::start(Task task, std::chrono::milliseconds delay) {
    abandon();
    m_stop = {};
    m_next = std::move(task);
    m_busy = true;
    if (delay.count() > 0)
        m_delay.start(delay);
    else
        launch();
}

void Worker::launch() {
    m_pool.start([this, task = std::move(m_next), stop = m_stop.get_token(), generation = m_generation] {
        const auto arrive = [this, deliver = task(stop), generation] {
            if (generation != m_generation)
                return;
            m_busy = false;
            deliver();
        };
        QMetaObject::invokeMethod(this, arrive, Qt::QueuedConnection);
    });
}

bool isSettled(const QObject& root) { return std::ranges::none_of(root.findChildren<Worker*>(), &Worker::isBusy); }

} // namespace weft::ui
