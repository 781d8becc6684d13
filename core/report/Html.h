#pragma once

#include "model/Finding.h"
#include "report/Table.h"

// Pieces of a page. Each takes plain text, unless the argument is called `html`, and returns markup.
namespace weft::html {

struct Section {
    std::string id;
    std::string title;
    std::string html;
};

// One file that loads nothing and runs nothing. Sections without content are left out.
std::string page(std::string_view title, const std::string& openingHtml, const std::vector<Section>& sections,
                 std::string_view footer);

// Escaped, with `words in backticks` set as code.
std::string prose(std::string_view text);
std::string element(std::string_view tag, std::string_view classes, const std::string& html);
std::string paragraph(std::string_view text, std::string_view classes = {});
std::string list(const Names& items);
// Terms with an empty meaning are left out.
std::string terms(const std::vector<std::pair<std::string, std::string>>& meanings);
// `cellMarks`, by row and column, takes the place of the rows' marks.
std::string table(const Table& table, const std::vector<std::vector<Table::Mark>>& cellMarks = {});
std::string figure(std::string_view caption, const std::string& svg);
// The findings, then what was not checked and what was assumed.
std::string verdict(const Verdict& verdict);

// "sign error" and so on.
std::string signOf(Table::Mark mark);

} // namespace weft::html
