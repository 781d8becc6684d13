#pragma once

#include "base/Text.h"

#include <cstdint>

namespace weft {

// Printable words in rows and columns, for a terminal or for the window.
struct Table {
    // Chosen is what NCCL takes, and looks like Good. Silent is for a node that did not answer.
    enum class Mark : std::uint8_t { None, Muted, Chosen, Good, Unknown, Note, Warning, Silent, Error };
    enum class Style : std::uint8_t { Words, Number, Code };

    struct Column {
        std::string title;
        Style style = Style::Words;
    };
    struct Row {
        Names cells;
        Mark mark = Mark::None;
    };

    std::vector<Column> columns;
    std::vector<Row> rows;
};

// Aligned and indented, with a sign in front of each marked row.
std::string tableText(const Table& table);

} // namespace weft
