#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace weft::logs {

// Tells in one pass, whatever the number of texts, which of them a line may hold. It ignores case.
class Sieve {
public:
    static constexpr std::size_t shortestText = 5;

    // `text` must outlive the sieve.
    void add(std::string_view text, unsigned mark);
    // The marks of the texts that `line` holds, or-ed together.
    unsigned marksOf(std::string_view line) const;

private:
    static constexpr unsigned slotBits = 17;
    struct Entry {
        std::string_view text;
        std::size_t offset = 0; // of the four characters that lead to it
        unsigned mark = 0;
    };

    static std::uint32_t slotOf(const char* group);
    unsigned marksAt(std::string_view line, std::size_t at) const;

    std::bitset<1U << slotBits> m_isUsed;
    std::unordered_map<std::uint32_t, std::vector<Entry>> m_entries;
};

} // namespace weft::logs
