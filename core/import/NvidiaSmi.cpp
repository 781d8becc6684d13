#include "import/Pattern.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

Gpu& nvidiaGpu(Draft& draft, int number) {
    Gpu& gpu = draft.numberedGpus[number];
    gpu.vendor = "10de";
    return gpu;
}

std::optional<int> gpuNumberOf(std::string_view label) {
    return label.starts_with("GPU") ? parseNumber<std::uint8_t>(label.substr(3)) : std::nullopt;
}

bool isMatrixCell(std::string_view word) {
    static const Pattern cell(R"(^(X|NV\d+|PIX|PXB|PHB|NODE|SYS|SOC|C2C)$)");
    return cell.isIn(word);
}

// The heading is underlined, and a paste often keeps that code without its escape character.
bool isFirstColumn(std::string_view word) { return word == "GPU0" || word.ends_with("[4mGPU0"); }

// The matrix of `nvidia-smi topo -m`.
class Matrix {
public:
    explicit Matrix(Scan& scan) : m_scan(scan) {}

    Reading read() {
        for (const std::string_view word : m_scan.words()) {
            if (word == "CPU" || word == "NUMA")
                break;
            m_columns.emplace_back(isFirstColumn(word) ? "GPU0" : word);
        }
        const bool showsNuma = hasText(m_scan.line(), "NUMA Affinity");
        for (m_scan.next(); isMatrixCell(m_scan.word(1)); m_scan.next())
            if (gpuNumberOf(m_scan.word(0)))
                m_rows.push_back(m_scan.words());
        readLegends();
        // Older drivers head a column with the device's name; newer ones with NIC0, which the legend explains.
        std::size_t nics = 0;
        for (const std::string& column : m_columns) {
            if (gpuNumberOf(column)) {
                nvidiaGpu(m_scan.draft, *gpuNumberOf(column));
            } else if (!isUnnamedNic(column)) {
                m_scan.draft.hca(column);
                ++nics;
            }
        }
        for (const Words& row : m_rows)
            takeRow(row, showsNuma);
        return {"nvidia-smi topo", counted(m_rows.size(), "GPU") + " and " + counted(nics, "NIC")};
    }

private:
    static bool isUnnamedNic(std::string_view column) {
        return column.starts_with("NIC") && parseNumber(column.substr(3));
    }

    void readLegends() {
        static const Pattern legend(R"(^(NIC )?Legend:|^(X|NV#|PIX|PXB|PHB|NODE|SYS|SOC|C2C)\s+= )");
        static const Pattern nic(R"(^(NIC\d+):\s+(\S+)$)");
        for (;; m_scan.next()) {
            if (const auto found = nic.find(m_scan.line()))
                std::ranges::replace(m_columns, std::string((*found)[0]), std::string((*found)[1]));
            else if (!legend.isIn(m_scan.line()))
                return;
        }
    }

    void takeRow(const Words& row, bool showsNuma) {
        const auto cells = std::span(row).subspan(1);
        if (cells.size() < m_columns.size() || !std::ranges::all_of(cells.first(m_columns.size()), isMatrixCell))
            return;
        Gpu& gpu = nvidiaGpu(m_scan.draft, *gpuNumberOf(row[0]));
        std::map<std::string, int> nvlinks;
        gpu.distances.clear();
        for (std::size_t i = 0; i < m_columns.size(); ++i) {
            if (cells[i] == "X" || isUnnamedNic(m_columns[i]))
                continue;
            gpu.distances[m_columns[i]] = cells[i] == "SOC" ? "SYS" : cells[i];
            if (const auto links = cells[i].starts_with("NV") ? parseNumber(cells[i].substr(2)) : std::nullopt)
                nvlinks[m_columns[i]] = *links;
        }
        if (const Pipeline* command = m_scan.command("nvidia-smi"); !command || !command->has("-mp")) // PCIe only
            gpu.nvlinks = nvlinks;
        if (showsNuma && cells.size() > m_columns.size() + 1)
            learn(gpu.numaNode, parseNumber(cells[m_columns.size() + 1]));
    }

    Scan& m_scan;
    Names m_columns;
    std::vector<Words> m_rows;
};

} // namespace

std::optional<Reading> readNvidiaTopology(Scan& scan) {
    constexpr std::size_t widestMatrix = 1024;
    const bool isHeading =
        isFirstColumn(scan.word(0)) && scan.words().size() <= widestMatrix && !isMatrixCell(scan.word(1));
    if (!isHeading || scan.position() + 1 >= scan.block.lines.size())
        return std::nullopt;
    const Words firstRow = splitWords(scan.block.lines[scan.position() + 1].text);
    // `topo -p2p` has the same shape, with other cells.
    const std::size_t telling = scan.word(1) == "GPU1" ? 2 : 1;
    if (firstRow.size() <= telling || !isMatrixCell(firstRow[1]) || !isMatrixCell(firstRow[telling]))
        return std::nullopt;
    return Matrix(scan).read();
}

std::optional<Reading> readNvidiaList(Scan& scan) {
    static const Pattern row(R"(^GPU (\d{1,3}): (.+) \(UUID: )");
    if (!row.isIn(scan.line()) || !scan.showsAll("nvidia-smi", "GPU 9: NVIDIA (UUID: "))
        return std::nullopt;
    std::size_t count = 0;
    for (;; scan.next()) {
        if (const auto found = row.find(scan.line())) {
            nvidiaGpu(scan.draft, *parseNumber((*found)[0])).model = (*found)[1];
            ++count;
        } else if (scan.word(0) != "MIG") {
            break;
        }
    }
    return Reading{"nvidia-smi -L", counted(count, "GPU")};
}

std::optional<Reading> readNvidiaTable(Scan& scan) {
    static const Pattern banner(R"(^\| NVIDIA-SMI .*Driver Version: ([\d.]+))");
    static const Pattern row(R"(^\|\s+(\d{1,3})\s+(\S.*?)\s+(?:On|Off|N/A)\s*\|\s*([[:xdigit:]:.]+)\s)");
    const auto isRule = [&] { return scan.line().starts_with("+--"); };
    const std::size_t start = scan.position();
    if (isRule())
        scan.next();
    const auto driver = banner.find(scan.line());
    if (!driver) {
        if (scan.position() != start)
            scan.moveTo(start);
        return std::nullopt;
    }
    scan.draft.node.gpuDriver = (*driver)[0];
    const Pipeline* command = scan.command("nvidia-smi");
    const bool showsAllGpus = !scan.block.elided && (!command || (!command->isFiltered() && !command->has("-i")));
    std::size_t count = 0;
    for (; isRule() || scan.line().starts_with('|'); scan.next()) {
        if (const auto found = row.find(scan.line()); found && showsAllGpus) {
            Gpu& gpu = nvidiaGpu(scan.draft, *parseNumber((*found)[0]));
            learn(gpu.pci, pciAddressOf((*found)[2]));
            if (!gpu.model || !(*found)[1].ends_with("..."))
                gpu.model = (*found)[1];
            ++count;
        }
    }
    return Reading{"nvidia-smi", fmt::format("{}, driver {}", counted(count, "GPU"), (*driver)[0])};
}

} // namespace weft::paste
