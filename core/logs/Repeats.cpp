#include "logs/Repeats.h"

#include "logs/Scanning.h"

#include <cstring>

namespace weft::logs {
namespace {

constexpr std::size_t longestRepeat = 2500;
constexpr std::size_t mostRepeats = 1U << 18U;
constexpr std::size_t wordSize = sizeof(std::uint64_t);

std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32U;
}

std::uint64_t wordAt(std::string_view text, std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, std::to_address(text.begin()) + at, wordSize);
    return word;
}

// Of a line of at least one word. The last word overlaps the one before it.
template <class Word> std::uint64_t hashOfWords(std::size_t size, std::uint64_t seed, Word word) {
    std::uint64_t hash = mixed(seed, size);
    for (std::size_t at = 0; at + wordSize < size; at += wordSize)
        hash = mixed(hash, word(at));
    return mixed(hash, word(size - wordSize));
}

bool isHexDigit(char c) { return isDecimal(c) || (c >= 'a' && c <= 'f'); }

// With 0xff for each byte of which isHexDigit() holds.
std::uint64_t withoutDigits(std::uint64_t word) {
    constexpr std::uint64_t each = 0x0101010101010101U;
    const std::uint64_t low = word & each * 0x7f;
    const auto within = [low](std::uint64_t first, std::uint64_t last) {
        return (low + each * (0x80 - first)) & ~(low + each * (0x7f - last));
    };
    return word | (((within('0', '9') | within('a', 'f')) & ~word & each * 0x80) >> 7U) * 0xff;
}

bool canRepeat(std::string_view line) { return line.size() >= wordSize && line.size() <= longestRepeat; }

} // namespace

std::uint64_t Repeats::gistOf(std::string_view line, const std::string& mask) const {
    return hashOfWords(line.size(), m_shape ^ m_context,
                       [&](std::size_t at) { return wordAt(line, at) & wordAt(mask, at); });
}

std::optional<Reading> Repeats::recall(std::string_view line, std::uint64_t context) {
    if (!canRepeat(line))
        return std::nullopt;
    m_context = mixed(1, context);
    m_shape = hashOfWords(line.size(), 1, [line](std::size_t at) { return withoutDigits(wordAt(line, at)); });
    const auto mask = m_masks.find(m_shape);
    if (mask == m_masks.end() || mask->second.size() != line.size())
        return std::nullopt;
    const auto known = m_readings.find(gistOf(line, mask->second));
    return known == m_readings.end() ? std::nullopt : std::optional(known->second);
}

void Repeats::learn(std::string_view line, const Reading& reading) {
    if (!canRepeat(line))
        return;
    if (m_readings.size() >= mostRepeats) {
        m_masks.clear();
        m_samples.clear();
        m_readings.clear();
    }
    std::string& mask = m_masks[m_shape];
    mask.resize(line.size(), '\xff');
    std::uint64_t key = m_shape ^ m_context;
    for (const int part : {reading.event, reading.oddLine, static_cast<int>(reading.step)})
        key = mixed(key, static_cast<std::uint64_t>(part));
    const std::string& sample = m_samples.try_emplace(key, line).first->second;
    for (std::size_t at = 0; at < line.size() && sample.size() == line.size(); ++at) {
        if (line[at] == sample[at] || !isHexDigit(line[at]))
            continue;
        for (std::size_t digit = startOfRun(line, at, isHexDigit); digit < line.size() && isHexDigit(line[digit]);
             ++digit)
            mask[at = digit] = '\0';
    }
    m_readings[gistOf(line, mask)] = reading;
}

} // namespace weft::logs
