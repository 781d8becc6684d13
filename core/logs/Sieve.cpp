#include "logs/Sieve.h"

#include <algorithm>
#include <cstring>

namespace weft::logs {
namespace {

char folded(char c) { return static_cast<char>(c | ' '); }

// Where the five characters of `text` begin that other lines are least likely to have.
std::size_t rarestPart(std::string_view text) {
    constexpr std::string_view commonFirst = " 0e1tanoirsl:cdmpu";
    std::size_t best = 0;
    std::size_t bestRarity = 0;
    for (std::size_t at = 0; at + Sieve::shortestText <= text.size(); ++at) {
        std::size_t rarity = 0;
        for (const char c : text.substr(at, Sieve::shortestText))
            rarity += std::min(commonFirst.find(folded(c)), commonFirst.size());
        if (rarity > bestRarity) {
            best = at;
            bestRarity = rarity;
        }
    }
    return best;
}

} // namespace

inline std::uint32_t Sieve::slotOf(const char* group) {
    std::uint32_t four = 0;
    std::memcpy(&four, group, sizeof four);
    return ((four | 0x20202020U) * 2654435761U) >> (32 - slotBits);
}

// With two neighbouring groups of each text known, it is enough to look at every second group of a line.
void Sieve::add(std::string_view text, unsigned mark) {
    const auto part = rarestPart(text);
    for (const std::size_t offset : {part, part + 1}) {
        const auto slot = slotOf(&text.at(offset + 3) - 3);
        m_isUsed.set(slot);
        m_entries[slot].push_back({text, offset, mark});
    }
}

unsigned Sieve::marksAt(std::string_view line, std::size_t at) const {
    unsigned marks = 0;
    for (const auto& [text, offset, mark] : m_entries.find(slotOf(&line[at]))->second)
        if (at >= offset && std::ranges::equal(line.substr(at - offset, text.size()), text, {}, folded, folded))
            marks |= mark;
    return marks;
}

unsigned Sieve::marksOf(std::string_view line) const {
    unsigned marks = 0;
    const char* const text = std::to_address(line.begin());
    for (std::size_t at = 0, size = line.size(); at + 4 <= size; at += 2)
        if (m_isUsed[slotOf(text + at)]) [[unlikely]]
            marks |= marksAt(line, at);
    return marks;
}

} // namespace weft::logs
