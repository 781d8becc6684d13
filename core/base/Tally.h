#pragma once

#include <algorithm>
#include <map>

namespace weft {

// Counts values to find the usual one. Of two equally common ones, that is the later in `Order`.
template <class T, class Order = std::less<>> class Tally {
public:
    explicit Tally(Order order) : m_counts(order) {}
    Tally() = default;

    void add(const T& value, std::size_t times = 1) { m_counts[value] += times; }
    bool isEmpty() const { return m_counts.empty(); }
    bool isMixed() const { return m_counts.size() > 1; }
    // T() when nothing was counted.
    const T& usual() const {
        static const T none{};
        const auto isRarer = [](const auto& a, const auto& b) { return a.second < b.second; };
        return isEmpty() ? none : std::max_element(m_counts.rbegin(), m_counts.rend(), isRarer)->first;
    }

private:
    std::map<T, std::size_t, Order> m_counts;
};

} // namespace weft
