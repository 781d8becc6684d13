#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace weft {

template <class T> using SeenList = std::optional<std::vector<T>>;

// A SeenList that alike nodes keep once. Any use that is not const first makes a copy of its own.
template <class T> class SharedList {
public:
    SharedList() = default;
    explicit SharedList(std::shared_ptr<const SeenList<T>> shared) : m_shared(std::move(shared)), m_isOwn(false) {}

    const SeenList<T>& list() const { return m_isOwn ? m_own : *m_shared; }
    SeenList<T>& list() {
        if (!m_isOwn)
            m_own = *m_shared;
        m_isOwn = true;
        return m_own;
    }

    explicit operator bool() const { return list().has_value(); }
    const std::vector<T>& operator*() const { return *list(); }
    std::vector<T>& operator*() { return *list(); }
    const std::vector<T>* operator->() const { return &*list(); }
    std::vector<T>* operator->() { return &*list(); }
    void emplace() { list().emplace(); }
    void reset() { list().reset(); }
    bool operator==(const SharedList& other) const { return &list() == &other.list() || list() == other.list(); }

private:
    std::shared_ptr<const SeenList<T>> m_shared; // kept after a copy, for what still points into it
    SeenList<T> m_own;
    bool m_isOwn = true;
};

// For loops that have nothing to do when the list is unknown.
template <class T> std::span<const T> items(const SeenList<T>& list) {
    return list ? std::span<const T>(*list) : std::span<const T>();
}
template <class T> std::span<const T> items(const SharedList<T>& shared) { return items(shared.list()); }

} // namespace weft
