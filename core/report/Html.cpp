#include "report/Html.h"

#include "base/Embedded.h"
#include "base/HostRange.h"
#include "report/Markup.h"
#include "report/NotUnderstood.h"
#include "report/VerdictText.h"

#include <fmt/format.h>

namespace weft::html {
namespace {

std::string findingHtml(const Finding& finding) {
    const auto severity = std::string(nameOf(finding.severity));
    std::vector<std::pair<std::string, std::string>> details{
        {"Rule",
         fmt::format("{} `{}`{}", severity, finding.rule,
                     finding.consequences.empty() ? "" : ", which leads to " + quotedList(finding.consequences))},
        {"Where", finding.where ? fmt::format("{}, line {}", finding.where.file, finding.where.line) : ""},
        {"Nodes", foldHosts(finding.nodes)}};
    for (const std::string& evidence : finding.evidence)
        details.emplace_back("Seen", evidence);
    details.emplace_back("Effect", finding.effect);
    details.emplace_back("Fix", finding.fix ? finding.fix->text : "");
    return element("div", "finding", element("h3", "sign " + severity, prose(finding.message)) + terms(details));
}

std::string uncheckedHtml(const std::vector<Unchecked>& unchecked) {
    Names items;
    for (const auto& [reason, rules] : rulesByReason(unchecked))
        items.push_back(quotedList(rules, 4) + ": " + reason);
    return items.empty() ? "" : element("h3", "sign unknown", "Not checked") + list(items);
}

} // namespace

std::string page(std::string_view title, const std::string& openingHtml, const std::vector<Section>& sections,
                 std::string_view footer) {
    std::string links;
    std::string body;
    for (const Section& section : sections) {
        if (section.html.empty())
            continue;
        links += fmt::format(R"(<a href="#{}">{}</a>)", section.id, prose(section.title));
        body += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", section.id, prose(section.title),
                            section.html);
    }
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<header>
<h1>{0}</h1>
{2}<nav aria-label="Sections">{3}</nav>
</header>
<main>
{4}</main>
<footer>{5}</footer>
</body>
</html>
)",
                       escapedMarkup(title), *embedded("resources/report.css"), openingHtml, links, body,
                       prose(footer));
}

std::string prose(std::string_view text) {
    const auto pieces = split(text, '`');
    if (pieces.size() % 2 == 0)
        return escapedMarkup(text);
    std::string html;
    for (std::size_t i = 0; i < pieces.size(); ++i)
        html += i % 2 == 0 ? escapedMarkup(pieces[i]) : "<code>" + escapedMarkup(pieces[i]) + "</code>";
    return html;
}

std::string element(std::string_view tag, std::string_view classes, const std::string& html) {
    classes = trim(classes);
    return fmt::format("<{0}{1}>{2}</{0}>{3}", tag, classes.empty() ? "" : fmt::format(R"( class="{}")", classes), html,
                       tag == "td" || tag == "th" ? "" : "\n");
}

std::string paragraph(std::string_view text, std::string_view classes) {
    return text.empty() ? "" : element("p", classes, prose(text));
}

std::string list(const Names& items) {
    std::string html;
    for (const std::string& item : items)
        html += element("li", "", prose(item));
    return html.empty() ? "" : element("ul", "", html);
}

std::string terms(const std::vector<std::pair<std::string, std::string>>& meanings) {
    std::string html;
    for (const auto& [term, meaning] : meanings)
        if (!meaning.empty())
            html += element("dt", "", prose(term)) + element("dd", "", prose(meaning));
    return element("dl", "", html);
}

std::string signOf(Table::Mark mark) {
    return std::array{"",          "muted",        "sign good",   "sign good", "sign unknown",
                      "sign note", "sign warning", "sign silent", "sign error"}[static_cast<std::size_t>(mark)];
}

std::string table(const Table& table, const std::vector<std::vector<Table::Mark>>& cellMarks) {
    const auto styleOf = [&table](std::size_t column) -> std::string {
        return std::array{"", "number", "code"}[static_cast<std::size_t>(table.columns.at(column).style)];
    };
    std::string head;
    for (std::size_t column = 0; column < table.columns.size(); ++column)
        head += element("th", styleOf(column), escapedMarkup(table.columns[column].title));
    std::string body;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const Table::Row& own = table.rows[row];
        std::string cells;
        for (std::size_t column = 0; column < own.cells.size(); ++column) {
            const auto mark = !cellMarks.empty() ? cellMarks[row][column] : column == 0 ? own.mark : Table::Mark::None;
            // A long list may break after its commas.
            const std::string words = styleOf(column) == "code"
                                          ? replaceAll(escapedMarkup(own.cells[column]), ",", ",<wbr>")
                                          : prose(own.cells[column]);
            cells += element("td", styleOf(column) + " " + signOf(mark), words);
        }
        body += element("tr", "", cells);
    }
    if (body.empty())
        return {};
    return element("div", "scroll",
                   element("table", "", element("thead", "", element("tr", "", head)) + element("tbody", "", body)));
}

std::string figure(std::string_view caption, const std::string& svg) {
    return element("figure", "", element("figcaption", "", prose(caption)) + svg);
}

std::string verdict(const Verdict& verdict) {
    std::string html;
    for (const Finding& finding : verdict.findings)
        html += findingHtml(finding);
    Names suppressed;
    for (const Finding& finding : verdict.suppressed)
        suppressed.push_back(quote(finding.rule) + ": " + finding.message);
    if (!suppressed.empty())
        html += element("h3", "", "Suppressed by a comment") + list(suppressed);
    Names parts;
    for (const Input& part : notUnderstood(verdict.inputs))
        parts.push_back(partText(part) + ": " + part.reason);
    if (!parts.empty())
        html += element("h3", "sign unknown", "Not understood") + list(parts);
    html += uncheckedHtml(verdict.unchecked);
    if (!verdict.assumptions.empty())
        html += element("h3", "", "Assumed") + list(verdict.assumptions);
    return html;
}

} // namespace weft::html
