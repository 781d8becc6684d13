#pragma once

#include <cstddef>
#include <map>

namespace weft {

// Counts values to find the usual one. Of two equally common ones, that is the later in `Order`.
template <class T, class Order = std::less<>> class Tally {
public:
    explicit Tally(Order order) : m_counts(order) {}
    Tally() = default;

    void add(const T& value, std::size_t times = 1) {
        const std::size_t count = m_counts[value] += times;
        if (!isMixed() || count > m_most || (count == m_most && m_counts.key_comp()(m_usual, value))) {
            m_usual = value;
            m_most = count;
        }
    }
    bool isEmpty() const { return m_counts.empty(); }
    bool isMixed() const { return m_counts.size() > 1; }
    // T() when nothing was counted.
    const T& usual() const { return m_usual; }

private:
    std::map<T, std::size_t, Order> m_counts;
    T m_usual{};
    std::size_t m_most = 0;
};

} // namespace weft
