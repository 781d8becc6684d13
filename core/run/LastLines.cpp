#include "run/LastLines.h"

namespace weft::run {
namespace {

constexpr std::size_t mostLinesHeld = 10'000; // of one container

std::string podAndContainerOf(const std::string& origin) { return origin.substr(0, origin.rfind('/')); }

} // namespace

// "[pod/POD/CONTAINER] TIME TEXT". kubectl's own complaints have no time.
void LastLines::Listener::take(std::string_view line) {
    constexpr std::string_view start = "[pod/";
    const auto end = line.find("] ");
    if (!line.starts_with(start) || end == std::string_view::npos || !parseNumber(line.substr(end + 2, 4)))
        return;
    const std::scoped_lock lock(mutex);
    auto& held = lines[std::string(line.substr(start.size(), end - start.size()))];
    held.emplace_back(line.substr(end + 2));
    if (held.size() > mostLinesHeld)
        held.pop_front();
}

void LastLines::listen(const std::string& workload, const Names& command, Names origins, Connection& connection) {
    if (origins.empty())
        return;
    std::ranges::sort(origins);
    if (const auto known = m_listeners.find(workload); known != m_listeners.end()) {
        const std::scoped_lock lock(known->second.mutex);
        if (!known->second.endedWell.has_value() && std::ranges::includes(known->second.origins, origins))
            return;
    }
    m_listeners.erase(workload);
    if (m_listeners.size() >= Connection::mostListeners)
        return;
    Listener& listener = m_listeners[workload];
    listener.origins = std::move(origins);
    listener.thread = std::jthread([&listener, &connection, command](const std::stop_token& stop) {
        const bool wentWell =
            connection.listen(command, [&listener](std::string_view line) { listener.take(line); }, stop);
        const std::scoped_lock lock(listener.mutex);
        listener.endedWell = wentWell;
    });
}

LastLines::Listener* LastLines::listenerOf(const std::string& origin) {
    for (auto& [workload, listener] : m_listeners)
        if (std::ranges::binary_search(listener.origins, origin))
            return &listener;
    return nullptr;
}

LastLines::Heard LastLines::heardFrom(const std::string& origin) {
    Heard heard;
    if (Listener* listener = listenerOf(origin)) {
        const std::scoped_lock lock(listener->mutex);
        for (const std::string& line : listener->lines[podAndContainerOf(origin)])
            heard.lines.append(line).push_back('\n');
        heard.isWhole = listener->endedWell.value_or(true);
    }
    return heard;
}

void LastLines::forgetBefore(const std::string& origin, const std::string& time) {
    if (Listener* listener = listenerOf(origin)) {
        const std::scoped_lock lock(listener->mutex);
        std::erase_if(listener->lines[podAndContainerOf(origin)],
                      [&time](const std::string& line) { return line < time; });
    }
}

} // namespace weft::run
