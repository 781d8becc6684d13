#include "catalog/Chips.h"
#include "import/Pattern.h"
#include "import/Readers.h"

#include <fmt/format.h>

// The matrix of `nvidia-smi topo -m`. A terminal breaks its long lines anywhere, and drops the tab at its edge.
namespace weft::paste {
namespace {

constexpr std::size_t widestMatrix = 1024;
constexpr std::size_t mostPiecesOfLine = 16;

std::optional<int> gpuNumberOf(std::string_view label) {
    return label.starts_with("GPU") ? parseNumber<std::uint8_t>(label.substr(3)) : std::nullopt;
}

bool isUnnamedNic(std::string_view column) { return column.starts_with("NIC") && parseNumber(column.substr(3)); }

// The length of the cell that `text` starts with, or 0.
std::size_t cellLength(std::string_view text) {
    for (const std::string_view cell : {"X", "PIX", "PXB", "PHB", "NODE", "SYS", "SOC", "C2C"})
        if (text.starts_with(cell))
            return cell.size();
    const std::size_t end = std::min({text.find_first_not_of("0123456789", 2), text.size(), std::size_t{4}});
    return text.starts_with("NV") && end > 2 ? end : 0;
}

// A label and a cell. The rest of a wrapped row may start with the end of a cell, such as V18.
bool startsRow(const Words& words) {
    static const Pattern label(R"(^((GPU|NIC)\d+|[a-z][\w.-]*)$)");
    return words.size() > 1 && cellLength(words[1]) > 0 && label.isIn(words[0]);
}

// The heading is underlined, and a paste often keeps those codes without their escape character.
std::string withoutUnderline(std::string_view line) {
    const std::size_t start = line.find("[4m");
    return replaceAll(start == std::string_view::npos ? line : line.substr(start + 3), "[0m", "");
}

struct MatrixRow {
    std::string label;
    Names cells;
    Names rest; // CPU affinity and NUMA node
    bool hasJoinedCells = false;
};

MatrixRow matrixRowOf(std::string_view text) {
    const Words words = splitWords(text);
    MatrixRow row{.label = std::string(words.front())};
    for (std::string_view word : std::span(words).subspan(1)) {
        while (const std::size_t length = row.rest.empty() ? cellLength(word) : 0) {
            row.cells.emplace_back(word.substr(0, length));
            word.remove_prefix(length);
            row.hasJoinedCells = row.hasJoinedCells || !word.empty();
        }
        if (!word.empty())
            row.rest.emplace_back(word);
    }
    return row;
}

// One way to put the pieces of the lines together.
struct MatrixTable {
    Names columns;
    std::vector<MatrixRow> rows;
    bool showsNuma = false;
    bool hasJoinedCells = false;

    // The heading comes first.
    MatrixTable(const std::vector<Names>& lines, std::string_view glue) {
        for (const Names& pieces : std::span(lines).subspan(1)) {
            rows.push_back(matrixRowOf(join(pieces, glue)));
            hasJoinedCells = hasJoinedCells || rows.back().hasJoinedCells;
        }
        const std::string heading = withoutUnderline(join(lines.front(), glue));
        showsNuma = hasText(heading, "NUMA Affinity");
        const std::size_t end = std::min(heading.find("CPU"), heading.find("NUMA"));
        for (const std::string_view word : splitWords(std::string_view(heading).substr(0, end)))
            addColumns(word);
    }

    // Each cell is where the heading says, which a wrong repair would not achieve.
    bool isSound() const {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const MatrixRow& row = rows[i];
            if (i >= columns.size() || row.label != columns[i] || row.cells.size() != columns.size() ||
                row.cells[i] != "X")
                return false;
            for (std::size_t other = 0; other < i; ++other)
                if (rows[other].cells[i] != row.cells[other])
                    return false;
        }
        return true;
    }

private:
    // Older drivers head a column with the device's name, and then only the rows' labels show where one ends.
    void addColumns(std::string_view word) {
        static const Pattern numbered(R"(^((?:GPU|NIC)\d+)(?:GPU|NIC|mlx))");
        while (!word.empty() && columns.size() <= widestMatrix) {
            std::size_t length = word.size();
            if (const auto found = numbered.find(word))
                length = (*found)[0].size();
            else if (const std::size_t at = columns.size();
                     at + 1 < rows.size() && word.starts_with(rows[at].label + rows[at + 1].label))
                length = rows[at].label.size();
            columns.emplace_back(word.substr(0, length));
            word.remove_prefix(length);
            hasJoinedCells = hasJoinedCells || !word.empty();
        }
    }
};

class MatrixReader {
public:
    explicit MatrixReader(Scan& scan) : m_scan(scan) {}

