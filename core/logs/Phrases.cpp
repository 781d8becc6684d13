#include "logs/Phrases.h"

#include <array>
#include <cstring>

namespace weft::logs {
namespace {

struct Wording {
    std::vector<std::string_view> pieces;
    Phrase phrase;
    int number = 0; // of a system error

    bool fits(std::string_view text) const {
        for (const std::string_view piece : pieces) {
            const auto at = text.find(piece);
            if (at == std::string_view::npos)
                return false;
            text.remove_prefix(at + piece.size());
        }
        return true;
    }
};

// Finds the first wording that fits in one pass, however many there are. Each is filed under two neighbouring groups of
// four characters from its longest piece, so it is enough to look at every second group of a line.
class WordingIndex {
public:
    explicit WordingIndex(std::vector<Wording> wordings) : m_wordings(std::move(wordings)) {
        for (std::size_t row = 0; row < m_wordings.size(); ++row) {
            const auto piece = std::ranges::max(m_wordings[row].pieces, {}, &std::string_view::size);
            if (piece.size() <= groupSize)
                throw std::logic_error("a phrase needs five characters in a row: " + quote(piece));
            const std::size_t start = leastCrowdedIn(piece);
            for (const std::size_t offset : {start, start + 1}) {
                std::uint16_t& head = m_heads[slotOf(piece.data() + offset)];
                m_entries.push_back({piece, offset, row, head});
                head = static_cast<std::uint16_t>(m_entries.size() - 1);
            }
        }
    }

    const Wording* find(std::string_view text, std::string_view lead = {}) const {
        std::size_t best = m_wordings.size();
        std::vector<std::size_t> unfit;
        for (std::size_t at = 0; at + groupSize <= text.size(); at += 2) {
            for (auto next = m_heads[slotOf(text.data() + at)]; next != 0; next = m_entries[next].next) {
                const Entry& entry = m_entries[next];
                if (entry.row >= best || at < entry.offset || text[at - entry.offset] != entry.piece.front() ||
                    !text.substr(at - entry.offset).starts_with(entry.piece) || contains(unfit, entry.row))
                    continue;
                const Wording& wording = m_wordings[entry.row];
                if (wording.fits(text) && hasText(lead, wording.phrase.cause->from))
                    best = entry.row;
                else
                    unfit.push_back(entry.row);
            }
        }
        return best < m_wordings.size() ? &m_wordings[best] : nullptr;
    }

private:
    static constexpr std::size_t groupSize = 4;
    static constexpr unsigned slotBits = 14;

    struct Entry {
        std::string_view piece;
        std::size_t offset = 0;
        std::size_t row = 0;
        std::uint16_t next = 0; // in the same slot; entry 0 stands for none
    };

    static std::size_t slotOf(const char* group) {
        std::uint32_t bytes = 0;
        std::memcpy(&bytes, group, groupSize);
        return (bytes * 2654435761U) >> (32 - slotBits);
    }

    // Many phrases begin alike, and would all be tried on every line that does.
    std::size_t leastCrowdedIn(std::string_view piece) const {
        for (std::size_t at = 0; at + groupSize < piece.size(); ++at)
            if (m_heads[slotOf(piece.data() + at)] == 0 && m_heads[slotOf(piece.data() + at + 1)] == 0)
                return at;
        return piece.size() - groupSize - 1;
    }

    std::vector<Wording> m_wordings;
    std::vector<Entry> m_entries{1};
    std::array<std::uint16_t, 1U << slotBits> m_heads{};
};

std::vector<Wording> wordingsOf(std::initializer_list<Names Phrases::*> kinds) {
    std::vector<Wording> wordings;
    for (const Cause& cause : allCauses())
        for (const auto kind : kinds)
            for (const std::string& phrase : cause.phrases.*kind)
                wordings.push_back({split(phrase, '*'), {&cause, kind != &Phrases::other}});
    return wordings;
}

} // namespace

const Cause& causeOfWarning(std::string_view message, std::string_view lead) {
    static const WordingIndex index(wordingsOf({&Phrases::anywhere, &Phrases::warn}));
    static const Cause& unknown = *causeOf(EventKind::Warning);
    const Wording* found = index.find(message, lead);
    return found ? *found->phrase.cause : unknown;
}

const Cause* causeOfInfo(std::string_view message) {
    static const auto byInitial = [] {
        std::array<std::vector<Wording>, 256> rows;
        for (Wording& row : wordingsOf({&Phrases::info}))
            rows[static_cast<unsigned char>(row.pieces.front().front())].push_back(std::move(row));
        return rows;
    }();
    for (const Wording& row : byInitial[message.empty() ? 0 : static_cast<unsigned char>(message.front())])
        if (const std::string_view start = row.pieces.front();
            message.size() > 1 && message[1] == start[1] && message.starts_with(start) && row.fits(message))
            return row.phrase.cause;
    return nullptr;
}

std::optional<Phrase> phraseOfOtherLine(std::string_view line) {
    static const WordingIndex index(wordingsOf({&Phrases::anywhere, &Phrases::other}));
    const Wording* found = index.find(line);
    if (!found || found->phrase.cause->sign == EventKind::Hint || hasText(line, " NCCL TRACE "))
        return std::nullopt;
    return found->phrase;
}

std::optional<int> errorNumberIn(std::string_view message) {
    static const WordingIndex index([] {
        std::vector<Wording> wordings;
        for (const Cause& cause : allCauses())
            for (const auto& [number, words] : cause.errors)
                wordings.push_back({{words}, {&cause}, number});
        return wordings;
    }());
    const Wording* found = index.find(message);
    return found ? std::optional(found->number) : std::nullopt;
}

} // namespace weft::logs
