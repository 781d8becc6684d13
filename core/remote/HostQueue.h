#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <optional>
#include <vector>

namespace weft::remote {

// The hosts of one run, by their places. One whose key is unknown stands aside until the user has been asked.
// Any thread may use it.
class HostQueue {
public:
    explicit HostQueue(std::size_t count);

    // Waits for a host to try. Nothing once all are finished.
    std::optional<std::size_t> next();
    void finish();
    void standAside(std::size_t host);
    // Waits until the hosts that stand aside are all that is left, or no other has joined them for a moment.
    // None once all are finished.
    std::vector<std::size_t> nextToAskAbout();
    void tryAgain(std::size_t host);

private:
    std::mutex m_lock;
    std::condition_variable m_changed;
    std::deque<std::size_t> m_ready;
    std::vector<std::size_t> m_aside;
    std::size_t m_unfinished;
    std::chrono::steady_clock::time_point m_askAt;
};

} // namespace weft::remote
