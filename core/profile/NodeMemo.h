#pragma once

#include <any>
#include <list>
#include <memory>
#include <mutex>

namespace weft {

// What was last worked out from the nodes of one fabric, for the next plan on it. Threads may share one.
class NodeMemo {
public:
    // Each place that calls this has results of its own. `make` may depend on the fabric and on `key` alone.
    template <class Key, class Make> auto recall(Key key, const Make& make) {
        using Value = std::shared_ptr<const std::invoke_result_t<Make>>;
        struct Entry {
            Key key;
            Value value;
        };
        std::unique_lock lock(m_mutex);
        for (auto each = m_entries.begin(); each != m_entries.end(); ++each) {
            if (const auto* entry = std::any_cast<Entry>(&*each); entry && entry->key == key) {
                m_entries.splice(m_entries.begin(), m_entries, each);
                return entry->value;
            }
        }
        lock.unlock();
        Value value = std::make_shared<typename Value::element_type>(make());
        lock.lock();
        m_entries.emplace_front(Entry{std::move(key), value});
        if (m_entries.size() > mostEntries)
            m_entries.pop_back();
        return value;
    }

private:
    static constexpr std::size_t mostEntries = 40;

    std::mutex m_mutex;
    std::list<std::any> m_entries; // the last used first
};

} // namespace weft
