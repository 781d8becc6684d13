#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::logs {

// Joins the lines that a terminal or a mail program has broken at a fixed width.
class Rejoiner {
public:
    struct Whole {
        std::string text;
        int number = 0; // of its first piece
    };

    // Nothing unless NCCL's lines in `head` show such a width.
    static std::optional<Rejoiner> forText(std::string_view head);

    int width() const { return static_cast<int>(m_width); }
    // Returns the line before `piece`, once that is known to be whole.
    std::optional<Whole> add(std::string_view piece, int number);
    Whole finish() { return std::move(m_open); }

private:
    Rejoiner(std::size_t width, bool cutsWords) : m_width(width), m_cutsWords(cutsWords) {}
    bool continuesWith(std::string_view piece) const;

    std::size_t m_width;
    bool m_cutsWords; // as a terminal does; a mail program breaks between them
    Whole m_open;
    std::size_t m_lastWidth = 0;
};

} // namespace weft::logs
