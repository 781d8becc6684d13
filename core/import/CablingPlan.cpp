#include "import/CablingPlan.h"

#include "base/Files.h"
#include "import/Pattern.h"

namespace weft::paste {
namespace {

// Takes one record from the front of `text`. A quoted cell may hold separators, line breaks and doubled quotes.
Names takeRecord(std::string_view& text, char separator) {
    Names cells(1);
    bool isQuoted = false;
    std::size_t at = 0;
    for (; at < text.size() && (isQuoted || text[at] != '\n'); ++at) {
        if (text[at] == '"' && isQuoted && text.substr(at + 1).starts_with('"'))
            cells.back() += text[at++];
        else if (text[at] == '"' && (isQuoted || trim(cells.back()).empty()))
            isQuoted = !isQuoted;
        else if (text[at] == separator && !isQuoted)
            cells.emplace_back();
        else
            cells.back() += text[at];
    }
    text.remove_prefix(std::min(at + 1, text.size()));
    for (std::string& cell : cells)
        cell = std::string(trim(cell));
    return cells;
}

// The columns of: one end, its port, the other end, its port.
using PlanColumns = std::array<std::size_t, 4>;

std::optional<PlanColumns> planColumnsOf(const Names& headings) {
    static const Pattern end(R"(^((from|to|source|src|destination|dest|dst|local|remote|peer|(side|end)? ?[abz]) ?)?)"
                             R"((node|host|server|switch|leaf|device|system)? ?(name)? ?[abz12]?$)");
    static const Pattern port(R"(\b(port|interface|nic|hca|adapter)\b|[a-z]port$)");
    Names words;
    for (const std::string& heading : headings)
        words.push_back(replaceAll(replaceAll(lower(heading), "_", " "), "-", " "));
    // "Source Port" goes with "Source", wherever they stand. Otherwise a port follows its end.
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto own = std::ranges::find(words, words[i].substr(0, words[i].find(' ')) + " port");
        if (!words[i].empty() && own != words.end() && end.isIn(words[i]))
            columns.insert(columns.end(), {i, static_cast<std::size_t>(own - words.begin())});
    }
    if (columns.size() != 4 || columns[1] == columns[3])
        columns.clear();
    for (std::size_t i = 0; i < words.size() && columns.size() < 4; ++i)
        if (!words[i].empty() &&
            (columns.size() % 2 == 1 ? port.isIn(words[i]) || words[i] == "device" : end.isIn(words[i])))
            columns.push_back(i);
    return columns.size() == 4 ? std::optional(PlanColumns{columns[0], columns[1], columns[2], columns[3]})
                               : std::nullopt;
}

// A spreadsheet may write port 12 as 12.0.
std::string plainPort(const std::string& cell) {
    static const Pattern whole(R"(^(\d+)[.,]0+$)");
    const auto found = whole.find(cell);
    return found ? std::string(found->front()) : cell;
}

Result<std::vector<PlannedCable>> readPlanRows(std::string_view all, std::string_view rest, char separator,
                                               const PlanColumns& columns, const std::string& file) {
    std::vector<PlannedCable> plan;
    while (!rest.empty()) {
        const std::size_t offset = all.size() - rest.size();
        Names cells = takeRecord(rest, separator);
        cells.resize(std::max(cells.size(), std::ranges::max(columns) + 1));
        PlannedCable cable{cells[columns[0]], plainPort(cells[columns[1]]), cells[columns[2]],
                           plainPort(cells[columns[3]])};
        if (cable == PlannedCable() || cells.front().starts_with('#') || cells.front().starts_with("```"))
            continue;
        if (cable.from.empty() || cable.fromPort.empty() || cable.to.empty())
            return fail("this row of the cabling plan lacks an end, or the first end's port", file,
                        lineAt(all, offset));
        plan.push_back(std::move(cable));
    }
    if (plan.empty())
        return fail("the cabling plan has headings, but no cable", file);
    return plan;
}

} // namespace

std::optional<Result<std::vector<PlannedCable>>> readCablingPlan(std::string_view text, const std::string& file) {
    constexpr int mostTitleRows = 6;
    constexpr std::size_t longestHead = 4096;
    for (const char separator : {',', ';', '\t'}) {
        const std::string_view head = text.substr(0, longestHead);
        std::string_view rest = head;
        for (int row = 0; row < mostTitleRows && !rest.empty(); ++row)
            if (const Names cells = takeRecord(rest, separator); cells.size() >= 4)
                if (const auto columns = planColumnsOf(cells))
                    return readPlanRows(text, text.substr(head.size() - rest.size()), separator, *columns, file);
    }
    return std::nullopt;
}

} // namespace weft::paste
