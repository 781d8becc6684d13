#include "remote/HostQueue.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weft::remote {

HostQueue::HostQueue(std::size_t count) : m_ready(count), m_unfinished(count) {
    std::iota(m_ready.begin(), m_ready.end(), std::size_t{0});
}

std::optional<std::size_t> HostQueue::next() {
    std::unique_lock lock(m_lock);
    m_changed.wait(lock, [this] { return !m_ready.empty() || m_unfinished == 0; });
    if (m_ready.empty())
        return std::nullopt;
    const std::size_t host = m_ready.front();
    m_ready.pop_front();
    return host;
}

void HostQueue::finish() {
    const std::scoped_lock lock(m_lock);
    if (--m_unfinished == m_aside.size())
        m_changed.notify_all();
}

void HostQueue::standAside(std::size_t host) {
    constexpr std::chrono::seconds moment(2);
    const std::scoped_lock lock(m_lock);
    m_aside.push_back(host);
    m_askAt = std::chrono::steady_clock::now() + moment;
    m_changed.notify_all();
}

std::vector<std::size_t> HostQueue::nextToAskAbout() {
    std::unique_lock lock(m_lock);
    m_changed.wait(lock, [this] { return !m_aside.empty() || m_unfinished == 0; });
    for (auto at = m_askAt; m_aside.size() < m_unfinished && std::chrono::steady_clock::now() < at; at = m_askAt)
        m_changed.wait_until(lock, at);
    std::ranges::sort(m_aside);
    return std::exchange(m_aside, {});
}

void HostQueue::tryAgain(std::size_t host) {
    const std::scoped_lock lock(m_lock);
    m_ready.push_back(host);
    m_changed.notify_all();
}

} // namespace weft::remote