    std::optional<Reading> read() {
        const std::size_t start = m_scan.position();
        if (!gatherLines()) {
            m_scan.moveTo(start);
            return std::nullopt;
        }
        readLegends();
        const bool isWrapped = std::ranges::any_of(m_lines, [](const Names& pieces) { return pieces.size() > 1; });
        MatrixTable table(m_lines, "");
        if (isWrapped && !table.isSound())
            table = MatrixTable(m_lines, " ");
        const bool isMended = isWrapped || table.hasJoinedCells;
        const char* cause = isWrapped ? "its lines are wrapped" : "some of its columns are joined";
        if (isMended && !table.isSound())
            return setAside(cause);
        if (isCutAtTheSide(table))
            return setAside("its last columns are cut off");
        Reading reading = take(table, isMended);
        if (isMended)
            reading.damage = fmt::format("{}, and Weft repaired that", cause);
        return reading;
    }

private:
    // False if it is some other table, such as that of `topo -p2p`.
    bool gatherLines() {
        static const Pattern restOfRow(R"(^[A-Z\d\s,/-]+$)");
        m_lines.push_back({std::string(m_scan.line())});
        const auto startsFirstRow = [&] { return gpuNumberOf(m_scan.word(0)) && startsRow(m_scan.words()); };
        for (m_scan.next(); !startsFirstRow(); m_scan.next()) {
            if (m_scan.done() || m_lines.front().size() == mostPiecesOfLine)
                return false;
            m_lines.front().emplace_back(m_scan.line());
        }
        if (hasText(m_lines.front().front(), "GPU1") && cellLength(m_scan.word(2)) == 0)
            return false;
        for (; m_lines.size() <= widestMatrix; m_scan.next()) {
            if (startsRow(m_scan.words()))
                m_lines.push_back({std::string(m_scan.line())});
            else if (restOfRow.isIn(m_scan.line()) && m_lines.back().size() < mostPiecesOfLine)
                m_lines.back().emplace_back(m_scan.line());
            else
                break;
        }
        return true;
    }

    void readLegends() {
        static const Pattern legend(R"(^(NIC )?Legend:|^(X|NV#|PIX|PXB|PHB|NODE|SYS|SOC|C2C)\s+= )");
        static const Pattern nic(R"(^(NIC\d+):\s+(\S+)$)");
        const auto resumesLegend = [&] { // after the rest of a wrapped explanation
            const auto& lines = m_scan.block.lines;
            const std::size_t next = m_scan.position() + 1;
            return m_inLegend && next < lines.size() && legend.isIn(trim(lines[next].text));
        };
        for (;; m_scan.next()) {
            if (const auto found = nic.find(m_scan.line()))
                m_legend[std::string((*found)[0])] = (*found)[1];
            else if (legend.isIn(m_scan.line()))
                m_inLegend = true;
            else if (!resumesLegend())
                return;
        }
    }

    bool isCutAtTheSide(const MatrixTable& table) const {
        const auto lacksColumn = [&](const std::string& label) { return !contains(table.columns, label); };
        return std::ranges::any_of(table.rows, lacksColumn, &MatrixRow::label) ||
               std::ranges::any_of(m_legend, [&](const auto& entry) { return lacksColumn(entry.first); });
    }

    static Reading setAside(std::string_view cause) {
        return {"nvidia-smi topo", "write it to a file instead: `nvidia-smi topo -m >topo.txt`", false,
                fmt::format("{}, so it was set aside", cause)};
    }

    Reading take(const MatrixTable& table, bool isMended) {
        Names columns = table.columns;
        std::size_t gpus = 0;
        std::size_t nics = 0;
        for (std::string& column : columns) {
            if (const auto named = m_legend.find(column); named != m_legend.end())
                column = named->second;
            if (const auto number = gpuNumberOf(column)) {
                m_scan.draft.gpu(nvidiaVendor, *number);
                ++gpus;
            } else if (!isUnnamedNic(column)) {
                m_scan.draft.hca(column);
                ++nics;
            }
        }
        m_scan.draft.showGpus(true);
        std::size_t taken = 0;
        for (const MatrixRow& row : table.rows) {
            if (gpuNumberOf(row.label) && row.cells.size() == columns.size()) {
                takeRow(row, columns, table.showsNuma && (!isMended || row.rest.size() == table.rows[0].rest.size()));
                ++taken;
            }
        }
        Reading reading{"nvidia-smi topo", counted(taken, "GPU") + " and " + counted(nics, "NIC")};
        if (taken < gpus && m_scan.showsAll("nvidia-smi", "GPU9 X NV18 SYS"))
            reading.damage = fmt::format("the rows of {} are cut or missing", counted(gpus - taken, "GPU"));
        return reading;
    }

    void takeRow(const MatrixRow& row, const Names& columns, bool showsNuma) {
        Gpu& gpu = m_scan.draft.gpu(nvidiaVendor, *gpuNumberOf(row.label));
        std::map<std::string, int> nvlinks;
        gpu.distances.clear();
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const std::string& cell = row.cells[i];
            if (cell == "X" || isUnnamedNic(columns[i]))
                continue;
            gpu.distances[columns[i]] = cell == "SOC" ? "SYS" : cell;
            if (const auto links = cell.starts_with("NV") ? parseNumber(cell.substr(2)) : std::nullopt)
                nvlinks[columns[i]] = *links;
        }
        if (const Pipeline* command = m_scan.command("nvidia-smi"); !command || !command->has("-mp")) // PCIe only
            gpu.nvlinks = nvlinks;
        if (showsNuma && row.rest.size() > 1)
            learn(gpu.numaNode, parseNumber(row.rest[1]));
    }

    Scan& m_scan;
    std::vector<Names> m_lines; // each in the pieces that the paste has
    std::map<std::string, std::string> m_legend;
    bool m_inLegend = false;
};

} // namespace

std::optional<Reading> readNvidiaTopology(Scan& scan) {
    const bool isHeading = (scan.word(0) == "GPU0" || scan.word(0).ends_with("[4mGPU0")) &&
                           scan.words().size() <= widestMatrix && cellLength(scan.word(1)) == 0;
    return isHeading ? MatrixReader(scan).read() : std::nullopt;
}

} // namespace weft::paste
