#include "report/Table.h"

#include <fmt/format.h>

namespace weft {

std::string tableText(const Table& table) {
    constexpr std::string_view signs = "  **?i!-x";
    // A longer cell, such as a ragged host range, pushes its own row along instead of widening all.
    constexpr std::size_t widestAligned = 48;
    Table::Row header;
    std::vector<std::size_t> widths;
    for (const Table::Column& column : table.columns) {
        header.cells.push_back(column.title);
        widths.push_back(column.title.size());
    }
    for (const Table::Row& row : table.rows)
        for (std::size_t i = 0; i < row.cells.size(); ++i)
            if (row.cells[i].size() <= widestAligned && row.cells.size() == widths.size())
                widths[i] = std::max(widths[i], row.cells[i].size());

    std::string text;
    const auto addLine = [&](const Table::Row& row) {
        text += signs[static_cast<std::size_t>(row.mark)];
        for (std::size_t i = 0; i < row.cells.size(); ++i)
            text += table.columns[i].style == Table::Style::Number ? fmt::format(" {:>{}} ", row.cells[i], widths[i])
                                                                   : fmt::format(" {:<{}} ", row.cells[i], widths[i]);
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    };
    addLine(header);
    std::ranges::for_each(table.rows, addLine);
    return text;
}

} // namespace weft
